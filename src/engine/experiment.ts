import type { Model } from "../core/model.ts";
import type { Outcome } from "../core/outcome.ts";
import type { ResultOf, Step } from "../runners/runner.ts";

/** The role of the model that answers. Others are named by the command: `judge`, `writer`. */
export const MODEL = "model";
export const JUDGE = "judge";

/** How a run gets its work done, whether here, on a queue, or in a plan that calls nothing. */
export interface RunContext {
  perform<S extends Step>(step: S, role?: string): Promise<Outcome<ResultOf<S>>>;
  /** The model in a role. Each of its calls is a step. */
  model(role: string): Model;
}

/** Items, such as tasks or prompts, each run until it is settled, and what the runs come to. */
export interface Experiment<Item, Run, Result> {
  items: Item[];
  /** The steps that one run takes at most, for showing progress. */
  steps: Step["kind"][];
  /** How many more runs an item needs now; 0 once it is settled. Pure. In a plan, a run not yet made is `undefined`. */
  next(runs: (Run | undefined)[]): number;
  /** `number` counts from 1. */
  run(item: Item, number: number, context: RunContext): Promise<Run>;
  estimate(results: { item: Item; runs: Run[] }[]): Result;
}

export type AnyExperiment = Experiment<unknown, unknown, unknown>;

/** Gives every item, side by side, the runs that it needs. `once` makes one run. */
export async function runExperiment<Item, Run, Result>(
  experiment: Experiment<Item, Run, Result>,
  once: (item: Item, number: number) => Promise<Run>,
): Promise<Result> {
  const settle = async (item: Item): Promise<{ item: Item; runs: Run[] }> => {
    const runs: Run[] = [];
    for (let count = experiment.next(runs); count > 0; count = experiment.next(runs))
      runs.push(...(await Promise.all(Array.from({ length: count }, (_, at) => once(item, runs.length + at + 1)))));
    return { item, runs };
  };
  return experiment.estimate(await Promise.all(experiment.items.map(settle)));
}

export interface Repeats {
  runs: number;
  /** Also make the calls that cannot change a figure. */
  allRuns: boolean;
}

/** A `next` that starts with the runs without which nothing could be settled, and adds one at a time as needed. */
export function untilSettled<Run>(
  { runs, allRuns }: Repeats,
  fewest: number,
  isSettled: (seen: (Run | undefined)[]) => boolean,
): (seen: (Run | undefined)[]) => number {
  const first = allRuns ? runs : Math.min(runs, Math.max(Math.ceil(runs / 2), fewest));
  return (seen) => (seen.length === 0 ? first : Number(seen.length < runs && !isSettled(seen)));
}

/** An experiment of one run, such as a control. */
export function singleRun<Result>(run: (context: RunContext) => Promise<Result>): Experiment<null, Result, Result> {
  return {
    items: [null],
    steps: [],
    next: (seen) => 1 - seen.length,
    run: (_item, _number, context) => run(context),
    estimate: ([only]) => only?.runs[0] as Result,
  };
}
