import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import {
  activate,
  BODY,
  DESCRIPTION,
  gradeByWord,
  gradedIn,
  ID,
  isControl,
  kindOf,
  plantedLibrary,
  plantedServer,
  plantedSuite,
  promptOf,
  SKILL_FILE,
  SUITE_FILE,
} from "../support/planted.ts";
import { commitAll, skillFile, writeFiles } from "../support/project.ts";
import { expectAccessible, poll, publish, textOf, useBrowser } from "./support.ts";

const visit = useBrowser();

/** The skill's answers say METHOD-1, and the others Plain. */
const TASKS = [
  { prompt: "Write menu 1", criteria: ["Says METHOD", "Says menu"] },
  { prompt: "Write menu 2", criteria: ["Says METHOD", "Says menu", "Says cake"] },
  {
    id: "soup",
    prompt: "Write menu 3",
    criteria: ["Says pudding", "Says Plain"],
    files: [{ path: "stock.txt", content: "Leeks." }],
  },
];

async function gradedLibrary() {
  const root = plantedLibrary({
    [SUITE_FILE]: { ...plantedSuite(), tasks: TASKS },
    [`${ID}/references/wine.md`]: "Red.",
  });
  const server = await plantedServer((call) =>
    !gradedIn(call) && promptOf(call).includes("menu 2") && call.messages.length === 1
      ? { toolCalls: [{ name: "read_file", input: { path: "notes.txt" } }] }
      : gradeByWord(call),
  );
  await server.bench(root, ID, "--grader", "criteria", "--only", "uplift", "--html", "report.html");
  return root;
}

const focused = (page: Page) => poll(() => page.locator(":focus").getAttribute("aria-label"));

test("a run's report and a skill's page say what to change, and open on the worst task", async () => {
  const root = await gradedLibrary();
  for (const address of [join(root, "report.html"), `${await publish(root)}#/skill/${ID}`]) {
    const page = await visit(address);
    await textOf(page, ".title").toContain("by criterion");
    await textOf(page, "#provenance").toContain("by criterion");
    await textOf(page, ".findings :is(h3, li)").toBe(
      [
        "The skill made these worse:",
        "weakest Says Plain task soup: 3/3 → 0/3Plain is missing.",
        "Still failing with the skill:",
        "2nd weakest Says pudding task soup: 0/3 → 0/3pudding is missing.",
        "3rd weakest Says cake task 2: 0/3 → 0/3cake is missing.",
        "Gained:",
        " Says METHOD tasks 1, 2: 0/6 → 6/6",
      ].join("\n"),
    );
    await textOf(page, ".closing").toMatch(
      /^2 of 7 criteria .* test nothing\.No trial opened references\/wine\.md\..* turns, /,
    );
    await textOf(page, ".next").toContain("--task soup");
    await textOf(page, ".task-grid :is(th b, .cell)").toBe([..."soup × − 2 + · × 1 + ·".split(" ")].join("\n"));
    await textOf(page, ".task .judgement").toMatch(
      /^Says Plain made worseWith the skill: failed .*Plain is missing\.Without it: passed .*Plain is there\.$/,
    );
    await textOf(page, ".inputs details").toMatch(/^Input .*stock\.txt.*Leeks\.$/);
    await page.getByRole("link", { name: "task 2: 0/3 → 0/3" }).click();
    await textOf(page, "#task-2 .judgement h4").toBe("Says cake still failing");
    expect(await page.locator(".transcript .text").first().innerText()).toContain("[call to read_file]");
    await expectAccessible(page);
  }
});

test("the grid works by keyboard and on a phone, and keeps its place across reload and Back", async () => {
  const file = join(await gradedLibrary(), "report.html");
  const page = await visit(file, { viewport: { width: 390, height: 700 }, colorScheme: "dark" });
  const place = () => textOf(page, "#tasks :is(.segments [aria-current=true], .judgement h4)");
  await page.getByRole("link", { name: "With a loss (1)" }).press("Tab");
  await focused(page).toBe("Says Plain: made worse");
  for (const key of ["ArrowDown", "End", "ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
  await focused(page).toBe("Says METHOD: gained");
  await page.keyboard.press("Enter");
  await textOf(page, ".task h3").toBe("Task 2 won 67% against 33%");
  await focused(page).toBe("Says METHOD: gained");
  expect((await page.locator(".task").boundingBox())?.y).toBeLessThan(350);
  expect(await page.locator(".task-grid table a[tabindex='0']").count()).toBe(1);

  await page.getByRole("link", { name: /^Run 3/ }).click();
  const chosen = "All tasks (3)\nRun 3: 67% against 33%\nSays METHOD gained";
  await place().toBe(chosen);
  expect(page.url()).toMatch(/\?task=2&criterion=1&.*run=3/);
  await page.reload();
  await place().toBe(chosen);
  await expectAccessible(page);

  await page.getByRole("link", { name: "With a loss (1)" }).click();
  await page.reload();
  await textOf(page, ".task-grid th b").toBe("soup");
  await place().toBe("With a loss (1)\nRun 1: 0% against 50%\nSays Plain made worse");
  await page.goBack();
  await place().toBe(chosen);

  await page.goto(page.url().replace("task=2", "task=gone"));
  await textOf(page, "#answers").toMatch(/^No such task\. .*no task gone.*Task soup/);
});

test("a comparison names both versions, and shows the edit and the trigger prompts that it changed", async () => {
  const root = plantedLibrary({ [SUITE_FILE]: { ...plantedSuite(), tasks: TASKS } });
  const commit = commitAll(root);
  const server = await plantedServer((call) => {
    const edited = kindOf(call) === "trigger" && JSON.stringify(call).includes("Plan suppers");
    if (!edited || isControl(call) || call.messages.length > 1) return gradeByWord(call);
    if (promptOf(call).includes("idea 1")) return { text: "No skill needed." };
    return promptOf(call).includes("for two") ? activate("meal-planner") : undefined;
  });
  const compare = async (description: string, body: string) => {
    writeFiles(root, { [SKILL_FILE]: skillFile("meal-planner", { description, body }) });
    await server.bench(root, ID, "--grader", "criteria", "--against", "git:HEAD", "--html", "report.html");
    return visit(join(root, "report.html"));
  };
  const page = await compare(DESCRIPTION.replace("dinners", "suppers"), BODY);
  await textOf(page, "main > .notice").toContain(
    `old is commit ${commit.slice(0, 10)} (git:HEAD). The body and the files are unchanged`,
  );
  await textOf(page, ".diff :is(.loss, .win)").toMatch(/^-description: .*dinners.*\n\+description: .*suppers.*$/);
  await textOf(page, "#triggers tr:has(.change) td:nth-child(-n + 2)").toBe(
    "missedbroken by the edit\ndinner idea 1 [fires]\nfiredfixed by the edit\ndinner for two [rival]",
  );
  await textOf(page, ".verdict").toContain("Against the old version");
  await textOf(page, ".answer > h4").toMatch(/^With the new version.*\nWith the old version/);
  await expectAccessible(page);

  const rewritten = await compare(DESCRIPTION, "Be brief.");
  await textOf(rewritten, ".findings:first-child").toMatch(/^The edit made these worse:weakest Says METHOD/);
  await textOf(rewritten, "main > .notice").not.toContain("unchanged");
});
