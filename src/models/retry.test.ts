import { expect, test } from "vitest";
import { fail, INTERRUPTED, succeed } from "../core/outcome.ts";
import { withRetries } from "./retry.ts";

const OK = succeed({ text: "Hi." });
const AUTH = fail("auth", "Wrong key.", { fatal: true });
const transient = (code: string, afterMs: number | null = null) => fail(code, "Failed.", { retry: { afterMs } });

function start(script, options = {}) {
  const state = { attempts: 0, waits: [] as number[] };
  const inner = { id: "m", server: "s", paid: false, generate: async ({ system }) => script(state.attempts++, system) };
  const sleep = async (ms) => void state.waits.push(ms);
  const model = withRetries(inner, { signal: new AbortController().signal, sleep, random: () => 1, ...options });
  return { state, call: (system = "") => model.generate({ system, messages: [] }, { run: 1 }) };
}

test.each([
  [1, [100, 250, 625, 1563, 3907, 9766]],
  [0, [50, 125, 313, 782, 1954, 4883]],
])("backs off six times, then gives a final failure (chance %d)", async (chance, waits) => {
  const { state, call } = start(() => transient("server-error"), { random: () => chance });
  expect(await call()).toEqual(fail("server-error", "Failed. (Tried 7 times.)"));
  expect(state.waits).toEqual(waits);
});

test.each([0, 0.5, 1])("waits as long as the server asks, and barely longer (chance %d)", async (chance) => {
  const { state, call } = start((attempt) => (attempt ? OK : transient("rate-limit", 1000)), { random: () => chance });
  expect(await call()).toBe(OK);
  expect(state.waits[0]).toBeGreaterThan(1000);
  expect(state.waits[0]).toBeLessThan(1025);
});

test("rate limits have retries of their own", async () => {
  const script = [...Array(12).fill(transient("rate-limit")), ...Array(6).fill(transient("timeout")), OK];
  expect(await start((attempt) => script[attempt]).call()).toBe(OK);
  const { state, call } = start(() => transient("rate-limit"));
  expect(await call()).toMatchObject({ failure: { code: "rate-limit" } });
  expect(state.attempts).toBe(13);
});

test("a rate-limited call keeps trying while others get through", async () => {
  const { call } = start((attempt, system) => (system === "unlucky" && attempt < 40 ? transient("rate-limit") : OK));
  expect(await Promise.all([call("unlucky"), call()])).toEqual([OK, OK]);
});

test("a failure that is not retryable is tried once, and stops nothing", async () => {
  const refused = fail("bad-request", "No.");
  const { call } = start((attempt) => (attempt ? OK : refused));
  expect([await call(), await call()]).toEqual([refused, OK]);
});

test("a long wait is fatal, and says when to come back", async () => {
  const { state, call } = start(() => transient("rate-limit", 3_600_000));
  const expected = { failure: { code: "rate-limit", fatal: true, message: expect.stringContaining("in 60 minutes") } };
  expect([await call(), await call()]).toMatchObject([expected, expected]);
  expect(state).toEqual({ attempts: 1, waits: [] });
});

test.each([
  ["network", 7],
  ["server-error", 56],
])("a server that only gives %s is given up after %d attempts", async (code, attempts) => {
  const { state, call } = start(() => transient(code));
  for (let index = 0; index < 100; index++) await call();
  expect(await call()).toMatchObject({ failure: { code, fatal: true } });
  expect(state.attempts).toBe(attempts);
});

test("prompts that always fail do not stop a server that answers others", async () => {
  const { call } = start((_attempt, system) => (system === "poison" ? transient("network") : OK));
  for (let round = 0; round < 20; round++) {
    expect(await call()).toBe(OK);
    await Promise.all([call("poison"), call("poison"), call("poison")]);
  }
});

test("a fatal failure or an interruption ends every wait", async () => {
  const script = (_attempt, system) => (system === "fatal" ? AUTH : transient("rate-limit", 290_000));
  const { state, call } = start(script, { sleep: undefined });
  expect(await Promise.all([call(), call("fatal")])).toEqual([AUTH, AUTH]);
  expect(state.attempts).toBe(2);

  const controller = new AbortController();
  const waiting = start(script, { sleep: undefined, signal: controller.signal }).call();
  setImmediate(() => controller.abort());
  expect(await waiting).toBe(INTERRUPTED);
});

test("no request is made after a fatal failure", async () => {
  const script = [fail("bad-request", "No."), OK, AUTH, OK];
  const { state, call } = start((attempt) => script[attempt]);
  for (const expected of [...script.slice(0, 3), AUTH, AUTH]) expect(await call()).toBe(expected);
  expect(state.attempts).toBe(3);
});
