import { symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { plant, suiteOf } from "../support/measured.ts";
import { filesUnder } from "../support/planted.ts";
import { commitAll, project, skillFile, writeFiles } from "../support/project.ts";
import { expectAccessible, focused, PHONE, poll, publish, textOf, useBrowser } from "./support.ts";

const visit = useBrowser();
const FILLER = "Words that fill the page.\n\n".repeat(60);
const DIAGRAM = `\`\`\`\n┌${"─".repeat(90)}┐\n${"a → ".repeat(30)}\n\`\`\``;
const BODY = `# Guide
See [the limits](references/api.md#rate-limits), [below](#last-part) and \`scripts/run.py\`.
Also [the logo](logo.png) and [the tools](../tools.md).

[//]: # (Only a model sees this.)

| 名称 | 说明 | Call | More |
|---|---|---|---|
| 数据库查询 | 优化数据库的查询 | \`a_very_long_identifier-that-must-stay-whole\` | ${"Some prose. ".repeat(4)} |

${DIAGRAM}

## First part
${FILLER}## Second part
${FILLER}## Last part
${FILLER}`;

function library() {
  const suite = suiteOf(3);
  const root = project({
    ".gitignore": ".env\n",
    "guide/SKILL.md": skillFile("guide", { body: BODY }),
    "guide/benchmarks/prompts.json": {
      ...suite,
      tasks: suite.tasks.map((task) => ({ ...task, hidden_files: ["tests/a.py"] })),
    },
    "guide/tests/a.py": "PRIVATE",
    "tools.md": "PRIVATE",
    "guide/references/api.md": `# API\n${FILLER}## Rate limits\n[Back](../SKILL.md)\n\n${FILLER}`,
    "guide/scripts/run.py": "import os\nprint('<u>hi</u>')\n",
    "guide/logo.png": new Uint8Array([137, 80, 0, 0, 255]),
    "guide/.env": "PRIVATE",
  });
  symlinkSync(join(project({ "a.md": "PRIVATE" }), "a.md"), join(root, "guide/outside.md"));
  commitAll(root);
  return root;
}

test("every text file can be read, links and anchors lead there, and nothing private is published", async () => {
  const root = library();
  const page = await visit(`${await publish(root)}#/skill/guide`);
  await textOf(page, ".files li").toBe("SKILL.md \nlogo.png binary\nreferences/api.md \nscripts/run.py script");
  expect(Object.values(filesUnder(join(root, "site"))).filter((text) => text.includes("PRIVATE"))).toEqual([]);
  await textOf(page, "[aria-label=Contents] a").toBe("First part\nSecond part\nLast part");
  const follow = (name: string) => page.getByRole("link", { name, exact: true }).first().click();

  await follow("the limits");
  await focused(page).toBe("Rate limits");
  await textOf(page, "#source h2").toBe("references/api.md");
  await page.reload();
  await focused(page).toBe("Rate limits");
  await page.goBack();
  await focused(page).toBe("the limits");
  await follow("below");
  await focused(page).toBe("Last part");
  await follow("Second part");
  await focused(page).toBe("Second part");

  await textOf(page, ".markdown").toContain("the tools (../tools.md is not part of this skill)");
  await follow("the logo");
  await textOf(page, "#source .notice").toContain("logo.png is binary");
  await page.getByRole("button", { name: "Show its plain text" }).click();
  await textOf(page, ".markdown").toContain("Only a model sees this.");
  await page.getByRole("button", { name: "Show it formatted" }).click();

  await follow("read them first");
  await textOf(page, ".markdown pre").toBe("import os\nprint('<u>hi</u>')\n");
  await textOf(page, ".hljs-keyword").toBe("import");
  await expectAccessible(page);
  await page.goto(page.url().replace("scripts/run.py", ".env"));
  await textOf(page, "#source .notice").toContain("No such file.");
  await textOf(page, ".get").toMatch(/no package registry.*npm pack.*tarball.*git\+URL/);
});

test("a suite that cannot be read gives away none of its hidden files", async () => {
  const root = library();
  writeFiles(root, {
    "guide/benchmarks/prompts.json": '{ "tasks": [{ "hidden_files": ["tests/a.py"]',
    "plain/LICENSE": "MIT",
    "plain/SKILL.md": skillFile("plain"),
    "plain/scripts/run.sh": "true",
    "plain/benchmarks/prompts.json": "{",
  });
  const { stderr } = await runCli(["site"], { cwd: root });
  expect(stderr).toContain("guide is listed, but cannot be installed from the site. Its suite cannot be read");
  const site = filesUnder(join(root, "site"));
  expect(Object.values(site).filter((text) => text.includes("PRIVATE"))).toEqual([]);
  expect(Object.keys(site).filter((path) => path.endsWith(".tar.gz"))).toEqual([
    ".well-known/agent-skills/plain.tar.gz",
  ]);
});

test("on a phone, code and tables keep their shape and scroll sideways, in a skill and in an answer", async () => {
  const root = library();
  await plant(root, () => [{ tasks: "w", text: `\n${DIAGRAM}` }]);
  const page = await visit(`${await publish(root)}#/skill/guide`, PHONE);
  const lines = (locator: Locator) =>
    locator.first().evaluate((element) => {
      const range = element.ownerDocument.createRange();
      range.selectNodeContents(element);
      return new Set([...range.getClientRects()].map(({ top }) => Math.round(top))).size;
    });
  await poll(() => lines(page.getByRole("cell", { name: "优化数据库的查询" }))).toBe(1);
  expect(await lines(page.locator(".markdown td code"))).toBe(1);
  expect(await lines(page.locator(".markdown pre code", { hasText: "→" }))).toBe(2);
  expect(await lines(page.locator(".answer .shaped"))).toBe(4);
  for (const selector of [".markdown .scroll", ".markdown pre:has-text('→')", ".answer > .text"]) {
    const box = page.locator(selector).first();
    expect(await box.evaluate((it) => Object.assign(it, { scrollLeft: 50 }).scrollLeft)).toBe(50);
  }
  await expectAccessible(page);
});
