import { describe, expect, test } from "vitest";
import { signTest } from "./binomial.ts";
import { mean } from "./moments.ts";
import { scoredDifference, scoredForecast, suiteVerdict } from "./on-suite.ts";
import { permutationTest, type Sample } from "./permutation.ts";
import { seededDraws } from "./random.ts";

const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));

/** Every assignment of labels to every task, one by one. */
function bruteForce(samples: Sample[]) {
  let sums = [0];
  for (const [first, second] of samples) {
    const scores = [...first, ...second];
    const leads = times(2 ** scores.length, (mask) =>
      [1, 0].map((bit) => scores.filter((_, at) => ((mask >> at) & 1) === bit)),
    )
      .filter(([chosen]) => chosen!.length === first.length)
      .map(([chosen, rest]) => mean(chosen!) - mean(rest!));
    sums = sums.flatMap((total) => leads.map((lead) => total + lead));
  }
  const observed = Math.abs(samples.reduce((total, [first, second]) => total + mean(first) - mean(second), 0));
  return sums.filter((total) => Math.abs(total) >= observed - 1e-9).length / sums.length;
}

describe("the permutation test", () => {
  test("agrees with brute force, on unequal arms, tied shares and weighted scores", () => {
    const draw = seededDraws(7);
    for (let round = 0; round < 300; round++) {
      const samples = times(1 + draw(4), (): Sample => {
        const steps = [1, 3, 7, 10, 23, 1_000_003][draw(6)]!;
        const levels = times(3, () => (draw(steps + 1) / steps) * (round % 2 ? 1 : Math.SQRT1_2));
        return [times(1 + draw(3), () => levels[draw(3)]!), times(1 + draw(3), () => levels[draw(3)]!)];
      });
      expect(permutationTest(samples), JSON.stringify(samples)).toBeCloseTo(bruteForce(samples), 10);
    }
  });

  test("draws where it cannot count: close to the exact value, the same each time, and never 0", () => {
    const tasks = (wins: number, losses: number) =>
      times(wins + losses, (at): Sample => (at < wins ? [[1], [0]] : [[0], [1]]));
    const p = permutationTest(tasks(530, 470));
    expect(p).not.toBeCloseTo(signTest(530, 470), 8);
    expect(Math.abs(p - signTest(530, 470))).toBeLessThan(0.003);
    const draw = seededDraws(3);
    const apart = times(12, (): Sample => [times(5, () => 0.5 + draw(1e6) / 2e6), times(5, () => draw(1e6) / 2e6)]);
    expect([permutationTest(apart), permutationTest(apart)]).toEqual([1 / 100_001, 1 / 100_001]);
  });

  test("draws from a task with too many runs to list", () => {
    const draw = seededDraws(5);
    const arm = (passes: number, noise: number) => times(20, (at) => Number(at < passes) + noise * draw(1e6));
    // The noise only breaks ties, so the value lies between those of the tied sample and its neighbour.
    const p = permutationTest([[arm(14, 1e-9), arm(8, 1e-9)]]);
    expect(p).toBeLessThan(permutationTest([[arm(14, 0), arm(8, 0)]]));
    expect(p).toBeGreaterThan(permutationTest([[arm(15, 0), arm(7, 0)]]));
  });
});

describe.each([
  [2, 3],
  [5, 2],
  [4, 5],
])("on %i all-or-nothing tasks of %i runs", (tasks, runs) => {
  const ROUNDS = 1000;
  const simulate = (gain: number) => {
    const draw = seededDraws(11);
    return times(ROUNDS, () => {
      const arm = (rate: number) => times(runs, () => Number(draw(100) < rate));
      return scoredDifference(times(tasks, () => 10 + draw(50)).map((rate): Sample => [arm(rate + gain), arm(rate)]));
    });
  };

  test("false alarms stay within 5%", () => {
    const alarms = simulate(0).filter((result) => ["better", "worse"].includes(suiteVerdict(result, 15)));
    expect(alarms.length / ROUNDS).toBeLessThanOrEqual(0.05);
  });

  test.each([0, 35])("the interval holds a gain of %i at least 94% of the time", (gain) => {
    const held = simulate(gain).filter(({ interval }) => interval![0] <= gain && gain <= interval![1]);
    expect(held.length / ROUNDS).toBeGreaterThanOrEqual(0.94);
  });
});

test("the runs that are forecast to show a difference show it about four times in five", () => {
  const seen = times(
    3,
    (): Sample => [
      [1, 1, 1, 0],
      [1, 0, 0, 0],
    ],
  );
  const runs = times(50, (at) => at + 1).find((count) => scoredForecast(seen)(count).rejects)!;
  const draw = seededDraws(13);
  const again = (arm: number[]) => times(runs, () => arm[draw(arm.length)]!);
  const shown = times(300, () => permutationTest(seen.map(([a, b]) => [again(a), again(b)]))).filter((p) => p <= 0.05);
  expect(shown.length / 300).toBeGreaterThan(0.8);
  expect(runs).toBeLessThan(10);
});
