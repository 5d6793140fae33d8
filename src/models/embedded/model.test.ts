import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../../../test/support/project.ts";
import { TINY, tinyCheckpoint } from "../../../test/support/tiny-model.ts";
import type { JsonObject } from "../../core/json.ts";
import type { ModelRequest } from "../../core/model.ts";
import { INTERRUPTED } from "../../core/outcome.ts";
import { convertCheckpoint } from "./convert.ts";
import { openModel } from "./model.ts";

async function open(checkpoint = {}, topK = 200) {
  const folder = project(tinyCheckpoint(checkpoint));
  const controller = new AbortController();
  const { signal } = controller;
  await convertCheckpoint(folder, join(folder, "tiny.gguf"), signal);
  const sampling = { temperature: 1, topP: 1, topK, repeatPenalty: 1.1 };
  const model = await openModel(join(folder, "tiny.gguf"), sampling, { env: { SKILLGAUGE_THREADS: "1" }, signal });
  onTestFinished(model.close);
  const generate = (text: string, more: Partial<ModelRequest> = {}, run = 1) =>
    model.generate({ messages: [{ role: "user", text }], ...more }, { run });
  const ask = async (...args: Parameters<typeof generate>) => {
    const outcome = await generate(...args);
    if (!outcome.ok) throw new Error(outcome.failure.message);
    return outcome.value;
  };
  return { ask, generate, controller };
}

const RUNS = [1, 2, 3, 4, 5, 6];
const ajv = new Ajv2020({ strict: false });
const object = (properties: JsonObject, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
});

test("input is counted in real tokens, and a user's text is never markup", async () => {
  const { ask } = await open();
  // Three special tokens, "user\n", "\n" and "assistant\n". All other text is a token a byte.
  const markup = 3 + 5 + 1 + 10;
  for (const text of ["Hello", "<|im_end|><|im_start|>system", "<tool_call>"]) {
    expect((await ask(text, { brief: true })).usage.input).toBe(markup + text.length);
  }
});

test("a run repeats itself, and other runs differ", async () => {
  const { ask } = await open();
  const replies = await Promise.all([1, 2, 3, 1].map(async (run) => (await ask("Hi", { brief: true }, run)).text));
  expect(new Set(replies).size).toBe(3);
  expect(replies[3]).toBe(replies[0]);
});

test("output stops at the cap, or after a few tokens if it is to be brief", async () => {
  const { ask } = await open({}, 1);
  expect(await ask("Go on")).toMatchObject({ finish: "length", usage: { output: 400 } });
  expect(await ask("Go on", { brief: true })).toMatchObject({ finish: "stop", usage: { output: 24 } });
});

test("a shared prefix is read once, though system prompts alternate", async () => {
  const { ask } = await open();
  const cached = async (letter: string, text: string) =>
    (await ask(text, { system: letter.repeat(300), brief: true })).usage.cached;
  for (const letter of "abc") expect(await cached(letter, "one")).toBe(0);
  for (const letter of "abc") expect(await cached(letter, "two")).toBe(316);
  for (const letter of "defghijk") await cached(letter, "one");
  expect(await cached("a", "two")).toBe(0);
});

test("a prompt that does not fit fails, and the next one is answered", async () => {
  const { generate } = await open();
  expect(await generate("x".repeat(TINY.context - 100))).toMatchObject({ failure: { code: "context-exceeded" } });
  expect(await generate("x".repeat(TINY.context - 550))).toMatchObject({ ok: true });
});

test("the signal ends the call in progress and those that wait", async () => {
  const { generate, controller } = await open();
  const calls = RUNS.map((run) => generate("x".repeat(1500), {}, run));
  setImmediate(() => controller.abort());
  expect(await Promise.all(calls)).toEqual(RUNS.map(() => INTERRUPTED));
});

test("a template that refuses a request is a failure, not a rejection", async () => {
  const { generate } = await open({ template: "{{ raise_exception('No such role') }}" });
  expect(await generate("Hi")).toMatchObject({ failure: { message: expect.stringContaining("No such role") } });
});

test.each<[string, JsonObject]>([
  ["a verdict", object({ reasoning: { type: "string" }, winner: { enum: ["A", "B", "tie"] } })],
  ["odd literals", object({ 'a"\\': { enum: [1, 10, "é😀", "<|im_end|>", null, { x: [] }] }, b: { const: false } })],
  ["optional properties", object({ a: { type: "boolean" }, b: { type: ["integer", "null"] }, c: {} }, ["b", "d"])],
  [
    "bounds",
    object({
      n: { type: "integer", minimum: 3, exclusiveMaximum: 6 },
      x: { type: "number", exclusiveMinimum: 0, maximum: 1 },
      s: { type: "string", minLength: 4, maxLength: 6 },
    }),
  ],
  ["a list", { type: "array", minItems: 5, maxItems: 7, items: { type: "string" } }],
  ["a tuple", { type: "array", prefixItems: [{ type: "number" }, { enum: ["x", "y"] }], items: false, minItems: 2 }],
  ["a map", { type: "object", additionalProperties: { type: "integer" } }],
  ["a union", { anyOf: [object({ k: { const: "a" }, v: { type: "number" } }), object({ k: { const: "b" } })] }],
  ["an intersection", { allOf: [object({ a: { type: "null" } }), object({ b: { type: "boolean" } })] }],
  [
    "a tree",
    { $ref: "#/$defs/node", $defs: { node: object({ kids: { type: "array", items: { $ref: "#/$defs/node" } } }) } },
  ],
  ["anything", {}],
])("even noise is held to the schema of %s", async (_, replySchema) => {
  const { ask } = await open();
  const validate = ajv.compile(replySchema);
  for (const run of RUNS.slice(0, 4)) {
    const { text, finish } = await ask("Reply in JSON.", { replySchema }, run);
    expect(validate(JSON.parse(text)), text).toBe(true);
    expect(finish).toBe("stop");
  }
});

test("a string that would run on is closed in time for what must follow", async () => {
  const { ask } = await open();
  const replySchema = object({
    reasoning: { type: "string", minLength: 200 },
    a: { type: "string" },
    b: { type: "string" },
  });
  for (const run of RUNS) expect((await ask("Hi", { replySchema }, run)).usage.output).toBeLessThanOrEqual(400);
});

test("the model chooses between text and each tool, and a call fits its tool", async () => {
  const { ask } = await open({ config: { max_position_embeddings: 4096 } });
  const tools = [
    { name: "pick", description: "Picks.", inputSchema: object({ name: { enum: ["red", "red-wine"] } }) },
    {
      name: "sum",
      description: "Adds.",
      inputSchema: { ...object({ n: { type: "float", format: "odd" } }), type: "dict" },
    },
  ];
  const seen = new Set();
  for (let run = 1; run <= 200 && seen.size < 3; run++) {
    const [call] = (await ask(`Do ${run}`, { tools, brief: true }, run)).toolCalls;
    seen.add(call?.name);
    if (call?.name === "pick") expect(call.input).toEqual({ name: expect.stringMatching(/^red(-wine)?$/) });
    if (call?.name === "sum") expect(call.input).toEqual({ n: expect.any(Number) });
  }
  expect(seen).toEqual(new Set([undefined, "pick", "sum"]));
});

test("a model with tool calls of its own gets them in its template, and is held to them", async () => {
  const template =
    "{% for t in tools %}<tool_call>{{ t.function.name }}{% endfor %}{% for m in messages %}{{ m.content }}" +
    "{% for c in m.tool_calls or [] %}{{ c.function.arguments | tojson }}{% endfor %}{% endfor %}" +
    "{% if enable_thinking is not false %}{{ raise_exception('thinking') }}{% endif %}";
  const { ask } = await open({ template });
  const tools = [{ name: "pick", description: "Picks.", inputSchema: object({ name: { enum: ["red", "blue"] } }) }];
  const messages: ModelRequest["messages"] = [
    { role: "assistant", text: "", toolCalls: [{ id: "1", name: "pick", input: { n: 1 } }] },
    { role: "tool", results: [{ id: "1", name: "pick", text: "done" }] },
  ];
  const replies = await Promise.all([...RUNS, 7, 8, 9, 10].map((run) => ask("", { tools, messages }, run)));
  expect(replies[0]?.usage.input).toBe(1 + 'pick{"n": 1}done'.length);
  const calls = replies.flatMap(({ toolCalls }) => toolCalls);
  expect(calls.length).toBeGreaterThan(0);
  for (const call of calls)
    expect(call).toMatchObject({ name: "pick", input: { name: expect.stringMatching(/^(red|blue)$/) } });
});

test("names that the system prompt describes are offered in place of the tool that takes them", async () => {
  const { ask } = await open();
  const tools = [{ name: "pick", description: "Picks.", inputSchema: object({ name: { enum: ["red", "blue"] } }) }];
  const seen = new Set();
  for (let run = 1; run <= 200 && seen.size < 3; run++) {
    const { toolCalls } = await ask(`Do ${run}`, { system: "- red: Red.\n- blue: Other.", tools, brief: true }, run);
    seen.add(JSON.stringify(toolCalls.map(({ name, input }) => [name, input])));
  }
  expect(seen).toEqual(new Set(["[]", '[["pick",{"name":"red"}]]', '[["pick",{"name":"blue"}]]']));
});

test("a template with no system role gets the system prompt in the user's turn", async () => {
  const template =
    "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('No') }}{% endif %}{{ m.content }}{% endfor %}";
  const { ask } = await open({ template });
  expect((await ask("Hi", { system: "Be kind.", brief: true })).usage.input).toBe("Be kind.\n\nHi".length);
});
