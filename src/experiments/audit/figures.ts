import { fail, type Outcome, succeed } from "../../core/outcome.ts";
import { codePoints } from "../../core/text.ts";
import type { Preference } from "../../graders/grader.ts";
import { type Bounds, exactInterval, meanInterval, sumInterval } from "../../stats/intervals.ts";
import { mean, sum } from "../../stats/moments.ts";
import { round1, roundBounds } from "../../stats/round.ts";
import { upliftInterval, winRate } from "../../stats/uplift.ts";
import type { JudgedPair, Pair } from "./pairs.ts";

type Winner = Preference["winner"];

/** What one pair adds to a figure, given the place that won in each order. */
type Measure = (first: Winner, second: Winner, pair: Pair) => number;

/** A figure and its 95% interval. Shares run from 0 to 100, and biases from −100 to 100. */
export interface Estimate {
  value: number;
  interval: Bounds;
}

export type FigureName = "accuracy" | "both_orders" | "agreement" | "first_place_bias" | "length_bias";

/** The pairs by what `bench` would make of them. `split` is the part of `tied` in which one place won twice. */
export interface Counts {
  right: number;
  wrong: number;
  tied: number;
  split: number;
}

const WINNERS: Winner[] = ["A", "B", "tie"];
const SWAPPED: Record<Winner, Winner> = { A: "B", B: "A", tie: "tie" };

const rightShare: Measure = (first, second, { better }) =>
  (Number(first === (better === 0 ? "A" : "B")) + Number(second === (better === 0 ? "B" : "A"))) / 2;
const bothRight: Measure = (...verdicts) => Number(rightShare(...verdicts) === 1);
const split: Measure = (first, second) => Number(first === second && first !== "tie");
const agrees: Measure = (first, second) => Number(second === SWAPPED[first]);
const bothWrong: Measure = (first, second, pair) => bothRight(SWAPPED[first], SWAPPED[second], pair);

/** 1 if the first place won more of the two orders than the second did, −1 if fewer. */
const lean: Measure = (first, second) =>
  Math.sign([first, second].reduce((sum, winner) => sum + Number(winner === "A") - Number(winner === "B"), 0));

/** A missing verdict could have gone any way, so a pair has a value only if every way gives the same one. */
function valuesOf(pairs: JudgedPair[], measure: Measure): Outcome<number[]> {
  const values: number[] = [];
  for (const pair of pairs) {
    const [firsts = [], seconds = []] = pair.verdicts.map((verdict) => (verdict.ok ? [verdict.value.winner] : WINNERS));
    const possible = new Set(firsts.flatMap((first) => seconds.map((second) => measure(first, second, pair))));
    const missing = pair.verdicts.find((verdict) => !verdict.ok);
    if (missing && possible.size > 1) return missing;
    values.push(...possible);
  }
  return succeed(values);
}

function meanOf(values: number[]): { value: number; bounds: Bounds } {
  const value = mean(values);
  return { value, bounds: meanInterval(value, values.length) };
}

export function estimate(value: number, bounds: Bounds): Estimate {
  return { value: round1(100 * value), interval: roundBounds(bounds, 100) };
}

/** A share whose neutral point is one half, as a bias whose neutral point is 0. */
export function bias(share: number, [low, high]: Bounds): Estimate {
  return estimate(2 * share - 1, [2 * low - 1, 2 * high - 1]);
}

function exactShare(values: number[]): Estimate {
  return estimate(mean(values), exactInterval(sum(values), values.length));
}

function firstPlaceBias(leans: number[]): Estimate {
  const count = (wanted: number): number => leans.filter((value) => value === wanted).length;
  const tally = { wins: count(1), ties: count(0), losses: count(-1) };
  const [low, high] = upliftInterval(tally);
  return bias(winRate(tally) / 100, [low / 100, high / 100]);
}

/** The two kinds of pair weigh the same, so a set in which the better answer is mostly the longer fakes no bias. */
function lengthBias(pairs: JudgedPair[]): Outcome<Estimate> {
  const lead = ({ answers: [a, b], better }: Pair): number => (codePoints(a) - codePoints(b)) * (better === 0 ? 1 : -1);
  const [longer, shorter] = [pairs.filter((pair) => lead(pair) > 0), pairs.filter((pair) => lead(pair) < 0)];
  if (longer.length === 0 || shorter.length === 0) {
    return fail("one-sided", "It takes pairs whose better answer is the longer, and pairs where it is the shorter.");
  }
  const hits = valuesOf(longer, rightShare);
  const misses = valuesOf(shorter, (...verdicts) => 1 - rightShare(...verdicts));
  if (!hits.ok) return hits;
  if (!misses.ok) return misses;
  const terms = [hits.value, misses.value].map((values) => ({ weight: 0.5, ...meanOf(values) }));
  return succeed(bias(sum(terms.map(({ value }) => value)) / 2, sumInterval(terms)));
}

/** The pair is the unit of every interval: its two verdicts are not independent. */
export function auditFigures(pairs: JudgedPair[]): Record<FigureName, Outcome<Estimate>> {
  const figure = (measure: Measure, summarise: (values: number[]) => Estimate): Outcome<Estimate> => {
    const values = valuesOf(pairs, measure);
    return values.ok ? succeed(summarise(values.value)) : values;
  };
  return {
    accuracy: figure(rightShare, (values) => estimate(meanOf(values).value, meanOf(values).bounds)),
    both_orders: figure(bothRight, exactShare),
    agreement: figure(agrees, exactShare),
    first_place_bias: figure(lean, firstPlaceBias),
    length_bias: lengthBias(pairs),
  };
}

export function countPairs(pairs: JudgedPair[]): Outcome<Counts> {
  const totals: number[] = [];
  for (const measure of [bothRight, bothWrong, split]) {
    const values = valuesOf(pairs, measure);
    if (!values.ok) return values;
    totals.push(sum(values.value));
  }
  const [right = 0, wrong = 0, splits = 0] = totals;
  return succeed({ right, wrong, tied: pairs.length - right - wrong, split: splits });
}
