import { describe, expect, test, vi } from "vitest";
import { type Script, type ScriptedReply, startScriptedServer } from "../../test/support/scripted-server.ts";
import { SIGNATURE } from "../../test/support/wires.ts";
import { asMessage, type ModelRequest } from "../core/model.ts";
import { INTERRUPTED } from "../core/outcome.ts";
import { resolveServerModel } from "./providers.ts";

const KEYS = {
  ANTHROPIC_API_KEY: "sk-ant-dummy-0001",
  OPENAI_API_KEY: "sk-openai-dummy-0002",
  GEMINI_API_KEY: "gemini-dummy-0003",
  OLLAMA_API_KEY: "ollama-dummy-0004",
  LM_API_TOKEN: "lmstudio-dummy-0005",
  SKILLGAUGE_API_KEY: "compat/dummy-0006",
};

const PROVIDERS = [
  { prefix: "anthropic", base: "", path: "/v1/messages", variable: "ANTHROPIC_API_KEY" },
  { prefix: "openai", base: "/v1", path: "/v1/responses", variable: "OPENAI_API_KEY" },
  { prefix: "google", base: "", path: "/v1beta/models/m:generateContent", variable: "GEMINI_API_KEY" },
  { prefix: "ollama", base: "", path: "/api/chat", variable: "OLLAMA_API_KEY" },
  { prefix: "ollama", base: "/v1", path: "/v1/chat/completions", variable: "OLLAMA_API_KEY" },
  { prefix: "lmstudio", base: "", path: "/v1/chat/completions", variable: "LM_API_TOKEN" },
  { prefix: "compat", base: "/v1", path: "/v1/chat/completions", variable: "SKILLGAUGE_API_KEY" },
] as const;

const QUESTION: ModelRequest = { system: "Be brief.", messages: [{ role: "user", text: "Hello?" }] };
const tool = (name: string) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
});
const LONG = { ...QUESTION, system: "Keep each line of the summary short and plain. ".repeat(550) };

const error = (status: number, fields: object, headers = {}) => ({ status, headers, body: { error: fields } });
const geminiQuota = (violation: object) => ({
  status: 429,
  body: [
    {
      error: {
        code: 429,
        message: "You exceeded your current quota, please check your plan and billing details.",
        status: "RESOURCE_EXHAUSTED",
        details: [{ violations: [violation] }, { retryDelay: "7.5s" }],
      },
    },
  ],
});
const FATAL = { fatal: true };
const FINAL = {};
const retry = (afterMs: number | null = null) => ({ retry: { afterMs } });

const FAILURES: [string, ScriptedReply, string, object][] = [
  ["401", { status: 401 }, "auth", FATAL],
  ["403", { status: 403 }, "auth", FATAL],
  ["Gemini's 400 for a bad key", error(400, { message: "API key not valid." }), "auth", FATAL],
  ["404", { status: 404 }, "unknown-model", FATAL],
  ["a 400 for a missing model", error(400, { message: "The model `m` does not exist" }), "unknown-model", FATAL],
  [
    "a 400 about something else missing",
    error(400, { message: "model called a tool: not found" }),
    "bad-request",
    FINAL,
  ],
  ["402", { status: 402 }, "quota", FATAL],
  ["insufficient_quota", error(429, { type: "insufficient_quota", code: "other" }), "quota", FATAL],
  ["a spend limit", error(429, { details: { error_code: "enforced_spend_limit_reached" } }), "quota", FATAL],
  ["no credit", error(400, { message: "Your credit balance is too low" }), "quota", FATAL],
  ["a daily quota", geminiQuota({ quotaId: "GenerateRequestsPerDayPerProject" }), "quota", FATAL],
  ["a quota of 0", geminiQuota({ quotaId: "RequestsPerMinute", quotaValue: "0" }), "quota", FATAL],
  ["a minute's quota", geminiQuota({ quotaId: "RequestsPerMinute", quotaValue: "10" }), "rate-limit", retry(7500)],
  ["429", { status: 429 }, "rate-limit", retry()],
  ["Retry-After in seconds", error(429, {}, { "retry-after": "2" }), "rate-limit", retry(2000)],
  ["retry-after-ms", error(429, {}, { "retry-after": "2", "retry-after-ms": "1500" }), "rate-limit", retry(1500)],
  [
    "Retry-After as a date",
    error(503, {}, { date: "Thu, 01 Jan 2026 00:00:00 GMT", "retry-after": "Thu, 01 Jan 2026 00:00:09 GMT" }),
    "server-error",
    retry(9000),
  ],
  ["Retry-After as junk", error(429, {}, { "retry-after": "-1" }), "rate-limit", retry()],
  ["408", { status: 408 }, "server-error", retry()],
  ["409", { status: 409 }, "server-error", retry()],
  ["500", error(500, { message: "deadline exceeded: context canceled" }), "server-error", retry()],
  ["a page for a 502", { status: 502, body: "<html>Bad gateway</html>" }, "server-error", retry()],
  ["529", { status: 529 }, "server-error", retry()],
  ["x-should-retry: false", error(500, {}, { "x-should-retry": "false" }), "server-error", FINAL],
  ["x-should-retry: true", error(400, {}, { "x-should-retry": "true" }), "server-error", retry()],
  ["400", { status: 400 }, "bad-request", FINAL],
  ["llama.cpp's 400 for size", error(400, { type: "exceed_context_size_error" }), "context-exceeded", FINAL],
  ["llama.cpp's 500 for size", error(500, { type: "exceed_context_size_error" }), "context-exceeded", FINAL],
  ["Anthropic's 400 for size", error(400, { message: "prompt is too long: 9 > 8" }), "context-exceeded", FINAL],
  [
    "Ollama's 400 for size",
    { status: 400, body: { error: "the input length exceeds the context length" } },
    "context-exceeded",
    FINAL,
  ],
  ["a 200 with an error", error(200, { message: "Upstream failed" }), "server-error", retry()],
  ["a 200 with a 429 inside", error(200, { code: 429, message: "Slow down" }), "rate-limit", retry()],
  ["a 200 with a page", { status: 200, body: "<html>Sign in</html>" }, "server-error", retry()],
  ["a 200 with no body", { status: 200, body: "" }, "server-error", retry()],
  ["a 200 with an empty object", { status: 200, body: {} }, "server-error", retry()],
  ["a blank reply to an unread prompt", { promptTokens: 0 }, "server-error", retry()],
  ["a reset", "reset", "network", retry()],
];

describe.each(PROVIDERS)("$prefix: at $path", ({ prefix, base, path, variable }) => {
  async function start(script: Script, { timeoutMs = 60_000, signal = new AbortController().signal } = {}) {
    const server = await startScriptedServer(script);
    const resolved = resolveServerModel(`${prefix}:m`, { baseUrl: server.url + base, env: KEYS });
    const model = await resolved.open({ timeoutMs, signal });
    const attempt = (request = QUESTION) => model.generate(request, { run: 1 });
    async function ask(request = QUESTION) {
      const outcome = await attempt(request);
      if (!outcome.ok) throw new Error(outcome.failure.message);
      return outcome.value;
    }
    return { server, attempt, ask };
  }

  test("sends the smallest request and reads text and usage", async () => {
    const { server, ask } = await start(() => ({ text: "Hi ☃", promptTokens: 90, cachedTokens: 60, outputTokens: 7 }));
    const reply = await ask({ ...QUESTION, replySchema: { type: "object" } });
    expect(reply).toMatchObject({ text: "Hi ☃", toolCalls: [], finish: "stop" });
    expect(reply.usage).toEqual({ input: 90, cached: 60, output: 7 });
    expect(server.calls).toMatchObject([{ path, model: "m", ...QUESTION, tools: [] }]);
    expect(server.calls[0]!.raw).not.toMatch(
      /temperature|tool_?choice|toolConfig|format|schema|"tools"|"stream":true/i,
    );
    expect(/max_?\w*tokens|num_predict/i.test(server.calls[0]!.raw)).toBe(prefix === "anthropic");
  });

  test("gives the model that the response names, and none if it names none", async () => {
    const { ask } = await start((call) => ({ text: "Hi.", served: ["m-2026-01", ""][call.index] }));
    expect((await ask()).served).toBe("m-2026-01");
    expect(await ask()).not.toHaveProperty("served");
  });

  test("carries tool calls, results and payloads over several turns", async () => {
    const turns = [
      { reasoning: "Both files.", toolCalls: ["a", "b"].map((file) => ({ name: "read", input: { path: file } })) },
      { text: "One more.", toolCalls: [{ name: "read", input: { path: "c" } }] },
      { text: "Done." },
    ];
    const { server, ask } = await start((call) => turns[call.index]!);
    const request = { ...QUESTION, messages: [...QUESTION.messages], tools: [tool("read")] };
    const ids = [];
    for (const turn of turns) {
      // A reply comes back from the store as JSON.
      const reply = JSON.parse(JSON.stringify(await ask(request)));
      expect(reply).toMatchObject({ text: turn.text ?? "", toolCalls: turn.toolCalls ?? [], finish: "stop" });
      const results = reply.toolCalls.map(({ id, name, input }) => ({ id, name, text: `Text of ${input.path}` }));
      ids.push(...results.map(({ id }) => id));
      request.messages.push(asMessage(reply), { role: "tool", results });
    }
    const last = server.calls[2]!;
    expect(last.tools).toEqual([{ name: "read", description: "Does read.", schema: tool("read").inputSchema }]);
    expect(last.messages.map(({ role, text }) => `${role}: ${text}`)).toEqual([
      "user: Hello?",
      "assistant: ",
      "tool: Text of a",
      "tool: Text of b",
      "assistant: One more.",
      "tool: Text of c",
    ]);
    expect(new Set(ids).size).toBe(3);
    for (const id of ids) expect(last.raw.split(`"${id}"`)).toHaveLength(3);
    expect(last.raw).toContain(["chat", "ollama"].includes(last.wire) ? "Both files." : SIGNATURE);
    expect(last.raw).not.toMatch(/"content":null|item_reference|tool_?choice/i);
  });

  test("maps tool names that the APIs refuse there and back", async () => {
    const names = ["math.sum", "math_sum", "math sum", "3d", `${"x".repeat(70)}1`, `${"x".repeat(70)}2`];
    const { server, ask } = await start((call) => ({ toolCalls: call.tools.map(({ name }) => ({ name, input: {} })) }));
    const request = { ...QUESTION, tools: names.map(tool) };
    const reply = await ask(request);
    expect(reply.toolCalls.map((call) => call.name)).toEqual(names);
    for (const { name } of server.calls[0]!.tools) expect(name).toMatch(/^[a-zA-Z_][\w-]{0,63}$/);
    const results = reply.toolCalls.map(({ id, name }) => ({ id, name, text: "ok" }));
    await ask({ ...request, messages: [...request.messages, asMessage(reply), { role: "tool", results }] });
    expect(server.calls[1]!.raw).not.toMatch(/name":"math[. ]sum/);
  });

  test("keeps reasoning out of the text, and finds a call left in it", async () => {
    const text = '<think>Hm.</think>\n<tool_call>{"name": "read", "arguments": {"path": "a"}}</tool_call>';
    const { ask } = await start(() => ({ text }));
    const reply = await ask({ ...QUESTION, tools: [tool("read")] });
    expect(reply).toMatchObject({ text: "", toolCalls: [{ name: "read", input: { path: "a" } }] });
    expect(await ask({ ...QUESTION, tools: [tool("read")] })).toEqual(reply);
  });

  test("reports a reply that hit the output limit, and one that chose to say nothing", async () => {
    const { ask } = await start((call) => (call.index === 0 ? { text: "Half", cutOff: true } : {}));
    expect(await ask()).toMatchObject({ text: "Half", finish: "length" });
    expect(await ask()).toMatchObject({ text: "", finish: "stop" });
  });

  test.each(FAILURES)("%s", async (_name, reply, code, more) => {
    const { server, attempt } = await start(() => reply);
    const message = expect.stringContaining(`${prefix}:m`);
    expect(await attempt()).toEqual({ ok: false, failure: { code, message, ...more } });
    expect(server.calls).toHaveLength(1);
  });

  test("times out, and can be interrupted", async () => {
    const slow = await start(() => "hang", { timeoutMs: 20 });
    expect(await slow.attempt()).toMatchObject({ failure: { code: "timeout", ...retry() } });

    const controller = new AbortController();
    const { server, attempt } = await start(() => "hang", controller);
    const pending = attempt();
    await vi.waitUntil(() => server.calls.length === 1, { interval: 5, timeout: 30_000 });
    controller.abort();
    expect([await pending, await attempt()]).toEqual([INTERRUPTED, INTERRUPTED]);
    expect(server.calls).toHaveLength(1);
  });

  test("refuses a reply to a prompt that was cut", async () => {
    const usages = [{ promptTokens: 4096 }, { promptTokens: 5500, cachedTokens: 5400 }, { promptTokens: 0 }];
    const { attempt, ask } = await start((call) => ({ text: "Fine.", ...usages[call.index] }));
    const message = expect.stringMatching(/4,096 tokens.*larger context/);
    expect(await attempt(LONG)).toEqual({
      ok: false,
      failure: { code: "prompt-truncated", message, usage: { input: 4096, output: 2, cached: 0 } },
    });
    expect((await ask(LONG)).usage).toMatchObject({ input: 5500, cached: 5400 });
    expect((await ask(LONG)).usage.input).toBeNull();
  });

  test("sends its own key alone, and redacts it when it is echoed", async () => {
    const key = KEYS[variable];
    const echoes = [{ text: `Yours is ${key}.` }, error(401, { message: `Bad key ${key}` })];
    const { server, attempt, ask } = await start((call) => echoes[call.index]!);
    expect((await ask()).text).toBe("Yours is [redacted].");
    const message = expect.stringMatching(new RegExp(`Bad key \\[redacted\\].*${variable}`));
    expect(await attempt()).toMatchObject({ failure: { message } });
    expect(Object.values(KEYS).filter((each) => JSON.stringify(server.calls).includes(each))).toEqual([key]);
  });

  test("follows no redirect", async () => {
    const elsewhere = await startScriptedServer(() => ({ text: "Got it." }));
    const { attempt } = await start(() => ({ status: 307, headers: { location: elsewhere.url + path } }));
    const message = expect.stringContaining(elsewhere.url);
    expect(await attempt()).toMatchObject({ failure: { code: "bad-request", message, fatal: true } });
    expect(elsewhere.calls).toEqual([]);
  });
});
