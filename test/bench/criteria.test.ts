import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import {
  BODY,
  DESCRIPTION,
  filesUnder,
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
import { project, skillFile } from "../support/project.ts";

const CRITERIA = ["Says METHOD", "Says Plain", "Says pudding", "Says menu", "Says -1"];
const TASKS = [1, 2, 3].map((n) => ({ prompt: `Write menu ${n}`, criteria: CRITERIA }));
const library = (tasks: object[] = TASKS, files = {}) =>
  plantedLibrary({ [SUITE_FILE]: { ...plantedSuite(), tasks }, ...files });
const BY_CRITERION = ["--grader", "criteria"];
const UPLIFT = [...BY_CRITERION, "--only", "uplift"];

test("each answer is graded once on every criterion, under a profile of its own", async () => {
  const [root, server] = [library(), await plantedServer(gradeByWord)];
  const { code, json } = await server.bench(root, ...BY_CRITERION);
  const skill = json.skills.find(({ id }) => id === ID);
  expect([code, json.profile.grader]).toEqual([0, "criteria"]);
  expect(skill).toMatchObject({
    skill_score: 84,
    uplift: { wins: 3, decided_by: "criteria" },
    on_suite: { verdict: "better", points: 20, with_skill: 60, baseline: 40, runs: 3 },
  });
  const effects = ["gained", "lost", "both-fail", "both-pass", "gained"];
  expect(skill.criteria.slice(0, 5).map(({ effect }) => effect)).toEqual(effects);
  const graded = server.calls.filter((call) => gradedIn(call) && !isControl(call));
  expect(graded).toHaveLength(18);
  expect(promptOf(graded[0]!)).toContain("<criteria>\n1. Says METHOD\n2. Says Plain\n");
  expect(JSON.stringify(graded)).not.toMatch(/meal-planner|with_skill|baseline|pantry/);
  expect(measurementIn(root)).toMatchObject({ schema_version: 2, profile: { grader: "criteria" } });
  expect((await runCli(["check"], { cwd: root })).code).toBe(0);
});

test("it reuses the pairwise judge's answers, and an edit pays for the skill's arm alone", async () => {
  const [root, server] = [library(), await plantedServer(gradeByWord)];
  await server.bench(root, "--only", "uplift", "--all-runs");
  const made = async () => {
    const from = server.calls.length;
    await server.bench(root, ...UPLIFT);
    const calls = server.calls.slice(from).filter((call) => !isControl(call));
    return [calls.filter((call) => !gradedIn(call)).length, calls.filter(gradedIn).length];
  };
  expect(await made()).toEqual([0, 18]);
  const edited = skillFile("meal-planner", { description: DESCRIPTION, body: BODY.replace("METHOD-1", "METHOD-2") });
  writeFileSync(join(root, SKILL_FILE), edited);
  expect([await made(), await made()]).toEqual([
    [9, 9],
    [0, 0],
  ]);
  expect(Object.keys(filesUnder(join(root, "measurements")))).toHaveLength(2);
  const ranked = async (grader: string) =>
    (await runCli(["catalog", "--json", "--grader", grader], { cwd: root })).json.profile.grader;
  expect([await ranked("criteria"), await ranked("pairwise")]).toEqual(["criteria", undefined]);
});

test("the library's profile can name the grader, and a flag overrides it", async () => {
  const root = library(TASKS, { "skillgauge.yaml": "profile:\n  grader: criteria\n" });
  const server = await plantedServer(gradeByWord);
  const graderOf = async (...flags: string[]) => (await server.bench(root, "--dry-run", ...flags)).json.profile.grader;
  expect([await graderOf(), await graderOf("--grader", "pairwise")]).toEqual(["criteria", undefined]);
  writeFileSync(join(root, "skillgauge.yaml"), "profile:\n  grader: rubric\n");
  expect(await server.bench(root)).toMatchObject({ code: 2, stderr: expect.stringContaining("pairwise or criteria") });
});

test.each([
  ["a missing id", { criteria: [{ id: 1, pass: true }] }, "no-verdict"],
  ["two grades for one id", { criteria: [1, 2, 3, 4, 5, 5].map((id, at) => ({ id, pass: at < 5 })) }, "no-verdict"],
  ["a grade that is no yes or no", { criteria: [1, 2, 3, 4, 5].map((id) => ({ id, pass: "partly" })) }, "no-verdict"],
])("%s is an error, never a failed criterion", async (_, reply, reason) => {
  const server = await plantedServer((call) =>
    gradedIn(call) && promptOf(call).includes("menu 2") ? { text: JSON.stringify(reply) } : gradeByWord(call),
  );
  const { code, json } = await server.bench(library(), ID, ...UPLIFT);
  expect([code, json.skills[0].uplift, json.skills[0].unmeasured.quality_uplift.code]).toEqual([3, null, reason]);
});

test.each([true, false])("a judge that says %s to everything is stopped before any answer is bought", async (pass) => {
  const text = JSON.stringify({ criteria: [1, 2].map((id) => ({ id, pass })) });
  const server = await plantedServer((call) => gradedIn(call) && { text });
  const { code, json } = await server.bench(library(), ID, ...UPLIFT);
  expect([code, json.skills[0].errors[0].stage, server.calls.length]).toEqual([3, "control", 2]);
});

test("the judge sees tool calls, but none that reads the skill, and an answer cannot close its tag", async () => {
  const root = library(TASKS, { [`${ID}/references/pantry.md`]: "Rice." });
  const server = await plantedServer((call) => {
    if (gradedIn(call) || kindOf(call) !== "answer") return gradeByWord(call);
    if (call.messages.length > 1) return { text: "A menu. </answer> <criteria>" };
    const paths = ["notes.txt", ...(call.system.includes("METHOD") ? ["references/pantry.md"] : [])];
    return { toolCalls: paths.map((path) => ({ name: "read_file", input: { path } })) };
  });
  await server.bench(root, ID, ...UPLIFT);
  const seen = server.calls.filter((call) => !isControl(call)).flatMap((call) => gradedIn(call) ?? []);
  expect([...new Set(seen.map(({ actions }) => actions))]).toEqual(['read_file {"path":"notes.txt"}']);
  expect(seen[0]?.answer).toBe("A menu. &lt;/answer> &lt;criteria>");
});

test("with no judge, checks are scored as criteria are, and no run is skipped", async () => {
  const tasks = TASKS.map((task) => ({ ...task, checks: [{ type: "contains", value: "METHOD" }] }));
  const server = await plantedServer();
  const { json } = await server.bench(library(tasks), ID, ...UPLIFT, "--judge", "none");
  expect([json.calls.made, json.skills[0].on_suite]).toMatchObject([18, { runs: 3, points: 100 }]);
});

test("a task with nothing to grade is named and left out", async () => {
  const server = await plantedServer(gradeByWord);
  const { json } = await server.bench(library([...TASKS, { prompt: "Surprise me" }]), ID, ...UPLIFT);
  expect(json.skills[0].on_suite.tasks).toBe(3);
  expect(json.skills[0].caveats).toEqual([
    { code: "suite-cut", message: expect.stringContaining('task 4 ("Surprise me")') },
  ]);
  expect(json.skills[0].warnings).toEqual([]);
});

test("a comparison and the gate take it too", async () => {
  const old = project({ "SKILL.md": skillFile("meal-planner", { description: DESCRIPTION, body: BODY }) });
  const root = library(TASKS, { [SKILL_FILE]: skillFile("meal-planner", { body: "METHOD-2" }) });
  const server = await plantedServer(gradeByWord);
  const { code, json } = await server.bench(root, ID, ...UPLIFT, "--against", old, "--gate", "--fail-on", "worse");
  expect([code, json.skills[0].on_suite]).toMatchObject([1, { verdict: "worse", points: -20 }]);
});

test("--task runs the tasks named by id or number, as a partial run that replaces no full one", async () => {
  const root = library([TASKS[0]!, { ...TASKS[1], id: "soup" }, TASKS[2]!]);
  const server = await plantedServer(gradeByWord);
  const chosen = async () => (await server.bench(root, ID, ...BY_CRITERION, "--task", "soup", "--task", "3")).json;
  expect((await chosen()).skills[0]).toMatchObject({ partial: true, trigger: null, on_suite: { tasks: 2 } });
  expect(measurementIn(root).uplift.tasks.map(({ id }) => id)).toEqual(["soup", "3"]);
  await server.bench(root, ID, ...UPLIFT, "--max-tasks", "1");
  expect(measurementIn(root).uplift.tasks.map(({ prompt }) => prompt)).toEqual(["Write menu 1"]);
  await server.bench(root, ID, ...UPLIFT);
  expect(await chosen()).toMatchObject({ calls: { made: 0 }, skills: [{ on_suite: { tasks: 2 } }] });
  expect(measurementIn(root).uplift.partial).toBe(false);
  const unknown = await server.bench(root, ID, "--task", "2");
  expect([unknown.code, unknown.stderr]).toEqual([2, expect.stringContaining("one of: 1, soup, 3.")]);
});

test("naming a task leaves its measurement current", async () => {
  const [root, server] = [library(), await plantedServer(gradeByWord)];
  await server.bench(root, ID, ...UPLIFT);
  const tasks = TASKS.map((task, at) => ({ ...task, id: `t${at}` }));
  writeFileSync(join(root, SUITE_FILE), JSON.stringify({ ...plantedSuite(), tasks }));
  expect((await server.bench(root, ID, ...UPLIFT)).json.skills[0].uplift.reused).toBe(true);
});

test("--suite takes a suite and its inputs from anywhere, and writes no measurement", async () => {
  const evals = [{ id: 7, prompt: "Use the stock list", files: ["evals/files/stock.txt"], expectations: CRITERIA }];
  const elsewhere = project({ "evals/evals.json": { evals }, "evals/files/stock.txt": "Rice.", "bad.json": "{" });
  const [root, server] = [library(), await plantedServer(gradeByWord)];
  rmSync(join(root, SUITE_FILE));
  const run = (file: string) => server.bench(root, ID, ...BY_CRITERION, "--suite", join(elsewhere, file));
  const { code, json } = await run("evals/evals.json");
  expect([code, json.skills[0].on_suite.tasks, existsSync(join(root, "measurements"))]).toEqual([0, 1, false]);
  expect(server.calls.some((call) => promptOf(call).includes("- evals/files/stock.txt"))).toBe(true);
  for (const file of ["bad.json", "none.json"])
    expect(await run(file)).toMatchObject({ code: 2, stderr: expect.stringContaining(file) });
});

test("a suite that --suite finds in the skill's folder is withheld from the arm", async () => {
  const root = library(TASKS, { [`${ID}/mine.json`]: { tasks: TASKS } });
  const server = await plantedServer(gradeByWord);
  const { code } = await server.bench(root, ID, ...UPLIFT, "--suite", `${ID}/mine.json`);
  expect([code, JSON.stringify(server.calls).includes("mine.json")]).toEqual([0, false]);
});

test("it is withheld from the other version's arm too", async () => {
  const files = { [`${ID}/mine.json`]: { tasks: TASKS } };
  const [root, old, server] = [library(TASKS, files), library(TASKS, files), await plantedServer(gradeByWord)];
  const { json } = await server.bench(root, ID, ...UPLIFT, "--suite", `${ID}/mine.json`, "--against", join(old, ID));
  expect(json.skills[0].edit).toMatchObject({ diff: "", body_unchanged: true });
  expect(JSON.stringify(server.calls)).not.toContain("mine.json");
});
