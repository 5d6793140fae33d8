import { describe, expect, test } from "vitest";
import { binomialPmf, signTest } from "./binomial.ts";
import { allTallies, chanceOf, errorRate } from "./error-rates.ts";
import { exactInterval, f1Interval, meanInterval, sumInterval } from "./intervals.ts";
import { detectableUplift, POWER, power, tasksNeeded } from "./power.ts";
import { round1 } from "./round.ts";
import { upliftInterval, upliftVerdict } from "./uplift.ts";

const near = (values: number[], digits: number) => values.map((value) => expect.closeTo(value, digits));

describe("agrees with SciPy 1.17 and statsmodels 0.15", () => {
  test.each([
    [6, 0, 0.03125],
    [5, 0, 0.0625],
    [6, 2, 0.2890625],
    [3, 3, 1],
    [15, 5, 0.0413894653],
    [2, 10, 0.0385742188],
    [620, 560, 0.0858343724],
  ])("binomtest(%i, %i)", (wins, losses, p) => expect(signTest(wins, losses)).toBeCloseTo(p, 8));

  test.each([
    [0, 10, 0, 0.3084971078],
    [10, 10, 0.6915028922, 1],
    [4, 6, 0.2227780955, 0.9567281317],
    [93, 100, 0.8610802715, 0.9713947111],
  ])("proportion_confint(%i, %i, beta)", (k, n, ...bounds) => expect(exactInterval(k, n)).toEqual(near(bounds, 8)));

  test.each([
    [0, 10, 0, 0.2775327999],
    [7, 10, 0.3967781475, 0.8922087326],
    [30.5, 40, 0.6114495145, 0.8675491449],
  ])("proportion_confint(%d, %i, wilson)", (k, n, ...bounds) =>
    expect(meanInterval(k / n, n)).toEqual(near(bounds, 8)),
  );

  // The reference found each restricted maximum likelihood numerically (minimize_scalar, brentq), not in closed form.
  test.each([
    [6, 2, 2, 37.7392, 90.6156],
    [3, 0, 0, 30.9988, 100],
    [0, 10, 0, 29.7925, 70.2075],
    [14, 3, 3, 55.0206, 90.9481],
    [2, 5, 13, 9.6981, 43.4942],
    [30, 10, 10, 56.8263, 80.5069],
  ])("Tango's interval for %i wins, %i ties and %i losses", (wins, ties, losses, ...bounds) =>
    expect(upliftInterval({ wins, ties, losses })).toEqual(near(bounds, 3)),
  );

  test("binom.sf for power with no ties", () => {
    expect([power(20, 80, 0), power(50, 70, 0)]).toEqual(near([0.8042077855, 0.7821930616], 8));
  });
});

describe("by exact enumeration for 3 to 50 tasks and 0 to 70% ties", () => {
  const sizes = Array.from({ length: 48 }, (_, index) => index + 3);

  test("a useless skill is called helps at most 2.5% of the time, and the interval covers at least 95%", () => {
    const rates = sizes.map(errorRate);
    expect(Math.max(...rates.map((rate) => rate.false_helps))).toBeCloseTo(2.35, 2);
    expect(Math.min(...rates.map((rate) => rate.coverage))).toBeCloseTo(95.3, 1);
  });

  test("the planner's power is the share of results that are called helps", () => {
    for (const tasks of sizes) {
      const helping = allTallies(tasks).filter((tally) => upliftVerdict(tally) === "helps");
      for (const ties of [0, 0.3, 0.5, 0.7]) {
        for (const uplift of [55, 50 + 30 * (1 - ties), 50 + 50 * (1 - ties)]) {
          const share = helping.reduce((sum, tally) => sum + chanceOf(tally, uplift, ties), 0);
          expect(power(tasks, uplift, ties)).toBeCloseTo(share, 8);
        }
      }
    }
  });

  test("a verdict is given exactly when the sign test and the interval both allow it", () => {
    for (const tally of [6, 10, 17, 40].flatMap(allTallies)) {
      const [low, high] = upliftInterval(tally);
      const allowed = signTest(tally.wins, tally.losses) <= 0.05;
      expect(upliftVerdict(tally)).toBe(
        allowed && low > 50 ? "helps" : allowed && high < 50 ? "hurts" : "inconclusive",
      );
    }
  });
});

test("the F1 interval covers at least 95% for suites of 5 to 20 prompts a side", () => {
  for (const side of [5, 10, 20]) {
    const results = Array.from({ length: (side + 1) ** 2 }, (_, index) => {
      const [hits, stray] = [index % (side + 1), Math.floor(index / (side + 1))];
      return { hits, stray, bounds: f1Interval(hits, side - hits + stray) };
    });
    for (const recall of [0.1, 0.3, 0.5, 0.7, 0.9, 0.99]) {
      for (const strayRate of [0, 0.1, 0.3, 0.6, 0.9]) {
        const truth = (2 * recall) / (1 + recall + strayRate);
        const covering = results.filter(({ bounds }) => bounds[0] <= truth && truth <= bounds[1]);
        const coverage = covering.reduce(
          (sum, { hits, stray }) => sum + binomialPmf(hits, side, recall) * binomialPmf(stray, side, strayRate),
          0,
        );
        expect(coverage).toBeGreaterThanOrEqual(0.95);
      }
    }
  }
});

test("the planner's answers sit on its threshold", () => {
  expect(detectableUplift(5, 0)).toBeNull();
  expect(power(20, detectableUplift(20, 0.3)!, 0.3)).toBeCloseTo(POWER, 6);
  const tasks = tasksNeeded(70, 0.3)!;
  expect([power(tasks - 1, 70, 0.3) < POWER, power(tasks, 70, 0.3) >= POWER]).toEqual([true, true]);
  expect(tasksNeeded(50.5, 0.3)).toBeNull();
});

test("independent margins add in quadrature, each side apart", () => {
  expect(
    sumInterval([
      { weight: 0.5, value: 70, bounds: [64, 70] },
      { weight: 1, value: 10, bounds: [6, 12] },
    ]),
  ).toEqual([40, 47]);
});

test("a half rounds up, however floating point stores it", () => {
  expect([round1(0.5 * 62.5 + 0.3 * 75 + 20), round1(1.15), round1(66.649)]).toEqual([73.8, 1.2, 66.6]);
});
