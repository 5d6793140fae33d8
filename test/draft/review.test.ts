import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { suiteSchema } from "../../src/library/suites/schema.ts";
import { draftingServer, isReview, isWriting } from "../support/drafting.ts";
import { filesUnder, plantedLibrary, promptOf, SUITE_FILE } from "../support/planted.ts";

const bare = () => {
  const root = plantedLibrary();
  rmSync(join(root, SUITE_FILE));
  return root;
};
const suiteIn = (root: string) => suiteSchema.parse(JSON.parse(filesUnder(root)[SUITE_FILE]!));
const TASKS = ["--prompts", "0", "--tasks", "3"];

test("a near miss that needs the skill is dropped and replaced, on the evidence of the body", async () => {
  const server = await draftingServer(({ message }) => ({
    needs_skill: message?.includes("zvo"),
    reason: "It is a plan.",
  }));
  const root = bare();
  const { code, stdout } = await server.draft(root, "--prompts", "5", "--tasks", "0");
  expect(code).toBe(0);
  expect(stdout).toContain("Dropped a near miss: order dinners from zvo (It needs the skill. It is a plan.)");
  expect(suiteIn(root).should_not_trigger).toHaveLength(5);
  expect(suiteIn(root).should_not_trigger?.join()).not.toContain("zvo");
  expect(promptOf(server.calls.findLast(isWriting)!)).toContain("turned out to need this skill");
  expect(server.calls.map((call) => promptOf(call).includes("METHOD-1"))).toEqual(server.calls.map(isReview));
});

test("tasks get sound checks and lose unfair criteria, by a reviewer who is not told of the skill", async () => {
  const sound = { type: "contains", value: "METHOD" };
  const checks = [sound, { type: "regex", pattern: ".*" }, { type: "contains", value: "pudding" }];
  const server = await draftingServer(({ prompt }) =>
    prompt?.includes("zqo")
      ? { unfair: [1, 2] }
      : { unfair: [2], checks, good_answer: "A METHOD.", poor_answer: "No." },
  );
  const root = bare();
  const { json } = await server.draft(root, ...TASKS, "--json");
  expect(json).toMatchObject({ added: { tasks: 3 }, checks: 3, unreviewed: 0 });
  expect(json.dropped.map(({ kind }: { kind: string }) => kind).join()).toBe(
    `criterion,criterion,task${",criterion,check,check".repeat(3)}`,
  );
  expect(suiteIn(root).tasks).toEqual(
    Array(3).fill({ prompt: expect.not.stringContaining("zqo"), criteria: ["Stays in budget"], checks: [sound] }),
  );
  expect(JSON.stringify(server.calls.filter(isReview))).not.toMatch(/meal-planner|METHOD-1|what to cook/);
  const measured = await server.bench(root, "meal-planner", "--judge", "none", "--only", "uplift", "--runs", "1");
  expect(measured.json.skills[0].uplift.wins).toBe(3);
});

test("an item with no readable verdict is kept, and said to be unreviewed", async () => {
  const server = await draftingServer(({ id }) => (id === 1 ? { needs_skill: false } : { needs_skill: "perhaps" }));
  const { code, stdout } = await server.draft(bare(), "--prompts", "5", "--tasks", "3");
  expect([code, stdout]).toEqual([0, expect.stringContaining("has not reviewed 7 of")]);
});

test("a draft that stopped before its review gets it on the next run", async () => {
  const [server, root] = [await draftingServer(), bare()];
  expect((await server.draft(root, ...TASKS, "--max-calls", "1")).code).toBe(3);
  expect((await server.draft(root, ...TASKS, "--json")).json).toMatchObject({
    unreviewed: 0,
    calls: { made: 1, reused: 1 },
  });
});

test("a draft that was finished without review is not bought again, and --review pays for the review alone", async () => {
  const [server, root] = [await draftingServer(), bare()];
  await server.draft(root, ...TASKS, "--no-review");
  const before = suiteIn(root);
  const again = await server.draft(root, ...TASKS, "--force", "--json");
  expect(again.json).toMatchObject({ unreviewed: 3, calls: { made: 0 } });
  expect(again.stderr).toContain("--review");
  const reviewed = await server.draft(root, ...TASKS, "--force", "--review", "--json");
  expect(reviewed.json).toMatchObject({ unreviewed: 0, calls: { made: 1, reused: 1 } });
  expect((await server.draft(root, ...TASKS, "--force", "--json")).json).toMatchObject({
    unreviewed: 0,
    calls: { made: 0 },
  });
  expect(suiteIn(root)).toEqual(before);

  await server.draft(root, ...TASKS, "--force", "--fresh");
  const [first, second] = server.calls.filter(isWriting).map(promptOf);
  expect([second, server.calls.length]).toEqual([first, 4]);
});
