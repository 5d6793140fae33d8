import { signTest } from "./binomial.ts";
import { type Bounds, Z_95 } from "./intervals.ts";
import { mean, sum, sumOfSquares } from "./moments.ts";
import { permutationTest, type Sample } from "./permutation.ts";
import { type Tally, upliftInterval, winRate } from "./uplift.ts";

/** The difference between two arms on a fixed set of tasks, in points. The run is the unit. */
export interface Difference {
  points: number;
  interval: Bounds | null;
  p: number;
}

/** What a number of runs of each task would show four times in five, if they went like those seen. */
export type Forecast = (runs: number) => { rejects: boolean; farthestBound: number };

/** The normal quantiles for 80%, on one side and on both. */
const Z_POWER = 0.8416;
const Z_EITHER_SIDE = 1.2816;

/** The allowance keeps a p-value of exactly 1/20 from being lost to floating point. */
function rejects(p: number): boolean {
  return p <= 0.05 + 1e-12;
}

export function suiteVerdict(
  { points, interval, p }: Difference,
  margin: number,
): "better" | "worse" | "same" | "inconclusive" {
  if (rejects(p)) return points > 0 ? "better" : "worse";
  return interval?.every((bound) => Math.abs(bound) <= margin) ? "same" : "inconclusive";
}

/** Where the test rejects, the interval stops at 0, so that the two never disagree on the sign. */
function difference(points: number, bounds: Bounds | null, p: number): Difference {
  const [least, most] = rejects(p) ? (points > 0 ? [0, 100] : [-100, 0]) : [-100, 100];
  const interval: Bounds | null = bounds && [Math.max(least, bounds[0]), Math.min(most, bounds[1])];
  return { points, interval, p: Math.max(p, Number.MIN_VALUE) };
}

/** From the outcomes of runs: the win rate less 50. */
export function pairedDifference(runs: Tally): Difference {
  const [low, high] = upliftInterval(runs);
  return difference(winRate(runs) - 50, [low - 50, high - 50], signTest(runs.wins, runs.losses));
}

/** From scores: the mean over tasks of the difference between the arms' means. */
export function scoredDifference(samples: Sample[]): Difference {
  const points = 100 * mean(samples.map(([first, second]) => mean(first) - mean(second)));
  const variance = armVariance(samples.map(([first]) => first)) + armVariance(samples.map(([, second]) => second));
  const reach = 100 * Z_95 * Math.sqrt(variance);
  return difference(points, Number.isNaN(reach) ? null : [points - reach, points + reach], permutationTest(samples));
}

/** Added to an arm's variance, because a few runs that happen to agree do not show that every run would. */
function varianceFloor(runs: number): number {
  return 1.125 / (runs + 2) ** 2;
}

/** Of an arm's mean over tasks. A task with one run takes the others' pooled variance; `NaN` if all have one. */
function armVariance(tasks: number[][]): number {
  const pooled = sum(tasks.map(sumOfSquares)) / sum(tasks.map(({ length }) => length - 1));
  const within = tasks.map((runs) => (runs.length > 1 ? sumOfSquares(runs) / (runs.length - 1) : pooled) / runs.length);
  // Tasks weigh the same however often they ran, so unequal runs are worth fewer than their number.
  const effectiveRuns = tasks.length / mean(tasks.map(({ length }) => 1 / length));
  return mean(within) / tasks.length + varianceFloor(effectiveRuns);
}

/** By the normal approximation to the sign test, with a continuity correction. */
export function pairedForecast({ wins, ties, losses }: Tally, tasks: number): Forecast {
  const seen = wins + ties + losses;
  const [lead, untied] = [Math.abs(wins - losses) / seen, (wins + losses) / seen];
  return (runs) => {
    const n = runs * tasks;
    const noise = Math.sqrt((untied - lead ** 2) / n);
    const expected = { wins: (n * (untied + lead)) / 2, ties: n * (1 - untied), losses: (n * (untied - lead)) / 2 };
    return {
      rejects: lead - Z_POWER * noise - 1 / n > Z_95 * Math.sqrt(untied / n),
      farthestBound: upliftInterval(expected)[1] - 50 + 50 * (farthestLead(lead, noise) - lead),
    };
  };
}

/** By the normal approximation to the permutation test, with half its largest step as a continuity correction. */
export function scoredForecast(samples: Sample[]): Forecast {
  const tasks = samples.length;
  const leads = samples.map(([first, second]) => mean(first) - mean(second));
  const lead = Math.abs(mean(leads));
  const within = sum(samples.flat().map((arm) => sumOfSquares(arm) / Math.max(1, arm.length - 1)));
  const between = sum(leads.map((value) => value ** 2));
  const widest = Math.max(...samples.map((sample) => Math.max(...sample.flat()) - Math.min(...sample.flat())));
  return (runs) => {
    const noise = Math.sqrt(within / runs) / tasks;
    const permuted = Math.sqrt(within / runs + between / (2 * runs - 1)) / tasks;
    const reach = Z_95 * Math.sqrt(noise ** 2 + 2 * varianceFloor(runs * tasks));
    return {
      rejects: lead - Z_POWER * noise - widest / (runs * tasks) > Z_95 * permuted,
      farthestBound: runs > 1 ? 100 * (farthestLead(lead, noise) + reach) : Number.POSITIVE_INFINITY,
    };
  };
}

/** The distance from 0 that an estimate stays within four times in five. Near 0 it can stray to either side. */
function farthestLead(lead: number, noise: number): number {
  return Math.max(lead + Z_POWER * noise, Z_EITHER_SIDE * noise);
}
