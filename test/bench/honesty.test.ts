// Ways in which a wrong figure could come out with no warning.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import {
  activate,
  BODY,
  DESCRIPTION,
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
  verdict,
} from "../support/planted.ts";
import { commitAll, project, skillFile, writeFiles } from "../support/project.ts";

const SMALL = { [SUITE_FILE]: plantedSuite(["win", "win"]) };

test("a trigger reply that was cut off is an error, not a miss", async () => {
  const server = await plantedServer((call) =>
    isControl(call) ? undefined : { text: "Let me see which", cutOff: true },
  );
  const { code, json } = await server.bench(plantedLibrary(), ID, "--only", "trigger");
  expect([code, json.skills[0].unmeasured.trigger_accuracy.code]).toEqual([3, "output-exhausted"]);
});

test("answers that are all empty give no uplift; a cut-off one leaves a caveat that lasts", async () => {
  let reply = { text: "", cutOff: false };
  const server = await plantedServer((call) => (kindOf(call) === "answer" ? reply : undefined));
  const empty = await server.bench(plantedLibrary(SMALL), ID, "--only", "uplift");
  expect([empty.code, empty.json.skills[0].unmeasured.quality_uplift.code]).toEqual([3, "empty-answers"]);
  reply = { text: "Half", cutOff: true };
  const root = plantedLibrary(SMALL);
  await server.bench(root, ID, "--only", "uplift");
  const { json } = await server.bench(root, ID, "--only", "uplift");
  expect(json.skills[0]).toMatchObject({
    uplift: { reused: true },
    caveats: [{ code: "cut-answers" }],
  });
});

test("one task pasted six times is one task", async () => {
  const suite = plantedSuite(["win"]);
  const root = plantedLibrary({ [SUITE_FILE]: { ...suite, tasks: Array(6).fill(suite.tasks[0]) } });
  const { json } = await (await plantedServer()).bench(root, ID);
  expect(json.skills[0]).toMatchObject({
    skill_score: null,
    uplift: { wins: 1, verdict: "inconclusive" },
    warnings: [expect.stringContaining("5 repeated tasks")],
  });
  expect((await runCli(["check"], { cwd: root })).stdout).not.toContain("measurement-mismatch");
});

test("--fresh starts over once the cut-off run has been finished, or has ended in a finding", async () => {
  const root = plantedLibrary(SMALL);
  let biased = false;
  const server = await plantedServer((call) =>
    biased && kindOf(call) === "judge" && !isControl(call) ? verdict("A") : undefined,
  );
  const run = async (...args: string[]) => (await server.bench(root, ID, "--only", "uplift", ...args)).json;
  await run("--fresh", "--max-calls", "5");
  await run();
  biased = true;
  expect(await run("--fresh")).toMatchObject({ status: "incomplete", calls: { reused: 0 } });
  biased = false;
  expect(await run("--fresh")).toMatchObject({ status: "complete", calls: { reused: 0 } });
});

test("attempts survive an edit that is taken back, and check tells of new rivals", async () => {
  const root = plantedLibrary();
  const server = await plantedServer();
  for (const description of [DESCRIPTION, "Another one. Use when hungry.", DESCRIPTION]) {
    writeFiles(root, { [SKILL_FILE]: skillFile("meal-planner", { description, body: BODY }) });
    await server.bench(root, ID, "--only", "trigger");
  }
  expect(measurementIn(root).trigger.attempts).toBe(2);
  writeFiles(root, { "skills/new/SKILL.md": skillFile("new") });
  expect((await runCli(["check"], { cwd: root })).stdout).toContain("measurement-rivals");
});

test("reports left in a skill's folder do not become part of it", async () => {
  const root = project({
    "SKILL.md": skillFile("meal-planner", { body: BODY }),
    "benchmarks/prompts.json": plantedSuite(["win"]),
  });
  await (await plantedServer()).bench(
    root,
    "--html",
    "evidence.html",
    "--markdown",
    "out/report.md",
    "--junit",
    "junit.xml",
  );
  expect((await runCli(["catalog", "--json"], { cwd: root })).json.skills[0].measurement.stale).toEqual([]);
});

test("a report that cannot be written leaves one JSON document", async () => {
  const { code, json } = await (await plantedServer()).bench(
    plantedLibrary(SMALL),
    ID,
    "--markdown",
    `${SKILL_FILE}/report.md`,
  );
  expect([code, json.error.code]).toEqual([2, "cannot-write"]);
});

describe("the gate does not pass", () => {
  test("a skill with no checks to fall back on, when the judge is unfit", async () => {
    const checked = { tasks: [{ prompt: "p", criteria: ["c"], checks: [{ type: "contains", value: "METHOD" }] }] };
    const root = plantedLibrary({
      ...SMALL,
      "skills/b/SKILL.md": skillFile("b", { body: "METHOD-1" }),
      "skills/b/benchmarks/prompts.json": checked,
    });
    const server = await plantedServer((call) => (kindOf(call) === "judge" ? { text: "Nice!" } : undefined));
    const { code, json } = await server.bench(root, "--only", "uplift", "--gate", "--fallback-to-checks");
    expect([code, json.skills[0].uplift.wins, json.skills[2].unmeasured.quality_uplift.code]).toEqual([
      3,
      1,
      "no-verdict",
    ]);
  });

  test.each([
    ["deletes the suite", (root: string) => rmSync(join(root, SUITE_FILE)), /could be measured before/],
    [
      "copies a description",
      (root: string) => writeFiles(root, { "skills/b/SKILL.md": skillFile("b", { description: DESCRIPTION }) }),
      /same description as/,
    ],
    [
      "loses its triggers by a new name",
      (root: string) => writeFiles(root, { [SKILL_FILE]: skillFile("mp", { description: DESCRIPTION, body: BODY }) }),
      /Trigger F1 is 0/,
    ],
  ])("a change that %s", async (_, change, finding) => {
    const root = plantedLibrary(SMALL);
    commitAll(root);
    change(root);
    const server = await plantedServer((call) => {
      if (kindOf(call) !== "trigger" || isControl(call)) return undefined;
      return promptOf(call).startsWith("dinner") && call.system.includes("meal-planner")
        ? activate("meal-planner")
        : { text: "No." };
    });
    const { code, json } = await server.bench(root, "--changed", "HEAD", "--against", "git:HEAD", "--gate");
    expect(code).toBe(1);
    expect(JSON.stringify(json.gate)).toMatch(finding);
  });

  test("a stated threshold with no figure, nor a cut-down run in silence", async () => {
    const root = plantedLibrary({ [SUITE_FILE]: { tasks: plantedSuite(["win", "loss"]).tasks } });
    const server = await plantedServer();
    expect((await server.bench(root, ID, "--gate", "--max-tasks", "1", "--min-f1", "50")).code).toBe(1);
    expect((await server.bench(root, ID, "--gate", "--max-tasks", "1")).json.gate.skills[0].findings[0]).toContain(
      "cut-down",
    );
  });
});
