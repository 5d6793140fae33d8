import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { runCli } from "../support/cli.ts";
import { draftingServer } from "../support/drafting.ts";
import {
  filesUnder,
  ID,
  isControl,
  measurementIn,
  PLANTED,
  plantedLibrary,
  plantedReply,
  plantedServer,
} from "../support/planted.ts";
import { project, skillFile } from "../support/project.ts";
import { gate, needRedis, startRedis, undated } from "../support/redis.ts";

const CLEAN_RUN = 101;

beforeEach(needRedis);

test("workers give one machine's measurement and counts, with their own keys, and leave nothing in Redis", async () => {
  const [password, key] = ["redis-pass-0123456789", "sk-worker-0123456789"];
  const redis = await startRedis({ password });
  // By default a prompt's size depends on the server's own call ids.
  const server = await plantedServer((call) => ({ ...(plantedReply(call) as object), promptTokens: 5000 }));
  const [alone, shared] = [plantedLibrary(), plantedLibrary()];
  const local = await server.bench(alone, ID);
  const traffic: string[] = [];
  const monitor = await redis.client.monitor();
  onTestFinished(() => monitor.disconnect());
  monitor.on("monitor", (_, args: string[]) => /^(auth|hello)$/i.test(args[0]!) || traffic.push(args.join(" ")));
  const workers = await Promise.all([1, 2].map(() => redis.worker([], { SKILLGAUGE_API_KEY: key })));

  const address = server.baseUrl.replace("//", "//user:url-secret-0123@");
  const queued = await runCli(["bench", ID, "--model", "compat:m", "--base-url", address, ...redis.flags, "--json"], {
    cwd: shared,
  });
  expect(queued.code).toBe(0);
  expect(undated(queued.json)).toEqual(undated(local.json));
  expect(queued.json.skills[0]).toMatchObject(PLANTED);
  expect(undated(measurementIn(shared))).toEqual(undated(measurementIn(alone)));
  expect(server.calls.slice(CLEAN_RUN).map(({ headers }) => headers.authorization)).toEqual(
    Array(CLEAN_RUN).fill(`Bearer ${key}`),
  );

  for (const { child } of workers) child.kill("SIGTERM");
  const ends = await Promise.all(workers.map(({ done }) => done));
  expect(ends.map(({ code }) => code)).toEqual([0, 0]);
  expect(await redis.client.keys("*")).toEqual([]);
  const written = [
    ...traffic,
    queued.stdout,
    queued.stderr,
    ...ends.map(({ stderr }) => stderr),
    ...Object.values(filesUnder(shared)),
  ].join();
  expect(written).toContain("skillgauge:reply:");
  for (const secret of [password, key, "url-secret"]) expect(written.includes(secret), secret).toBe(false);
});

test("--max-calls and --concurrency hold across workers, and each kind of run reuses the other's replies", async () => {
  const redis = await startRedis();
  const root = plantedLibrary();
  const server = await plantedServer(({ index }) =>
    index === 5 ? { status: 500, headers: { "retry-after-ms": "1" } } : sleep(20),
  );
  await Promise.all([redis.worker(), redis.worker()]);
  const capped = await server.bench(root, ID, ...redis.flags, "--max-calls", "30", "--concurrency", "3");
  expect([capped.code, server.calls.length, server.peakConcurrency]).toEqual([3, 30, 3]);
  expect(capped.json.calls).toEqual({ made: 30, reused: 0, failed: 1 });
  expect(capped.json.skills[0].unmeasured.quality_uplift.code).toBe("max-calls");

  expect((await server.bench(root, ID, "--max-calls", "20")).json.calls).toMatchObject({ made: 20, reused: 29 });
  expect((await server.bench(root, ID, ...redis.flags)).json).toMatchObject({
    skills: [PLANTED],
    calls: { made: CLEAN_RUN - 49, reused: 49 },
  });
});

test("--max-cost holds across workers, though the coordinator has no key", async () => {
  const redis = await startRedis();
  const server = await plantedServer();
  await Promise.all([1, 2].map(() => redis.worker([], { OPENAI_API_KEY: "sk-dummy" })));
  const flags = ["--model", "openai:gpt-4o", "--base-url", server.baseUrl, "--max-cost", "0.05", "--json"];
  const { code, json } = await runCli(["bench", ID, ...flags, ...redis.flags], { cwd: plantedLibrary() });
  expect([code, json.skills[0].unmeasured.quality_uplift.code, json.calls.made]).toEqual([
    3,
    "max-cost",
    server.calls.length,
  ]);
  expect(json.cost_usd).toBeGreaterThan(0.03);
  expect(json.cost_usd).toBeLessThan(0.06);
});

test("a fatal failure stops every worker, and a failed control is asked again", async () => {
  const redis = await startRedis();
  const root = plantedLibrary();
  let mode = "unfit";
  const server = await plantedServer((call) => {
    if (mode === "unfit") return { text: '{"winner": "tie"}' };
    return mode === "broke" && !isControl(call) ? { status: 402 } : undefined;
  });
  await Promise.all([1, 2].map(() => redis.worker(["--concurrency", "2"])));
  expect((await server.bench(root, ID, ...redis.flags)).json.skills[0].unmeasured.trigger_accuracy.code).toBe(
    "control-failed",
  );
  mode = "broke";
  const { code, json, stderr } = await server.bench(root, ID, ...redis.flags);
  expect([code, json.skills[0].unmeasured.quality_uplift.code, json.calls.reused]).toEqual([3, "quota", 0]);
  expect(server.calls.length).toBeLessThanOrEqual(3 + 3 + 4);
  expect(stderr).toMatch(/worker \S+ ended in an error that stops its model: quota/);
});

test("a run waits for a worker and says so, and workers may join and leave in the middle", async () => {
  const redis = await startRedis();
  const full = gate();
  const server = await plantedServer((call) => (isControl(call) ? undefined : full.passed));
  const run = server.start(plantedLibrary(), ID, ...redis.flags, "--json");
  await vi.waitUntil(() => run.output.stderr.includes("No worker is listening"), 60_000);
  const first = await redis.worker(["--concurrency", "2"]);
  await vi.waitUntil(() => server.calls.length === 3 + 2, 60_000);
  await redis.worker(["--concurrency", "12"]);
  await vi.waitUntil(() => server.calls.length === 3 + 14, 60_000);
  first.child.kill("SIGTERM");
  await vi.waitUntil(() => first.output.stderr.includes("Finishing 2 trials"), 60_000);
  full.open();
  expect((await run.done).json).toMatchObject({ skills: [PLANTED], calls: { made: CLEAN_RUN, failed: 0 } });
  expect((await first.done).json.trials).toBe(3 + 2);
  expect(server.peakConcurrency).toBe(14);
});

test("Ctrl-C withdraws the waiting jobs, and the calls in flight are kept for the next run", async () => {
  const redis = await startRedis();
  const root = plantedLibrary();
  const held = gate();
  const server = await plantedServer(({ index }) => (index < 20 ? undefined : held.passed));
  await redis.worker(["--concurrency", "4"]);
  const run = server.start(root, ID, ...redis.flags);
  await vi.waitUntil(() => server.calls.length === 24, 60_000);
  run.child.kill("SIGINT");
  expect((await run.done).code).toBe(130);
  held.open();
  await expect
    .poll(() => redis.client.keys("*"), { timeout: 20_000 })
    .toEqual(Array(4).fill(expect.stringContaining(":reply:")));
  expect(server.calls).toHaveLength(24);
  expect((await server.bench(root, ID, ...redis.flags)).json).toMatchObject({
    skills: [PLANTED],
    calls: { made: CLEAN_RUN - 24, reused: 24 },
  });
});

test("workers draft and measure several skills in one run", async () => {
  const [redis, server] = [await startRedis(), await draftingServer()];
  const root = project({ "a/SKILL.md": skillFile("a"), "b/SKILL.md": skillFile("b") });
  await redis.worker();
  const { code, json } = await server.bench(root, ...redis.flags, "--draft", "--only", "uplift", "--max-tasks", "3");
  expect([code, json.skills]).toMatchObject([0, [{ uplift: { ties: 3 } }, { uplift: { ties: 3 } }]]);
});
