import { join } from "node:path";
import { expect, test } from "vitest";
import { expectAccessible, useBrowser } from "../site/support.ts";
import { FILE, ID, library, SECTIONS, server, skillText } from "./support.ts";

const visit = useBrowser();
const MARKUP = '</pre><img src="x.png"> & <b>bold</b>';

test("--html shows the skill's text by verdict, escaped and accessible, in light and dark and on a phone", async () => {
  const text = skillText({ ...SECTIONS, "<i>Notes</i>": `${MARKUP} ${"long".repeat(80)}` });
  const root = library({ [FILE]: text, [`${ID}/references/a.md`]: MARKUP });
  expect((await (await server()).ablate(root, "--html", "page.html")).code).toBe(0);
  for (const [colorScheme, width] of [
    ["light", 1280],
    ["dark", 360],
  ] as const) {
    const page = await visit(join(root, "page.html"), { colorScheme, viewport: { width, height: 800 } });
    const shown = (selector: string) => page.locator(selector).allTextContents();
    expect(`${(await shown(".part > pre")).join("\n\n")}\n`).toBe(text);
    expect(await shown(".needed pre")).toEqual([`## Format\n\n${SECTIONS.Format}`]);
    expect(await shown(".harmful pre")).toEqual([`## Tone\n\n${SECTIONS.Tone}`]);
    expect([await shown("details pre"), await shown("img, i")]).toEqual([[MARKUP], []]);
    await expectAccessible(page);
  }
});
