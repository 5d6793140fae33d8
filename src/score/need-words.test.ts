import { expect, test } from "vitest";
import { changesBetween, hasVerdict, needOf, noEffectNote } from "./need-words.ts";

const result = (suite: string, verdict = "inconclusive", f1: number | null = 100, trigger_recall = f1) => ({
  metrics: { trigger_accuracy: f1 },
  measurement: { verdict, on_suite: { verdict: suite, tasks: 3 }, trigger_recall },
});

test("a value matches either verdict, and nothing matches what is not measured", () => {
  const { measurement } = result("better", "helps");
  expect(["helps", "better", "same"].map((value) => hasVerdict(measurement, value))).toEqual([true, true, false]);
  expect([hasVerdict(null, "inconclusive"), needOf({ verdict: null })]).toEqual([false, null]);
});

test("only a skill that is the same, and does not help in general, showed no effect", () => {
  expect(noEffectNote(result("same").measurement)?.sentence).toContain("no effect on these 3 tasks");
  for (const other of [result("same", "helps"), result("inconclusive"), result("worse")])
    expect(noEffectNote(other.measurement)).toBeNull();
});

test.each([
  [result("better"), result("same"), ["no-longer-needed"]],
  [result("same"), result("inconclusive", "helps"), ["newly-needed"]],
  [result("better"), result("worse", "hurts", 57.1, 40), ["newly-harmful", "newly-failing-to-fire"]],
  [result("worse"), result("same", "inconclusive", 66.7, 100), ["no-longer-harmful", "newly-misfiring"]],
  [result("better"), result("inconclusive"), ["now-unsettled"]],
  [result("inconclusive", "inconclusive", 0), result("same"), ["now-settled", "now-firing"]],
  [result("better"), result("better", "helps", null), []],
  [result("same", "inconclusive", 82.4, 70), result("same", "inconclusive", 70, 70), ["newly-misfiring"]],
  [result("same", "inconclusive", 75, 100), result("same", "inconclusive", 0, 0), ["newly-failing-to-fire"]],
  [result("same", "inconclusive", 57.1, 40), result("same", "inconclusive", 0, 0), []],
  [undefined, result("same"), []],
])("change %#", (from, to, changes) => {
  expect(changesBetween(from, to)).toEqual(changes);
});
