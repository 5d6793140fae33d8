import { beforeEach, expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import {
  gradeByWord,
  gradedIn,
  ID,
  kindOf,
  plantedLibrary,
  plantedReply,
  plantedSuite,
  promptOf,
} from "../support/planted.ts";
import { needRedis, startRedis, undated } from "../support/redis.ts";
import { startScriptedServer } from "../support/scripted-server.ts";

beforeEach(needRedis);

const read = { skill: "read_file", input: { path: "a" } };
const FILES = {
  "tasks.json": [{ task: "Read a", files: { a: "A" }, available_skills: ["read_file"], expected_actions: [read] }],
  "train.json": { ...plantedSuite([], "supper"), should_not_trigger: ["beer one", "beer two"] },
};
/** It is a plan, a draft and a description at once. */
const WRITTEN = JSON.stringify({
  actions: [read],
  should_trigger: ["what should I buy for the week", "list what is missing from my fridge"],
  should_not_trigger: ["how do I roast a chicken", "where is the nearest market"],
  description: "Plan suppers. Use when someone is hungry.",
});

test.each([
  ["agentic", "--tasks", "tasks.json"],
  ["audit", "--max-pairs", "2"],
  ["bench", ID, "--grader", "criteria", "--task", "1"],
  ["draft", "grocery-list", "--prompts", "2", "--tasks", "0"],
  ["tune", ID, "--train", "train.json", "--runs", "1", "--rounds", "1", "--candidates", "1"],
])("%s gives the same result on a queue, where the workers make every call", async (...args) => {
  const seen = new Set<string>();
  const server = await startScriptedServer((call) => {
    // Each judge's first reply is junk, which only the coordinator can tell.
    const repeat = seen.has(call.raw) || !seen.add(call.raw);
    if (kindOf(call) === "judge" && !repeat) return { text: promptOf(call).slice(0, 9) };
    if (gradedIn(call)) return { promptTokens: 5000, ...gradeByWord(call) };
    return { promptTokens: 5000, ...(kindOf(call) === "answer" ? { text: WRITTEN } : plantedReply(call)) };
  });
  const run = async (...more: string[]) => {
    const cwd = plantedLibrary(FILES);
    const flags = [...args, "--model", "compat:m", "--base-url", server.baseUrl, "--json", ...more];
    const [first, again] = [await runCli(flags, { cwd }), args[0] === "draft" ? null : await runCli(flags, { cwd })];
    expect([first.code, again?.json.calls.made ?? 0], first.stderr).toEqual([0, 0]);
    return undated(JSON.parse(first.stdout.replaceAll(cwd, "")));
  };
  const local = await run();
  expect(local.calls.made).toBeGreaterThan(0);
  server.calls.length = 0;
  seen.clear();

  const redis = await startRedis();
  await redis.worker([], { SKILLGAUGE_API_KEY: "sk-worker-0123456789" });
  expect(await run(...redis.flags)).toEqual(local);
  expect(server.calls.map(({ headers }) => headers.authorization)).toEqual(
    Array(local.calls.made).fill("Bearer sk-worker-0123456789"),
  );
});
