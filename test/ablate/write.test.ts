import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FILE, ID, library, SECTIONS, server, skillText } from "./support.ts";

const { Format, History } = SECTIONS;
const [BEFORE, AFTER] = [skillText({ Format: `${Format} Café.`, History }), skillText({ Format: `${Format} Café.` })];

test.each<[string, (text: string) => Buffer]>([
  ["CRLF and a byte-order mark", (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ["no final newline", (text) => Buffer.from(text.trimEnd())],
])("--write keeps %s, and the file's mode", async (_, encode) => {
  const root = library({ [FILE]: encode(BEFORE) });
  const path = join(root, FILE);
  chmodSync(path, 0o640);
  const { mode } = statSync(path);
  const { code } = await (await server()).ablate(root, "--write");
  expect([code, readFileSync(path), statSync(path).mode]).toEqual([0, encode(AFTER), mode]);
});

test.each([FILE, `${ID}/references/a.md`])("--write changes nothing if %s is edited during the run", async (file) => {
  const root = library({ [FILE]: BEFORE, [`${ID}/references/a.md`]: "Old." });
  const { ablate } = await server(({ index }) => void (index === 0 && appendFileSync(join(root, file), "Edited.")));
  const { code, json } = await ablate(root, "--write", "--json");
  expect([code, json.written, json.not_written.code]).toEqual([2, false, "file-changed"]);
  expect(readFileSync(join(root, file), "utf8")).toMatch(/Edited\.$/);
  expect(readFileSync(join(root, FILE), "utf8")).toContain(History);
});

test("--write deletes a spare file only when nothing that stays names it, and warns of a lost mention", async () => {
  const kept = `${Format} See [style](references/style.md).`;
  const files = ["old", "style", "words"].map((name) => [`${ID}/references/${name}.md`, `About ${name}.\n`]);
  const root = library({
    [FILE]: skillText({ Format: kept, History: "See references/old.md and references/words.md." }),
    ...Object.fromEntries(files),
  });
  const { ablate } = await server(({ system }) =>
    system.includes("- references/words.md") ? undefined : { text: "Lost" },
  );
  const { json } = await ablate(root, "--write", "--json");
  expect(json.sections.slice(2)).toMatchObject(
    ["spare", "spare", "needed"].map((verdict) => ({ kind: "file", verdict })),
  );
  expect(json.trimmed.removed).toEqual(["History", "references/old.md"]);
  expect(json.trimmed.diff).toContain("+++ /dev/null\n@@ -1,1 +0,0 @@\n-About old.");
  expect(json.kept).toMatchObject([{ heading: "references/style.md", code: "still-named" }]);
  expect(json.warnings).toEqual([expect.stringContaining("last mention of references/words.md")]);
  expect(readdirSync(join(root, ID, "references"))).toEqual(["style.md", "words.md"]);
  expect(readFileSync(join(root, FILE), "utf8")).toBe(skillText({ Format: kept }));
});

test("--write deletes nothing through a linked folder", async () => {
  const root = library({ [FILE]: BEFORE, "shared/a.md": "Shared." });
  symlinkSync("../../shared", join(root, ID, "references"));
  const { code, stderr } = await (await server()).ablate(root, "--write");
  expect([code, existsSync(join(root, "shared/a.md")), readFileSync(join(root, FILE), "utf8")]).toEqual([
    2,
    true,
    BEFORE,
  ]);
  expect(stderr).toContain("is in a linked folder");
});
