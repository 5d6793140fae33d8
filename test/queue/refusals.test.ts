import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { CLI, runCli, startCli } from "../support/cli.ts";
import { ID, kindOf, PLANTED, plantedLibrary, plantedServer, plantedSuite, SUITE_FILE } from "../support/planted.ts";
import { project } from "../support/project.ts";
import { freePort, needRedis, startRedis } from "../support/redis.ts";
import { toolFile } from "../support/tool-file.ts";

const AGENT = `const { prompt } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const name = /^Use the (\\S+) skill/.exec(prompt)?.[1] ?? (prompt.includes("[fires]") && "meal-planner");
if (name) console.log(JSON.stringify({ type: "skill", name }));
console.log(JSON.stringify({ type: "answer", text: "Done." }));`;

test("a run that every worker refuses is an error, and one willing worker is enough", async (context) => {
  needRedis(context);
  const redis = await startRedis();
  const suite = plantedSuite();
  const root = plantedLibrary({
    "skillgauge.yaml": "tools: [probe.ts]",
    "probe.ts": toolFile('return { success: true, data: "PROBED" };', { permissions: { read: true } }),
    [SUITE_FILE]: { ...suite, tasks: suite.tasks.map((task) => ({ ...task, tools: ["probe"] })) },
  });
  const server = await plantedServer((call) =>
    kindOf(call) === "answer" && call.messages.length === 1 ? { toolCalls: [{ name: "probe", input: {} }] } : undefined,
  );
  await redis.worker();
  const refused = await server.bench(root, ID, ...redis.flags, "--allow-read");
  expect([refused.code, refused.json.error.code, server.calls.length]).toEqual([2, "not-permitted", 0]);
  expect(refused.json.error.hint).toContain("start the worker with --allow-read");

  await redis.worker(["--allow-read"]);
  expect((await server.bench(root, ID, ...redis.flags, "--allow-read")).json.skills[0]).toMatchObject({
    ...PLANTED,
    errors: [],
  });
  expect(server.calls.some(({ raw }) => raw.includes("PROBED"))).toBe(true);
});

test("an agent runs as the worker's own command, if that is the same program", async (context) => {
  needRedis(context);
  const redis = await startRedis();
  const root = plantedLibrary({ "agent.cjs": AGENT });
  const elsewhere = project({ "same.cjs": AGENT, "other.cjs": `${AGENT}\n` });
  await Promise.all(["same", "other"].map((name) => redis.worker(["--command", `node ${elsewhere}/${name}.cjs`])));
  const bench = [
    "bench",
    ID,
    "--runner",
    "command",
    "--command",
    "node agent.cjs",
    "--only",
    "trigger",
    "--runs",
    "1",
    "--json",
  ];
  const queued = await runCli([...bench, ...redis.flags, "--max-calls", "8"], { cwd: root });
  expect([queued.code, queued.json.calls]).toEqual([3, { made: 8, reused: 0, failed: 0 }]);
  expect(queued.stderr).toMatch(/refuses this run\. The run measures command@sha256:\w+, and this worker has/);
  expect((await runCli(bench, { cwd: root })).json).toMatchObject({
    skills: [{ trigger: PLANTED.trigger }],
    calls: { made: 3, reused: 8 },
  });
});

test("the password may come from a variable, and a wrong one or a closed port is an error that repeats no password", async (context) => {
  needRedis(context);
  const { url } = await startRedis({ password: "right-password" });
  const named = startCli(["worker", "--queue", url.replace(":right-password", "default")], {
    env: { SKILLGAUGE_QUEUE_PASSWORD: "right-password" },
  });
  await vi.waitUntil(() => named.output.stderr.includes("is listening"), 60_000);
  const closed = `redis://:wrong-password@127.0.0.1:${await freePort()}`;
  for (const [queue, cause] of [
    [url.replace("right", "wrong"), "WRONGPASS"],
    [closed, "ECONNREFUSED"],
  ] as const) {
    const { code, stderr } = await runCli(["worker", "--queue", queue], { env: { SKILLGAUGE_DEBUG: "1" } });
    expect([code, stderr.includes(cause), stderr.includes("wrong-password")]).toEqual([2, true, false]);
  }
});

test("without the optional peers, the error gives the command that adds them", async () => {
  const root = project({ "package.json": { type: "module", version: "0.0.0" } });
  const modules = realpathSync(join(dirname(CLI), "../node_modules"));
  cpSync(dirname(CLI), join(root, "dist"), { recursive: true });
  mkdirSync(join(root, "node_modules"));
  for (const name of readdirSync(modules))
    if (name !== "bullmq" && name !== "ioredis") symlinkSync(join(modules, name), join(root, "node_modules", name));
  const args = ["dist/cli.js", "worker", "--queue", `redis://127.0.0.1:${await freePort()}`];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: root, env: {}, encoding: "utf8" });
  expect([status, stderr]).toEqual([
    2,
    expect.stringContaining("`npm install --save-dev --save-exact bullmq@6 ioredis@6`"),
  ]);
});
