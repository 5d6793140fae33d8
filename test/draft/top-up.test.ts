import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { draftingServer, isWriting } from "../support/drafting.ts";
import { filesUnder, plantedLibrary, plantedSuite, promptOf, SUITE_FILE } from "../support/planted.ts";

const TOP_UP = ["--top-up", "--prompts", "0", "--tasks", "5"];
const UPLIFT = ["meal-planner", "--only", "uplift", "--runs", "1"];
const KNOWLEDGE = /chosen with knowledge of the measurement of \d{4}-\d\d-\d\d \(compat:m/;

test("writes tasks like the wins and the losses, only inserts, and the file and bench say so", async () => {
  const lines = plantedSuite(["win", "tie", "loss"]).tasks.map((task) => `    ${JSON.stringify(task)}`);
  const [head, tail] = [`{\n  "should_trigger": ["a",  "b"],\n  "tasks": [\n${lines.join(",\n")}`, " // mine\n"];
  const [server, root] = [await draftingServer(), plantedLibrary({ [SUITE_FILE]: `${head}${tail}  ]\n}\n` })];
  expect((await server.bench(root, ...UPLIFT)).stderr).not.toMatch(KNOWLEDGE);

  expect((await server.draft(root, ...TOP_UP)).stdout).toMatch(KNOWLEDGE);
  const request = promptOf(server.calls.find(isWriting)!);
  expect(request).toMatch(/menu 0.*\n.*menu 2/);
  expect(request).not.toMatch(/menu 1|CRITERION/);
  const text = filesUnder(root)[SUITE_FILE]!;
  expect(text.slice(0, head.length + tail.length + 1)).toBe(`${head},${tail}`);
  expect(text).toContain('"informed_by": "the measurement of');

  const { json } = await server.bench(root, ...UPLIFT);
  expect(json.skills[0].uplift).toMatchObject({ wins: 3, ties: 1, losses: 1 });
  const caveat = { code: "informed-suite", message: expect.stringMatching(KNOWLEDGE) };
  expect(json.skills[0].caveats).toContainEqual(caveat);
  expect((await runCli(["catalog", "meal-planner", "--json"], { cwd: root })).json.skills[0].caveats).toContainEqual(
    caveat,
  );
  expect((await runCli(["bench", ...server.flags, ...UPLIFT], { cwd: root })).stdout).toMatch(/with\s+knowledge\s+of/);
  expect((await runCli(["check"], { cwd: root })).stdout).not.toContain("informed_by");

  await server.draft(root, "--force", "--prompts", "0", "--tasks", "3");
  expect(filesUnder(root)[SUITE_FILE]).not.toContain("informed_by");
});

test.each([
  [false, "The uplift is not measured"],
  [true, "The arms differed on none"],
])("with nothing to follow, it says so and records nothing (measured: %s)", async (measured, notice) => {
  const [server, root] = [await draftingServer(), plantedLibrary({ [SUITE_FILE]: plantedSuite(["tie", "tie"]) })];
  if (measured) await server.bench(root, ...UPLIFT);
  const { json, stderr } = await server.draft(root, ...TOP_UP, "--json");
  expect(json).toMatchObject({ added: { tasks: 3 }, informed_by: null });
  expect(stderr).toContain(notice);
});
