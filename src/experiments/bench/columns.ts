import { digestOf } from "../../core/digest.ts";
import type { FileData } from "../../core/files.ts";
import type {
  AnswerEvidence,
  Column,
  PromptEvidence,
  Provenance,
  Reason,
  TaskEvidence,
  TriggerColumn,
  TriggerFigures,
  UpliftColumn,
} from "../../core/measurement.ts";
import type { Failure, Outcome } from "../../core/outcome.ts";
import { isConversation, type Task } from "../../core/skill.ts";
import { excerpt, plural } from "../../core/text.ts";
import type { Executor } from "../../engine/executor.ts";
import { JUDGE } from "../../engine/experiment.ts";
import { isReadWhole, MAX_ANSWER_CHARACTERS, MAX_FILE_CHARACTERS, MAX_INPUT_CHARACTERS } from "../../graders/blind.ts";
import { OPEN } from "../../score/figures.ts";
import { answersOf, SIDES } from "../../score/scores.ts";
import { protocolOf } from "../../score/staleness.ts";
import { type TriggerMiss, triggerMisses } from "../../score/votes.ts";
import { capEvidence, withInputs } from "../evidence-limits.ts";
import { summarise } from "../failures.ts";
import { type Grading, versionsOf } from "../grading.ts";
import type { TriggerWork, UpliftWork, Work } from "./job.ts";
import { serverDigest } from "./origin.ts";
import type { BenchError, TriggerChanges } from "./report.ts";

export interface ColumnContext extends Grading {
  executor: Executor;
  controls: Partial<Record<Column, Outcome<null>>>;
  /** What the trials were allowed. */
  conditions: Pick<UpliftColumn, "shell" | "own_shell" | "max_turns">;
  /** The part that is the same for both of a skill's columns. */
  provenance(): Promise<Omit<Provenance, "protocol_version" | "content_digest" | "partial" | "warnings">>;
  onRecorded?(answers: number): void;
}

interface Notes {
  errors: BenchError[];
  warnings: string[];
}

export type ColumnResult<C> = ({ column: C; reason?: undefined } | { column?: undefined; reason: Reason }) & Notes;

/** `unscored` is the evidence of a column that has no figures. */
export type UpliftResult = ColumnResult<UpliftColumn> & { unscored?: TaskEvidence[] };

type Failures = Partial<Record<BenchError["stage"], Failure[]>>;

const NO_ANSWERS: Failure = {
  code: "empty-answers",
  message: "Every answer in both arms was empty, so there was nothing to compare. Check the model and its server.",
};

/** One error for each stage and code. */
export function errorsOf(column: Column, failures: Failures): BenchError[] {
  return (Object.entries(failures) as [BenchError["stage"], Failure[]][]).flatMap(([stage, list]) =>
    [...new Set(list.map(({ code }) => code))].flatMap((code) => {
      const same = list.filter((failure) => failure.code === code);
      return same.slice(0, 1).map((first) => ({ column, stage, ...summarise(first, same), count: same.length }));
    }),
  );
}

/** The column has no figures. If missing runs are why, the reason is the error behind them. */
export function unmeasured(
  column: Column,
  stage: BenchError["stage"],
  failure: Failure,
  failures: Failures = {},
  warnings: string[] = [],
): ColumnResult<never> {
  const all = failure.code === OPEN ? Object.values(failures).flat() : [];
  const cause = all.find(({ fatal }) => fatal) ?? all[0];
  const alike = Object.values(failures).find((list) => cause && list.includes(cause));
  const { code, message } = summarise(cause ?? failure, alike ?? []);
  const errors = errorsOf(column, cause ? failures : { ...failures, [stage]: [...(failures[stage] ?? []), failure] });
  return { reason: { code, message }, errors, warnings };
}

async function provenanceOf(column: Column, work: Work, context: ColumnContext, notes: string[]): Promise<Provenance> {
  const own = { protocol_version: protocolOf(column), content_digest: work.digest, partial: work.partial };
  return { ...(await context.provenance()), ...own, warnings: [...new Set(notes)].sort() };
}

/** In a comparison with another version. */
export interface TriggerBefore {
  before?: TriggerFigures;
  changes?: TriggerChanges;
}

function triggerChanges(now: PromptEvidence[], earlier: PromptEvidence[], runs: number): TriggerChanges {
  const [missed, missedBefore] = [triggerMisses({ prompts: now, runs }), triggerMisses({ prompts: earlier, runs })];
  const onlyIn = (some: TriggerMiss[], others: TriggerMiss[]): TriggerMiss[] =>
    some.filter(
      (miss) => !others.some((other) => other.prompt === miss.prompt && other.should_trigger === miss.should_trigger),
    );
  return { broken: onlyIn(missed, missedBefore), fixed: onlyIn(missedBefore, missed) };
}

export async function measureTrigger(
  work: TriggerWork,
  context: ColumnContext,
): Promise<ColumnResult<TriggerColumn> & TriggerBefore> {
  const { executor, controls } = context;
  if (controls.trigger?.ok === false) return unmeasured("trigger", "control", controls.trigger.failure);
  const { experiment, before: other } = work;
  const [now, earlier] = await executor.consistently(() =>
    Promise.all([executor.run(experiment), other && executor.run(other)]),
  );
  const failures = { trigger: [...now.failures, ...(earlier?.failures ?? [])] };
  const warnings = [...now.warnings, ...(earlier?.warnings ?? [])];
  const [figures, before] = [now.figures, earlier?.figures];
  if (!figures.ok) return unmeasured("trigger", "trigger", figures.failure, failures, warnings);
  if (before && !before.ok) return unmeasured("trigger", "trigger", before.failure, failures, warnings);
  const column = {
    ...(await provenanceOf("trigger", work, context, warnings)),
    served: now.served,
    figures: figures.value,
    rivals: work.rivals.map(({ name }) => name),
    rivals_digest: digestOf(work.rivals),
    prompts: now.prompts,
  };
  const changes = earlier && triggerChanges(now.prompts, earlier.prompts, column.runs);
  return { column, before: before?.value, changes, errors: errorsOf("trigger", failures), warnings };
}

/** A skill that asks before it acts gets no answer unless the task has one. */
function unansweredQuestions(evidence: TaskEvidence[], tasks: Task[]): string[] {
  const asks = ({ text, files }: AnswerEvidence): boolean => {
    const lines = text.split("\n").filter((line) => line.trim() !== "");
    const questions = lines.filter((line) => /[?？؟][\s*_)"”]*$/.test(line));
    return files.length === 0 && text.length < 1500 && questions.length > 0 && 2 * questions.length >= lines.length - 1;
  };
  const ids = evidence.flatMap((task, at) => {
    const [answers, own] = [answersOf(task, "with_skill"), tasks[at]];
    const isOpen = own && !isConversation(own) && 2 * answers.filter(asks).length > answers.length;
    return isOpen ? (task.id ?? String(at + 1)) : [];
  });
  if (ids.length === 0) return [];
  return [
    `With the skill, the answers to ${ids.length > 1 ? "tasks" : "task"} ${excerpt(ids.join(", "), 200)} are questions, which nobody answered. Give such a task \`replies\` or a \`user\`.`,
  ];
}

export async function measureUplift(work: UpliftWork, context: ColumnContext): Promise<UpliftResult> {
  const { executor, controls, graders, decider, conditions } = context;
  if (controls.uplift?.ok === false) return unmeasured("uplift", "control", controls.uplift.failure);
  const { comparisons, failures, warnings, unopened, recorded } = await executor.run(work.experiment);
  const [{ tasks, figures }] = comparisons;
  context.onRecorded?.(recorded);
  if (!figures.ok) return { ...unmeasured("uplift", "judge", figures.failure, failures, warnings), unscored: tasks };
  const answers = tasks.flatMap((task) => SIDES.flatMap((side) => answersOf(task, side)));
  const empty = answers.filter(({ text, files }) => text.trim() === "" && files.length === 0).length;
  if (empty === answers.length) return unmeasured("uplift", "answer", NO_ANSWERS, failures, warnings);
  if (empty > 0) warnings.push(`${empty} of ${answers.length} answers were empty, and were assessed as they stood.`);
  const judged = graders.some(({ control }) => control);
  if (judged && !answers.every(isReadWhole))
    warnings.push(
      `The judge read only the first ${plural(MAX_FILE_CHARACTERS, "character")} of a written file, or ${plural(MAX_ANSWER_CHARACTERS, "character")} of an answer.`,
    );
  const isLong = ({ encoding, content }: FileData): boolean =>
    encoding === "utf8" && content.length > MAX_INPUT_CHARACTERS;
  if (judged && work.experiment.items.some(({ checks, files }) => checks.length === 0 && files.some(isLong)))
    warnings.push(
      `The judge read only the first ${plural(MAX_INPUT_CHARACTERS, "character")} of an input. Put the right answer in the task's criteria, or add checks.`,
    );
  warnings.push(...unansweredQuestions(tasks, work.experiment.items), ...capEvidence(tasks));
  const column = {
    ...(await provenanceOf("uplift", work, context, warnings)),
    served: answers.find(({ served }) => served)?.served,
    judge_served: judged ? executor.served(JUDGE) : undefined,
    judge_server_digest: judged ? serverDigest(executor.context.model(JUDGE)) : undefined,
    decided_by: decider,
    graders: versionsOf(graders),
    ...conditions,
    unopened_files: unopened,
    figures: figures.value,
    tasks: await withInputs(tasks, work.experiment.items),
  };
  return { column, errors: errorsOf("uplift", failures), warnings };
}
