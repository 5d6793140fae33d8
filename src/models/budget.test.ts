import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fail, succeed } from "../core/outcome.ts";
import { createBudget, withBudget } from "./budget.ts";

/** A dollar for 1,000 tokens of output, and a tenth of that for input. */
const PRICE = { input: 100, output: 1000, cached: 10, cacheWrite: 100 };
const reply = (output: number | null) => succeed({ text: "", usage: { input: 100, output, cached: 0 } });

function start(budget, script, price = PRICE) {
  const state = { attempts: 0, open: 0, peak: 0 };
  async function generate() {
    const attempt = state.attempts++;
    state.peak = Math.max(state.peak, ++state.open);
    await tick();
    state.open--;
    return script(attempt);
  }
  const model = withBudget({ id: "m", server: "s", paid: true, generate }, budget, price);
  const call = () => model.generate({ system: "word ".repeat(80), messages: [] }, { run: 1 });
  return { state, call, many: (count: number) => Promise.all(Array.from({ length: count }, call)) };
}

test("counts attempts, tokens and cost over all models", async () => {
  const budget = createBudget({});
  const { state, many } = start(budget, (attempt) => (attempt === 1 ? fail("timeout", "Slow.") : reply(490)));
  await many(3);
  expect(state.peak).toBe(3);
  expect(budget).toMatchObject({ calls: { made: 3, failed: 1 }, usage: { input: 200, output: 980 }, cost: 1 });
  await start(budget, () => reply(20), null).call();
  expect(budget).toMatchObject({ calls: { made: 4, failed: 1 }, usage: { input: 300, output: 1000 }, cost: null });
});

test.each([0, 5])("makes exactly %d calls, however many start at once", async (maxCalls) => {
  const budget = createBudget({ maxCalls });
  const { state, many } = start(budget, () => fail("server-error", "Down."));
  expect((await many(20)).at(-1)).toMatchObject({ failure: { code: "max-calls", fatal: true } });
  expect([state.attempts, budget.calls.made]).toEqual([maxCalls, maxCalls]);
});

test("a cost cap is neither passed nor reached early", async () => {
  const caps = fc.double({ min: 1, max: 40, noNaN: true });
  const property = fc.asyncProperty(caps, fc.integer({ min: 400, max: 900 }), async (maxCost, output) => {
    const budget = createBudget({ maxCost });
    const outcomes = await start(budget, () => reply(output)).many(120);
    expect(outcomes.at(-1)).toMatchObject({ failure: { code: "max-cost", fatal: true } });
    expect(budget.cost).toBeLessThanOrEqual(maxCost + 1e-9);
    expect(budget.cost + 0.01 + output / 1000).toBeGreaterThan(maxCost - 1e-9);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test("long replies after short ones pass the cap by less than one call", async () => {
  const budget = createBudget({ maxCost: 20 });
  await start(budget, (attempt) => reply(attempt < 3 ? 10 : 3000)).many(64);
  expect(budget.cost).toBeGreaterThan(17);
  expect(budget.cost).toBeLessThan(23);
});

test("replies of any length, in any order, pass the cap by one call at most", async () => {
  const lengths = fc.array(fc.oneof(fc.nat(50), fc.nat(128_000)), { minLength: 40, maxLength: 40 });
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 2000 }), lengths, async (maxCost, outputs) => {
    const budget = createBudget({ maxCost });
    const models = [0, 20].map((first) => start(budget, (attempt) => reply(outputs[first + attempt])));
    await Promise.all(models.map(({ many }) => many(20)));
    expect(budget.cost).toBeLessThanOrEqual(maxCost + 0.011 + Math.max(...outputs) / 1000);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a cap with room to spare keeps calls parallel after the first", async () => {
  const { state, many } = start(createBudget({ maxCost: 5000 }), () => reply(100));
  expect((await many(33)).every((outcome) => outcome.ok)).toBe(true);
  expect(state.peak).toBe(32);
});

test("a cap below the first prompt's price allows no call", async () => {
  const { state, call } = start(createBudget({ maxCost: 0.001 }), () => reply(1));
  expect(await call()).toMatchObject({ failure: { code: "max-cost" } });
  expect(state.attempts).toBe(0);
});

test("replies with no token count still use up the cap", async () => {
  const budget = createBudget({ maxCost: 0.1 });
  await start(budget, () => reply(null)).many(50);
  expect(budget.calls.made).toBeLessThanOrEqual(10);
  expect(budget.cost).toBeNull();
});
