import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type Script, startScriptedServer } from "../../test/support/scripted-server.ts";
import { SIGNATURE } from "../../test/support/wires.ts";
import { asMessage, type ModelRequest } from "../core/model.ts";
import { startDeadline } from "./deadline.ts";
import { type Access, resolveServerModel } from "./providers.ts";

const QUESTION: ModelRequest = { system: "Be brief.", messages: [{ role: "user", text: "Hello?" }] };
const KEYS = { ANTHROPIC_API_KEY: "k", OPENAI_API_KEY: "k" };
const hi = () => ({ text: "Hi." });

async function start(spec: string, script: Script, access: Partial<Access> = {}) {
  const server = await startScriptedServer(script);
  const resolved = resolveServerModel(spec, { baseUrl: server.url, env: KEYS, ...access });
  const model = await resolved.open({ timeoutMs: 60_000, signal: new AbortController().signal });
  return { calls: server.calls, ask: (request = QUESTION) => model.generate(request, { run: 1 }) };
}

describe("headers", () => {
  const env = {
    ...KEYS,
    ANTHROPIC_WORKSPACE_ID: "wrkspc_1",
    ANTHROPIC_CUSTOM_HEADERS: "X-Team: a\r\n\nX-Route: http://a:1",
    OPENAI_ORG_ID: "org-1",
    OPENAI_PROJECT_ID: "proj_1",
    OPENAI_CUSTOM_HEADERS: "X-Team: o",
  };

  test.each([
    ["anthropic:m", { "anthropic-workspace-id": "wrkspc_1", "x-team": "a", "x-route": "http://a:1" }],
    ["openai:m", { "openai-organization": "org-1", "openai-project": "proj_1", "x-team": "o" }],
    ["compat:m", {}],
  ])("%s sends its own vendor's variables alone", async (spec, expected) => {
    const { calls, ask } = await start(spec, hi, { env });
    await ask();
    const sent = Object.entries(calls[0]!.headers).filter(([name]) => /workspace|^openai|team|route/.test(name));
    expect(Object.fromEntries(sent)).toEqual(expected);
  });

  test("Anthropic's token is a bearer token, and its key comes first", async () => {
    for (const [keys, expected] of [
      [{}, ["Bearer token", undefined]],
      [KEYS, [undefined, "k"]],
    ]) {
      const { calls, ask } = await start("anthropic:m", hi, { env: { ...keys, ANTHROPIC_AUTH_TOKEN: "token" } });
      await ask();
      expect([calls[0]!.headers.authorization, calls[0]!.headers["x-api-key"]]).toEqual(expected);
    }
  });

  test.each(["openai:m", "ollama:m"])("--header replaces %s's, and an echo is redacted", async (spec) => {
    const header = ["Authorization: Bearer gateway-0001", "x-TEAM: night-shift"];
    const text = "gateway-0001 night-shift";
    const { calls, ask } = await start(spec, ({ index }) => (index ? { status: 400, body: text } : { text }), {
      env,
      header,
    });
    expect(await ask()).toMatchObject({ value: { text: "[redacted] night-shift" } });
    expect(await ask()).toMatchObject({ failure: { message: expect.stringContaining("[redacted] [redacted]") } });
    expect(calls[0]!.headers).toMatchObject({ authorization: "Bearer gateway-0001", "x-team": "night-shift" });
  });

  test.each(["hunter2", "a b: hunter2", "a: hunter2\nb: c", "hunter2:", "Content-Length: hunter2"])(
    "%j is refused, and not repeated",
    async (line) => {
      const refusal = { code: "bad-header", message: expect.not.stringContaining("hunter2") };
      await expect(start("compat:m", hi, { header: [line] })).rejects.toMatchObject(refusal);
    },
  );
});

describe("Anthropic's streams", () => {
  const CLAUDE = "anthropic:claude-haiku-4-5";
  const events = (...list: object[]) => ({
    status: 200,
    headers: { "content-type": "text/event-stream" },
    body: list.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join(""),
  });
  const begun = [
    { type: "message_start", message: { type: "message", content: [], usage: { input_tokens: 9, output_tokens: 1 } } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Hal" } },
  ];

  test("a reply that may be long is streamed, and read as the same reply", async () => {
    const turn = { text: "See ☃.", reasoning: "Hm.", promptTokens: 90, cachedTokens: 60, served: "one" };
    const toolCalls = [{ name: "read", input: { path: "a" } }];
    const [long, short] = await Promise.all(
      [CLAUDE, "anthropic:m"].map((id) => start(id, () => ({ ...turn, toolCalls }))),
    );
    const reply = await long!.ask();
    expect(reply).toEqual(await short!.ask());
    expect(reply).toMatchObject({ value: { text: "See ☃.", toolCalls } });
    expect(JSON.stringify(reply)).toContain(SIGNATURE);
    expect([long, short].map((each) => each!.calls[0]!.body.stream)).toEqual([true, undefined]);
  });

  test("a count that the last event does not repeat is kept", async () => {
    const end = {
      type: "message_delta",
      delta: { stop_reason: "end_turn" },
      usage: { input_tokens: null, output_tokens: 5 },
    };
    const { ask } = await start(CLAUDE, () => events(...begun, end, { type: "message_stop" }));
    expect(await ask()).toMatchObject({ value: { text: "Hal", usage: { input: 9, output: 5 } } });
  });

  test("a key that is echoed in two pieces is redacted", async () => {
    const { ask } = await start(CLAUDE, () => ({ text: "sk-dummy-0001" }), {
      env: { ANTHROPIC_API_KEY: "sk-dummy-0001" },
    });
    expect(await ask()).toMatchObject({ value: { text: "[redacted]" } });
  });

  test.each([
    ["ended before", []],
    ["Overloaded", [{ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }]],
  ])("a stream that breaks off is retried: %s", async (said, end) => {
    const { ask } = await start(CLAUDE, () => events(...begun, ...end));
    const failure = { code: "server-error", message: expect.stringContaining(said), retry: { afterMs: null } };
    expect(await ask()).toMatchObject({ failure });
  });
});

test.each([
  ["gpt-4o", false],
  ["gpt-5.5", false],
  ["gpt-35-turbo", false],
  ["gpt-5.6", true],
  ["gpt-5.10-mini", true],
  ["gpt-6-sol", true],
])("OpenAI's cache mark for %s: %s", async (name, marked) => {
  const { calls, ask } = await start(`openai:${name}`, hi);
  await ask();
  expect(calls[0]!.body.input[0].content[0].prompt_cache_breakpoint).toEqual(marked ? { mode: "explicit" } : undefined);
});

test.each([
  ["OpenRouter", { reasoning_details: [{ type: "reasoning.encrypted", data: SIGNATURE }] }, {}],
  ["vLLM", { reasoning: "Hm." }, { stop_reason: null }],
])("%s gets its reasoning back under its own name", async (_, fields, more) => {
  const tool_calls = [{ id: "a", type: "function", function: { name: "read", arguments: "{}" } }];
  const message = { role: "assistant", content: "", tool_calls, ...fields };
  const body = { choices: [{ message: { reasoning: "Hm.", ...message }, finish_reason: "tool_calls", ...more }] };
  const { calls, ask } = await start("compat:m", () => ({ status: 200, body }));
  const { value } = JSON.parse(JSON.stringify(await ask()));
  await ask({ messages: [...QUESTION.messages, asMessage(value)] });
  expect(calls[1]!.body.messages[1]).toEqual(message);
});

test.each([
  [{ message: "anthropic-workspace-id is required" }, /Set ANTHROPIC_WORKSPACE_ID/, true],
  [{ message: "Provider returned error", metadata: { raw: "No signature." } }, /error: No signature/, undefined],
])("a refusal gives its real cause: %j", async (error, message, fatal) => {
  const { failure } = await (await start("anthropic:m", () => ({ status: 400, body: { error } }))).ask();
  expect([failure.message, failure.fatal]).toEqual([expect.stringMatching(message), fatal]);
});

describe("Ollama's context", () => {
  test("is no smaller than OLLAMA_CONTEXT_LENGTH", async () => {
    const { calls, ask } = await start("ollama:m", hi, { env: { OLLAMA_CONTEXT_LENGTH: "40000" } });
    await ask();
    expect(calls[0]!.body.options.num_ctx).toBe(40_000);
    await expect(start("ollama:m", hi, { env: { OLLAMA_CONTEXT_LENGTH: "64k" } })).rejects.toThrow(/OLLAMA_CONTEXT/);
  });

  test("grows once for a reply that fills it", async () => {
    const { calls, ask } = await start("ollama:m", ({ body }) => ({
      text: "On",
      cutOff: true,
      outputTokens: body.options.num_ctx - 50,
    }));
    expect(await ask()).toMatchObject({ failure: { retry: { afterMs: 0 } } });
    expect(await ask()).toMatchObject({ value: { finish: "length" } });
    await ask();
    expect(calls.map(({ body }) => body.options.num_ctx)).toEqual([16_384, 32_768, 32_768]);
  });
});

test("the wait in a server's queue is not timed, and a request that is passed over is", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const send = (server = "a") => startDeadline(server, 100, new AbortController().signal);
  const [hung, elsewhere] = [send(), send("b")];
  const line = [send(), send(), send()];
  const timedOut = [];
  for (let turn = 0; turn < 6; turn++) {
    vi.advanceTimersByTime(90);
    timedOut.push([line[0]!, hung, elsewhere].map(({ signal }) => Number(signal.aborted)).join(""));
    line.shift()!.end(true);
    line.push(send());
  }
  expect(timedOut).toEqual(["000", "001", "001", "001", "011", "011"]);
});
