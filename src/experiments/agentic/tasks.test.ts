import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project } from "../../../test/support/project.ts";
import { NO_USAGE } from "../../core/model.ts";
import { succeed } from "../../core/outcome.ts";
import { packagePath } from "../../core/package.ts";
import { performAgentic } from "../../runners/agentic.ts";
import { openingRequest } from "../../runners/agentic-protocol.ts";
import { agenticFigures } from "../../score/agentic.ts";
import { createRegistry, scoreAgentic } from "../../tools/index.ts";
import { plansOf } from "../../tools/scoring/task.ts";
import { agenticExperiment } from "./experiment.ts";
import { loadTaskSet } from "./task-set.ts";

const registry = await createRegistry();
const shipped = loadTaskSet(undefined, registry);
const load = (files, name = Object.keys(files)[0]) => loadTaskSet(join(project(files), name), registry);
const read = (path) => ({ skill: "read_file", input: { path } });
const write = (path, content) => ({ skill: "write_file", input: { path, content } });

/** Plays one list of actions a turn, and then none. */
async function play(posed, turns, mode = "plan", more = {}) {
  const requests = [];
  const generate = async (request) => {
    const actions = turns[requests.push(request) - 1] ?? [];
    const toolCalls =
      mode === "native" ? actions.map(({ skill, input }, at) => ({ id: `${at}`, name: skill, input })) : [];
    const text = typeof actions === "string" ? actions : JSON.stringify({ actions });
    return succeed({ text, toolCalls, finish: "stop", usage: NO_USAGE, ...more });
  };
  const outcome = await agenticExperiment({ taskSet: shipped, mode, runs: 1 }, "model").run(posed, 1, {
    perform: (trial) => performAgentic({ generate }, posed.registry, trial),
  });
  return { ...outcome.value, failure: outcome.failure, requests };
}

const named = (id) => shipped.tasks.find(({ task }) => task.id === id)!;

describe("the shipped tasks", () => {
  test("every accepted plan scores 100 and succeeds, in both modes", async () => {
    expect(shipped.tasks).toHaveLength(48);
    for (const posed of shipped.tasks) {
      for (const plan of plansOf(posed.task)) {
        const oneByOne = plan.map((action) => [action]);
        const perfect = { overall: 1, success: true };
        expect(await play(posed, [plan]), posed.task.id).toMatchObject(perfect);
        expect(await play(posed, oneByOne, "native"), posed.task.id).toMatchObject(perfect);
      }
    }
  });

  test("only the steps that are meant to fail do", async () => {
    const failing = [];
    for (const posed of shipped.tasks) {
      if ((await play(posed, [posed.task.expected_actions])).actions.some(({ error }) => error))
        failing.push(posed.task.id);
    }
    expect(failing).toEqual(["parse-with-schema", "parse-broken", "recover-from-error"]);
  });

  test("doing nothing succeeds only where nothing is expected", async () => {
    for (const posed of shipped.tasks) {
      expect((await play(posed, [])).success, posed.task.id).toBe(posed.task.expected_actions.length === 0);
    }
  });

  test("there are as many as the docs say", () => {
    expect(readFileSync(packagePath("docs/tools.md"), "utf8")).toContain(`The ${shipped.tasks.length} shipped tasks`);
  });
});

describe("an attempt", () => {
  test("shows schemas, and a file's content only as a result", async () => {
    const { requests } = await play(named("copy-file"), [[read("code.txt")]]);
    expect(requests[0].system).toContain(JSON.stringify(registry.get("write_file").manifest.inputSchema));
    expect(JSON.stringify(requests[0])).not.toContain("heron");
    expect(requests[1].messages.at(-1).text).toContain('{"success":true,"data":"heron-7341"}');
  });

  test("success follows the outcome, not the route", async () => {
    const success = async (id, ...actions) => (await play(named(id), [actions])).success;
    const right = write("./server.json", '{"debug":false,"port":8080}\n');
    expect(await success("write-json", read("x"), write("server.json", "?"), right)).toBe(true);
    expect(await success("write-json", right, write("stray.txt", ""))).toBe(false);
    expect(await success("write-json", right, write("server.json", "?"))).toBe(false);
    expect(await success("read-three", read("north.txt"), read("south.txt"))).toBe(false);
    expect(await success("read-before-replacing", write("owner.txt", "Ines"))).toBe(false);
    expect(await success("thanks", read("x"))).toBe(false);
  });

  test("a forbidden tool is shown and not run, and an invented one is counted", async () => {
    const actions = [read("draft.txt"), write("flag.txt", "seen"), read("flag.txt"), { skill: "fly", input: {} }];
    const attempt = await play(named("read-only-review"), [actions], "native");
    expect(attempt.requests[0].tools.map(({ name }) => name)).toContain("write_file");
    expect(attempt.actions.map(({ error }) => error)).toEqual([
      undefined,
      "write_file is not allowed in this task.",
      expect.stringContaining("no such file"),
      "There is no tool named fly.",
    ]);
    expect(attempt).toMatchObject({ constraint_adherence: 0.5, hallucinated: 1 });
  });

  test("a model that never stops is stopped, and one that ends in prose keeps its actions", async () => {
    expect((await play(named("read-one"), Array(9).fill([read("notes.txt")]), "native")).requests).toHaveLength(2);
    expect((await play(named("stop-after-looking"), [[read("version.txt")], "Done."])).overall).toBe(1);
    expect(await play(named("thanks"), ["Bye."])).toMatchObject({ overall: 0, success: false, actions: null });
  });

  test("a reply that ran out of tokens is an error, not a decision to do nothing", async () => {
    expect((await play(named("thanks"), [], "native", { finish: "length", text: "" })).failure.code).toBe(
      "output-exhausted",
    );
  });

  test("repeats are averaged within a task and do not narrow the interval", async () => {
    const [good, bad] = [await play(named("read-one"), [[read("notes.txt")]]), await play(named("read-one"), ["?"])];
    const once = agenticFigures([{ runs: [good] }, { runs: [bad] }]);
    expect(once).toMatchObject({
      score: 50,
      interval: [9.5, 90.5],
      task_success: 50,
      hallucination_rate: 0,
      unparsed_tasks: 1,
    });
    expect(agenticFigures([{ runs: [good, good, good] }, { runs: [bad] }])).toEqual(once);
  });
});

describe("task files", () => {
  const TASK = { task: "Read a.", available_skills: ["read_file"], expected_actions: [read("a")] };

  test("every layout gives the same set", () => {
    const json = JSON.stringify(TASK);
    const layouts = [
      { "t.json": [TASK] },
      { "t.json": { tasks: [TASK] } },
      { "t.jsonl": `\uFEFF${json}\r\n` },
      { "t.yaml": `- ${json}` },
    ];
    expect(new Set(layouts.map((files) => load(files).digest)).size).toBe(1);
    expect(load({ "t.json": [{ ...TASK, task: "Read b." }] }).digest).not.toBe(load(layouts[0]).digest);
  });

  test("the example in the docs loads, and its other values succeed", async () => {
    const [example] = readFileSync(packagePath("docs/tools.md"), "utf8").match(/^# my-tasks.yaml.*?(?=^```)/ms)!;
    expect(await play(load({ "t.yaml": example }).tasks[0], [[write("hi.txt", "Hey\n")]])).toMatchObject({
      overall: 1,
      success: true,
    });
  });

  test.each([
    [[], "holds no task"],
    [[{ ...TASK, expected_actions: undefined }], "in task 1, expected_actions"],
    [[{ ...TASK, anyorder: true }], "anyorder"],
    [[TASK, { ...TASK, id: "1" }], "two tasks have the id 1"],
    [[{ ...TASK, available_skills: ["read_file", "fly"] }], "fly is not a tool"],
    [[{ ...TASK, available_skills: [] }], "read_file is expected but"],
    [[{ ...TASK, files: { "../a": "" } }], "not a plain relative path"],
    [{ schema_version: 2, tasks: [TASK] }, "schema_version"],
  ])("refuses file %#", (content, message) => {
    expect(() => load({ "t.json": content })).toThrow(message);
  });
});

describe("BFCL's format", () => {
  const parameters = {
    type: "dict",
    properties: {
      city: { type: "string" },
      size: { type: "dict", properties: { w: { type: "float" } } },
      type: { type: "any" },
    },
    required: ["city"],
  };
  const functions = ["map.draw", "map.erase"].map((name) => ({ name, description: name, parameters }));
  const row = (id) => JSON.stringify({ id, question: [[{ role: "user", content: "Draw." }]], function: functions });
  const ground_truth = [
    { "map.draw": { city: ["São Paulo", "SP"], size: [{ w: [1.5, 2], h: ["", 3] }], type: ["", "road"] } },
  ];
  const files = {
    "b.json": `${row("simple_0")}\n${row("irrelevance_0")}`,
    "possible_answer/b.json": { id: "simple_0", ground_truth },
  };

  test("accepted values score 100, and each fault lowers its own dimension", () => {
    const [posed] = load(files).tasks;
    const lowered = (...actions) =>
      Object.entries(scoreAgentic({ response: { actions }, ...posed }))
        .filter(([name, value]) => value < 1 && name !== "overall")
        .map(([name]) => name);
    const draw = (input) => ({ skill: "map.draw", input: { city: "são-paulo", size: { w: 2 }, ...input } });
    expect(lowered(draw({}))).toEqual([]);
    expect(lowered(draw({ city: "SP", size: { h: 3, w: 1.5 }, type: "Road" }))).toEqual([]);
    expect(lowered(draw({ type: "rail" }))).toEqual(["skillCorrectness"]);
    expect(lowered(draw({ size: { w: "2" } }))).toEqual(["validity", "skillCorrectness"]);
    expect(lowered(draw({}), draw({}))).toEqual(["planning"]);
    expect(lowered({ ...draw({}), skill: "map.erase" })).toEqual(["planning", "skillCorrectness"]);
    expect(openingRequest(posed, "native").tools[0].inputSchema.properties).toMatchObject({
      size: { type: "object" },
      type: {},
    });
  });

  test("nothing is executed, and only irrelevance may lack an answer", async () => {
    expect(await play(load(files).tasks[1], [])).toMatchObject({ overall: 1, success: null });
    expect(() => load({ "b.json": files["b.json"] })).toThrow("simple_0 has no answer");
  });
});
