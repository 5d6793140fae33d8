import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NO_SANDBOX } from "../support/agents.ts";
import { CLI } from "../support/cli.ts";
import { project } from "../support/project.ts";
import { jsonAt, pinned, resultOf, rowsOf } from "./expected.ts";
import { fixture, library, run } from "./harness.mjs";

const FILE = "measurements/skills/kitchen/meal-planner/compat-m-820ed154.json";
const measured = (...more: string[]) => library(project(), "measurements", "modellens.lock", "catalog.json", ...more);

test.for(rowsOf("runs/from-measurements.jsonl"))(
  "$name finds its released result current, with no store",
  async (released, { skip }) => {
    skip(NO_SANDBOX && released.args.includes("--shell"));
    const result = await run(CLI, released.args, measured());
    expect(result).toMatchObject(resultOf(released));
    expect(result).toMatchObject({ code: 0, wrote: [], json: { calls: { made: 0 } } });
  },
);

test.for(rowsOf("runs/reading.jsonl"))("$name prints all that it printed", async (released) => {
  const { code, wrote, json } = await run(CLI, released.args, measured());
  expect({ code, wrote, json }).toMatchObject(resultOf(released));
  expect((json.diagnostics ?? []).filter(({ severity }) => severity !== "note")).toEqual([]);
});

test("catalog.json keeps all that it held, and nothing in it is stale", async () => {
  const cwd = library(project(), "measurements", "modellens.lock");
  await run(CLI, ["catalog", "--json"], cwd);
  const { generated: _, ...released } = fixture("catalog.json");
  const catalog = jsonAt(cwd, "catalog.json");
  expect(catalog).toMatchObject(pinned(released));
  expect(catalog.skills[0].measurement.stale).toEqual([]);
});

test.for([
  ["uplift", "tasks", "trigger"],
  ["trigger", "prompts", "uplift"],
] as const)("unknown fields of the %s column survive a save of the other", async ([kept, evidence, saved]) => {
  const cwd = measured("trials.db");
  const later = { ...fixture(FILE), [saved]: null, added_later: 1 };
  for (const part of [later[kept], later[kept].figures, later[kept][evidence][0], later[kept][evidence][0].runs[0]]) {
    part.added_later = { value: [2] };
  }
  writeFileSync(join(cwd, FILE), JSON.stringify(later));

  const args = ["bench", "meal-planner", "--only", saved, "--base-url", "SERVER/v1", "--max-calls", "0", "--json"];
  expect(await run(CLI, args, cwd)).toMatchObject({ code: 0, wrote: [FILE] });
  expect(jsonAt(cwd, FILE)).toMatchObject({ ...later, [saved]: { figures: fixture(FILE)[saved].figures } });
});

// Worked out apart from the code, from the evidence, of which each task's first two runs count.
test.for([
  ["grocery-list", "compat:j", { points: 50, p_value: 0.125, with_skill: null, tasks: 2 }, null],
  [
    "meal-planner",
    "none",
    { points: 0, p_value: 1, with_skill: 62.5, baseline: 62.5, tasks: 4 },
    ["both-pass", "gained", "gained", "lost", "both-pass"],
  ],
] as const)("%s, as judged by %s, gains the verdict on its suite", async ([skill, judge, onSuite, effects]) => {
  const args = [
    "bench",
    skill,
    "--only",
    "uplift",
    "--judge",
    judge,
    "--base-url",
    "SERVER/v1",
    "--max-calls",
    "0",
    "--json",
  ];
  const { wrote, json } = await run(CLI, args, measured());
  expect([wrote, json.skills[0].on_suite]).toMatchObject([[], { verdict: "inconclusive", ...onSuite }]);
  expect(json.skills[0].criteria?.map(({ effect }) => effect) ?? null).toEqual(effects);
});
