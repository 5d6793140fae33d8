import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { draftingServer } from "../support/drafting.ts";
import { BODY, filesUnder, ID, plantedLibrary, plantedSuite, SUITE_FILE } from "../support/planted.ts";
import { commitAll, project, skillFile, writeFiles } from "../support/project.ts";

const SIZE = ["--prompts", "5", "--tasks", "3"];
const json = async (cwd: string, ...args: string[]) => (await runCli([...args, "--json"], { cwd })).json;
const rowOf = async (cwd: string, ...args: string[]) =>
  (await json(cwd, "catalog", ...args)).skills.find(({ name }: { name: string }) => name === "meal-planner");
const CURRENT = { metrics: { quality_uplift: 100, trigger_accuracy: 100 }, measurement: { stale: [] } };

test("every command with the same --out reads the draft, and the library is untouched", async () => {
  const [server, root, out] = [await draftingServer(), plantedLibrary(), project()];
  rmSync(join(root, SUITE_FILE));
  const before = filesUnder(root);
  await server.draft(root, ...SIZE, "--out", out);
  expect((await server.draft(root, ...SIZE, "--out", out, "--json")).json.calls.made).toBe(0);
  await server.bench(root, ID, "--out", out);
  expect(await rowOf(root, "--out", out)).toMatchObject({ ...CURRENT, has_benchmarks: true });
  const checked = await json(root, "check", ID, "--out", out);
  expect(checked.skills[0].suite.tasks).toBe(3);
  expect(JSON.stringify(checked.diagnostics)).not.toMatch(/stale/);
  expect((await runCli(["site", "--out", out], { cwd: root })).code).toBe(0);
  expect(filesUnder(join(out, "site"))["catalog.json"]).toMatch(/"quality_uplift": ?100/);

  const topped = await server.draft(root, "--top-up", "--prompts", "0", "--tasks", "4", "--out", out, "--json");
  expect(topped.json).toMatchObject({ added: { tasks: 1 }, informed_by: expect.any(String) });
  expect((await rowOf(root, "--out", out)).measurement.stale).toEqual(["uplift"]);
  expect(filesUnder(root)).toEqual(before);
});

test("bench --draft --out drafts once, into a git-ignored folder of a skill that is its own library", async () => {
  const server = await draftingServer();
  const root = project({ "SKILL.md": skillFile("meal-planner", { body: BODY }), ".gitignore": "results\n" });
  commitAll(root);
  const flags = ["--draft", "--max-tasks", "3", "--max-prompts", "5", "--out", "results"];
  await server.bench(root, ...flags);
  expect(await rowOf(root, "--out", "results")).toMatchObject(CURRENT);
  expect((await server.bench(root, ...flags)).json.calls).toMatchObject({ made: 0, reused: 0 });
});

test("the draft keeps the skill's own tasks and their inputs, and stays current when it is moved in", async () => {
  const task = (n: number) => ({ prompt: `Plan ${n} [win]`, criteria: ["Is good"], files: ["pantry.txt"] });
  const files = {
    [SUITE_FILE]: { tasks: [task(1)] },
    [`${ID}/evals/evals.json`]: { evals: [{ ...task(2), files: [] }] },
  };
  const root = plantedLibrary({ ...files, [`${ID}/benchmarks/pantry.txt`]: "rice" });
  const server = await draftingServer();
  await server.draft(root, ...SIZE, "--out", "results");
  expect((await server.bench(root, ID, "--out", "results")).json.skills[0]).toMatchObject({
    warnings: [],
    uplift: { wins: 2 },
  });
  expect(JSON.stringify((await json(root, "check", "--out", "results")).diagnostics)).not.toMatch(/unmatched|ignored/);
  renameSync(join(root, "results", SUITE_FILE), join(root, SUITE_FILE));
  expect(await rowOf(root, "--out", "results")).toMatchObject(CURRENT);
});

test("a draft never hides a later edit of the skill's own suite", async () => {
  const [server, out] = [await draftingServer(), project()];
  const root = plantedLibrary({ [SUITE_FILE]: { tasks: plantedSuite(["win"]).tasks } });
  await server.draft(root, ...SIZE, "--out", out);
  writeFiles(root, { [SUITE_FILE]: { tasks: plantedSuite(["win", "loss"]).tasks } });
  const { skills, diagnostics } = await json(root, "check", ID, "--out", out);
  expect(skills[0].suite).toEqual({ tasks: 2, should_trigger: 0, should_not_trigger: 0 });
  expect(diagnostics).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining("This draft is not used") }),
  );
});

test("a broken draft is named, and --force replaces it", async () => {
  const [server, root] = [await draftingServer(), plantedLibrary({ [`results/${SUITE_FILE}`]: "{" })];
  expect(await server.bench(root, ID, "--out", "results")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`results/${SUITE_FILE}`),
  });
  expect((await server.draft(root, ...SIZE, "--out", "results", "--force")).code).toBe(0);
  expect((await json(root, "check", ID, "--out", "results")).skills[0].suite.tasks).toBe(3);
});
