import type { AnswerEvidence, CriterionGrade, TaskEvidence } from "../core/measurement.ts";
import { mean, sum } from "../stats/moments.ts";

export { mean };

/** The two arms of a comparison, as evidence names them. */
export const SIDES = ["with_skill", "baseline"] as const;
export type Side = (typeof SIDES)[number];

export type TaskRuns = Pick<TaskEvidence, "runs" | "unpaired">;

/** One arm's answers to a task, in the order of its runs. */
export function answersOf({ runs, unpaired }: TaskRuns, side: Side): AnswerEvidence[] {
  return [...runs.flatMap((run) => run?.[side] ?? []), ...(unpaired?.[side] ?? [])];
}

/** The weighted share of an answer's graded criteria and checks that passed, from 0 to 1. */
export function scoreOf({ checks, grades = [], weights }: AnswerEvidence): number {
  const passes = [...checks, ...grades.map(({ pass }) => pass)].map(Number);
  if (!weights) return mean(passes);
  return sum(passes.map((pass, at) => pass * (weights[at] ?? 1))) / sum(passes.map((_, at) => weights[at] ?? 1));
}

/** An answer's grades, and then its checks, whose texts are given. A command's reason is its output. */
export function resultsOf({ grades = [], checks, inspected = [] }: AnswerEvidence, texts: string[]): CriterionGrade[] {
  const checked = checks.map((pass, at) => {
    const criterion = texts[at] ?? `Check ${at + 1}`;
    const reasoning = inspected.find((it) => it.criterion === criterion && it.pass === pass)?.reasoning;
    return { criterion, pass, ...(reasoning && { reasoning }) };
  });
  return [...grades, ...checked];
}
