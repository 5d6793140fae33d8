import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { commitAll, project, skillFile, writeFiles } from "../../test/support/project.ts";
import { bytesUnder, INDEX_PATH, published } from "../../test/support/sites.ts";
import { bundleDigest } from "../catalog/bundle.ts";
import { openCatalog } from "../catalog/catalog.ts";
import { folderName, indexNames } from "../catalog/discovery.ts";
import { sha256 } from "../core/digest.ts";
import { unpack } from "../install/unpack.ts";
import { writeDistribution } from "./distribution.ts";

const ARCHIVE = ".well-known/agent-skills/alpha.tar.gz";
const LONG_PATH = `references/${"長い名前".repeat(12)}.md`;
const FILES = {
  "alpha/SKILL.md": `\uFEFF${skillFile("alpha").replaceAll("\n", "\r\n")}`,
  "alpha/run.bat": "echo\r\n",
  "alpha/scripts/run.sh": "#!/bin/sh\n",
  "alpha/assets/logo.png": new Uint8Array([137, 0, 13, 10, 255]),
  [`alpha/${LONG_PATH}`]: "Detail",
};

test("an archive holds the skill's own bytes, without suites, ignored files or links that leave", async () => {
  const root = project({
    ...FILES,
    ".gitignore": ".env",
    "alpha/.env": "KEY=1",
    "alpha/benchmarks/prompts.json": { should_trigger: ["go"] },
    "alpha/evals/evals.json": { evals: [{ prompt: "go", expected_output: "went" }] },
  });
  chmodSync(join(root, "alpha/scripts/run.sh"), 0o700);
  symlinkSync(join(project({ private: "mine" }), "private"), join(root, "alpha/link"));
  commitAll(root);
  const site = await published(root);
  const archive = site[ARCHIVE] as Buffer;

  const folder = project();
  execFileSync("tar", ["-xzmf", "-"], { cwd: folder, input: archive });
  expect(bytesUnder(folder)).toEqual(bytesUnder(join(project(FILES), "alpha")));
  const files = await unpack(archive, "alpha");
  expect(files.filter(({ executable }) => executable).map(({ path }) => path)).toEqual(["scripts/run.sh"]);
  expect(bundleDigest(files)).toBe(JSON.parse(String(site["catalog.json"])).skills[0].digest);
  expect(JSON.parse(String(site[INDEX_PATH]))).toEqual({
    $schema: "https://schemas.agentskills.io/discovery/0.2.0/schema.json",
    skills: [
      { name: "alpha", type: "archive", description: expect.any(String), url: "alpha.tar.gz", digest: sha256(archive) },
    ],
  });
});

test("an archive's bytes do not depend on dates, the umask or the order of creation", async () => {
  const other = project(Object.fromEntries(Object.entries(FILES).reverse()));
  utimesSync(join(other, "alpha/SKILL.md"), 1e9, 1e9);
  chmodSync(join(other, "alpha/run.bat"), 0o600);
  const archive = (await published(other))[ARCHIVE] as Buffer;
  expect(archive).toEqual((await published(project(FILES)))[ARCHIVE]);
  // The time in gzip's header.
  expect(archive.readUInt32LE(4)).toBe(0);
});

test("a skill that cannot be offered as the catalog describes it is left out, with the reason", async () => {
  const root = project({
    "edited/SKILL.md": skillFile("edited"),
    "odd/SKILL.md": skillFile("odd"),
    "odd/a\\b.txt": "",
    "wordy/SKILL.md": skillFile("wordy", { description: "😀".repeat(600) }),
  });
  const { library, catalog } = await openCatalog(root, {});
  writeFiles(root, { "edited/SKILL.md": skillFile("edited", { body: "Other." }) });
  const dest = project({ ".well-known/agent-skills/gone.tar.gz": "old" });
  expect(Object.fromEntries(await writeDistribution({ library, catalog, dest }))).toMatchObject({
    edited: { published: false, reason: { code: "changed" } },
    odd: { published: false, reason: { code: "unsafe-path" } },
    wordy: { published: true, name: "wordy", path: ".well-known/agent-skills/wordy.tar.gz" },
  });
  const site = bytesUnder(dest);
  expect(Object.keys(site)).toEqual([INDEX_PATH, ".well-known/agent-skills/wordy.tar.gz", "install.sh"]);
  expect(JSON.parse(String(site[INDEX_PATH])).skills[0].description).toBe(`${"😀".repeat(511)}…`);
});

test("whatever skills are called, the index's names are valid and unique, and a folder's is one safe word", () => {
  const awkward = fc.constantFrom("pdf", "PDF", "../x", ".", "con", "代码审查", "a".repeat(70), "a--b", "-rf", "a/b");
  const names = fc.array(fc.oneof(awkward, fc.string({ unit: "binary" })), { maxLength: 12 });
  const holds = (list: string[]) => {
    const skills = list.map((name, index) => ({ id: `skills/${index}`, name }));
    const given = [...indexNames(skills).values()];
    expect(new Set(given).size).toBe(list.length);
    for (const name of given) expect(name).toMatch(/^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/);
    for (const skill of skills) expect(folderName(skill)).toMatch(/^(?!con$)[\p{L}\p{N}][\p{L}\p{N}-]{0,63}$/u);
  };
  fc.assert(fc.property(names, holds), { seed: 1, numRuns: 200 });
  const twins = ["a", "b"].map((id) => ({ id, name: "pdf" }));
  const tagged = indexNames(twins).get("a")!;
  holds(["pdf", "pdf", tagged]);
  expect(indexNames([...twins, { id: "c", name: tagged }]).get("a")).not.toBe(tagged);
});
