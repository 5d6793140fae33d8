import { expect, test } from "vitest";
import { holm } from "../../stats/holm.ts";
import { type Difference, scoredDifference } from "../../stats/on-suite.ts";
import { seededDraws } from "../../stats/random.ts";
import { reachOf, sectionVerdicts } from "./verdicts.ts";

const lead = (points: number, p: number): Difference => ({ points, p, interval: [points - 10, points + 10] });
const verdictsOf = (...leads: (Difference | null)[]) => sectionVerdicts(leads, 15).map(({ verdict }) => verdict);

test("Holm's adjustment steps down, never falls, and treats ties alike", () => {
  expect(holm([0.04, 0.01, 0.03, 0.5])).toEqual([0.09, 0.04, 0.09, 0.5]);
  expect(holm([0.02, 0.02, 0.9])).toEqual([0.06, 0.06, 0.9]);
  expect(holm([0.6, 0.7])).toEqual([1, 1]);
});

test("a verdict needs the adjusted p-value, or an interval within the margin", () => {
  expect(verdictsOf(lead(30, 0.001), lead(-30, 0.01), lead(20, 0.04), lead(2, 0.8))).toEqual([
    "needed",
    "harmful",
    "inconclusive",
    "spare",
  ]);
});

test("a verdict that a missing removal could change is open, and the others stand", () => {
  expect(verdictsOf(null, lead(30, 0.001), lead(20, 0.02), lead(0, 1))).toEqual([null, "needed", null, "spare"]);
});

test("the reach allows for the correction", () => {
  // With 3 tasks and 2 runs the least p-value is 2/216, which five removals leave under 0.05 and six do not.
  expect(reachOf(3, 5, 2, 15)).toEqual({ verdicts: ["needed", "harmful"], runs_for_needed: 2, runs_for_spare: 6 });
  expect(reachOf(3, 6, 2, 15)).toEqual({ verdicts: [], runs_for_needed: 3, runs_for_spare: 6 });
  expect(reachOf(1, 3, 3, 0.1).runs_for_spare).toBeNull();
});

test("a skill of spare sections has any called needed or harmful at most 5% of the time", () => {
  const draw = seededDraws(1);
  const times = <T>(length: number, make: () => T): T[] => Array.from({ length }, make);
  const rounds = times(1000, () => {
    const rates = times(3, () => 3 + draw(6));
    const arm = () => rates.map((rate) => times(5, () => times(5, () => draw(10) < rate).filter(Boolean).length / 5));
    const full = arm();
    const leads = times(8, () => scoredDifference(arm().map((scores, task) => [full[task]!, scores])));
    const corrected = verdictsOf(...leads).some((verdict) => verdict === "needed" || verdict === "harmful");
    return { corrected, uncorrected: leads.some(({ p }) => p <= 0.05) };
  });
  expect(rounds.filter(({ corrected }) => corrected).length).toBeLessThanOrEqual(50);
  expect(rounds.filter(({ uncorrected }) => uncorrected).length).toBeGreaterThan(100);
});
