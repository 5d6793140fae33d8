import { beforeEach, expect, test, vi } from "vitest";
import { ID, measurementIn, PLANTED, plantedLibrary, plantedServer } from "../support/planted.ts";
import { gate, needRedis, startRedis, undated } from "../support/redis.ts";

const CLEAN_RUN = 101;

beforeEach(needRedis);

test("with a worker killed, Redis restarted empty and the coordinator killed, the measurement is one machine's", async () => {
  const alone = plantedLibrary();
  await (await plantedServer()).bench(alone, ID);

  const redis = await startRedis();
  const root = plantedLibrary();
  const [first, second, third] = [gate(), gate(), gate()];
  const server = await plantedServer(({ index }) =>
    index < 20 ? undefined : (index < 50 ? first : index < 80 ? second : third).passed,
  );
  const inFlightFrom = (index: number, slots: number) =>
    vi.waitUntil(() => server.calls.length === index + slots, 60_000);
  const [doomed] = await Promise.all([1, 2].map(() => redis.worker(["--concurrency", "3"])));
  const run = server.start(root, ID, ...redis.flags);

  await inFlightFrom(20, 6);
  doomed!.child.kill("SIGKILL");
  await doomed!.done;
  first.open();

  await inFlightFrom(50, 3);
  await redis.kill();
  second.open();
  await vi.waitUntil(() => run.output.stderr.includes("Lost Redis"), 60_000);
  await redis.start();

  await inFlightFrom(80, 3);
  run.child.kill("SIGKILL");
  await run.done;
  third.open();
  await expect.poll(() => redis.client.keys("*:reply:*"), { timeout: 20_000 }).toHaveLength(3);

  const { code, json } = await server.bench(root, ID, ...redis.flags);
  expect(code).toBe(0);
  expect(undated(measurementIn(root))).toEqual(undated(measurementIn(alone)));
  // Only the three calls that died with the worker were paid for twice.
  expect(server.calls).toHaveLength(CLEAN_RUN + 3);
  expect(json.calls).toEqual({ made: CLEAN_RUN - 80, reused: 80, failed: 0 });
  await expect.poll(() => redis.client.keys("*"), { timeout: 20_000 }).toEqual([]);
});

test("a killed worker's trials are taken over, and its calls count as failed", async () => {
  const redis = await startRedis();
  const server = await plantedServer(({ index }) => (index === 20 || index === 21 ? "hang" : undefined));
  const doomed = await redis.worker(["--concurrency", "2"]);
  const run = server.start(plantedLibrary(), ID, ...redis.flags, "--json");
  await vi.waitUntil(() => server.calls.length === 22, 60_000);
  doomed.child.kill("SIGKILL");
  await redis.worker();
  const { json, stderr } = await run.done;
  expect(json.skills[0]).toMatchObject({ ...PLANTED, errors: [] });
  expect([json.calls.made, json.calls.failed, server.calls.length]).toEqual([CLEAN_RUN + 2, 2, CLEAN_RUN + 2]);
  expect(stderr).toContain("Lost worker");
});

test.each([true, false])(
  "a cap survives a restart of Redis, and no call is repeated (persistent: %s)",
  async (persistent) => {
    const redis = await startRedis({ persistent });
    const root = plantedLibrary();
    const held = gate();
    const server = await plantedServer(({ index }) => (index < 20 ? undefined : held.passed));
    await redis.worker(["--concurrency", "4"]);
    const run = server.start(root, ID, ...redis.flags, "--max-calls", "60", "--json");
    await vi.waitUntil(() => server.calls.length === 24, 60_000);
    await redis.kill();
    held.open();
    await redis.start();
    expect((await run.done).json.calls).toEqual({ made: 60, reused: 0, failed: 0 });
    expect(server.calls).toHaveLength(60);
    expect((await server.bench(root, ID)).json).toMatchObject({ skills: [PLANTED], calls: { made: CLEAN_RUN - 60 } });
  },
);
