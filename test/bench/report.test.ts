import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import {
  activate,
  BODY,
  checkedLibrary,
  DESCRIPTION,
  gradeByWord,
  gradedIn,
  ID,
  isControl,
  kindOf,
  measurementIn,
  plantedLibrary,
  plantedServer,
  plantedSuite,
  promptOf,
  SKILL_FILE,
  SUITE_FILE,
} from "../support/planted.ts";
import { skillFile, writeFiles } from "../support/project.ts";
import { ferryLibrary, wonTasks } from "../support/workspaces.ts";

const CRITERIA = ["Says METHOD", "Says Plain", "Says pudding", "Says menu"];
const TASKS = ["soup", "stew", "salad"].map((id) => ({ id, prompt: `Write a ${id} menu`, criteria: CRITERIA }));
const SUITE = { [SUITE_FILE]: { ...plantedSuite(), tasks: TASKS } };

function expectInOrder(text: string, parts: string[]) {
  const places = parts.map((part) => [part, text.indexOf(part)] as const);
  expect(
    places.filter(([, at]) => at === -1),
    text,
  ).toEqual([]);
  expect(places).toEqual(places.toSorted((a, b) => a[1] - b[1]));
}

test("the terminal and Markdown go from the verdicts, through what to change, to a next step", async () => {
  const root = plantedLibrary({
    ...SUITE,
    [`${ID}/references/pantry.md`]: "Rice.",
    [`${ID}/references/wine.md`]: "Red.",
  });
  const server = await plantedServer((call) =>
    call.system.includes("METHOD") && call.messages.length === 1
      ? { toolCalls: [{ name: "read_file", input: { path: "references/pantry.md" } }] }
      : gradeByWord(call),
  );
  const flags = [ID, "--grader", "criteria", "--only", "uplift"];
  const { stdout } = await server.start(root, ...flags, "--markdown", "report.md").done;
  for (const text of [stdout, readFileSync(join(root, "report.md"), "utf8")]) {
    expectInOrder(text, [
      "on these 3 tasks",
      "The skill made these worse:",
      "Says Plain (tasks soup, stew, salad: 9/9 → 0/9)",
      "Plain is missing.",
      "Still failing with the skill:",
      "pudding is missing.",
      "Gained:",
      "Says METHOD",
      "3 of 12 criteria pass with no skill too, so they test nothing.",
      "No trial opened references/wine.md.",
      "2.0 turns",
      "1.0 turns",
      "Next: edit the skill for task soup, try it with --task soup",
    ]);
  }
  expect(stdout.trimEnd().split("\n").at(-1)).toMatch(/^Next: /);
  const [skill] = (await server.bench(root, ...flags)).json.skills;
  expect(skill.criteria[1]).toMatchObject({ task: 0, task_id: "soup", effect: "lost", reason: "Plain is missing." });
  expect(skill.effort.with_skill).toEqual({ turns: 2, seconds: expect.any(Number) });
});

test("a check that always fails with the skill is not hidden inside a win", async () => {
  const { stdout } = await (await plantedServer()).start(checkedLibrary(3), ID, "--only", "uplift").done;
  expectInOrder(stdout, ["it won 3", "Still failing with the skill:", "pudding", "Gained:"]);
});

test("a measurement keeps the start of a task's inputs", async () => {
  const files = Array.from({ length: 22 }, (_, at) => ({ path: `in/${10 + at}.txt`, content: "Rice. ".repeat(1000) }));
  const root = plantedLibrary({ [SUITE_FILE]: { tasks: [{ ...TASKS[0], files }] } });
  await (await plantedServer()).bench(root, ID);
  const [{ inputs, more_inputs }] = measurementIn(root).uplift.tasks;
  expect([inputs.length, more_inputs, inputs[0].size_bytes]).toEqual([20, 2, 6000]);
  expect(inputs[0].text).toMatch(/^Rice\..{3900,4000}\n\[2,040 more characters cut\]$/);
});

test("a comparison names the commit, shows the edit and the prompts that it moved, and knows an unchanged body", async () => {
  const root = plantedLibrary(SUITE);
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: root,
      encoding: "utf8",
    });
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "First"],
  ])
    git(...args);
  const commit = git("rev-parse", "HEAD").trim();
  writeFiles(root, {
    [SKILL_FILE]: skillFile("meal-planner", { description: `${DESCRIPTION} Lunch too.`, body: BODY }),
  });
  const server = await plantedServer((call) => {
    if (kindOf(call) !== "trigger" || isControl(call) || !call.system.includes("Lunch too")) return gradeByWord(call);
    if (promptOf(call).includes("for two") && call.messages.length === 1) return activate("meal-planner");
    return promptOf(call).includes("idea 1") ? { text: "No." } : undefined;
  });
  const flags = [ID, "--grader", "criteria", "--against", "git:HEAD"];
  const { stdout } = await server.start(root, ...flags).done;
  expectInOrder(stdout, [
    `old is commit ${commit.slice(0, 10)}`,
    "The body and the files are unchanged",
    "│ +description:",
    'edit broke:\n    Did not fire on "dinner idea 1',
    'edit fixed:\n    Now fires on "dinner for two',
    "answer with the new version",
    "answer with the old version",
  ]);
  writeFiles(root, { [`${ID}/references/wine.md`]: "Red.\n" });
  const { edit } = (await server.bench(root, ...flags)).json.skills[0];
  expect(edit).toMatchObject({
    commit,
    body_unchanged: false,
    diff: expect.stringContaining("+++ new/references/wine.md"),
  });
});

test("import --judge grades the recorded answers by criterion, under a profile of its own", async () => {
  const root = ferryLibrary(wonTasks(6));
  const server = await plantedServer((call) => {
    const graded = gradedIn(call);
    if (!graded || isControl(call)) return gradeByWord(call);
    const criteria = graded.criteria.map((_, at) => ({
      id: at + 1,
      pass: at === 0 && graded.answer.includes("METHOD"),
    }));
    return { text: JSON.stringify({ criteria }) };
  });
  const flags = ["import", ".", "--grader", "criteria", "--json"];
  const { json } = await runCli([...flags, "--judge", "compat:j", "--base-url", server.baseUrl], { cwd: root });
  expect(json).toMatchObject({
    calls: { made: 14 },
    skills: [{ profile: { judge: "compat:j", grader: "criteria" }, on_suite: { with_skill: 25, baseline: 0 } }],
  });
  expect(await runCli(flags, { cwd: root })).toMatchObject({ code: 2, stderr: expect.stringContaining("--judge") });
});
