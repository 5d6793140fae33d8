// Replies that are not whole, and errors that belong to one prompt.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import Database from "libsql";
import { expect, test } from "vitest";
import { ReplyStore } from "../../src/store/replies.ts";
import { runCli } from "../support/cli.ts";
import { ID, isControl, kindOf, PLANTED, plantedLibrary, plantedServer, promptOf } from "../support/planted.ts";
import { project } from "../support/project.ts";
import type { ScriptedReply, SeenCall } from "../support/scripted-server.ts";

const TASK = "Write dinner menu 3 [win]";
const onTask = (call: SeenCall) => promptOf(call) === TASK && call.system.includes("METHOD");
const ending = (finish_reason: string, content = "The"): ScriptedReply => ({
  status: 200,
  body: { choices: [{ message: { content }, finish_reason }] },
});

test("one bad draw of every request changes no figure", async () => {
  const asked = new Set<string>();
  const server = await plantedServer((call) => {
    if (asked.has(call.raw)) return undefined;
    asked.add(call.raw);
    if (kindOf(call) === "judge") return ending("abort", '{"winner": "B"}');
    if (kindOf(call) === "answer") return { toolCalls: [{ name: "read_file", input: '{"pa' }] };
    return call.messages.length === 1 ? { text: "" } : ending("abort");
  });
  const { code, json } = await server.bench(plantedLibrary(), ID);
  expect([code, json.calls.failed]).toEqual([0, asked.size]);
  expect(json.skills[0]).toMatchObject({ ...PLANTED, errors: [] });
});

test.each<[string, ScriptedReply, number]>([
  ["broken-reply", ending("abort"), 12],
  ["content-filtered", ending("content_filter"), 3],
  ["content-filtered", { status: 403, body: { error: { message: "Your input was flagged for violence." } } }, 3],
  ["reply-too-large", { text: "word ".repeat(2 ** 20) }, 3],
])("%s on one task names it, and leaves the rest readable (case %#)", async (code, reply, attempts) => {
  const root = plantedLibrary();
  let failing = true;
  const server = await plantedServer((call) => (failing && onTask(call) ? reply : undefined));
  const run = await server.bench(root, ID);
  const [skill] = run.json.skills;
  expect([run.code, server.calls.filter(onTask).length]).toEqual([3, attempts]);
  expect(skill).toMatchObject({
    trigger: PLANTED.trigger,
    uplift: null,
    unmeasured: { quality_uplift: { code, message: expect.stringContaining(TASK) } },
    errors: [{ code, stage: "answer", count: 3, prompts: [TASK] }],
  });
  const file = /can be read in (.*)/.exec(run.stderr)![1]!;
  expect(readFileSync(file, "utf8")).toContain("METHOD-1 answer to: Write dinner menu 9 [loss]");

  failing = false;
  expect((await server.bench(root, ID)).json).toMatchObject({ skills: [PLANTED], calls: { made: 6 } });
  expect(existsSync(file)).toBe(false);
});

test("broken replies on every task do not stop the model", async () => {
  const server = await plantedServer((call) => (kindOf(call) === "answer" ? ending("abort") : undefined));
  const { json } = await server.bench(plantedLibrary(), ID, "--runs", "1");
  expect(json.skills[0]).toMatchObject({
    trigger: PLANTED.trigger,
    errors: [{ code: "broken-reply", count: 20, message: expect.stringContaining("and 7 more") }],
  });
});

test("a trigger prompt with only empty replies is named, and is no miss", async () => {
  const server = await plantedServer((call) => (promptOf(call) === "dinner idea 2 [fires]" ? { text: "" } : undefined));
  const { code, json } = await server.bench(plantedLibrary(), ID, "--only", "trigger");
  expect([code, json.skills[0].trigger]).toEqual([3, null]);
  expect(json.skills[0].errors).toMatchObject([{ code: "broken-reply", prompts: ["dinner idea 2 [fires]"] }]);
});

test("unparsable arguments give no agentic score", async () => {
  const server = await plantedServer(() => ({ toolCalls: [{ name: "read_file", input: '{"pa' }] }));
  const args = ["agentic", ...server.flags, "--mode", "native", "--limit", "1"];
  const { code, stdout, stderr } = await runCli(args, { cwd: project() });
  expect([code, server.calls.length]).toEqual([3, 4]);
  expect(stdout + stderr).toContain("a tool call cannot be parsed");
});

test("of the stored replies, only those that are not whole are asked for again", async () => {
  const root = plantedLibrary();
  const server = await plantedServer();
  await server.bench(root, ID);
  const database = new Database(join(root, ".skillgauge/trials.db"));
  const rows = database.prepare("SELECT key, value FROM replies").raw().all() as [string, string][];
  database.close();
  const store = await ReplyStore.open(root);
  const change = (text: string, fields: object) => {
    const [key, value] = rows.find((row) => row[1].includes(text))!;
    store.put(key, { ...JSON.parse(value), ...fields }, Date.now());
  };
  change(`METHOD-1 answer to: ${TASK}`, { text: "The", finish: "other", rawFinish: "abort" });
  change("No skill needed", { text: "" });
  change("meal-planner", { finish: "stop", rawFinish: "abort" });
  change(`Plain answer to: ${TASK}`, { finish: "other", rawFinish: "eos" });
  store.close();
  for (const made of [3, 0]) {
    rmSync(join(root, "measurements"), { recursive: true });
    expect((await server.bench(root, ID)).json).toMatchObject({ skills: [PLANTED], calls: { made } });
  }
});

test("slots that fill their shared context together give the same figures", async () => {
  const active = new Set<{ failed: boolean }>();
  const server = await plantedServer(async (call) => {
    if (isControl(call)) return undefined;
    const slot = { failed: false };
    if (active.add(slot).size > 2) for (const each of active) each.failed = true;
    await setTimeout(10);
    active.delete(slot);
    return slot.failed ? { status: 500, body: { error: { message: "Context size has been exceeded." } } } : undefined;
  });
  const { json, stderr } = await server.bench(plantedLibrary(), ID);
  expect(json.skills[0]).toMatchObject({ ...PLANTED, errors: [] });
  expect(stderr).toContain("filled their shared context");
});
