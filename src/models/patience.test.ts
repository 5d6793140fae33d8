import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createPatience, type Patience } from "./patience.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function answer(patience: Patience, count: number, afterMs: number) {
  const waits = Array.from({ length: count }, () => patience("other", () => expect.unreachable()));
  vi.advanceTimersByTime(afterMs);
  for (const wait of waits) wait.end(true);
}

function hang(patience: Patience, meanwhile = () => {}) {
  const giveUp = vi.fn();
  patience("hung", giveUp);
  meanwhile();
  vi.runAllTimers();
  return giveUp.mock.calls;
}

test.each([
  ["too few replies to go by", 9, 100, 600_000],
  ["quick replies", 10, 100, 30_000],
  ["slow replies", 10, 8000, 80_000],
  ["very slow replies", 10, 90_000, 600_000],
])("a hung request beside %s", (_, count, afterMs, waitedMs) => {
  const patience = createPatience(600_000, Date.now);
  expect(hang(patience, () => answer(patience, count, afterMs))).toEqual([[waitedMs]]);
});

test("a request that was given up early then gets the whole limit", () => {
  const patience = createPatience(600_000, Date.now);
  answer(patience, 10, 100);
  expect([hang(patience), hang(patience)]).toEqual([[[30_000]], [[600_000]]]);
});
