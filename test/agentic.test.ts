import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "./support/cli.ts";
import { project, writeFiles } from "./support/project.ts";
import { type Script, startScriptedServer } from "./support/scripted-server.ts";
import { toolFile } from "./support/tool-file.ts";

const TASKS = ["a", "b"].map((path) => ({
  task: `Read ${path}`,
  files: { [path]: path },
  available_skills: ["read_file"],
  expected_actions: [{ skill: "read_file", input: { path } }],
}));

/** The model `good` reads the file; any other invents a tool. */
const reader: Script = ({ model, messages, tools }) => {
  if (messages.length > 1) return { text: "Done." };
  const [name, input] = [model === "good" ? "read_file" : "open", { path: messages[0]!.text.at(-1) }];
  return tools.length > 0
    ? { toolCalls: [{ name, input }] }
    : { text: JSON.stringify({ actions: [{ skill: name, input }] }) };
};

async function setUp(script: Script, files = {}) {
  const server = await startScriptedServer(script);
  const root = project({ "tasks.json": TASKS, ...files });
  const shared = ["agentic", "--tasks", "tasks.json", "--base-url", server.baseUrl, "--json", "--model", "compat:good"];
  return { server, root, run: (...args: string[]) => runCli([...shared, ...args], { cwd: root }) };
}

test("models are scored, kept and ranked by mode, and nothing is asked twice", async () => {
  const { server, root, run } = await setUp(reader);
  const { code, json } = await run("--model", "compat:bad");
  expect(code).toBe(0);
  expect(json.models).toMatchObject([
    { model: "compat:good", score: 100, interval: [34.2, 100], task_success: 100, hallucination_rate: 0 },
    { model: "compat:bad", score: 8.3, task_success: 0, hallucination_rate: 100 },
  ]);
  expect(JSON.parse(readFileSync(join(root, "modellens.lock"), "utf8")).mode).toBe("strict");
  expect((await run("--mode", "native")).json).toMatchObject({ models: [{ score: 100 }], calls: { made: 4 } });

  rmSync(join(root, ".skillgauge"), { recursive: true });
  expect((await run()).json.models[0].score).toBe(100);
  expect(server.calls).toHaveLength(8);

  const { models } = (await runCli(["catalog", "--json", "--markdown", "board.md"], { cwd: root })).json;
  expect(readFileSync(join(root, "board.md"), "utf8")).toMatch(/plan mode\n\n.*\n.*\n.*good \| 100.0.*\n.*bad \| 8.3/);
  expect(models.map(({ mode, entries }) => [mode, ...entries.map(({ model }) => model)])).toEqual([
    ["native", "compat:good"],
    ["plan", "compat:good", "compat:bad"],
  ]);
});

test("a service error is no score, and the next run pays only for what is missing", async () => {
  let down = true;
  const outage = { status: 500, headers: { "retry-after-ms": "1" } };
  const { root, run } = await setUp((call) => (down && call.messages[0]!.text.endsWith("b") ? outage : reader(call)));
  const failed = await run();
  expect(failed.code).toBe(3);
  expect(failed.json.models).toMatchObject([{ score: null, task_success: null, errors: [{ tasks: ["2"] }] }]);
  expect(existsSync(join(root, "measurements"))).toBe(false);

  down = false;
  const { json } = await run();
  expect(json).toMatchObject({ models: [{ score: 100 }], calls: { made: 1, reused: 1 } });

  down = true;
  const kept = readFileSync(join(root, json.models[0].file), "utf8");
  expect((await run("--fresh")).code).toBe(3);
  expect(readFileSync(join(root, json.models[0].file), "utf8")).toBe(kept);
});

test("a dry run, a lax lock and a missing grant make no call", async () => {
  const { server, root, run } = await setUp(reader);
  expect((await run("--dry-run", "--runs", "3")).json.models).toMatchObject([{ score: null, planned_calls: 6 }]);
  expect(readdirSync(root)).toEqual(["tasks.json"]);

  writeFiles(root, {
    "skillgauge.yaml": "tools: [t.ts]",
    "t.ts": toolFile("", { permissions: { write: true } }),
    "tasks.json": [{ task: "Rest.", available_skills: ["probe"], expected_actions: [] }],
  });
  expect(await run()).toMatchObject({ code: 2, json: { error: { hint: expect.stringContaining("--allow-write") } } });
  await runCli(["tools", "lock", "--mode", "warn"], { cwd: root });
  expect(await run("--allow-write")).toMatchObject({ code: 2, json: { error: { code: "lock-mode" } } });
  expect(server.calls).toEqual([]);
});

test("a program of the user's own is scored, and its unknown cost has a reason", async () => {
  const line = JSON.stringify({ type: "answer", text: JSON.stringify({ actions: TASKS[0]!.expected_actions }) });
  const cwd = project({ "tasks.json": [TASKS[0]], "agent.cjs": `console.log(${JSON.stringify(line)});` });
  const flags = ["--model", "agent:command", "--command", "node agent.cjs", "--tasks", "tasks.json", "--json"];
  expect((await runCli(["agentic", ...flags], { cwd })).json).toMatchObject({
    models: [{ model: "agent:command", task_success: 100 }],
    cost_usd: null,
    unmeasured: { cost_usd: { code: "unknown-price" } },
  });
});
