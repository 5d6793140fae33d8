import { binomialTail } from "./binomial.ts";

/** A 95% interval. */
export type Bounds = [low: number, high: number];

export const Z_95 = 1.959963984540054;

/** The point between `inside` and `outside` at which `holds` stops being true. */
export function boundary(inside: number, outside: number, holds: (value: number) => boolean): number {
  let [yes, no] = [inside, outside];
  while (Math.abs(yes - no) > 1e-10) {
    const middle = (yes + no) / 2;
    if (holds(middle)) yes = middle;
    else no = middle;
  }
  return yes;
}

/** The exact (Clopper–Pearson) interval for a share, from 0 to 1. */
export function exactInterval(successes: number, n: number): Bounds {
  const low = (k: number): number => (k === 0 ? 0 : boundary(1, 0, (p) => binomialTail(k, n, p) > 0.025));
  return [low(successes), 1 - low(n - successes)];
}

/**
 * Wilson's interval for the mean of `n` values from 0 to 1. It takes the variance to be that of values which are all 0
 * or 1, the largest possible, so it stays wide when a small sample happens to agree.
 */
export function meanInterval(mean: number, n: number): Bounds {
  const weight = Z_95 ** 2 / n;
  const centre = (mean + weight / 2) / (1 + weight);
  const margin = Math.sqrt(weight * mean * (1 - mean) + weight ** 2 / 4) / (1 + weight);
  return [Math.max(0, centre - margin), Math.min(1, centre + margin)];
}

/** F1 is 2J / (1 + J), where J is the share of hits among hits and errors, so J's exact interval carries over. */
export function f1Interval(hits: number, errors: number): Bounds {
  const [low, high] = exactInterval(hits, hits + errors);
  return [(2 * low) / (1 + low), (2 * high) / (1 + high)];
}

/** The interval of a weighted sum of independent estimates, by recovering each one's variance from its bounds (MOVER). */
export function sumInterval(terms: { weight: number; value: number; bounds: Bounds }[]): Bounds {
  const sum = terms.reduce((total, { weight, value }) => total + weight * value, 0);
  const reach = (side: 0 | 1): number =>
    Math.hypot(...terms.map(({ weight, value, bounds }) => weight * (bounds[side] - value)));
  return [sum - reach(0), sum + reach(1)];
}
