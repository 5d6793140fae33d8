import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { buildCatalog } from "../src/catalog/catalog.ts";
import { check } from "../src/check/check.ts";
import { runCli } from "./support/cli.ts";
import { type Planted, plant, suiteOf } from "./support/measured.ts";
import {
  BODY,
  DESCRIPTION,
  filesUnder,
  ID,
  kindOf,
  measurementIn,
  plantedLibrary,
  plantedServer,
  plantedSuite,
  SKILL_FILE,
  SUITE_FILE,
} from "./support/planted.ts";
import { type Files, project, skillFile, writeFiles } from "./support/project.ts";

const codes = ({ caveats }) => caveats.map(({ code }) => code);
const entryIn = async (root: string, target = root) => (await buildCatalog(target)).skills[0]!;
const SUITE = "a/benchmarks/prompts.json";

function edit(root: string, change: (measurement) => void) {
  const [file] = Object.keys(filesUnder(join(root, "measurements")));
  const measurement = measurementIn(root);
  change(measurement);
  writeFiles(root, { [`measurements/${file}`]: measurement });
}

/** One skill that is listed as Verified. By default it meets the thresholds. */
async function listed(files: Files = {}, results: Planted[] = [{ tasks: "wwwwwwttll" }]) {
  const root = project({ "tiers.yaml": "verified: [a]", "a/SKILL.md": skillFile("a"), [SUITE]: suiteOf(10), ...files });
  await plant(root, () => results);
  return root;
}

test("a caveat is shown wherever its figure is, bars the tier, and cannot be edited away", async () => {
  const server = await plantedServer((call) =>
    kindOf(call) === "answer" && !call.system.includes("METHOD") ? { text: "" } : undefined,
  );
  const root = plantedLibrary({ "tiers.yaml": "verified: [meal-planner]" });
  const said = "In the baseline arm, 20 of 20 answers were empty.";
  const caveats = [{ code: "empty-answers", message: said }];
  const { json } = await server.bench(root, ID, "--gate", "--markdown", "run.md", "--junit", "run.xml");
  expect(json.skills[0]).toMatchObject({ caveats, warnings: [] });
  expect(json.gate.skills[0].findings).toContain(`Caveat empty-answers (bars a tier): ${said}`);
  expect(measurementIn(root).caveats).toEqual(caveats);
  for (const file of ["run.md", "run.xml"]) expect(readFileSync(join(root, file), "utf8")).toContain(said);

  edit(root, (measurement) => {
    measurement.caveats = [];
    measurement.uplift.warnings = [];
  });
  expect(await entryIn(root)).toMatchObject({
    caveats,
    tier: "community",
    tier_unmet: ["It has the caveat empty-answers."],
  });
  const add = ["add", root, "meal-planner", "--dest", project()];
  for (const [code, args] of [
    [0, ["bench", ID, ...server.flags]],
    [0, ["catalog"]],
    [1, ["check"]],
    [0, add],
    [1, [...add, "--min-tier", "verified"]],
  ] as const) {
    const run = await runCli([...args], { cwd: root });
    expect([run.code, run.stdout + run.stderr], args.join(" ")).toEqual([code, expect.stringContaining(said)]);
  }
});

test("a sound run has no caveat, and `repeated` counts across edits until the suite is another", async () => {
  const [server, root] = [await plantedServer(), plantedLibrary()];
  const measure = async () => (await server.bench(root, ID, "--only", "uplift")).json.skills[0].caveats;
  expect(await measure()).toEqual([]);
  for (const count of [2, 3]) {
    writeFiles(root, {
      [SKILL_FILE]: skillFile("meal-planner", { description: DESCRIPTION, body: BODY + ".".repeat(count) }),
    });
    const caveats = [{ code: "repeated", message: expect.stringContaining(`measured ${count} times`) }];
    expect([await measure(), (await buildCatalog(join(root, ID))).skills[0]?.caveats]).toEqual([caveats, caveats]);
  }
  writeFiles(root, { [SUITE_FILE]: plantedSuite(["win", "tie", "loss"], "lunch") });
  expect(await measure()).toEqual([]);
});

test.for([
  [{ files: ["absent.csv"] }, ["suite-cut"]],
  [{ checks: [{ type: "regex", pattern: "(?<=a)b" }] }, ["suite-cut"]],
  [{ setup: ["make"] }, ["suite-cut"]],
  [{ difficulty: "hard" }, []],
])("a task with %j gives %j", async ([more, expected]) => {
  const suite = suiteOf(10);
  Object.assign(suite.tasks[0]!, more);
  const entry = await entryIn(await listed({ [SUITE]: suite }));
  expect([codes(entry), entry.tier]).toEqual([expected, expected.length > 0 ? "community" : "verified"]);
});

test("an answer key is a diagnostic of its file and a caveat, which no severity turns off", async () => {
  const suite = suiteOf(10, " about the kiln");
  const root = await listed({ [SUITE]: suite, "a/references/cases.md": `# Cases\n\n${JSON.stringify(suite.tasks)}` });
  const found = async () => (await check(root)).diagnostics.filter(({ code }) => code === "answer-key");
  expect(await found()).toMatchObject([{ file: "a/references/cases.md", line: 3, severity: "warning" }]);
  writeFiles(root, { "skillgauge.yaml": "severities: {answer-key: off}" });
  const entry = await entryIn(root);
  expect([await found(), codes(entry), entry.tier]).toEqual([[], ["answer-key"], "community"]);
});

test("`chance` is over the library's ranking, whichever part is listed", async () => {
  const names = [..."abcdefgh"];
  const root = project({ "skillgauge.yaml": "" });
  for (const name of names)
    writeFiles(root, { [`${name}/SKILL.md`]: skillFile(name), [`${name}/benchmarks/prompts.json`]: suiteOf(10) });
  await plant(root, (id) => [{ tasks: id === "a" ? "wwwwwwwwwl" : "wl" }]);
  for (const target of [root, join(root, "a")]) expect(codes(await entryIn(root, target))).toContain("chance");
  await plant(root, () => [{ tasks: "wwwwwwwwwl" }]);
  expect(codes(await entryIn(root))).not.toContain("chance");
});

describe("the catalog holds evidence to the suite as `check` does", () => {
  test.for([
    ["more than once", ({ uplift }) => uplift.tasks.splice(1, 1, uplift.tasks[0])],
    ["not a task as the suite has it", ({ uplift }) => Object.assign(uplift.tasks[0], { prompt: "Another" })],
    ["not a task as the suite has it", ({ uplift }) => Object.assign(uplift.tasks[0], { criteria: [] })],
    ["more than once", ({ trigger }) => trigger.prompts.splice(1, 1, trigger.prompts[0])],
    ["not marked partial", ({ trigger }) => Object.assign(trigger, { runs: 2 })],
    [
      "repeats an answer of task 1",
      ({ uplift }) => {
        for (const task of uplift.tasks.slice(0, 2)) task.runs[0].with_skill.trial = "sha256:1";
      },
    ],
  ] as const)("%s", async ([words, change]) => {
    const root = await listed();
    edit(root, change);
    const warnings: unknown[] = [];
    const { skills } = await buildCatalog(root, { onEvent: (event) => warnings.push(event) });
    expect(skills).toMatchObject([
      {
        tier: "community",
        metrics: { skill_score: null },
        unmeasured: { skill_score: { code: "measurement-mismatch" } },
      },
    ]);
    const said = expect.objectContaining({ message: expect.stringContaining(words) });
    expect(warnings).toEqual([said]);
    expect((await check(root)).diagnostics.filter(({ code }) => code === "measurement-mismatch")).toEqual([said]);
  });
});

test.for([
  ["a failure", { tasks: "l" }, "community"],
  ["a pass", { tasks: "w" }, "verified"],
  ["a cut-down run", { tasks: "l", partial: true }, "verified"],
] as const)("after %s under another profile, %j is %s", async ([, result, tier]) => {
  const root = await listed({ "skillgauge.yaml": "profile: compat:other" }, [result]);
  expect(await entryIn(root)).toMatchObject({ tier, measurement: null });
});

test("a failure under another profile outlasts an edit, and gives way to a pass under this one", async () => {
  const root = await listed({ "skillgauge.yaml": "profile: compat:other" }, [{ tasks: "l" }]);
  writeFiles(root, { "a/SKILL.md": skillFile("a", { body: "Edited." }) });
  expect((await entryIn(root)).tier).toBe("community");
  await plant(root, () => [{ tasks: "w", profile: { model: "compat:other" } }]);
  expect((await entryIn(root)).tier).toBe("verified");
});
