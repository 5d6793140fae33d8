import { digestOf } from "../../core/digest.ts";
import type {
  Column,
  Provenance,
  Reason,
  TriggerColumn,
  TriggerFigures,
  UpliftColumn,
} from "../../core/measurement.ts";
import type { Failure, Outcome } from "../../core/outcome.ts";
import { plural } from "../../core/text.ts";
import type { Perform, ResultOf, Trial } from "../../core/trial.ts";
import { MAX_FILE_CHARACTERS } from "../../graders/blind.ts";
import { OPEN, triggerFigures, upliftFigures } from "../../score/figures.ts";
import type { TriggerWork, UpliftWork } from "./jobs.ts";
import { type Meter, promptEffort, taskEffort } from "./meter.ts";
import type { BenchError } from "./report.ts";
import { runPrompt, runTask, type TriggerSetup } from "./runs.ts";

/** The part of a pin that is the same for both of a skill's columns. */
export type SkillPin = Omit<Provenance, "content_digest" | "runs" | "all_runs" | "partial" | "warnings">;

export interface ColumnContext {
  perform: Perform;
  meter: Meter;
  /** Why each column's control failed, if it did. */
  controls: Partial<Record<Column, Failure | null>>;
  shell: boolean;
  pin(): Promise<SkillPin>;
}

export type ColumnResult<C> = ({ column: C; reason?: undefined } | { column?: undefined; reason: Reason }) & Notes;

const NO_ANSWERS: Failure = {
  code: "empty-answers",
  message: "Every answer in both arms was empty, so there was nothing to compare. Check the model and its server.",
};

interface Notes {
  errors: BenchError[];
  warnings: string[];
}

/** Collects what a column's trials have to say besides their results. */
class Log implements Notes {
  readonly errors: BenchError[] = [];
  readonly warnings: string[] = [];
  readonly #column: Column;
  #cause: Failure | undefined;

  constructor(column: Column) {
    this.#column = column;
  }

  watch(perform: Perform): Perform {
    return (async (trial: Trial): Promise<Outcome<ResultOf<Trial>>> => {
      const outcome = await perform(trial);
      if (!outcome.ok) this.#add(trial.kind, outcome.failure);
      else if ("warnings" in outcome.value) this.warnings.push(...(outcome.value.warnings ?? []));
      return outcome;
    }) as Perform;
  }

  /** The column has no figures. If missing runs are why, the reason is the error behind them. */
  unmeasured(stage: BenchError["stage"], failure: Failure): ColumnResult<never> {
    const cause = failure.code === OPEN ? this.#cause : undefined;
    if (!cause) this.#add(stage, failure);
    const { code, message } = cause ?? failure;
    return { reason: { code, message }, errors: this.errors, warnings: this.warnings };
  }

  #add(stage: BenchError["stage"], failure: Failure): void {
    if (!this.#cause || (failure.fatal && !this.#cause.fatal)) this.#cause = failure;
    const { code, message } = failure;
    const same = this.errors.find((error) => error.stage === stage && error.code === code);
    if (same) same.count++;
    else this.errors.push({ column: this.#column, stage, code, message, count: 1 });
  }
}

async function pinFor(
  { digest, partial, setup }: TriggerWork | UpliftWork,
  context: ColumnContext,
  log: Log,
): Promise<Provenance> {
  return {
    ...(await context.pin()),
    content_digest: digest,
    runs: setup.runs,
    all_runs: setup.allRuns,
    partial,
    warnings: [...new Set(log.warnings)].sort(),
  };
}

export async function measureTrigger(
  work: TriggerWork,
  context: ColumnContext,
): Promise<ColumnResult<TriggerColumn> & { before?: TriggerFigures }> {
  const log = new Log("trigger");
  if (context.controls.trigger) return log.unmeasured("control", context.controls.trigger);
  const runAll = (setup: TriggerSetup): Promise<TriggerColumn["prompts"]> =>
    Promise.all(
      work.items.map((item) =>
        context.meter.track(promptEffort(setup), log.watch(context.perform), (perform) =>
          runPrompt(perform, item, setup),
        ),
      ),
    );
  const [prompts, earlier] = await Promise.all([runAll(work.setup), work.before && runAll(work.before)]);
  const figures = triggerFigures(prompts, work.setup.runs);
  if (!figures.ok) return log.unmeasured("trigger", figures.failure);
  const before = earlier && triggerFigures(earlier, work.setup.runs);
  if (before && !before.ok) return log.unmeasured("trigger", before.failure);
  const rivals = { rivals: work.rivals.map(({ name }) => name), rivals_digest: digestOf(work.rivals) };
  return {
    ...log,
    column: { ...(await pinFor(work, context, log)), figures: figures.value, ...rivals, prompts },
    before: before?.value,
  };
}

export async function measureUplift(work: UpliftWork, context: ColumnContext): Promise<ColumnResult<UpliftColumn>> {
  const log = new Log("uplift");
  if (context.controls.uplift) return log.unmeasured("control", context.controls.uplift);
  const { setup } = work;
  const tasks = await Promise.all(
    work.items.map((item) =>
      context.meter.track(taskEffort(setup), log.watch(context.perform), (perform) => runTask(perform, item, setup)),
    ),
  );
  const figures = upliftFigures(tasks, setup);
  if (!figures.ok) return log.unmeasured("judge", figures.failure);
  const answers = tasks.flatMap(({ runs }) => runs.flatMap((run) => (run ? [run.with_skill, run.baseline] : [])));
  const empty = answers.filter(({ text, files }) => text.trim() === "" && files.length === 0).length;
  if (empty === answers.length) return log.unmeasured("answer", NO_ANSWERS);
  if (empty > 0)
    log.warnings.push(`${empty} of ${answers.length} answers were empty, and were assessed as they stood.`);
  if (
    setup.decider === "judge" &&
    answers.some(({ files }) => files.some(({ text }) => (text?.length ?? 0) > MAX_FILE_CHARACTERS))
  )
    log.warnings.push(`The judge read only the first ${plural(MAX_FILE_CHARACTERS, "character")} of a written file.`);
  return {
    ...log,
    column: {
      ...(await pinFor(work, context, log)),
      decided_by: setup.decider,
      shell: context.shell,
      figures: figures.value,
      tasks,
    },
  };
}
