import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { errorRates } from "../../src/stats/error-rates.ts";
import { CLI, runCli } from "../support/cli.ts";
import { plant, suiteOf } from "../support/measured.ts";
import { ID, plantedLibrary, plantedServer } from "../support/planted.ts";
import { project, skillFile, writeFiles } from "../support/project.ts";
import { startScriptedServer } from "../support/scripted-server.ts";
import { expectAccessible, measuredLibrary, poll, publish, textOf, useBrowser } from "./support.ts";

const visit = useBrowser();

async function scoreModel(root: string, model: string) {
  const actions = [{ skill: "read_file", input: { path: "a" } }];
  const server = await startScriptedServer(() => ({ text: JSON.stringify({ actions }) }));
  const task = { task: "Read a", files: { a: "a" }, available_skills: ["read_file"], expected_actions: actions };
  const tasks = join(project({ "tasks.json": [task] }), "tasks.json");
  const { code } = await runCli(["agentic", "--tasks", tasks, "--base-url", server.baseUrl, "--model", model], {
    cwd: root,
  });
  expect(code).toBe(0);
}

test("a skill's page opens each number onto its evidence", async () => {
  const url = await publish(await measuredLibrary());
  const page = await visit(`${url}#/skill/skills/code/bravo?at=task-9`);
  await textOf(page, "#task-9 .answer").toMatch(
    /^With the skill 30 tokensGuided answer 9\.No transcript.*\nWithout it better 20 tokensPlain answer 9\.No transcript/,
  );
  await textOf(page, "#task-9 .judgement").toMatch(
    /picked “Without it”.*Reason 9\.0\n.*picked “Without it”.*Reason 9\.1/,
  );
  expect(await page.evaluate("document.activeElement.id")).toBe("task-9");
  expect(await page.title()).toMatch(/^bravo/);
  await textOf(page, ".verdict").toMatch(/^Inconclusive.*won 6, tied 2 and lost 2 of 10 tasks.*37\.7–90\.6/);
  await textOf(page, ".score h2").toMatch(/^Skill Score 71\.7 95% interval [\d.]+–[\d.]+$/);
  await textOf(page, ".score td:last-child").toBe("35.00\n26.67\n10.00");
  await textOf(page, ".closing").toMatch(/^2 tasks told .* 30 out.* 20 out.*disagreed in 2 of 20 runs\.$/);
  await textOf(page, "#tasks .footnote").toContain("up to 3 runs. The longer answer won 12 of 16 decided runs.");
  await textOf(page, ".task-grid th b").toBe("9\n10\n7\n8\n1\n2\n3\n4\n5\n6");
  await textOf(page, ".key li").toBe("L 4 runs lost\nS 2 runs split\nT 2 runs tied\nW 12 runs won");
  await page.getByRole("link", { name: "Run 2: split" }).press("Enter");
  await textOf(page, "#task-8").toContain("picked the same position both times");
  await textOf(page, "#triggers > section tbody tr").toBe("missedWanted request 10 of 2alpha");
  await textOf(page, "#provenance tbody tr:first-child").toMatch(
    /compat:model judged by compat:judge.*2026-01-20 10:30 UTC0123456789ab/,
  );
  await textOf(page, ".markdown :is(h3, strong)").toBe("Steps\nexact");
  await poll(() => page.locator(".badge img").evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);

  const offset = () => page.locator("#triggers").evaluate((section) => section.getBoundingClientRect().top);
  for (const _ of ["first", "again"]) {
    await page.getByRole("link", { name: "Triggers" }).click();
    await poll(offset).toBeLessThan(300);
  }
  await page.reload();
  await poll(offset).toBeLessThan(300);

  await textOf(page, "#profiles tbody th").toBe("Built-in \nclaude-code 2.1.0");
  await page.locator("#profiles tr:not(.current) a").click();
  await textOf(page, ".closing").toContain("disagreed in 0 of");
  await textOf(page, ".verdict h2").toBe("It helps");

  await page.goto(`${url}#/skill/skills/prose/delta`);
  await textOf(page, ".verdict").toMatch(/^No verdict.*stale/);
  await textOf(page, "#tasks .notice").toContain("Stale.");
  await textOf(page, ".score td:nth-child(2)").toMatch(/^—\n75\.0 /);
  await page.goto(`${url}#/skill/skills/code/alpha`);
  await textOf(page, ".facts").toContain("Scriptsyes");
  await textOf(page, "main > .notice").toContain("without-scripts. The skill has scripts");
});

test("both commands that a page offers install the skill, whatever its folder is called", async () => {
  const id = "-it's $HOME (new)/tidy";
  const text = skillFile("tidy");
  const page = await visit(await publish(project({ [`${id}/SKILL.md`]: text })), {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await page.getByRole("link", { name: "tidy" }).click();
  for (const what of ["the skillgauge command", "the curl command"]) {
    await page.getByRole("button", { name: `Copy ${what}` }).click();
    await page.getByRole("button", { name: `Copied ${what}` }).waitFor();
    const command = await page.evaluate<string>("navigator.clipboard.readText()");
    const cwd = project({ ".claude/settings.json": {} });
    await promisify(execFile)("sh", ["-c", `skillgauge() { "$NODE" "$CLI" "$@"; }; ${command}`], {
      cwd,
      env: { PATH: process.env.PATH, HOME: project(), NODE: process.execPath, CLI },
    });
    expect(readFileSync(join(cwd, ".claude/skills/tidy/SKILL.md"), "utf8")).toBe(text);
  }
});

test("from disk the site works, and takes its address from --url; an unpublished skill says why", async () => {
  const root = await measuredLibrary();
  writeFiles(root, { "skills/prose/echo/huge.bin": new Uint8Array(60 * 2 ** 20) });
  await runCli(["site", "--url", "https://skills.example/board/"], { cwd: root });
  const page = await visit(join(root, "site/index.html"));
  await page.locator(".board").getByRole("link", { name: "alpha" }).click();
  await textOf(page, ".install code").toMatch(/^skillgauge add https:\/\/skills\.example\/board skills\/code\/alpha\n/);
  await textOf(page, "#task-1").toContain("Guided answer 1.");
  await page.goto(page.url().replace("code/alpha", "prose/echo"));
  await textOf(page, ".install").toMatch(/^InstallThis site does not offer the skill\. .*limit/);
});

test("markup in any field is shown as text", async () => {
  const mark = `<u class="live">'&<img src=x><!--<script>`;
  const closing = `${mark}</script></title></style>`;
  const id = `skills/${mark}/${mark}`;
  const folder = `library${mark}`;
  const quoted = JSON.stringify(closing);
  const body = `${closing}\n\n# ${closing}\n\n[a](javascript:void(0)) ![${closing}](pixel.png)\n\n|a|\n|-:|\n|${closing}|`;
  const suite = suiteOf(3, closing);
  const tasks = suite.tasks.map((task) => ({ ...task, checks: [{ type: "contains", value: closing }] }));
  const root = join(
    project({
      [`${folder}/${id}/SKILL.md`]: `---\nname: ${quoted}\ndescription: ${quoted}\nlicense: ${quoted}\n---\n${body}`,
      [`${folder}/${id}/${mark}.md`]: "A reference.",
      [`${folder}/${id}/benchmarks/prompts.json`]: { ...suite, tasks, drafted_by: closing },
    }),
    folder,
  );
  const profile = { runner: closing, model: closing, judge: `${closing}2` };
  await plant(root, () => [{ tasks: "w", missed: 1, rival: closing, text: closing, profile }, { tasks: "l" }]);
  await scoreModel(root, `compat:${closing}`);
  const page = await visit(await publish(root, "--runner", closing));
  const expectText = async (selectors: string[]) => {
    for (const selector of selectors) await textOf(page, selector).toContain(mark);
    expect(await page.locator("u, .live, img:not(.badge img), #app script, [href^=javascript]").count()).toBe(0);
  };
  await expectText([
    ".brand",
    ".named a",
    ".where",
    ".c-name p",
    ".filters option",
    ".profile option",
    "figcaption",
    "#rivals .label",
    "#rivals q",
  ]);
  await page.locator(".named a").click();
  await expectText([
    ...[
      "h1",
      ".crumbs a",
      ".crumbs code",
      ".title .lead",
      ".meta",
      "main > .notice",
      ".facts",
      ".files",
      "#profiles th",
      ".prompt",
      ".findings",
    ],
    ...[".task li", ".answer > .text", ".file summary", ".file .text", ".checks", ".judgement p", "#triggers .wide"],
    ...["#triggers .label", "#provenance", ".markdown > p", ".markdown h3", ".markdown .inert", ".markdown td"],
  ]);
  expect(await page.title()).toBe(`${closing} · ${folder}`);
  await poll(() => page.locator(".badge img").evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  await page.getByRole("link", { name: "Models" }).click();
  await expectText([".named"]);
});

test("every page passes axe, wide in the light and narrow in the dark", async () => {
  const root = await measuredLibrary();
  await scoreModel(root, "compat:planner");
  const url = await publish(root);
  const pages = {
    "/": [".plot .name", "alpha"],
    "/skill/skills/code/bravo": ["#task-9", "Guided answer"],
    "/skill/skills/prose/misnamed": ["main > .notice", "Its own files have errors"],
    "/models": ["tbody tr", "compat:planner100.0 20.7–100.0"],
    "/method": ["#error-rates tbody tr:last-child", `50${errorRates().at(-1)!.false_helps.toFixed(2)}%`],
  };
  for (const options of [{}, { viewport: { width: 340, height: 700 }, colorScheme: "dark" as const }]) {
    const page = await visit(url, options);
    for (const [path, [selector, text]] of Object.entries(pages)) {
      await page.goto(`${url}#${path}`);
      await textOf(page, selector!).toContain(text);
      await expectAccessible(page);
    }
    await textOf(page, "#limits").toMatch(/measured on different suites.*Overlapping intervals do not rank/);
    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const before = await background();
    await page.getByRole("button", { name: "Switch between light and dark" }).click();
    await page.reload();
    await poll(background).not.toBe(before);
  }
});

test("bench --html gives the same evidence as one file, and names a comparison's other arm", async () => {
  const markup = "</script><!--<u>";
  const root = plantedLibrary();
  const server = await plantedServer(({ system }) =>
    system.includes("METHOD-1") ? { text: `METHOD-1 ${markup}` } : undefined,
  );
  const file = join(project(), "run.html");
  await server.bench(root, "--html", file, "--gate");
  const page = await visit(file);
  await textOf(page, "h1").toBe("Gate passed");
  await expectAccessible(page);
  await page.getByRole("link", { name: ID }).click();
  await textOf(page, ".score h2 b").toBe("69.0");
  await textOf(page, ".findings:first-child li:first-child").toMatch(/Task 9: .*It wastes less food\./);
  await page.locator(".findings").getByRole("link", { name: "answers" }).last().click();
  await textOf(page, "#task-10 .answer:first-child .text").toBe(`METHOD-1 ${markup}`);
  await textOf(page, "#task-10 .judgement").toContain("It wastes less food.");
  await textOf(page, "#triggers").toContain("grocery-list");
  await expectAccessible(page);

  await server.bench(root, ID, "--html", file, "--against", "placebo");
  const comparison = await visit(file);
  await textOf(comparison, ".answer:last-child h4").toContain("With filler of the same length");
  await textOf(comparison, ".score h2").toBe("Skill Score — A comparison gives no score.");
});
