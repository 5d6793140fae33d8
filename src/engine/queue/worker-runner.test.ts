import { expect, test } from "vitest";
import { project } from "../../../test/support/project.ts";
import { startScriptedServer } from "../../../test/support/scripted-server.ts";
import { toolFile } from "../../../test/support/tool-file.ts";
import { openToolset } from "../../tools/toolset.ts";
import { queueAddress } from "./bus.ts";
import { checkPermissions, locate, type Permissions } from "./permissions.ts";
import { type ModelAddress, PROTOCOL_VERSION, QUEUE_VERSION, type RunRequest } from "./protocol.ts";
import { openWorkerRunner } from "./worker-runner.ts";

// A refusal needs no server: a worker decides before it opens a connection.
const NOTHING: Permissions = { shell: false, agents: false, servers: [], grants: {} };
const context = { env: {}, emit() {}, signal: new AbortController().signal, timeoutMs: 1000, download: false };

type Changes = Partial<RunRequest> & Partial<Record<"model" | "judge", ModelAddress>>;

async function request({
  model = { id: "compat:m", server: "http://127.0.0.1:1/v1" },
  judge,
  ...changes
}: Changes = {}): Promise<RunRequest> {
  const root = project({ "probe.ts": toolFile("return { success: true, data: 1 };") });
  const { spec } = await openToolset({ root, out: root, files: ["probe.ts"], writeLock: false });
  return {
    queue_version: QUEUE_VERSION,
    protocol_version: PROTOCOL_VERSION,
    runner: "builtin",
    shell: false,
    models: { model, ...(judge && { judge }) },
    timeout_ms: 1000,
    toolset: spec,
    grants: { read: false, write: false, hosts: [] },
    ...changes,
  };
}

const open = (data: unknown, permissions: Partial<Permissions> = {}) =>
  openWorkerRunner(data, { ...context, permissions: { ...NOTHING, ...permissions } });

test.each<[string, Changes, string, string]>([
  ["another protocol", { protocol_version: PROTOCOL_VERSION + 1 }, "protocol-mismatch", "same skillgauge"],
  ["another queue format", { queue_version: QUEUE_VERSION + 1 }, "protocol-mismatch", "same skillgauge"],
  ["a shell", { shell: true }, "not-permitted", "--allow-shell"],
  [
    "a real agent",
    { runner: "codex", model: { id: "agent:codex", server: "codex@1" } },
    "not-permitted",
    "--allow-agents",
  ],
  ["an agent as the judge", { judge: { id: "agent:codex/x", server: "codex@1" } }, "not-permitted", "--allow-agents"],
  ["an agent under a model's name", { runner: "codex" }, "bad-order", "bench"],
  [
    "a command",
    { runner: "command", model: { id: "agent:command", server: "command@1" } },
    "not-permitted",
    "--command",
  ],
  ["a file as the model", { model: { id: "local:./a.gguf", server: "embedded" } }, "not-permitted", "listed"],
  [
    "grants",
    { grants: { read: true, write: false, hosts: ["a.test:80"] } },
    "not-permitted",
    "--allow-read --allow-host a.test:80",
  ],
  [
    "a model whose key it lacks",
    { model: { id: "openai:m", server: "http://127.0.0.1:1/v1" } },
    "missing-key",
    "OPENAI_API_KEY",
  ],
])("a worker refuses %s", async (_, changes, code, hint) => {
  await expect(open(await request(changes))).rejects.toMatchObject({ code, hint: expect.stringContaining(hint) });
});

test("a worker accepts the grants that it holds, and refuses a lock that it cannot satisfy", async () => {
  const granted = await request({ grants: { read: true, write: false, hosts: ["A.test:80"] } });
  expect((await open(granted, { grants: { read: true, hosts: ["a.test"] } })).label).toContain("compat:m");
  for (const [name, change] of [
    ["diff", { version: "9.0.0" }],
    ["probe", { checksum: "sha256:0" }],
  ] as const) {
    const other = await request();
    Object.assign(other.toolset.lock.skills[name]!, change);
    await expect(open(other)).rejects.toMatchObject({
      code: expect.stringContaining("lock"),
      message: expect.stringContaining(name),
    });
  }
});

const GATEWAY = "https://gateway.test/v1";
const VENDOR = "https://api.anthropic.com/v1";

test.each<[string, string, string, string[], Record<string, string>, string | undefined | false]>([
  ["its vendor", "anthropic:m", VENDOR, [], {}, undefined],
  ["the worker's own variable", "anthropic:m", GATEWAY, [], { ANTHROPIC_BASE_URL: GATEWAY }, undefined],
  ["loopback", "compat:m", "http://127.0.0.1:1/v1", [], {}, "http://127.0.0.1:1/v1"],
  ["an allowed address, with the worker's query", "compat:m", GATEWAY, [`${GATEWAY}?v=1`], {}, `${GATEWAY}?v=1`],
  ["an address allowed for its prefix", "openai:m", GATEWAY, [`openai=${GATEWAY}`], {}, GATEWAY],
  ["no other address", "anthropic:m", GATEWAY, [], {}, false],
  ["no other vendor", "openai:m", VENDOR, [], {}, false],
  ["no address allowed for another prefix", "anthropic:m", GATEWAY, [GATEWAY], {}, false],
  ["no other path on an allowed host", "compat:m", "https://gateway.test/other/v1", [GATEWAY], {}, false],
  ["not the vendor, when the key is a gateway's", "anthropic:m", VENDOR, [], { ANTHROPIC_BASE_URL: GATEWAY }, false],
  ["no host dressed as loopback", "compat:m", "http://127.0.0.1@gateway.test/v1", [], {}, false],
])("a key goes to %s", async (_, id, server, servers, env, baseUrl) => {
  const found = locate({ id, server }, { ...NOTHING, servers }, { ...context, env });
  if (baseUrl === false) await expect(found).rejects.toMatchObject({ code: "not-permitted" });
  else expect(await found).toMatchObject({ baseUrl, source: { server } });
});

test("a mistyped address is refused without being repeated", () => {
  expect(queueAddress("rediss://user:secret@cache.test:6380/2")).toBe("rediss://cache.test:6380/2");
  for (const text of ["", "cache.test:6380", "http://:secret@cache.test", "redis://", "redis://:se/cret@cache.test"])
    expect(() => queueAddress(text)).toThrow(/^--queue is not the address of a Redis server.$/);
  for (const server of ["gateway.test", `nobody=${GATEWAY}`])
    expect(() => checkPermissions({ ...NOTHING, servers: [server] })).toThrow(/--allow-server/);
});

test("a worker's headers go to its first allowed server, and a judge elsewhere has its own key", async () => {
  const [first, other] = [await startScriptedServer(() => ({})), await startScriptedServer(() => ({}))];
  const models = { model: { id: "compat:m", server: first.baseUrl }, judge: { id: "compat:m", server: other.baseUrl } };
  const runner = await openWorkerRunner(await request(models), {
    ...context,
    env: { SKILLGAUGE_API_KEY: "model-key", SKILLGAUGE_JUDGE_API_KEY: "judge-key" },
    permissions: { ...NOTHING, servers: [first.baseUrl, other.baseUrl], header: ["X-Team: a"] },
  });
  const step = { kind: "call", request: { messages: [{ role: "user", text: "Hello?" }] }, run: 1 };
  for (const role of ["model", "judge"]) await runner.perform({ role, step }, (_, attempt) => attempt());
  expect([first, other].map(({ calls }) => [calls[0]!.headers.authorization, calls[0]!.headers["x-team"]])).toEqual([
    ["Bearer model-key", "a"],
    ["Bearer judge-key", undefined],
  ]);
});
