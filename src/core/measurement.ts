import { z } from "zod";

/** The newest format. Version 2 adds uplift that is decided by criteria, answers that were cut, and weights. */
export const MEASUREMENT_VERSION = 2;

const count = z.int().nonnegative();
const percent = z.number().min(0).max(100);
export const intervalSchema = z.tuple([percent, percent]);
export const verdictSchema = z.enum(["helps", "hurts", "inconclusive"]);
const outcomeSchema = z.enum(["win", "tie", "loss"]);

/** Why a figure is `null`. */
export const reasonSchema = z.object({ code: z.string(), message: z.string() });

/** A doubt that travels with a figure. A later release may have more codes. */
export const caveatSchema = z.object({ code: z.string(), message: z.string() });

/** `judge` is `none` when the suite's checks decided alone. With no `grader`, answers are compared in pairs. */
export const profileSchema = z.object({
  runner: z.string(),
  model: z.string(),
  judge: z.string(),
  grader: z.literal("criteria").optional(),
});

const provenanceSchema = z.object({
  measured_at: z.iso.datetime(),
  /** The last commit that touched the skill. */
  commit: z.string().nullable(),
  dirty: z.boolean().nullable(),
  protocol_version: count,
  runner_version: z.string().nullable(),
  /** The model that the server or the agent said answered, where it said. */
  served: z.string().optional(),
  /** Tells one server from another without giving its address. */
  server_digest: z.string().optional(),
  lock_digest: z.string(),
  /** Of what this column measured. When the skill no longer gives this digest, the column is stale. */
  content_digest: z.string(),
  /** Short digests of its parts, to say which changed. Absent where they were not recorded. */
  content_parts: z.record(z.string(), z.string()).optional(),
  /** Of the whole skill at the time. */
  skill_digest: z.string(),
  /** How often this same content was measured. */
  attempts: z.int().positive(),
  /** How often these prompts or tasks were measured, across edits of the skill. Absent where `attempts` says it. */
  suite_attempts: z.int().positive().optional(),
  runs: z.int().positive(),
  all_runs: z.boolean(),
  /** Cut down to fewer runs, tasks or prompts. */
  partial: z.boolean(),
  /** What a reader should know about how the trials went. */
  warnings: z.array(z.string()).optional(),
});

const promptEvidenceSchema = z.object({
  prompt: z.string(),
  should_trigger: z.boolean(),
  /** In order, and only as many as it took to settle the prompt. `null` is a run that ended in an error. */
  runs: z.array(z.object({ fired: z.boolean(), rivals: z.array(z.string()) }).nullable()),
});

const triggerFiguresSchema = z.object({
  f1: percent,
  /** `null` when no prompt fired. */
  precision: percent.nullable(),
  recall: percent,
  interval: intervalSchema,
  true_positives: count,
  false_positives: count,
  false_negatives: count,
  true_negatives: count,
});

const triggerColumnSchema = provenanceSchema.extend({
  figures: triggerFiguresSchema,
  /** The names listed beside the skill, and a digest of their descriptions. */
  rivals: z.array(z.string()),
  rivals_digest: z.string(),
  prompts: z.array(promptEvidenceSchema),
});

/** One message of a trial. With `tool`, the assistant's is a call, whose `text` is the input, and a tool's is its result. */
const transcriptEntrySchema = z.object({
  role: z.enum(["user", "assistant", "tool"]),
  tool: z.string().optional(),
  text: z.string(),
});

const criterionGradeSchema = z.object({ criterion: z.string(), pass: z.boolean(), reasoning: z.string().optional() });

const fileEvidenceSchema = z.object({
  path: z.string(),
  size_bytes: count,
  /** `null` for a binary file, which has a `type`, and the text that could be `extracted` from it. */
  text: z.string().nullable(),
  type: z.string().optional(),
  extracted: z.string().optional(),
  /** It is an image, and the judge was shown it. */
  seen: z.literal(true).optional(),
});

const answerEvidenceSchema = z.object({
  /** A digest of all that the arm was given, by which the answer is found to be graded again. */
  trial: z.string().optional(),
  served: z.string().optional(),
  answered_at: z.iso.date().optional(),
  text: z.string(),
  /** Those made or changed. */
  files: z.array(fileEvidenceSchema),
  deleted: z.array(z.string()).optional(),
  /** Changed, and too many or too large to keep. */
  omitted: z.array(z.string()).optional(),
  /** The start of some files that the task's set-up made, which the judge reads with its inputs. */
  prepared: z.array(fileEvidenceSchema).optional(),
  /** What came between the task and the answer. Absent where it was not recorded. */
  transcript: z.array(transcriptEntrySchema).optional(),
  /** Whether it passed each of the task's checks. */
  checks: z.array(z.boolean()),
  /** From every grader but the checks and the pairwise judge. */
  grades: z.array(criterionGradeSchema).optional(),
  /** Of its checks and then its grades, where they are not all 1. */
  weights: z.array(z.number().positive()).optional(),
  /** The checks that were run in the finished workspace. A command's `reasoning` is its output. */
  inspected: z.array(criterionGradeSchema).optional(),
  tokens: z.object({ input: count.nullable(), output: count.nullable() }),
  /** The model's replies, and the time that they took. Absent where that was not recorded. */
  turns: count.optional(),
  seconds: z.number().nonnegative().optional(),
  /** Such as that it reached a limit. */
  warnings: z.array(z.string()).optional(),
  /** Present when the text or a file was cut to keep the measurement small: their length before that. */
  uncut_characters: count.optional(),
  /** In an import: the grades were recorded, and the answer was not. */
  unrecorded: z.literal(true).optional(),
});

const runEvidenceSchema = z.object({
  with_skill: answerEvidenceSchema,
  baseline: answerEvidenceSchema,
  /** The judge would see the same text on both sides, which is a tie. */
  identical: z.boolean(),
  /** The skill's answer is A in the first and B in the second. `null` is a call that ended in an error. */
  verdicts: z.array(z.object({ winner: z.enum(["A", "B", "tie"]), reasoning: z.string() }).nullable()).max(2),
});

const taskEvidenceSchema = z.object({
  /** Its id in the suite, or else its number there. Absent where that is its number here. */
  id: z.string().optional(),
  prompt: z.string(),
  /** The first of its input files, with the start of each text. */
  inputs: z.array(fileEvidenceSchema).optional(),
  more_inputs: count.optional(),
  criteria: z.array(z.string()),
  /** Each check, in words. */
  checks: z.array(z.string()),
  outcome: outcomeSchema,
  /** In order, and only as many as it took to settle the task. `null` is a run in which an arm gave no answer. */
  runs: z.array(runEvidenceSchema.nullable()),
  /** In an import: the answers of runs for which the other arm has none. */
  unpaired: z.object({ with_skill: z.array(answerEvidenceSchema), baseline: z.array(answerEvidenceSchema) }).optional(),
});

const armFiguresSchema = z.object({
  /** Means for one answer. */
  characters: z.number().nullable(),
  input_tokens: z.number().nullable(),
  output_tokens: z.number().nullable(),
  /** `null` when no task has checks. */
  checks_passed: percent.nullable(),
});

/** The figures after `losses` describe each task's first two runs, which are never skipped. */
const upliftFiguresSchema = z.object({
  win_rate: percent,
  interval: intervalSchema,
  verdict: verdictSchema,
  p_value: z.number(),
  wins: count,
  ties: count,
  losses: count,
  /** Runs compared, and those in which the judge picked the same position in both orders. */
  compared_runs: count,
  splits: count,
  /** Runs with a winner and answers of unequal length, and those that the longer answer won. */
  decided_runs: count,
  longer_won: count,
  with_skill: armFiguresSchema,
  baseline: armFiguresSchema,
});

const upliftColumnSchema = provenanceSchema.extend({
  /** The pairwise judge, the checks alone, or each answer's score on its criteria. */
  decided_by: z.enum(["judge", "checks", "criteria"]),
  /** The version of each grader. Where this is absent, all were at version 1. */
  graders: z.record(z.string(), count).optional(),
  judge_served: z.string().optional(),
  judge_server_digest: z.string().optional(),
  /** For an import: the folder that it was read from, from the library root. */
  imported_from: z.string().optional(),
  /** For an import: a digest of the answers and grades that were read. */
  imported_digest: z.string().optional(),
  /** Whether the arms could run commands, and so the skill's scripts. */
  shell: z.boolean(),
  /** The agent could, in a sandbox of its own, but without `--shell` the suite's commands did not run. */
  own_shell: z.literal(true).optional(),
  /** `--max-turns`, where it was given. */
  max_turns: z.int().positive().optional(),
  /** The skill's reference files that no tool call named. Absent where a trial has no transcript. */
  unopened_files: z.array(z.string()).optional(),
  figures: upliftFiguresSchema,
  tasks: z.array(taskEvidenceSchema),
});

/** One skill under one profile: a file in `measurements/`. */
export const measurementSchema = z.object({
  schema_version: z.literal([1, MEASUREMENT_VERSION]),
  skill: z.string(),
  profile: profileSchema,
  /** As they were when the file was saved. skillgauge derives them anew on reading. */
  caveats: z.array(caveatSchema).optional(),
  /** Why the last attempt at a column that is `null` here failed. */
  unmeasured: z.object({ trigger: reasonSchema.optional(), uplift: reasonSchema.optional() }),
  trigger: triggerColumnSchema.nullable(),
  uplift: upliftColumnSchema.nullable(),
  /** The attempts at content that was measured before the present columns, by its digest, in case it comes back. */
  earlier_attempts: z.record(z.string(), z.int().positive()).optional(),
  /** What earlier imports were pinned to, by their `imported_digest`, in case one is imported again. */
  earlier_imports: z
    .record(z.string(), provenanceSchema.pick({ content_digest: true, skill_digest: true, commit: true, dirty: true }))
    .optional(),
});

export type Column = "trigger" | "uplift";
export type Interval = z.infer<typeof intervalSchema>;
export type Verdict = z.infer<typeof verdictSchema>;
export type TaskOutcome = z.infer<typeof outcomeSchema>;
export type Reason = z.infer<typeof reasonSchema>;
export type Caveat = z.infer<typeof caveatSchema>;
export type Profile = z.infer<typeof profileSchema>;
export type Provenance = z.infer<typeof provenanceSchema>;
export type PromptEvidence = z.infer<typeof promptEvidenceSchema>;
export type TriggerFigures = z.infer<typeof triggerFiguresSchema>;
export type TriggerColumn = z.infer<typeof triggerColumnSchema>;
export type TranscriptEntry = z.infer<typeof transcriptEntrySchema>;
export type CriterionGrade = z.infer<typeof criterionGradeSchema>;
export type FileEvidence = z.infer<typeof fileEvidenceSchema>;
export type AnswerEvidence = z.infer<typeof answerEvidenceSchema>;
export type RunEvidence = z.infer<typeof runEvidenceSchema>;
export type TaskEvidence = z.infer<typeof taskEvidenceSchema>;
export type ArmFigures = z.infer<typeof armFiguresSchema>;
export type UpliftFigures = z.infer<typeof upliftFiguresSchema>;
export type UpliftColumn = z.infer<typeof upliftColumnSchema>;
export type Measurement = z.infer<typeof measurementSchema>;
