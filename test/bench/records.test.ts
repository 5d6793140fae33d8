import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import {
  filesUnder,
  ID,
  kindOf,
  measurementIn,
  PLANTED,
  plantedLibrary,
  plantedReply,
  plantedServer,
  plantedSuite,
  SKILL_FILE,
  SUITE_FILE,
} from "../support/planted.ts";
import { skillFile, writeFiles } from "../support/project.ts";

const UPLIFT = [ID, "--only", "uplift"];

/** A checkout with the measurement and no trial store. */
async function measured(override?) {
  const root = plantedLibrary();
  const server = await plantedServer(override);
  await server.bench(root, ...UPLIFT);
  rmSync(join(root, ".skillgauge"), { recursive: true });
  server.calls.length = 0;
  const answerCalls = () => server.calls.filter((call) => kindOf(call) === "answer").length;
  return { root, server, answerCalls };
}

test("a measurement keeps each answer's transcript, in order, and the files that it wrote", async () => {
  const write = { name: "write_file", input: { path: "menu.txt", content: "Soup" } };
  const { root } = await measured((call) =>
    kindOf(call) === "answer" && call.messages.length === 1 ? { text: "First a file.", toolCalls: [write] } : undefined,
  );
  const { schema_version: version, uplift } = measurementIn(root);
  expect([version, uplift.graders]).toEqual([1, { checks: 1, pairwise: 1 }]);
  expect(uplift.tasks[0].runs[0].baseline).toMatchObject({
    text: expect.stringMatching(/^Plain answer/),
    files: [{ path: "menu.txt", text: "Soup" }],
    transcript: [
      { role: "assistant", text: "First a file." },
      { role: "assistant", tool: "write_file", text: JSON.stringify(write.input) },
      { role: "tool", tool: "write_file", text: '{"path":"menu.txt","size_bytes":4}' },
    ],
  });
});

describe("answers in a measurement", () => {
  test("are graded by another judge with no answer call, as the plan says", async () => {
    const { root, server, answerCalls } = await measured();
    const { plan } = (await server.bench(root, ...UPLIFT, "--judge", "compat:j", "--dry-run")).json;
    const { json } = await server.bench(root, ...UPLIFT, "--judge", "compat:j");
    expect(json.skills[0].uplift).toMatchObject(PLANTED.uplift);
    expect([answerCalls(), json.calls, plan.calls.least]).toEqual([0, { made: 38, reused: 40, failed: 0 }, 42]);
  });

  test("are graded on new checks with no call at all", async () => {
    const { root, server } = await measured();
    const { tasks, ...prompts } = plantedSuite();
    const checks = [{ type: "contains", value: "METHOD" }];
    writeFiles(root, { [SUITE_FILE]: { ...prompts, tasks: tasks.map((task) => ({ ...task, checks })) } });
    const { json } = await server.bench(root, ...UPLIFT, "--judge", "none", "--max-calls", "0");
    expect(json.skills[0].uplift).toMatchObject({ wins: 10, decided_by: "checks" });
  });

  test("are graded again when their grader has a new version, and triggers stay current", async () => {
    const { root, server, answerCalls } = await measured();
    await server.bench(root, ID);
    const [file] = Object.keys(filesUnder(root)).filter((path) => path.startsWith("measurements/"));
    const measurement = measurementIn(root);
    measurement.uplift.graders.pairwise = 0;
    writeFiles(root, { [file!]: measurement });
    const { json } = await runCli(["catalog", "--json"], { cwd: root });
    expect(json.skills.find(({ id }) => id === ID).measurement.stale).toEqual(["uplift"]);
    expect((await server.bench(root, ID)).json.skills[0]).toMatchObject(PLANTED);
    expect(answerCalls()).toBe(0);
  });

  test.each([
    ["the body has changed", { [SKILL_FILE]: skillFile("meal-planner", { body: "METHOD-2" }) }, []],
    ["the prompts have changed", { [SUITE_FILE]: plantedSuite(undefined, "supper") }, []],
    ["the model is another", {}, ["--model", "compat:m."]],
    ["--fresh is given", {}, ["--fresh"]],
  ])("are not used when %s", async (_, files, flags) => {
    const { root, server, answerCalls } = await measured();
    writeFiles(root, files);
    await server.bench(root, ...UPLIFT, "--judge", "compat:j", ...flags);
    expect(answerCalls()).toBe(40);
  });
});

test("long evidence is cut and says so, changes no figure, and is never graded again in that state", async () => {
  const long = (call) => {
    if (kindOf(call) !== "answer") return undefined;
    if (call.messages.length === 1)
      return { toolCalls: [{ name: "write_file", input: { path: "a.txt", content: "é".repeat(70_000) } }] };
    return { text: (plantedReply(call) as { text: string }).text.padEnd(100_000, " 🍎") };
  };
  const { root, server, answerCalls } = await measured(long);
  const folder = join(root, "measurements", ID);
  const [name] = readdirSync(folder);
  const { schema_version: version, uplift } = JSON.parse(readFileSync(join(folder, name!), "utf8"));
  expect(statSync(join(folder, name!)).size).toBeLessThan(4_000_000);
  expect([version, uplift.figures]).toMatchObject([2, PLANTED.uplift]);
  expect(uplift.figures.baseline.characters).toBeGreaterThan(135_000);
  expect(uplift.warnings.join()).toMatch(/cut short: answers to 18,750 characters a text, transcripts to 4,000/);
  const { text, files, transcript } = uplift.tasks[0].runs[0].with_skill;
  for (const kept of [text, files[0].text, transcript[0].text])
    expect(kept).toMatch(/\n\[[\d,]+ more characters cut\]$/);
  expect(text.isWellFormed()).toBe(true);
  const { diagnostics } = (await runCli(["check", "--json"], { cwd: root })).json;
  expect(diagnostics.filter(({ code }) => code.startsWith("measurement"))).toEqual([]);
  await server.bench(root, ...UPLIFT, "--judge", "compat:j");
  expect(answerCalls()).toBe(80);
});
