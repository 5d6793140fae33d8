import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { Redis } from "ioredis";
import { onTestFinished, type TestContext, vi } from "vitest";
import { startCli } from "./cli.ts";
import { project } from "./project.ts";

const INSTALLED = spawnSync("redis-server", ["--version"]).status === 0;

/** Outside CI, a machine with no Redis skips the test and says so. */
export function needRedis({ skip }: TestContext) {
  if (!INSTALLED && !process.env.CI) skip("redis-server is not installed");
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** A real Redis of the test's own, on a free loopback port. */
export async function startRedis({ persistent = false, password = "" } = {}) {
  const port = await freePort();
  const settings = {
    port,
    bind: "127.0.0.1",
    dir: project(),
    save: "",
    appendonly: persistent ? "yes" : "no",
    requirepass: password,
  };
  let child: ChildProcess;
  async function start() {
    child = spawn(
      "redis-server",
      Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
    );
    let log = "";
    child.stdout!.on("data", (text) => {
      log += text;
    });
    await once(child, "spawn");
    await vi.waitUntil(() => log.includes("Ready to accept"), { timeout: 30_000, interval: 10 });
  }
  const kill = () => (child.kill("SIGKILL") ? once(child, "exit") : undefined);
  await start();
  const client = new Redis({ port, host: "127.0.0.1", password, maxRetriesPerRequest: null, retryStrategy: () => 50 });
  client.on("error", () => undefined);
  onTestFinished(async () => {
    client.disconnect();
    await kill();
  });
  const url = `redis://${password && `:${password}@`}127.0.0.1:${port}`;
  return {
    url,
    client,
    kill,
    start,
    flags: ["--queue", url],
    /** Starts a worker in an empty folder, and waits until it listens. */
    async worker(args: string[] = [], env: Record<string, string> = {}) {
      const worker = startCli(["worker", "--queue", url, "--json", ...args], { env });
      await vi.waitUntil(() => worker.output.stderr.includes("is listening"), 60_000);
      return worker;
    },
  };
}

/** Holds a server's replies back until the test lets them through. */
export function gate() {
  let open = () => {};
  const passed = new Promise<undefined>((resolve) => {
    open = () => resolve(undefined);
  });
  return { passed, open };
}

/** A report or a measurement without its dates and its server, to compare two runs. */
export function undated(value: unknown) {
  return JSON.parse(
    JSON.stringify(value, (key, item) =>
      /^(measured_at|answered_at|seconds|(judge_)?server_digest)$/.test(key) ? undefined : item,
    ),
  );
}
