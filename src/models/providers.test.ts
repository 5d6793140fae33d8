import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type Script, startScriptedServer } from "../../test/support/scripted-server.ts";
import type { Env } from "../core/environment.ts";
import type { ModelRequest } from "../core/model.ts";
import { resolveServerModel } from "./providers.ts";

const QUESTION: ModelRequest = { messages: [{ role: "user", text: "Hello?" }] };
const TOOLS = [{ name: "read", description: "Reads.", inputSchema: { type: "object" } }];

async function open(spec: string, baseUrl: string | undefined, env: Env = {}) {
  const signal = new AbortController().signal;
  const model = await resolveServerModel(spec, { baseUrl, env }).open({ timeoutMs: 60_000, signal });
  return (request = QUESTION) => model.generate(request, { run: 1 });
}

async function start(spec: string, script: Script, env?: Env) {
  const server = await startScriptedServer(script);
  return { server, ask: await open(spec, server.url, env) };
}

describe("resolving", () => {
  test.each([
    ["anthropic:m", undefined, {}, "https://api.anthropic.com/v1", true],
    ["openai:m", undefined, { OPENAI_BASE_URL: "" }, "https://api.openai.com/v1", true],
    ["google:m", undefined, {}, "https://generativelanguage.googleapis.com/v1beta", true],
    ["ollama:qwen3:8b", undefined, {}, "http://127.0.0.1:11434", false],
    ["lmstudio:org/m", undefined, {}, "http://127.0.0.1:1234/v1", false],
    ["ollama:m", undefined, { OLLAMA_HOST: "0.0.0.0" }, "http://127.0.0.1:11434", false],
    ["ollama:m", undefined, { OLLAMA_HOST: "box.invalid:99" }, "http://box.invalid:99", true],
    ["compat:m", "http://[::]:1/v1", {}, "http://[::]:1/v1", false],
    ["compat:m", "http://[::ffff:127.0.0.1]:1/v1", {}, "http://[::ffff:7f00:1]:1/v1", false],
    ["compat:m", "http://gateway.localhost/v1", {}, "http://gateway.localhost/v1", true],
    ["ollama:m", "http://localhost:1/api/", {}, "http://localhost:1", false],
    [
      "anthropic:m",
      undefined,
      { ANTHROPIC_BASE_URL: "https://gw.invalid/claude" },
      "https://gw.invalid/claude/v1",
      true,
    ],
    ["openai:m", "http://[::1]:1", { OPENAI_BASE_URL: "https://gw.invalid" }, "http://[::1]:1/v1", false],
    ["compat:m", "https://me:pw@gw.invalid/v1/chat/completions?key=k#x", {}, "https://gw.invalid/v1", true],
    ["compat:m", "http://127.0.0.1.gw.invalid/v1", {}, "http://127.0.0.1.gw.invalid/v1", true],
    ["compat:m", "http://localhost@gw.invalid", {}, "http://gw.invalid", true],
  ])("%s at %s with %o", (id, baseUrl, env, server, paid) => {
    expect(resolveServerModel(id, { baseUrl, env })).toMatchObject({ id, server, paid });
  });

  test.each(["gpt-5", "nope:m", "openai:", "openai: ", "constructor:m", ""])("%j is no model", (spec) => {
    const hint = expect.stringMatching(/anthropic:.*compat:.*local:.*agent:/);
    expect(() => resolveServerModel(spec, { env: {} })).toThrow(
      expect.objectContaining({ code: "unknown-model", hint }),
    );
  });

  test.each([
    [undefined, "missing-base-url"],
    ["", "bad-base-url"],
    ["localhost:8080", "bad-base-url"],
    ["ftp://me:hunter2@gw.invalid", "bad-base-url"],
  ])("compat: at %j is refused", (baseUrl, code) => {
    const expected = expect.objectContaining({ code, message: expect.not.stringContaining("hunter2") });
    expect(() => resolveServerModel("compat:m", { baseUrl, env: {} })).toThrow(expected);
  });
});

describe("keys and addresses", () => {
  test.each([
    ["anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"],
    ["openai", "OPENAI_API_KEY", "OPENAI_BASE_URL"],
    ["google", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"],
  ])("%s reads the environment given, never the process's", async (prefix, keyVariable, addressVariable) => {
    const wanted = await startScriptedServer(() => ({ text: "Hi." }));
    const other = await startScriptedServer(() => ({ text: "Hi." }));
    vi.stubEnv(keyVariable, "ambient-key").stubEnv(addressVariable, other.url);
    onTestFinished(() => void vi.unstubAllEnvs());
    const env = { [addressVariable]: wanted.url, SKILLGAUGE_API_KEY: "for-compat" };
    const missing = { code: "missing-key", message: expect.stringContaining(keyVariable) };
    await expect(open(`${prefix}:m`, undefined, env)).rejects.toMatchObject(missing);
    await expect(open(`${prefix}:m`, undefined, { ...env, [keyVariable]: "a\nb" })).rejects.toMatchObject(missing);

    await (await open(`${prefix}:m`, undefined, { ...env, [keyVariable]: " given-key\n" }))();
    expect(JSON.stringify(wanted.calls[0]!.headers)).toContain('given-key"');
    expect(other.calls).toEqual([]);
  });

  test("compat: sends no key when it has none of its own", async () => {
    const { server, ask } = await start("compat:m", () => ({ status: 401 }), { OPENAI_API_KEY: "sk-dummy-0001" });
    expect(await ask()).toMatchObject({ failure: { message: expect.stringContaining("Set SKILLGAUGE_API_KEY") } });
    expect(server.calls[0]!.headers.authorization).toBeUndefined();
  });

  test("a stand-in key that is a plain word stays in an answer", async () => {
    const { ask } = await start("compat:m", () => ({ text: "Ask anything." }), { SKILLGAUGE_API_KEY: "anything" });
    expect(await ask()).toMatchObject({ value: { text: "Ask anything." } });
  });

  test("a login and a query in the base URL are sent, and never shown", async () => {
    const server = await startScriptedServer((call) => ({ status: 500, body: call.path + call.headers.authorization }));
    const ask = await open("compat:m", `${server.baseUrl.replace("//", "//me:p%40ss@")}?api-version=1&key=s3cret`);
    const message = expect.stringContaining("?api-version=1&key=[redacted]Basic [redacted])");
    expect(await ask()).toMatchObject({ failure: { message } });
    expect(server.calls).toMatchObject([
      { path: "/v1/chat/completions?api-version=1&key=s3cret", headers: { authorization: `Basic ${btoa("me:p@ss")}` } },
    ]);
  });

  test("a proxy carries remote calls, and never loopback ones", async () => {
    const server = await startScriptedServer(() => ({ text: "Hi." }));
    const tunnels: unknown[] = [];
    const proxy = createServer().on("connect", (request, socket) => {
      tunnels.push(request.url);
      const onward = connect(Number(new URL(server.url).port), "127.0.0.1");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(onward).pipe(socket);
      for (const end of [socket, onward]) end.on("error", () => end.destroy());
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    const env = { HTTP_PROXY: `127.0.0.1:${(proxy.address() as AddressInfo).port}` };
    for (const baseUrl of [server.baseUrl, "http://models.invalid/v1"]) {
      expect(await (await open("compat:m", baseUrl, env))()).toMatchObject({ value: { text: "Hi." } });
    }
    expect(tunnels).toEqual(["models.invalid:80"]);
  });

  test("https to a plain server is not worth retrying", async () => {
    const server = await startScriptedServer(() => ({}));
    const ask = await open("compat:m", server.baseUrl.replace("http:", "https:"));
    expect(await ask()).toMatchObject({ failure: { code: "network", fatal: true } });
  });
});

describe("quirks of compatible servers", () => {
  const raw = (message: object, finish_reason: string | null = "stop", usage?: object) => ({
    status: 200,
    body: { choices: [{ message: { role: "assistant", ...message }, finish_reason }], usage },
  });
  const call = (input: unknown, id?: string) => ({ id, function: { name: "read", arguments: input } });
  const read = (id: string, input: unknown) => ({ id, name: "read", input });

  test.each([
    ["an empty list of calls", raw({ content: "Hi.", tool_calls: [] }), { text: "Hi.", toolCalls: [] }],
    ["the reason tool_calls with none", raw({ content: "Hi." }, "tool_calls"), { text: "Hi.", toolCalls: [] }],
    ["a call with the reason stop", raw({ tool_calls: [call("{}", "a")] }), { toolCalls: [read("a", {})] }],
    ["arguments as an object", raw({ tool_calls: [call({ n: 1 }, "a")] }), { toolCalls: [read("a", { n: 1 })] }],
    ["no arguments", raw({ tool_calls: [call(undefined, "a")] }), { toolCalls: [read("a", {})] }],
    ["broken arguments", raw({ tool_calls: [call('{"n', "a")] }), { toolCalls: [read("a", '{"n')] }],
    [
      "missing and repeated ids",
      raw({ tool_calls: [call("{}"), call("{}", "a"), call("{}", "a")] }),
      { toolCalls: [read("call00100", {}), read("a", {}), read("call00102", {})] },
    ],
    ["reasoning", raw({ content: "Hi.", reasoning: "Hm." }), { text: "Hi." }],
    ["reasoning_content", raw({ content: "Hi.", reasoning_content: "Hm." }), { text: "Hi." }],
    ["no opening tag", raw({ content: "Hm.</think>\nHi." }), { text: "Hi." }],
    ["the answer as reasoning", raw({ content: "", reasoning_content: '{"a":1}' }), { text: '{"a":1}' }],
    ["a filtered reply", raw({ content: null }, "content_filter"), { text: "", finish: "filtered" }],
    ["no usage", raw({ content: "Hi." }), { usage: { input: null, output: null, cached: null } }],
    [
      "part of the usage",
      raw({ content: "Hi." }, "stop", { prompt_tokens: 9 }),
      { usage: { input: 9, output: null, cached: null } },
    ],
  ])("%s", async (_name, reply, value) => {
    const { ask } = await start("compat:m", () => reply);
    expect(await ask({ ...QUESTION, tools: TOOLS, replySchema: {} })).toMatchObject({ value });
  });

  test("a response with no choices is retried", async () => {
    const { ask } = await start("compat:m", () => ({ status: 200, body: { choices: [] } }));
    expect(await ask()).toMatchObject({ failure: { code: "server-error", retry: { afterMs: null } } });
  });

  test("a signature is sent back, and `reasoning` is not", async () => {
    const extra_content = { google: { thought_signature: "signed" } };
    const reply = raw({ reasoning: "Hm.", tool_calls: [{ ...call("{}", "a"), extra_content }] });
    const { server, ask } = await start("compat:m", () => reply);
    const first = await ask();
    await ask({ messages: [...QUESTION.messages, { role: "assistant", ...first.value }] });
    expect(server.calls[1]!.body.messages[1]).toEqual({
      role: "assistant",
      content: "",
      tool_calls: [{ ...call("{}", "a"), type: "function", extra_content }],
    });
  });
});

test("Ollama's context fits the prompt and never shrinks", async () => {
  const { server, ask } = await start("ollama:m", () => ({ text: "Hi." }));
  for (const words of [1, 4000, 30_000, 1]) await ask({ ...QUESTION, system: "word ".repeat(words) });
  expect(server.calls.map(({ body }) => body.options.num_ctx)).toEqual([16_384, 16_384, 65_536, 65_536]);
  expect(server.calls[0]!.body).toMatchObject({ truncate: false, shift: false, stream: false });
});

test("a prompt that Gemini blocks is filtered, not retried", async () => {
  const body = { promptFeedback: { blockReason: "PROHIBITED_CONTENT" }, usageMetadata: { promptTokenCount: 3 } };
  const { ask } = await start("google:m", () => ({ status: 200, body }), { GOOGLE_API_KEY: "k" });
  expect(await ask()).toMatchObject({ value: { text: "", finish: "filtered" } });
});

test("Anthropic's cache is asked for, filled by one call, and counted", async () => {
  const usage = { input_tokens: 10, cache_creation_input_tokens: 2000, cache_read_input_tokens: 0, output_tokens: 1 };
  const body = { type: "message", content: [{ type: "text", text: "Hi." }], stop_reason: "end_turn", usage };
  let arrivedWithFirst = 0;
  const script: Script = async (call) => {
    if (call.index > 0) return { text: "Hi." };
    await ask({ ...QUESTION, tools: TOOLS });
    arrivedWithFirst = server.calls.filter(({ system }) => system !== "").length;
    return { status: 200, body };
  };
  const { server, ask } = await start("anthropic:m", script, { ANTHROPIC_API_KEY: "k" });
  const [first] = await Promise.all([1, 2, 3].map(() => ask({ ...QUESTION, system: "word ".repeat(2000) })));
  expect(arrivedWithFirst).toBe(1);
  expect(first).toMatchObject({ value: { usage: { input: 2010, cached: 0, cacheWrites: 2000 } } });
  expect(server.calls[0]!.body.system[0].cache_control).toEqual({ type: "ephemeral" });
  expect(server.calls[1]!.body.tools[0].cache_control).toEqual({ type: "ephemeral" });
});
