import { expect, test } from "vitest";
import { costOf, priceOf } from "./prices.ts";

const DATE = new Date("2026-01-15");

test.each([
  ["anthropic:claude-haiku-4-5", { input: 1, output: 5, cached: 0.1, cacheWrite: 1.25 }],
  ["anthropic:claude-haiku-4-5-20251001", { input: 1, output: 5 }],
  ["openai:gpt-4o-mini", { input: 0.15, output: 0.6, cached: 0.075, cacheWrite: 0.15 }],
  ["google:models/gemini-2.5-pro", { input: 1.25, tiers: [{ above: 200_000, input: 2.5, output: 15 }] }],
])("%s has its list price", async (id, price) => {
  expect(await priceOf(id, DATE)).toMatchObject(price);
});

test.each([
  "compat:gpt-4o-mini",
  "ollama:gpt-4o-mini",
  "openai:claude-haiku-4-5",
  "openai:no-such-model",
  "anthropic:claude-haiku-4-5-turbo",
  "google:gemini-2.5-pro-ultra",
  "openai:text-embedding-3-small",
])("%s has no known price", async (id) => {
  expect(await priceOf(id, DATE)).toBeNull();
});

test("a call's cost follows the cache and the tier, and is unknown if a part is", () => {
  const rates = { input: 2, output: 10, cached: 0.2, cacheWrite: 2.5 };
  const price = { ...rates, tiers: [{ ...rates, above: 1e6, input: 4 }] };
  expect(costOf(price, { input: 1e6, output: 1e5, cached: null })).toBe(3);
  expect(costOf(price, { input: 1e6, output: 0, cached: 5e5, cacheWrites: 4e5 })).toBe(1.3);
  expect(costOf(price, { input: 2e6, output: 0, cached: 0 })).toBe(8);
  expect(costOf(price, { input: 1, output: null, cached: 0 })).toBeNull();
  expect(costOf(null, { input: 1, output: 1, cached: 0 })).toBeNull();
});
