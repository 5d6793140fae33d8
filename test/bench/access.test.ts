import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { describe, expect, test } from "vitest";
import { bench } from "../../src/index.ts";
import { runCli } from "../support/cli.ts";
import { filesUnder, ID, measurementIn, plantedLibrary, plantedServer } from "../support/planted.ts";
import type { SeenCall } from "../support/scripted-server.ts";

const MODEL_KEY = { SKILLGAUGE_API_KEY: "model-key" };
const ALL_KEYS = { ...MODEL_KEY, SKILLGAUGE_JUDGE_API_KEY: "judge-key", SKILLGAUGE_WRITER_API_KEY: "writer-key" };
const HEADERS = ["--header", "X-Pass: open-sesame", "--header", "X-Team: a"];
const sentTo = (name: string, calls: SeenCall[]) => [
  ...new Set(
    calls.filter(({ model }) => model === name).map(({ headers }) => `${headers.authorization} ${headers["x-pass"]}`),
  ),
];

describe("keys and --header", () => {
  test.each([
    ["on the model's server", "compat:m", false, ALL_KEYS, "Bearer model-key open-sesame"],
    ["on another server", "compat:m", true, ALL_KEYS, "Bearer judge-key undefined"],
    ["on another server, with no key", "compat:m", true, MODEL_KEY, "undefined undefined"],
    ["that alone is compat:", "lmstudio:m", true, MODEL_KEY, "Bearer model-key undefined"],
  ])("a judge %s", async (_, model, apart, env, expected) => {
    const [first, second, cwd] = [await plantedServer(), await plantedServer(), plantedLibrary()];
    const other = apart ? second : first;
    const flags = [
      "--model",
      model,
      "--base-url",
      first.baseUrl,
      "--judge",
      "compat:j",
      "--judge-base-url",
      other.baseUrl,
    ];
    const run = await runCli(["bench", ID, "--only", "uplift", "--runs", "1", "--json", ...flags, ...HEADERS], {
      cwd,
      env,
    });
    expect(run.code).toBe(0);
    expect(first.calls.find((call) => call.model === "m")?.headers).toMatchObject({
      "x-pass": "open-sesame",
      "x-team": "a",
    });
    expect(sentTo("j", other.calls)).toEqual([expected]);
    const written = Object.values(filesUnder(cwd));
    expect([run.stdout, run.stderr, ...written].join()).not.toContain("open-sesame");
  });

  test("a writer on another server", async () => {
    const [first, other] = [await plantedServer(), await plantedServer(() => ({ status: 401 }))];
    const flags = [
      "--model",
      "compat:m",
      "--base-url",
      first.baseUrl,
      "--writer",
      "compat:w",
      "--writer-base-url",
      other.baseUrl,
    ];
    const train = { should_trigger: ["a b", "c d", "e f", "g h"], should_not_trigger: ["i j", "k l", "m n", "o p"] };
    const cwd = plantedLibrary({ "train.json": train });
    await runCli(["tune", ID, "--train", "train.json", "--runs", "1", ...flags, ...HEADERS], { cwd, env: ALL_KEYS });
    expect(sentTo("m", first.calls)).toEqual(["Bearer model-key open-sesame"]);
    expect(sentTo("w", other.calls)).toEqual(["Bearer writer-key undefined"]);
  });

  test("a judge that is audited alone gets both", async () => {
    const server = await plantedServer(() => ({ status: 401 }));
    await runCli(["audit", "--judge", "compat:j", "--judge-base-url", server.baseUrl, ...HEADERS], { env: MODEL_KEY });
    expect(sentTo("j", server.calls)).toEqual(["Bearer model-key open-sesame"]);
  });

  test.each([
    [["bench", ID, "--dry-run"], /embedded model/],
    [["bench", ID, "--queue", "redis://127.0.0.1:9"], /never sent over a queue.*worker/s],
    [["worker", "--queue", "redis://127.0.0.1:9"], /--allow-server/],
  ])("--header with nowhere to go is refused: %j", async (args, message) => {
    const { code, stderr } = await runCli([...args, ...HEADERS], { cwd: plantedLibrary() });
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

describe("an AI SDK model", () => {
  const small = { only: "uplift", runs: 1, env: {} } as const;
  const compatible = (baseURL: string) => createOpenAICompatible({ name: "acme", baseURL })("m");
  const custom = (doGenerate: () => Promise<unknown>, specificationVersion = "v3") => ({
    specificationVersion,
    provider: "acme",
    modelId: "m",
    doGenerate,
  });

  test("is measured, judges, is retried and is stored", async () => {
    const server = await plantedServer(({ index }) => (index === 1 ? { status: 429 } : undefined));
    const judge = createAnthropic({ baseURL: server.baseUrl, apiKey: "k" })("j");
    const cwd = plantedLibrary();
    const options = { cwd, env: {}, model: compatible(server.baseUrl), judge };
    const report = await bench(ID, options);
    expect(report).toMatchObject({ calls: { made: server.calls.length, failed: 1 }, cost_usd: null });
    expect(report.skills).toMatchObject([{ uplift: { win_rate: 70 }, trigger: { f1: 80 } }]);
    expect(measurementIn(cwd).profile).toMatchObject({ model: "sdk:acme.chat/m", judge: "sdk:anthropic.messages/j" });
    const rejudged = await bench(ID, { ...options, judge: undefined, only: "uplift" });
    expect(rejudged.calls.reused).toBeGreaterThanOrEqual(20);
  });

  test("of version 2 is read too", async () => {
    const current = compatible((await plantedServer()).baseUrl);
    const model = custom(async (...[options]) => {
      const { content, usage } = await current.doGenerate(options);
      return { content, finishReason: "stop", usage: { inputTokens: usage.inputTokens.total, outputTokens: 2 } };
    }, "v2");
    const report = await bench(ID, { ...small, cwd: plantedLibrary(), model });
    expect(report).toMatchObject({ skills: [{ uplift: { win_rate: 70 } }], tokens: { output: 2 * report.calls.made } });
  });

  const thrown = (fields: object) => () => Promise.reject(Object.assign(new Error("No."), fields));
  test.each([
    ["auth", thrown({ statusCode: 403 }), 1],
    ["auth", thrown({ name: "AI_LoadAPIKeyError" }), 1],
    ["quota", thrown({ statusCode: 429, responseBody: '{"error":{"type":"insufficient_quota"}}' }), 1],
    ["max-calls", thrown({ isRetryable: true }), 2],
    ["max-calls", () => new Promise(() => {}), 2],
  ])("ends in %s", async (code, doGenerate, made) => {
    const limits = { concurrency: 1, maxCalls: 2, timeout: 0.01 };
    const report = await bench(ID, { ...small, ...limits, cwd: plantedLibrary(), model: custom(doGenerate) });
    expect(report).toMatchObject({ calls: { made, failed: made }, skills: [{ uplift: null, errors: [{ code }] }] });
  });

  test.each([
    [{ queue: "redis://127.0.0.1:9" }, /no worker/],
    [{ runner: "codex" }, /makes its own calls/],
    [{ baseUrl: "http://127.0.0.1:9" }, /has its own/],
    [{ model: custom(thrown({}), "v1") }, /neither a name/],
    [{ model: "sdk:acme/m" }, /a name cannot open/],
    [{ runs: 40, allRuns: true }, /paid calls/],
  ])("is refused with %j", async (options, message) => {
    await expect(bench(ID, { ...small, cwd: plantedLibrary(), model: custom(thrown({})), ...options })).rejects.toThrow(
      message,
    );
  });
});
