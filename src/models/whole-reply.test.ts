import { describe, expect, test } from "vitest";
import { type ScriptedReply, startScriptedServer } from "../../test/support/scripted-server.ts";
import { type Json, WIRES, type WireName } from "../../test/support/wires.ts";
import type { ModelReply, ModelRequest } from "../core/model.ts";
import { resolveServerModel } from "./providers.ts";
import { MAX_REPLY_CHARACTERS, replyFault, withWholeReplies } from "./whole-reply.ts";

const TOOLS = [{ name: "read", description: "Reads.", inputSchema: { type: "object" } }];
const REQUEST: ModelRequest = { messages: [{ role: "user", text: "Hello?" }], tools: TOOLS };
const PREFIXES = { chat: "compat", responses: "openai", anthropic: "anthropic", gemini: "google", ollama: "ollama" };
const TURN = {
  serial: 1,
  model: "m",
  text: "Hal",
  reasoning: "",
  toolCalls: [],
  cutOff: false,
  input: 90,
  cached: 60,
  output: 7,
};
const USAGE = { input: 90, cached: 60, output: 7 };
const callWith = (input: unknown) => ({ text: "", toolCalls: [{ id: "a", name: "read", input }] });

async function ask(wire: WireName, reply: ScriptedReply, request = REQUEST) {
  const { url } = await startScriptedServer(() => reply);
  const env = { OPENAI_API_KEY: "k", ANTHROPIC_API_KEY: "k", GEMINI_API_KEY: "k" };
  const source = resolveServerModel(`${PREFIXES[wire]}:m`, { baseUrl: url, env });
  const model = await source.open({ timeoutMs: 60_000, signal: new AbortController().signal });
  return withWholeReplies(model).generate(request, { run: 1 });
}

/** A response whose finish reason is `reason`. For OpenAI, that is its status. */
function ending(wire: WireName, reason: string | null, turn: object = {}): { status: number; body: Json } {
  const body = WIRES[wire].write({ ...TURN, ...turn });
  const field = {
    chat: "finish_reason",
    responses: "status",
    anthropic: "stop_reason",
    gemini: "finishReason",
    ollama: "done_reason",
  };
  (body.choices?.[0] ?? body.candidates?.[0] ?? body)[field[wire]] = reason;
  return { status: 200, body };
}

test.each<[WireName, string | null, object?]>([
  ["chat", "abort"],
  ["chat", "abort", callWith({})],
  ["chat", "error"],
  ["chat", "insufficient_system_resource"],
  ["chat", null],
  ["chat", "tool_calls", { text: "" }],
  ["chat", "tool_calls", callWith('{"path": "a')],
  ["chat", "length", callWith('{"path": "a')],
  ["chat", "tool_calls", callWith(`{"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}`)],
  ["chat", "stop", { text: '<tool_call>{"name": "read", "arguments": {"path' }],
  ["chat", "stop", { text: '<function=read>{"path": </function>' }],
  ["chat", "stop", { text: "<function=read><parameter=a>1</parameter><parameter=b>2" }],
  ["chat", "stop", { text: '{"name": "read", "parameters": {"path": "a"' }],
  ["responses", "cancelled"],
  ["responses", "incomplete", callWith({})],
  ["anthropic", "pause_turn"],
  ["anthropic", null],
  ["gemini", "MALFORMED_FUNCTION_CALL"],
  ["gemini", "MALFORMED_FUNCTION_CALL", { text: "" }],
  ["gemini", "OTHER"],
  ["ollama", "unload"],
  ["ollama", ""],
])("%s ending in %j is drawn again, and its tokens count (case %#)", async (wire, reason, turn) => {
  const failure = { code: "broken-reply", message: expect.any(String), retry: { afterMs: null }, usage: USAGE };
  expect(await ask(wire, ending(wire, reason, turn))).toEqual({ ok: false, failure });
});

test.each<[string | null, object, string]>([
  ["eos", {}, "stop"],
  ["tool_calls", {}, "stop"],
  ["stop", { text: "" }, "stop"],
  ["stop", { text: "Models write <tool_call> before they read a file." }, "stop"],
  [null, callWith({}), "stop"],
  ["length", {}, "length"],
  ["MAX_TOKENS", {}, "length"],
])("an answer ending in %j is an outcome (case %#)", async (reason, turn, finish) => {
  expect(await ask("chat", ending("chat", reason, turn))).toMatchObject({ value: { finish } });
});

test("an empty trigger reply is broken, but not after a tool's result or from the embedded model", () => {
  const reply: ModelReply = { text: " ", toolCalls: [], finish: "stop", rawFinish: "stop", usage: USAGE };
  const first: ModelRequest = { ...REQUEST, brief: true };
  const later: ModelRequest = { ...first, messages: [...first.messages, { role: "tool", results: [] }] };
  const fault = (server: string, request: ModelRequest) => replyFault({ id: "m", server, paid: false }, request, reply);
  expect([fault("s", first)?.failure.code, fault("s", later), fault("embedded", first)]).toEqual([
    "broken-reply",
    null,
    null,
  ]);
  const bare = { ...reply, ...callWith({}) };
  const faults = [first, REQUEST].map((request) => replyFault({ id: "m", server: "s", paid: false }, request, bare));
  expect(faults.map((each) => each?.failure.code)).toEqual(["broken-reply", undefined]);
});

describe.each(Object.keys(WIRES) as WireName[])("%s counts the tokens of", (wire) => {
  test("a reply over the size limit, which is not drawn again", async () => {
    const sized = (length: number) =>
      ask(wire, { text: "x".repeat(length), promptTokens: 90, cachedTokens: 60, outputTokens: 7 });
    expect((await sized(MAX_REPLY_CHARACTERS)).ok).toBe(true);
    const message = expect.stringMatching(/1,000,001 characters.*limit.*1,000,000/);
    expect(await sized(MAX_REPLY_CHARACTERS + 1)).toEqual({
      ok: false,
      failure: { code: "reply-too-large", message, usage: USAGE },
    });
  });

  test("an error, and of a response with no readable reply", async () => {
    const body = WIRES[wire].write({ ...TURN, cached: 0 });
    const unreadable = { ...body, choices: 1, output: 1, content: 1, candidates: 1, message: 1 };
    for (const each of [{ ...body, error: { message: "Upstream failed" } }, unreadable])
      expect(await ask(wire, { status: 200, body: each })).toMatchObject({
        failure: { usage: { input: 90, output: 7 } },
      });
  });
});

test("a response over 64 MB is refused, not retried", async () => {
  const failure = { code: "reply-too-large", message: expect.stringContaining("over 64 MB") };
  expect(await ask("chat", { status: 200, body: "x".repeat(65 * 2 ** 20) })).toEqual({ ok: false, failure });
});

test("a stream that breaks off counts the tokens so far", async () => {
  const start = { type: "message_start", message: { usage: { input_tokens: 90, output_tokens: 1 } } };
  const reply = {
    status: 200,
    headers: { "content-type": "text/event-stream" },
    body: `data: ${JSON.stringify(start)}\n\n`,
  };
  expect(await ask("anthropic", reply)).toMatchObject({ failure: { usage: { input: 90, output: 1 } } });
});

test("reasoning tokens that are only in the total count as output", async () => {
  const reply = ending("chat", "stop");
  reply.body.usage.total_tokens = 1097;
  expect(await ask("chat", reply)).toMatchObject({ value: { usage: { input: 90, output: 1007 } } });
});

test.each<[number, object, string, object]>([
  [
    403,
    { message: "Your input was flagged", metadata: { flagged_input: "My invalid_api_key" } },
    "content-filtered",
    {},
  ],
  [400, { code: "content_filter", message: "The response was filtered" }, "content-filtered", {}],
  [400, { message: "Output blocked by content filtering policy" }, "content-filtered", {}],
  [
    400,
    { code: "tool_use_failed", failed_generation: "The model is not found" },
    "broken-reply",
    { retry: { afterMs: null } },
  ],
  [500, { message: "error parsing tool call: raw='{'" }, "broken-reply", { retry: { afterMs: null } }],
  [429, { message: "Your project has exceeded its monthly spending cap." }, "quota", { fatal: true }],
  [429, { message: "Your prepayment credits are depleted." }, "quota", { fatal: true }],
  [403, { message: "Key limit exceeded (monthly limit)" }, "quota", { fatal: true }],
  [400, { type: "budget_exceeded", message: "Budget has been exceeded!" }, "quota", { fatal: true }],
])("HTTP %d with %j is %s", async (status, error, code, more) => {
  const message = expect.stringContaining(code === "quota" ? "has reached its account's spending cap" : "compat:m");
  expect(await ask("chat", { status, body: { error } })).toEqual({ ok: false, failure: { code, message, ...more } });
});
