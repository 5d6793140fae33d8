import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "../../../test/support/project.ts";
import { startHub, tinyCheckpoint } from "../../../test/support/tiny-model.ts";
import type { RunEvent } from "../../core/events.ts";
import { isListedModel, resolveEmbeddedModel } from "./index.ts";

const SMOLLM = "HuggingFaceTB/SmolLM2-360M-Instruct";
const QWEN = { "Qwen/Qwen3-0.6B-GGUF": { "Qwen3-0.6B-Q8_0.gguf": Buffer.from("0123456789".repeat(900)) } };
const WEIGHTS = QWEN["Qwen/Qwen3-0.6B-GGUF"]["Qwen3-0.6B-Q8_0.gguf"];

async function setUp(repositories: Parameters<typeof startHub>[0] = {}) {
  const hub = await startHub(repositories);
  const cache = project();
  const events: RunEvent[] = [];
  const controller = new AbortController();
  const options = {
    env: { HF_ENDPOINT: `${hub.url}/`, SKILLGAUGE_CACHE_DIR: cache, SKILLGAUGE_THREADS: "1" },
    emit: (event: RunEvent) => void events.push(event),
    signal: controller.signal,
    download: true,
  };
  const models = join(cache, "models");
  return { hub, events, options, controller, models, saved: () => readFileSync(join(models, "qwen3-0.6b.gguf")) };
}

test("the default falls to the first model that can be had, and then needs no network", async () => {
  const { hub, events, options, models } = await setUp({ [SMOLLM]: tinyCheckpoint() });
  expect(await resolveEmbeddedModel(null, options)).toMatchObject({ id: "local:smollm2-360m", paid: false });
  const size = tinyCheckpoint()["model.safetensors"].length;
  expect(events).toMatchObject([
    { type: "notice", message: expect.stringMatching(/qwen3-0.6b.*HTTP 403.*Trying local:qwen2.5-0.5b/) },
    { type: "notice", message: expect.stringContaining("Trying local:smollm2-360m") },
    { type: "download", name: "smollm2-360m", received: 0, total: size },
    { type: "download", name: "smollm2-360m", received: size, total: size },
    { type: "notice", message: expect.stringContaining("Converting") },
  ]);
  expect(readdirSync(models)).toEqual(["smollm2-360m.gguf"]);

  hub.requests.length = 0;
  const model = await (await resolveEmbeddedModel(null, options)).open();
  const reply = await model.generate({ messages: [{ role: "user", text: "Hi" }], brief: true }, { run: 1 });
  await model.close();
  expect([model.id, reply.ok, hub.requests]).toEqual(["local:smollm2-360m", true, []]);
});

test("a named model downloads only when opened, and has no stand-in", async () => {
  const { hub, options } = await setUp({ [SMOLLM]: tinyCheckpoint() });
  const named = await resolveEmbeddedModel("Qwen3-0.6B", options);
  expect([named.id, hub.requests]).toEqual(["local:qwen3-0.6b", []]);
  await expect(named.open()).rejects.toMatchObject({ code: "download-failed" });
  expect(hub.requests).toHaveLength(1);
});

test("a proxy that is named without a scheme is asked, as for any other request", async () => {
  const { hub, options } = await setUp(QWEN);
  let asked = 0;
  const proxy = createServer((_, response) => response.writeHead(403).end());
  proxy.on("connection", () => asked++);
  onTestFinished(() => void proxy.close());
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const env = { ...options.env, http_proxy: "", HTTP_PROXY: `127.0.0.1:${(proxy.address() as AddressInfo).port}` };
  proxy.on("connect", (_, socket) => socket.end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  const model = await resolveEmbeddedModel("Qwen3-0.6B", { ...options, env });
  await expect(model.open()).rejects.toMatchObject({ code: "download-failed" });
  expect(asked).toBeGreaterThan(0);
  expect(hub.requests).toEqual([]);
});

test("a dry run touches no network", async () => {
  const { hub, options } = await setUp(QWEN);
  const model = await resolveEmbeddedModel(null, { ...options, download: false });
  await expect(model.open()).rejects.toMatchObject({ code: "download-failed" });
  expect([model.id, hub.requests]).toEqual(["local:qwen3-0.6b", []]);
});

test.each([true, false])("a dropped download ends whole (the hub serves ranges: %s)", async (ranges) => {
  const { hub, options, saved } = await setUp(QWEN);
  Object.assign(hub, { fault: "drop-once", ranges });
  await resolveEmbeddedModel(null, options);
  expect(hub.requests.at(-1)).toMatch(/bytes=1000-$/);
  expect(saved()).toEqual(WEIGHTS);
});

test("a file that fails its checksum is not kept", async () => {
  const { hub, events, options, models } = await setUp(QWEN);
  hub.fault = "corrupt";
  await expect(resolveEmbeddedModel(null, options)).rejects.toMatchObject({ code: "download-failed" });
  expect(events).toContainEqual({ type: "notice", message: expect.stringContaining("checksum") });
  expect(readdirSync(models)).toEqual([]);
});

test.each([
  ["has ended is resumed", () => spawnSync(process.execPath, ["--version"]).pid, /bytes=1000-$/, 1],
  ["is still running is left alone", () => process.ppid, /\.gguf$/, 2],
])("the download of a process that %s", async (_, pid, lastRequest, entries) => {
  const { hub, options, controller, models, saved } = await setUp(QWEN);
  hub.fault = "stall";
  const first = resolveEmbeddedModel(null, options);
  const folder = await vi.waitFor(() => {
    const path = join(models, readdirSync(models)[0]!);
    expect(statSync(join(path, readdirSync(path)[0]!)).size).toBe(1000);
    return path;
  }, 60_000);
  controller.abort();
  await expect(first).rejects.toMatchObject({ code: "interrupted" });
  renameSync(folder, folder.replace(/\d+$/, String(pid())));

  hub.fault = null;
  await resolveEmbeddedModel(null, { ...options, signal: new AbortController().signal });
  expect(hub.requests.at(-1)).toMatch(lastRequest);
  expect(saved()).toEqual(WEIGHTS);
  expect(readdirSync(models)).toHaveLength(entries);
});

test("a model that is also the judge downloads once", async () => {
  const { hub, options } = await setUp(QWEN);
  await Promise.all([resolveEmbeddedModel(null, options), resolveEmbeddedModel(null, options)]);
  expect(hub.requests.filter((line) => line.startsWith("GET /storage"))).toHaveLength(1);
});

test("a cache that cannot be written says how to move it", async () => {
  const { options } = await setUp(QWEN);
  options.env.SKILLGAUGE_CACHE_DIR = join(project({ file: "" }), "file");
  await expect(resolveEmbeddedModel(null, options)).rejects.toMatchObject({
    code: "cannot-write",
    hint: expect.stringContaining("SKILLGAUGE_CACHE_DIR"),
  });
});

test("a user's weights are named by their content, not their place", async () => {
  const { options, models } = await setUp();
  const copy = (settings = {}) => {
    const folder = join(project(), "mine");
    renameSync(project(tinyCheckpoint(settings)), folder);
    return resolveEmbeddedModel(folder, options);
  };
  const mine = await copy();
  expect(mine.id).toMatch(/^local:mine@[0-9a-f]{12}$/);
  expect((await copy()).id).toBe(mine.id);
  expect((await copy({ tied: false })).id).not.toBe(mine.id);

  await (await mine.open()).close();
  const root = project({ "own.gguf": readFileSync(join(models, readdirSync(models)[0]!)) });
  const file = await (await resolveEmbeddedModel(join(root, "own.gguf"), options)).open();
  await file.close();
  expect(file.id).toMatch(/^local:own@[0-9a-f]{12}$/);
});

test("what is no model is refused with the cause", async () => {
  const { options } = await setUp();
  await expect(resolveEmbeddedModel("gpt-9", options)).rejects.toMatchObject({
    code: "unknown-model",
    hint: expect.stringContaining("local:smollm2-135m"),
  });
  const root = project({ "notes.gguf": "not a model" });
  await expect(resolveEmbeddedModel(root, options)).rejects.toThrow("no .safetensors file");
  const file = await resolveEmbeddedModel(join(root, "notes.gguf"), options);
  await expect(file.open()).rejects.toMatchObject({ code: "unusable-model" });
  expect([isListedModel("smollm2-360m"), isListedModel(root)]).toEqual([true, false]);
});
