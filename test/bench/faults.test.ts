import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { runCli } from "../support/cli.ts";
import { deferred } from "../support/deferred.ts";
import {
  filesUnder,
  ID,
  isControl,
  kindOf,
  measurementIn,
  PLANTED,
  plantedLibrary,
  plantedServer,
  promptOf,
  verdict,
} from "../support/planted.ts";
import type { SeenCall } from "../support/scripted-server.ts";

const AT_ONCE = { "retry-after-ms": "1" };
const QUOTA = {
  status: 429,
  body: { error: { type: "insufficient_quota", message: "You exceeded your current quota." } },
};
const CLEAN_RUN = 101;

describe("the figures are exact under", () => {
  test("20% 429s and 5% 500s", async () => {
    const server = await plantedServer(({ index }) =>
      index % 5 === 1 ? { status: 429, headers: AT_ONCE } : index % 20 === 3 ? { status: 500 } : undefined,
    );
    const { code, json } = await server.bench(plantedLibrary(), ID);
    expect(code).toBe(0);
    expect(json.skills[0]).toMatchObject({ ...PLANTED, errors: [] });
    expect(json.calls.made - json.calls.failed).toBe(CLEAN_RUN);
    expect(json.calls.failed).toBeGreaterThan(30);
  });

  test("a hung request and a dropped connection", async () => {
    const server = await plantedServer(({ index }) => (index === 10 ? "hang" : index === 20 ? "reset" : undefined));
    const { json } = await server.bench(plantedLibrary(), ID, "--timeout", "3");
    expect(json.skills[0]).toMatchObject({ ...PLANTED, errors: [] });
    expect(json.calls.failed).toBeGreaterThanOrEqual(2);
  });

  test.each([
    ["SIGKILL", null],
    ["SIGINT", 130],
  ] as const)("%s and a rerun, which repeats only the calls in flight", async (signal, exitCode) => {
    const root = plantedLibrary();
    let stalling = true;
    const server = await plantedServer(({ index }) => (stalling && index >= 50 ? "hang" : undefined));
    const run = server.start(root, ID, "--concurrency", "4");
    await vi.waitUntil(() => server.calls.length === 54, 60_000);
    run.child.kill(signal);
    const { code, stderr } = await run.done;
    expect(code).toBe(exitCode);
    if (signal === "SIGINT") expect(stderr).toContain("run the same command again");
    stalling = false;
    const { json } = await server.bench(root, ID);
    expect(json.skills[0]).toMatchObject(PLANTED);
    expect(json.calls).toEqual({ made: CLEAN_RUN - 50, reused: 50, failed: 0 });
  });

  test("an error that the other runs make harmless", async () => {
    let failed = false;
    const server = await plantedServer((call) => {
      if (failed || !promptOf(call).startsWith("wine pairing 1")) return undefined;
      failed = true;
      return { status: 400 };
    });
    const { code, json } = await server.bench(plantedLibrary(), ID);
    expect(code).toBe(0);
    expect(json.skills[0]).toMatchObject({
      ...PLANTED,
      errors: [{ column: "trigger", stage: "trigger", code: "bad-request", count: 1 }],
    });
  });

  test("a judge that needs asking twice, or wraps its verdict in prose", async () => {
    const asked = new Set<string>();
    const server = await plantedServer((call) => {
      if (kindOf(call) !== "judge") return undefined;
      if (!asked.has(promptOf(call)) && asked.add(promptOf(call))) return { text: "Both have merit." };
      return promptOf(call).includes("[tie]")
        ? { text: 'Hm {so}.\n```json\n{"reasoning": "Same {x}", "winner": "Tie"}\n```' }
        : undefined;
    });
    expect((await server.bench(plantedLibrary(), ID)).json.skills[0]).toMatchObject({ ...PLANTED, errors: [] });
  });
});

describe("a figure is null, with its reason, under", () => {
  test("a wrong key, which goes no further than the controls and is never written down", async () => {
    const root = plantedLibrary();
    const key = "sk-dummy-0123456789abcdef";
    const server = await plantedServer(() => ({
      status: 401,
      body: { error: { message: `Incorrect API key: ${key}` } },
    }));
    const { code, json, stdout, stderr } = await runCli(["bench", ID, ...server.flags, "--json"], {
      cwd: root,
      env: { SKILLGAUGE_API_KEY: key },
    });
    expect(code).toBe(3);
    expect(json.skills[0]).toMatchObject({ skill_score: null, trigger: null, uplift: null });
    expect(json.skills[0].unmeasured).toMatchObject({
      quality_uplift: { code: "auth" },
      trigger_accuracy: { code: "auth" },
    });
    expect(server.calls.length).toBeLessThanOrEqual(3);
    expect(existsSync(join(root, "measurements"))).toBe(false);
    expect([stdout, stderr, ...Object.values(filesUnder(root))].join()).not.toContain(key);
  });

  test("a quota that runs out, within one round of calls", async () => {
    const server = await plantedServer(({ index }) => (index >= 20 ? QUOTA : undefined));
    const { code, json } = await server.bench(plantedLibrary(), ID, "--concurrency", "4");
    expect(code).toBe(3);
    expect(json.skills[0]).toMatchObject({ uplift: null, unmeasured: { quality_uplift: { code: "quota" } } });
    expect(server.calls.length).toBeLessThanOrEqual(24);
  });

  test("a judge whose quota runs out, after which no more answers are bought", async () => {
    // After the first pair, answers wait until the judge has refused it.
    const refused = deferred();
    let answers = 0;
    const model = await plantedServer((call) =>
      kindOf(call) === "answer" && ++answers > 2 ? refused.promise : undefined,
    );
    const judge = await plantedServer((call) => {
      if (isControl(call)) return undefined;
      setImmediate(refused.resolve);
      return QUOTA;
    });
    const { code, json } = await model.bench(
      plantedLibrary(),
      ID,
      "--judge",
      "compat:j",
      "--judge-base-url",
      judge.baseUrl,
      "--concurrency",
      "1",
    );
    expect(code).toBe(3);
    expect(json.skills[0]).toMatchObject({
      trigger: PLANTED.trigger,
      uplift: null,
      unmeasured: { quality_uplift: { code: "quota" } },
    });
    expect(answers).toBeLessThan(10);
  });

  const judging = (call: SeenCall) => kindOf(call) === "judge";
  test.each([
    [
      "a cut prompt",
      "prompt-truncated",
      "answer",
      (call: SeenCall) => (call.system.includes("METHOD") ? { text: "Eh.", promptTokens: 1024 } : undefined),
    ],
    [
      "junk from the start",
      "no-verdict",
      "control",
      (call: SeenCall) => (judging(call) ? { text: "Nice!" } : undefined),
    ],
    [
      "junk after the control",
      "no-verdict",
      "judge",
      (call: SeenCall) => (judging(call) && !isControl(call) ? { text: '{"winner": "C"}' } : undefined),
    ],
    [
      "always A from the start",
      "control-failed",
      "control",
      (call: SeenCall) => (judging(call) ? verdict("A") : undefined),
    ],
    [
      "always A after the control",
      "judge-inconsistent",
      "judge",
      (call: SeenCall) => (judging(call) && !isControl(call) ? verdict("A") : undefined),
    ],
    [
      "an outage on one task",
      "server-error",
      "answer",
      (call: SeenCall) =>
        promptOf(call).startsWith("Write dinner menu 3") && call.system.includes("METHOD")
          ? { status: 503, headers: AT_ONCE }
          : undefined,
    ],
  ])("%s, while triggers are still published", async (_, reason, stage, override) => {
    const root = plantedLibrary();
    const server = await plantedServer(override);
    const { code, json } = await server.bench(root, ID);
    expect(code).toBe(3);
    expect(json.skills[0]).toMatchObject({
      skill_score: null,
      uplift: null,
      trigger: PLANTED.trigger,
      errors: [{ column: "uplift", stage, code: reason }],
    });
    if (stage === "control") expect(server.calls.map(kindOf)).not.toContain("answer");
    const [entry] = (await runCli(["catalog", "--json"], { cwd: root })).json.skills.filter(
      ({ id }: { id: string }) => id === ID,
    );
    expect(entry).toMatchObject({
      metrics: { quality_uplift: null, trigger_accuracy: 80 },
      unmeasured: { quality_uplift: { code: reason } },
    });
  });

  test("a model that cannot call tools, whose failed control is asked again next time", async () => {
    const root = plantedLibrary();
    let able = false;
    const server = await plantedServer((call) =>
      kindOf(call) === "trigger" && !able ? { text: "What tool?" } : undefined,
    );
    const { code, json } = await server.bench(root, ID);
    expect(code).toBe(3);
    expect(json.skills[0]).toMatchObject({
      trigger: null,
      uplift: PLANTED.uplift,
      unmeasured: { trigger_accuracy: { code: "control-failed" } },
    });
    expect(server.calls.filter((call) => kindOf(call) === "trigger")).toHaveLength(1);
    able = true;
    expect((await server.bench(root, ID)).json.skills[0]).toMatchObject(PLANTED);
    expect(measurementIn(root).unmeasured).toEqual({});
  });

  test("--max-calls, which counts retries and can be resumed", async () => {
    const root = plantedLibrary();
    const server = await plantedServer(({ index }) => (index === 5 ? { status: 500, headers: AT_ONCE } : undefined));
    const { code, json } = await server.bench(root, ID, "--max-calls", "30");
    expect([code, server.calls.length, json.skills[0].unmeasured.quality_uplift.code]).toEqual([3, 30, "max-calls"]);
    expect((await server.bench(root, ID)).json).toMatchObject({ skills: [PLANTED], calls: { made: CLEAN_RUN - 29 } });
  });
});

test("a failed run leaves a good measurement as it was", async () => {
  const root = plantedLibrary();
  let down = false;
  const server = await plantedServer(() => (down ? QUOTA : undefined));
  await server.bench(root, ID);
  const good = measurementIn(root);
  rmSync(join(root, ".skillgauge"), { recursive: true });
  down = true;
  const { code, json } = await server.bench(root, ID, "--fresh");
  expect([code, json.skills[0].uplift]).toEqual([3, null]);
  expect(measurementIn(root)).toEqual(good);
});
