import { z } from "zod";
import { intervalSchema, reasonSchema } from "./measurement.ts";

export const AGENTIC_VERSION = 1;

const count = z.int().nonnegative();
const share = z.number().min(0).max(1);
const percent = z.number().min(0).max(100);

/** `plan`: the model writes its actions as JSON. `native`: it makes tool calls through its API. */
const agenticModeSchema = z.enum(["plan", "native"]);

const attemptSchema = z.object({
  /** The text of each turn. */
  replies: z.array(z.string()),
  /** A reply ran into the output limit. */
  cut_off: z.boolean(),
  /** `null` when the reply held no plan. `error` is why an action failed or was refused. */
  actions: z.array(z.object({ skill: z.string(), input: z.unknown(), error: z.string().optional() })).nullable(),
  /** Actions that name a tool that does not exist. */
  hallucinated: count,
  validity: share,
  planning: share,
  skill_correctness: share,
  constraint_adherence: share,
  overall: share,
  /** `null` when the task's tools cannot be executed. */
  success: z.boolean().nullable(),
});

const taskEvidenceSchema = z.object({
  id: z.string(),
  task: z.string(),
  tags: z.array(z.string()),
  /** The first of its accepted plans. Absent where it was not recorded. */
  expected: z.array(z.object({ skill: z.string(), input: z.unknown() })).optional(),
  runs: z.array(attemptSchema).min(1),
});

/** Means over tasks, from 0 to 100, with 95% intervals. */
export const agenticFiguresSchema = z.object({
  score: percent,
  interval: intervalSchema,
  validity: percent,
  planning: percent,
  skill_correctness: percent,
  constraint_adherence: percent,
  task_success: percent.nullable(),
  task_success_interval: intervalSchema.nullable(),
  hallucination_rate: percent.nullable(),
  hallucination_rate_interval: intervalSchema.nullable(),
  /** Tasks in which a reply held no plan, and in which one ran into the output limit. */
  unparsed_tasks: count,
  cut_off_tasks: count,
  unmeasured: z.object({ task_success: reasonSchema.optional(), hallucination_rate: reasonSchema.optional() }),
});

/** One model on one task set in one mode: a file in `measurements/_models/`. */
export const agenticResultSchema = z.object({
  schema_version: z.literal(AGENTIC_VERSION),
  model: z.string(),
  /** The model that the server said answered, where it said. */
  served: z.string().optional(),
  mode: agenticModeSchema,
  task_set: z.object({ name: z.string(), digest: z.string() }),
  /** After `--limit`: how many tasks the whole set has. */
  cut_from: z.int().positive().optional(),
  measured_at: z.iso.datetime(),
  protocol_version: count,
  lock_digest: z.string(),
  /** How often this model was measured on these tasks. */
  attempts: z.int().positive(),
  runs: z.int().positive(),
  figures: agenticFiguresSchema,
  tasks: z.array(taskEvidenceSchema).min(1),
});

export type AgenticMode = z.infer<typeof agenticModeSchema>;
export type AgenticAttempt = z.infer<typeof attemptSchema>;
export type AgenticEvidence = z.infer<typeof taskEvidenceSchema>;
export type AgenticFigures = z.infer<typeof agenticFiguresSchema>;
export type AgenticResult = z.infer<typeof agenticResultSchema>;
