// Both are derived from a measurement's evidence whenever it is read, and never stored in it.

import { z } from "zod";

const count = z.int().nonnegative();
const points = z.number().min(-100).max(100);
const score = z.number().min(0).max(100).nullable();

/** Whether the difference on the suite's own tasks is real. It says nothing of other tasks. */
export const onSuiteSchema = z.object({
  verdict: z.enum(["better", "worse", "same", "inconclusive"]),
  points,
  /** `null` for scores with one run per task in an arm. */
  interval: z.tuple([points, points]).nullable(),
  p_value: z.number(),
  /** Mean scores; `null` under the pairwise judge, which gives none. */
  with_skill: score,
  baseline: score,
  tasks: count,
  /** The most runs that counted for one arm of a task. */
  runs: count,
  margin: z.number(),
  /** The `--runs` that would settle an inconclusive verdict with 80% power; `null` if it is settled, or 99 would not. */
  runs_needed: count.nullable(),
});

const passesSchema = z.object({ passed: count, runs: count });

/** One graded criterion or check of one task, which is counted from 0. */
export const criterionRowSchema = z.object({
  task: count,
  /** Where the task's id, or its number in the suite, is not `task` + 1. */
  task_id: z.string().optional(),
  text: z.string(),
  with_skill: passesSchema,
  baseline: passesSchema,
  /** `null` when it was graded in no run of one arm. */
  effect: z.enum(["gained", "lost", "both-pass", "both-fail", "flaky"]).nullable(),
  /** The start of the grader's reason for the first failure with the skill. */
  reason: z.string().optional(),
});

export type OnSuite = z.infer<typeof onSuiteSchema>;
export type CriterionRow = z.infer<typeof criterionRowSchema>;
