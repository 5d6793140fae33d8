import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type ImportOptions, importResults } from "../../src/experiments/import/import.ts";
import { filesUnder, measurementIn } from "../support/planted.ts";
import { type Files, project, skillFile } from "../support/project.ts";
import { CRITERIA, ferryLibrary, grading, ITERATION, taskFolder, wonTasks } from "../support/workspaces.ts";

const TASK = `${ITERATION}/eval-0`;
const ONE = { with_skill: ["1110"], without_skill: ["1000"] };

async function read(files: Files, options: ImportOptions = {}) {
  const root = ferryLibrary(files);
  const report = await importResults(root, options);
  const scores = report.skills.map(
    ({ on_suite: suite }) => suite && [suite.tasks, suite.runs, suite.with_skill, suite.baseline],
  );
  return { ...report, root, scores, skips: report.skipped.map(({ code, file }) => `${code} ${file}`) };
}

function without(files: Files, pattern: RegExp) {
  return Object.fromEntries(Object.entries(files).filter(([path]) => !pattern.test(path)));
}

describe("layouts", () => {
  const both = (make: (arm: string, marks: string) => Files) => ({
    ...make("with_skill", "1110"),
    ...make("without_skill", "1000"),
  });
  const marked = (marks: string, item: (text: string, pass: boolean) => object) =>
    CRITERIA.map((text, at) => item(text, marks[at] === "1"));
  const runs = [
    ["with_skill", "1110"],
    ["without_skill", "1000"],
  ].map(([configuration, marks]) => ({ eval_id: 0, configuration, ...grading(marks!) }));

  test.each<[string, Files]>([
    ["grades beside outputs/", taskFolder(TASK, ONE)],
    ["grades under outputs/", both((arm, marks) => ({ [`${TASK}/${arm}/outputs/grading.json`]: grading(marks) }))],
    [
      "the arm before the task",
      both((arm, marks) => ({ [`${ITERATION}/${arm}/eval-0/grading.json`]: grading(marks) })),
    ],
    [
      "runs[] in an arm's file",
      both((arm, marks) => ({ [`${TASK}/${arm}/grading.json`]: { runs: [grading(marks)] } })),
    ],
    [
      "runs[] in the task's file",
      { [`${TASK}/grading.json`]: { runs }, ...both((arm) => ({ [`${TASK}/${arm}/outputs/a.md`]: arm })) },
    ],
    ["runs[] in a task with no arm's folder", { [`${TASK}/grading.json`]: { runs } }],
    [
      "a benchmark.json that claims three runs",
      { [`${ITERATION}/benchmark.json`]: { metadata: { runs_per_configuration: 3 }, runs } },
    ],
    [
      "a benchmark.json with both arms in each run",
      {
        "skills/ferries/evals/benchmark.json": {
          runs: [{ eval_id: "a", with_skill: grading("1110"), without_skill: grading("1000") }],
        },
      },
    ],
    [
      "files for each task in the arm's folder",
      both((arm, marks) => ({
        [`${ITERATION}/${arm}/eval-1-output.md`]: arm,
        [`${ITERATION}/${arm}/eval-1-grading.json`]: {
          assertions: marked(marks, (expectation, pass) => ({ expectation, pass })),
        },
      })),
    ],
    [
      "verdicts in words",
      both((arm, marks) => ({
        [`${TASK}/${arm}/grading.json`]: marked(marks, (assertion, pass) => ({
          assertion,
          verdict: pass ? "PASS" : "Failed",
        })),
      })),
    ],
  ])("%s", async (_, files) => {
    const { skills, scores, skipped } = await read(files);
    expect([skills[0]?.id, scores, skipped]).toEqual(["skills/ferries", [[1, 1, 75, 25]], []]);
  });

  test("takes the answers from folders when only benchmark.json has the grades", async () => {
    const { root, skipped } = await read({
      ...without(taskFolder(TASK, ONE, "Ask"), /grading/),
      [`${ITERATION}/benchmark.json`]: { runs },
    });
    expect(skipped).toEqual([]);
    expect(measurementIn(root).uplift.tasks).toMatchObject([
      { prompt: "Ask", runs: [{ baseline: { text: "Plain answer 1. Ask" } }] },
    ]);
  });

  test("finds a prompt in evals.json by id, unless that entry's criteria are others", async () => {
    const evals = [
      { id: 0, prompt: "When is the ferry?", expectations: CRITERIA },
      { id: 1, prompt: "Renumbered", expectations: ["Something else"] },
    ];
    const { root } = await read({ ...without(wonTasks(2), /metadata/), "skills/ferries/evals/evals.json": { evals } });
    expect(measurementIn(root).uplift.tasks).toMatchObject([
      { prompt: "When is the ferry?" },
      { prompt: "eval-1 (its prompt was not recorded)" },
    ]);
  });
});

describe("models and iterations", () => {
  test("gives each model a measurement, wherever its name is recorded", async () => {
    const { skills, root } = await read({
      ...taskFolder(TASK, { claude_with_skill: ["1111"], claude_without_skill: ["1100"] }),
      ...wonTasks(1, "skills/ferries-workspace/multi-model/tiny"),
      ...wonTasks(1, `${ITERATION}-gpt-5`),
      ...wonTasks(1, `${ITERATION}-again`),
      [`${ITERATION}-again/benchmark.json`]: { metadata: { executor_model: "big-1" } },
    });
    expect(skills.map(({ model }) => model).sort()).toEqual(["big-1", "claude", "gpt-5", "tiny"]);
    expect(Object.keys(filesUnder(join(root, "measurements")))).toHaveLength(4);
  });

  test("takes the latest iteration by number, and no placeholder for a model", async () => {
    const at = (n: number) => `skills/ferries-workspace/iteration-${n}`;
    const files = {
      ...wonTasks(1, at(9)),
      ...wonTasks(2, at(10)),
      [`${at(9)}/benchmark.json`]: { metadata: { executor_model: "old-model" } },
      [`${at(10)}/benchmark.json`]: { metadata: { executor_model: "<model-name>" } },
    };
    const latest = await read(files);
    expect(latest.skills).toMatchObject([{ model: null, imported_from: at(10), profile: { model: "unrecorded" } }]);
    expect(latest.skips).toEqual(["other-iteration skills/ferries-workspace"]);
    expect((await read(files, { iteration: 9 })).skills).toMatchObject([{ model: "old-model", uplift: { wins: 1 } }]);
    await expect(read(files, { iteration: 3 })).rejects.toMatchObject({ hint: "Give --iteration one of 9, 10." });
  });

  test("reports old_skill as a comparison, and saves only the run against no skill", async () => {
    const { skills, scores, root } = await read(taskFolder(TASK, { ...ONE, old_skill: ["1100"] }));
    expect(skills).toMatchObject([{ against: "none" }, { against: "old_skill", file: null }]);
    expect(scores).toEqual([
      [1, 1, 75, 25],
      [1, 1, 75, 50],
    ]);
    expect(measurementIn(root).uplift.tasks[0].runs[0].baseline.text).toContain("Plain");
  });
});

describe("what is left out", () => {
  const RUNS = taskFolder(TASK, { with_skill: ["1111", "1111"], without_skill: ["1100", "0000"] });
  const SECOND = `${TASK}/without_skill/run-2`;

  test.each<[string, Files]>([
    ["absent", without(RUNS, /without_skill\/run-2\/outputs/)],
    ["empty", { ...RUNS, [`${SECOND}/outputs/response.md`]: "\n", [`${SECOND}/grading.json`]: grading("0001") }],
    ["an error", { ...RUNS, [`${SECOND}/outputs/response.md`]: "ERROR: 529 overloaded" }],
  ])("a failed run whose answer is %s is missing", async (_, files) => {
    const { scores, skips, root } = await read(files);
    expect([scores, skips]).toEqual([[[1, 2, 100, 50]], [`no-answer ${SECOND}/grading.json`]]);
    expect(measurementIn(root).uplift.tasks[0].unpaired).toMatchObject({ with_skill: [{}], baseline: [] });
  });

  test("a bad answer is a failure, and a graded answer that was not kept still counts", async () => {
    expect((await read(RUNS)).scores).toEqual([[1, 2, 100, 25]]);
    expect((await read(without(RUNS, /outputs/))).scores).toEqual([[1, 2, 100, 25]]);
    const { scores, skills } = await read(without(RUNS, /run-1\/outputs/));
    expect(scores).toEqual([[1, 2, 100, 25]]);
    expect(skills[0]).toMatchObject({
      uplift: { baseline: { characters: null } },
      warnings: [expect.stringContaining("2 of 4 runs")],
    });
  });

  test("criteria are matched by their words, and those that differ are named", async () => {
    const baseline = (criteria: string[]) =>
      read({ ...taskFolder(TASK, ONE), [`${TASK}/without_skill/grading.json`]: grading("0001", criteria) });
    const reordered = await baseline(CRITERIA.toReversed().map((text) => `${text.toUpperCase()}.`));
    expect(reordered.skills[0]?.criteria?.map(({ effect }) => effect)).toEqual([
      "both-pass",
      "gained",
      "gained",
      "both-fail",
    ]);
    expect(reordered.skipped).toEqual([]);
    const reworded = await baseline([...CRITERIA.slice(0, 3), "Is polite"]);
    expect([reworded.scores, reworded.skips]).toEqual([[[1, 1, 100, 0]], [`different-criteria ${TASK}`]]);
    expect(await baseline(["a", "b", "c", "d"])).toMatchObject({
      status: "empty",
      skips: [`different-criteria ${TASK}`],
    });
  });

  test("a viewer's copy counts once, and a rerun under another name is no new task", async () => {
    const copied = await read({
      ...taskFolder(`${ITERATION}/night-boat`, ONE, "Ask"),
      ...without(taskFolder(TASK, ONE, "Ask"), /metadata/),
    });
    expect([copied.scores, copied.skips]).toEqual([[[1, 1, 75, 25]], [`copy ${TASK}`]]);
    const rerun = await read({
      ...taskFolder(TASK, ONE, "Ask"),
      ...taskFolder(`${TASK}-b`, { with_skill: ["1111"], without_skill: ["1100"] }, "Ask"),
    });
    expect([rerun.scores, rerun.skips]).toEqual([[[1, 2, 87.5, 37.5]], [`repeat ${TASK}-b`]]);
  });

  test.each<[string, unknown, string]>([
    ["malformed JSON", '{"expectations": [', "unreadable"],
    ["deep JSON", "[".repeat(100) + "]".repeat(100), "unreadable"],
    ["totals alone", { passed: 4, total: 4 }, "no-grades"],
    [
      "values of the wrong type",
      { expectations: [null, 3, { text: {}, passed: [] }], runs: "x", prompt: [] },
      "no-grades",
    ],
  ])("%s is a named skip", async (_, content, code) => {
    const { scores, skips } = await read({ ...wonTasks(2), [`${TASK}/with_skill/grading.json`]: content as object });
    expect([scores, skips]).toEqual([
      [[1, 1, 100, 50]],
      [`${code} ${TASK}/with_skill/grading.json`, `one-arm ${TASK}`],
    ]);
  });

  test("no link is followed, and no hidden or oversized file is kept", async () => {
    const outside = project({ "secret.md": "SECRET", ...taskFolder("task", ONE, "SECRET") });
    const outputs = `${TASK}/with_skill/outputs`;
    const root = ferryLibrary({
      ...wonTasks(1),
      [`${outputs}/.env`]: "SECRET",
      [`${outputs}/huge.txt`]: "SECRET".repeat(1e6),
    });
    symlinkSync(join(outside, "secret.md"), join(root, outputs, "notes.md"));
    symlinkSync(join(outside, "task"), join(root, ITERATION, "eval-1"));
    mkdirSync(join(root, ITERATION, "eval-2/with_skill/outputs"), { recursive: true });
    const { skipped } = await importResults(root, {});
    expect(skipped.map(({ code, file }) => `${code} ${file}`).sort()).toEqual([
      `link ${outputs}/notes.md`,
      `link ${ITERATION}/eval-1`,
      `too-large ${outputs}/huge.txt`,
      `ungraded ${ITERATION}/eval-2/with_skill`,
    ]);
    expect(JSON.stringify(measurementIn(root))).not.toContain("SECRET");
  });
});

describe("matching", () => {
  const SHARED = "all-workspace/iteration-1";
  const mixed = {
    ...wonTasks(2, `${SHARED}/ferries`),
    ...taskFolder(`${SHARED}/eval-0-trains`, ONE),
    ...taskFolder(`${SHARED}/eval-1`, ONE, "Book a bus"),
    "all-workspace/evals.json": { evals: [{ id: 7, skill: "buses", prompt: "Book a bus" }] },
  };

  test("splits a workspace of several skills, from which --skill picks one", async () => {
    const { skills, skipped } = await read(mixed);
    expect(skills.map(({ id, on_suite }) => [id, on_suite?.tasks])).toEqual([
      ["skills/ferries", 2],
      ["skills/trains", 1],
    ]);
    expect(skipped).toMatchObject([{ code: "no-skill", message: expect.stringContaining("no skill buses") }]);
    expect((await read(mixed, { skill: "trains" })).scores).toEqual([[1, 1, 75, 25]]);
    expect((await read({ ...mixed, "skills/trams/SKILL.md": skillFile("trams") }, { skill: "trams" })).status).toBe(
      "empty",
    );
  });

  test("a name that two skills have is an error, unless one lies beside the workspace", async () => {
    const twin = { "other/ferries/SKILL.md": skillFile("ferries") };
    expect((await read({ ...twin, ...wonTasks(1) })).skills[0]?.id).toBe("skills/ferries");
    const apart = { ...twin, ...wonTasks(1, "ferries-workspace/iteration-1") };
    await expect(read(apart)).rejects.toMatchObject({
      code: "ambiguous-skill",
      hint: expect.stringContaining("--skill"),
    });
    expect((await read(apart, { skill: "other/ferries" })).skills[0]?.id).toBe("other/ferries");
  });

  test("finds the skill beside a workspace where nothing marks a library, or wherever --skill says", async () => {
    const root = project({ "skills/ferries/SKILL.md": skillFile("ferries"), ...wonTasks(1) });
    expect((await importResults(join(root, ITERATION), {})).skills).toMatchObject([{ id: ".", name: "ferries" }]);
    const library = ferryLibrary({});
    await importResults(join(root, ITERATION), { skill: join(library, "skills/trains") });
    expect(measurementIn(library).skill).toBe("skills/trains");
  });
});

describe("nothing is pooled or dropped without a word", () => {
  const WON = taskFolder(TASK, ONE);
  const twice = taskFolder(TASK, { with_skill: ["1110", "1110"], without_skill: ["1000", "1000"] });

  test.each([
    [
      "two names for one arm",
      taskFolder(TASK, { ...ONE, new_skill: ["0001"], baseline: ["1111"] }),
      1,
      [`same-arm ${TASK}/baseline`, `same-arm ${TASK}/new_skill`],
    ],
    [
      "a run with another name",
      { ...twice, [`${TASK}/with_skill/run-3-retry/grading.json`]: grading("0000") },
      2,
      [`unknown-run ${TASK}/with_skill/run-3-retry/grading.json`],
    ],
    [
      "an arm that holds only a log",
      { ...WON, [`${ITERATION}/eval-1/with_skill/log.txt`]: "crash" },
      1,
      [`ungraded ${ITERATION}/eval-1/with_skill`],
    ],
  ])("%s", async (_, files, runs, skips) => {
    expect(await read(files)).toMatchObject({ scores: [[1, runs, 75, 25]], skips });
  });

  test("a log beside an empty reply is no answer", async () => {
    const run = `${TASK}/without_skill/run-2`;
    const failed = {
      [`${run}/grading.json`]: grading("0000"),
      [`${run}/outputs/response.md`]: "",
      [`${run}/outputs/stderr.log`]: "429",
    };
    expect(await read({ ...twice, ...failed })).toMatchObject({
      scores: [[1, 2, 75, 25]],
      skips: [`no-answer ${run}/grading.json`],
    });
  });
});
