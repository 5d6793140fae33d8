import type { Reason, TaskEvidence, TaskOutcome, UpliftColumn, Verdict } from "../core/measurement.ts";
import type { CriterionRow, OnSuite } from "../core/on-suite.ts";
import { mean } from "../stats/moments.ts";
import {
  type Difference,
  type Forecast,
  pairedDifference,
  pairedForecast,
  scoredDifference,
  scoredForecast,
  suiteVerdict,
} from "../stats/on-suite.ts";
import type { Sample } from "../stats/permutation.ts";
import { round1, roundBounds } from "../stats/round.ts";
import { upliftVerdict } from "../stats/uplift.ts";
import { criterionRows } from "./criteria.ts";
import { answersOf, type Side, scoreOf } from "./scores.ts";
import { countedRuns, type Decider, runOutcomes } from "./votes.ts";

export const DEFAULT_MARGIN = 15;
const MOST_RUNS = 99;

/** What stands beside `uplift`. `criteria` is `null` under the pairwise judge too, which gives no scores. */
export interface SuiteFigures {
  on_suite: OnSuite | null;
  criteria: CriterionRow[] | null;
}

export const NO_SUITE_FIGURES: SuiteFigures = { on_suite: null, criteria: null };

/** The one way in which a column has an uplift and no `on_suite`. */
export const SUITE_LEFT_OPEN: Reason = {
  code: "runs-missing",
  message:
    "Runs that ended in errors could change the verdict on the suite. Run `skillgauge bench` again to make them.",
};

interface Estimate extends Difference, Pick<OnSuite, Side | "tasks" | "runs"> {
  forecast: Forecast;
}

export function suiteFigures(
  { tasks, runs, decided_by: decider }: Pick<UpliftColumn, "tasks" | "runs" | "decided_by">,
  margin = DEFAULT_MARGIN,
): SuiteFigures {
  const counted =
    decider === "criteria"
      ? tasks
      : tasks.map((task) => ({ ...task, runs: task.runs.slice(0, countedRuns(runs, decider)) }));
  const estimateOf = decider === "judge" ? fromOutcomes : fromScores;
  const estimate = estimateOf(counted);
  if (!estimate) return NO_SUITE_FIGURES;
  const { points, interval, p, forecast, ...sizes } = estimate;
  const verdict = suiteVerdict(estimate, margin);
  const criteria = decider === "judge" ? null : criterionRows(counted);
  const hasGaps = counted.some((task) => task.runs.some((run) => runOutcomes(run, decider).length > 1));
  const stands = (missing: TaskOutcome): boolean =>
    suiteVerdict(estimateOf(counted, missing) ?? estimate, margin) === verdict;
  if (hasGaps && !(["win", "tie", "loss"] as const).every(stands)) return { on_suite: null, criteria };
  const settles = (count: number): boolean => {
    const { rejects, farthestBound } = forecast(count);
    return rejects || farthestBound <= margin;
  };
  return {
    on_suite: {
      verdict,
      points: round1(points),
      interval: interval && roundBounds(interval),
      p_value: Number(p.toPrecision(3)),
      ...sizes,
      margin,
      runs_needed: verdict === "inconclusive" ? fewestRuns(runs + 1, decider, settles) : null,
    },
    criteria,
  };
}

/** The least `--runs`, from `least` up, whose counted runs are `enough`. */
function fewestRuns(least: number, decider: Decider, enough: (counted: number) => boolean): number | null {
  for (let runs = least; runs <= MOST_RUNS; runs++) if (enough(countedRuns(runs, decider))) return runs;
  return null;
}

/** A run that an error left open is left out or, with `missing`, taken to have ended as near to that as it could. */
function fromOutcomes(tasks: TaskEvidence[], missing?: TaskOutcome): Estimate | undefined {
  const settled = (possible: TaskOutcome[]): TaskOutcome[] =>
    possible.length === 1 ? possible : missing ? [possible.includes(missing) ? missing : "tie"] : [];
  const known = tasks
    .map(({ runs }) => runs.flatMap((run) => settled(runOutcomes(run, "judge"))))
    .filter(({ length }) => length > 0);
  if (known.length === 0) return undefined;
  const count = (wanted: string): number => known.flat().filter((outcome) => outcome === wanted).length;
  const tally = { wins: count("win"), ties: count("tie"), losses: count("loss") };
  return {
    ...pairedDifference(tally),
    forecast: pairedForecast(tally, known.length),
    with_skill: null,
    baseline: null,
    tasks: known.length,
    runs: Math.max(...known.map(({ length }) => length)),
  };
}

function fromScores(tasks: TaskEvidence[], missing?: TaskOutcome): Estimate | undefined {
  const scores = (task: TaskEvidence, side: Side, winning: TaskOutcome): number[] => {
    const seen = answersOf(task, side).map(scoreOf);
    const assumed = missing === "tie" && seen.length > 0 ? mean(seen) : Number(missing === winning);
    return [...seen, ...task.runs.filter((run) => missing && !run).map(() => assumed)];
  };
  const samples = tasks
    .map((task): Sample => [scores(task, "with_skill", "win"), scores(task, "baseline", "loss")])
    .filter((sample) => sample.every(({ length }) => length > 0));
  if (samples.length === 0) return undefined;
  const score = (arm: 0 | 1): number => round1(100 * mean(samples.map((sample) => mean(sample[arm]))));
  return {
    ...scoredDifference(samples),
    forecast: scoredForecast(samples),
    with_skill: score(0),
    baseline: score(1),
    tasks: samples.length,
    runs: Math.max(...samples.flat().map(({ length }) => length)),
  };
}

/** What a run of this size could show at best. */
export interface Reach {
  verdicts: Exclude<Verdict | OnSuite["verdict"], "inconclusive">[];
  counted_runs: number;
  /** The least `--runs` that could give `better` or `worse`, and `same`; `null` if 99 could not. */
  runs_for_better: number | null;
  runs_for_same: number | null;
}

export function reachOf(tasks: number, runs: number, decider: Decider, margin = DEFAULT_MARGIN): Reach {
  const best = (lead: 0 | 1): Forecast =>
    decider === "judge"
      ? pairedForecast({ wins: lead, ties: 1 - lead, losses: 0 }, tasks)
      : scoredForecast(Array.from({ length: tasks }, (): Sample => [[lead], [0]]));
  const [apart, alike] = [best(1), best(0)];
  const better = fewestRuns(1, decider, (counted) => apart(counted).rejects);
  const same = fewestRuns(1, decider, (counted) => alike(counted).farthestBound <= margin);
  return {
    verdicts: [
      ...(upliftVerdict({ wins: tasks, ties: 0, losses: 0 }) === "helps" ? (["helps", "hurts"] as const) : []),
      ...(better !== null && better <= runs ? (["better", "worse"] as const) : []),
      ...(same !== null && same <= runs ? (["same"] as const) : []),
    ],
    counted_runs: countedRuns(runs, decider),
    runs_for_better: better,
    runs_for_same: same,
  };
}
