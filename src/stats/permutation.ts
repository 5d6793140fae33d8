import { mean, sum } from "./moments.ts";
import { seededDraws } from "./random.ts";

/** One task's scores, from 0 to 1, in each of two arms. Neither is empty. */
export type Sample = [first: number[], second: number[]];

/** A weight for each value. */
type Distribution = Map<number, number>;

const DRAWS = 100_000;
/** The most steps spent on one exact distribution, and the most relabellings that are listed to draw from. */
const EXACT_STEPS = 100_000;
const LISTED = 1_000_000;

/**
 * Values are whole multiples of 1 / UNIT, so that equal sums are equal whatever their order. UNIT is divisible by every
 * number up to 22, which keeps the usual shares of criteria exact and their distributions small.
 */
const UNIT = 232_792_560 * 360;

/** The two-sided p-value of the summed difference between the arms' means, when labels are permuted within each task. */
export function permutationTest(samples: Sample[]): number {
  const tasks = samples.filter((sample) => new Set(sample.flat()).size > 1);
  const observed = Math.abs(sum(tasks.map(([first, second]) => mean(first) - mean(second)))) * UNIT;
  // Rounding to units must not break a tie with the observed value.
  const threshold = observed - 2 * tasks.flat(2).length;
  if (threshold <= 0) return 1;
  const counts = tasks.map(relabellings);
  const [left, right] = [0, 1].map((half) => convolve(counts.filter((_, index) => index % 2 === half)));
  if (left && right) return Math.min(1, tail(left, right, threshold, 1) + tail(left, right, threshold, -1));
  return drawnTail(tasks, counts, threshold);
}

/** Under any labels, the difference between the means is the sum of these over the first arm's runs. */
function contributions([first, second]: Sample): number[] {
  const scores = [...first, ...second];
  const centre = mean(scores);
  return scores.map((score) => Math.round((score - centre) * (1 / first.length + 1 / second.length) * UNIT));
}

function addTo(distribution: Distribution, value: number, weight: number): void {
  distribution.set(value, (distribution.get(value) ?? 0) + weight);
}

/** How many relabellings of a task give each difference; `undefined` if counting them is not quick. */
function relabellings(sample: Sample): Distribution | undefined {
  const bySize: Distribution[] = [new Map([[0, 1]]), ...sample[0].map(() => new Map())];
  let steps = 0;
  for (const contribution of contributions(sample)) {
    for (let size = sample[0].length; size > 0; size--) {
      const [from = new Map(), to = new Map()] = [bySize[size - 1], bySize[size]];
      steps += from.size;
      if (steps > EXACT_STEPS) return undefined;
      for (const [value, count] of from) addTo(to, value + contribution, count);
    }
  }
  return bySize.at(-1);
}

/** The chance of each sum over the tasks; `undefined` if finding it is not quick. */
function convolve(tasks: (Distribution | undefined)[]): Distribution | undefined {
  let chances: Distribution = new Map([[0, 1]]);
  let steps = 0;
  for (const counts of tasks) {
    if (!counts) return undefined;
    steps += chances.size * counts.size;
    if (steps > EXACT_STEPS) return undefined;
    const total = sum([...counts.values()]);
    const next: Distribution = new Map();
    for (const [a, chance] of chances) for (const [b, count] of counts) addTo(next, a + b, (chance * count) / total);
    chances = next;
  }
  return chances;
}

/** The chance that `sign` times the sum of two halves reaches `threshold`, found without listing their every pair. */
function tail(left: Distribution, right: Distribution, threshold: number, sign: number): number {
  const ascending = (half: Distribution): Float64Array => Float64Array.from(half.keys(), (key) => sign * key).sort();
  const partners = ascending(right);
  let [next, reached, total] = [partners.length - 1, 0, 0];
  for (const value of ascending(left)) {
    for (; value + (partners[next] ?? Number.NaN) >= threshold; next--)
      reached += right.get(sign * (partners[next] ?? 0)) ?? 0;
    total += reached * (left.get(sign * value) ?? 0);
  }
  return total;
}

/** The observed labels count as one more draw, so the estimate is never 0 (Phipson and Smyth, 2010). */
function drawnTail(tasks: Sample[], counts: (Distribution | undefined)[], threshold: number): number {
  const draw = seededDraws(1);
  const sums = new Float64Array(DRAWS);
  for (const [index, task] of tasks.entries()) {
    const listed = listOf(counts[index]);
    const values = contributions(task);
    for (let at = 0; at < DRAWS; at++)
      sums[at] =
        (sums[at] ?? 0) + (listed ? (listed[draw(listed.length)] ?? 0) : drawSum(values, task[0].length, draw));
  }
  return (1 + sums.filter((value) => Math.abs(value) >= threshold).length) / (1 + DRAWS);
}

/** Each relabelling's difference, so that drawing one takes a single random number. */
function listOf(counts: Distribution | undefined): Float64Array | undefined {
  const total = counts ? sum([...counts.values()]) : Number.POSITIVE_INFINITY;
  if (!counts || total > LISTED) return undefined;
  const listed = new Float64Array(total);
  let filled = 0;
  for (const [value, count] of counts) {
    listed.fill(value, filled, filled + count);
    filled += count;
  }
  return listed;
}

/** The sum of `size` of the values, drawn without replacement by selection sampling. */
function drawSum(values: number[], size: number, draw: (bound: number) => number): number {
  let total = 0;
  for (let at = 0, wanted = size; wanted > 0; at++) {
    if (draw(values.length - at) >= wanted) continue;
    total += values[at] ?? 0;
    wanted--;
  }
  return total;
}
