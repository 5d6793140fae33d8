import type { AnswerEvidence, TaskEvidence } from "../core/measurement.ts";
import { mean } from "../stats/moments.ts";

export { mean };

/** The two arms of a comparison, as evidence names them. */
export const SIDES = ["with_skill", "baseline"] as const;
export type Side = (typeof SIDES)[number];

export type TaskRuns = Pick<TaskEvidence, "runs" | "unpaired">;

/** One arm's answers to a task, in the order of its runs. */
export function answersOf({ runs, unpaired }: TaskRuns, side: Side): AnswerEvidence[] {
  return [...runs.flatMap((run) => run?.[side] ?? []), ...(unpaired?.[side] ?? [])];
}

/** The share of an answer's graded criteria and checks that passed, from 0 to 1. */
export function scoreOf({ checks, grades = [] }: AnswerEvidence): number {
  return mean([...checks, ...grades.map(({ pass }) => pass)].map(Number));
}
