import { describeDiagnostic } from "../../core/diagnostic.ts";
import { digestOf } from "../../core/digest.ts";
import type { Caveat, Column, Measurement, Reason, TriggerColumn, UpliftColumn } from "../../core/measurement.ts";
import { DEFAULT_RUNS } from "../../core/protocol.ts";
import type { AgentSkill, SkillContent, Task, TriggerPrompt } from "../../core/skill.ts";
import { plural } from "../../core/text.ts";
import type { ListedSkill } from "../../core/trial.ts";
import type { ResolvedRunner } from "../../engine/backend.ts";
import type { AnyExperiment } from "../../engine/experiment.ts";
import type { ResolvedProfile } from "../../engine/profile.ts";
import type { Session } from "../../engine/session.ts";
import { readContent } from "../../library/content.ts";
import type { Library } from "../../library/library.ts";
import { listed, rivalsOf } from "../../library/listing.ts";
import type { Price } from "../../models/prices.ts";
import { caveatsOf } from "../../score/caveats/caveats.ts";
import { WITHOUT_SCRIPTS } from "../../score/caveats/kinds.ts";
import { currentFigures } from "../../score/columns.ts";
import { distinct } from "../../score/distinct.ts";
import { evidenceFault } from "../../score/evidence.ts";
import { unmeasurable } from "../../score/metrics.ts";
import { armSkill, columnDigest, isCurrent, protocolOf } from "../../score/staleness.ts";
import { gradableTasks, numberedTasks } from "../../score/tasks.ts";
import { filesOfModel, type MeasurementReader } from "../../store/measurements.ts";
import { missingGrants } from "../../tools/toolset.ts";
import type { Grading } from "../grading.ts";
import { revisionOf, storedMeasurement } from "../save.ts";
import { type TriggerExperiment, triggerExperiment } from "../trigger.ts";
import { type UpliftExperiment, upliftExperiment } from "../uplift.ts";
import type { Baseline } from "./against.ts";
import type { BenchSettings, RunSize } from "./options.ts";
import { originWarnings } from "./origin.ts";
import { recordedRuns } from "./recorded.ts";
import { type Edit, type TriggerReport, triggerReport, type UpliftFindings, upliftFindings } from "./report.ts";
import type { Target } from "./targets.ts";

export interface Work<E extends AnyExperiment = AnyExperiment> {
  experiment: E;
  digest: string;
  partial: boolean;
}

/** `before` tries the other version's description among the same rivals. */
export type TriggerWork = Work<TriggerExperiment> & { rivals: ListedSkill[]; before?: TriggerExperiment };
export type UpliftWork = Work<UpliftExperiment>;

/** A column is to be run, is known already, or has no figure for a reason. */
export type ColumnState<W, R> = { work: W } | { report: R } | { reason: Reason };

export interface Job extends Target {
  content: SkillContent;
  /** Of the columns that are known already. */
  caveats: Caveat[];
  trigger: ColumnState<TriggerWork, TriggerReport>;
  uplift: ColumnState<UpliftWork, UpliftFindings>;
  /** The share of tied tasks when it was last measured, for planning. */
  tieRate: number | null;
  /** Its measurement as the run found it. */
  known: string | undefined;
  /** The context tokens of the version that it is compared with. */
  tokensBefore?: number;
  edit?: Edit;
  warnings: string[];
}

/** All that measuring under one profile works with. */
export interface BenchContext extends ResolvedProfile, BenchSettings, Grading {
  library: Library;
  session: Session;
  /** Of the model that answers. */
  price: Price | null;
  read: MeasurementReader;
  comparison: boolean;
  /** A comparison, or a run on another suite, reads and writes no measurement. */
  unsaved: boolean;
}

interface JobContext extends BenchContext {
  baseline: Baseline | undefined;
  /** The skill's measurement under this profile. */
  stored: Measurement | undefined;
}

export function experimentsOf({ trigger, uplift }: Job): AnyExperiment[] {
  const all = "work" in trigger ? [trigger.work.experiment, trigger.work.before] : [];
  return [...all, "work" in uplift ? uplift.work.experiment : undefined].filter((each) => each !== undefined);
}

/** Decides what has to be run for one skill. */
export function makeJob(target: Target, baseline: Baseline | undefined, bench: BenchContext): Job {
  const { skill } = target;
  const stored = bench.unsaved ? undefined : storedMeasurement(bench.read, skill.id, bench.profile);
  const context = { ...bench, baseline, stored };
  const content = readContent(context.library, skill);
  const warnings = [
    ...skill.diagnostics.filter(({ code }) => /^suite-(?!unreadable)/.test(code)),
    ...content.diagnostics,
  ]
    .filter(({ severity }) => severity !== "note")
    .map(describeDiagnostic)
    .concat(baseline?.warning ?? []);
  const figures = stored?.uplift?.figures;
  const states = {
    trigger: triggerState(target, content, context, warnings),
    uplift: upliftState(target, content, context, warnings),
  };
  for (const column of target.columns)
    if ("report" in states[column]) warnings.push(...originWarnings(stored?.[column], context));
  const known = <C extends Column>(column: C): Measurement[C] | null =>
    stored && "report" in states[column] ? stored[column] : null;
  return {
    ...target,
    ...states,
    content,
    caveats: stored
      ? caveatsOf({ skill, content }, { ...stored, trigger: known("trigger"), uplift: known("uplift") })
      : [],
    tieRate: figures ? figures.ties / (figures.wins + figures.ties + figures.losses) : null,
    known: stored && revisionOf(stored),
    tokensBefore: baseline?.contextTokens,
    edit: baseline?.edit?.(armSkill(skill, content)),
    warnings,
  };
}

function triggerState(target: Target, content: SkillContent, context: JobContext, warnings: string[]): Job["trigger"] {
  const { skill } = target;
  const { library, size, baseline, stored } = context;
  const column = stored?.trigger;
  const reason = unmeasurable("trigger", skill);
  if (reason) return { reason };
  if (!target.columns.includes("trigger")) {
    const current = currentFigures("trigger", skill, content, stored);
    return column && current.figures ? { report: triggerReport(column, true) } : notAsked(current.reason);
  }
  const all = distinct(skill).prompts;
  warnings.push(...repeatWarning(skill.suite?.prompts ?? [], all, "prompt"));
  const side = (wanted: boolean): TriggerPrompt[] =>
    all.filter((item) => item.shouldTrigger === wanted).slice(0, size.maxPrompts);
  const prompts = [...side(true), ...side(false)];
  const rivals = rivalsOf(library, skill);
  const experimentOn = (version: ListedSkill): TriggerExperiment =>
    triggerExperiment({
      ...size,
      prompts,
      target: version,
      rivals: rivals.filter(({ name }) => name !== version.name),
    });
  const experiment = experimentOn(listed(skill));
  const earlier = baseline?.listed;
  const before = earlier && (digestOf(earlier) === digestOf(listed(skill)) ? experiment : experimentOn(earlier));
  const work = { ...workOf(experiment, all.length, size, columnDigest("trigger", skill, content)), rivals, before };
  if (!column || column.prompts.length < prompts.length || !covers("trigger", column, work.digest, skill, context))
    return { work };
  if (column.rivals_digest !== digestOf(rivals)) {
    if (target.exposed) return { work };
    warnings.push(
      "Its rivals have changed since its triggers were measured. --only trigger --fresh measures them again.",
    );
  }
  return { report: triggerReport(column, true) };
}

function upliftState(
  { skill, columns }: Target,
  content: SkillContent,
  context: JobContext,
  warnings: string[],
): Job["uplift"] {
  const { runner, judge, graders, decider, size, margin, baseline, stored } = context;
  const column = stored?.uplift;
  const reason = unmeasurable("uplift", skill);
  if (reason) return { reason };
  const unread = content.diagnostics.find(({ severity }) => severity === "error");
  if (unread) return { reason: { code: unread.code, message: describeDiagnostic(unread) } };
  if (!columns.includes("uplift")) {
    const current = currentFigures("uplift", skill, content, stored);
    return column && current.figures ? { report: upliftFindings(column, true, margin) } : notAsked(current.reason);
  }
  const inSuite = numberedTasks(skill);
  warnings.push(...repeatWarning(skill.suite?.tasks ?? [], inSuite, "task"));
  const all = inSuite.filter(({ id }) => size.tasks?.includes(id) ?? true);
  if (all.length === 0) return { reason: { code: "not-run", message: "It has no task that --task names." } };
  const lacking = unavailableTool(all, runner);
  if (lacking) return { reason: { code: "tool-unavailable", message: lacking } };
  const gradable = gradableTasks(all, decider, judge !== null);
  if ("reason" in gradable) return gradable;
  const decidable = gradable.tasks;
  const { shell = false } = runner.spec;
  // A dry run has no figure, and so no caveat to say these.
  warnings.push(...gradable.leftOut);
  if (content.hasScripts && !shell) warnings.push(WITHOUT_SCRIPTS);
  const given = armSkill(skill, content);
  const named = content.files.filter((file) => !given.files.includes(file) && skill.body.includes(file.path));
  for (const { path } of named)
    warnings.push(
      `The body names ${path}, which is taken for the skill's licence or settings and not given to the arm. If the skill needs it, move it to assets/.`,
    );
  const obstacle = context.obstacle(given, decidable);
  if (obstacle) return { reason: { code: obstacle.code, message: obstacle.message } };

  const tasks = decidable.slice(0, size.maxTasks);
  const digest = columnDigest("uplift", skill, content, runner.spec.runner);
  const sameTools = (other: UpliftColumn): boolean => other.lock_digest === runner.toolset.lockDigest;
  if (
    column &&
    sameTools(column) &&
    (column.shell || !shell) &&
    !size.tasks &&
    tasks.every(({ prompt }) => column.tasks.some((task) => task.prompt === prompt)) &&
    covers("uplift", column, digest, skill, context)
  ) {
    const report = upliftFindings(column, true, margin);
    // A column of format 1 has no `graders`, and was complete as it stood.
    if (report.suite.on_suite || !column.graders) return { report };
  }
  const regradable = (size.fresh || context.unsaved ? [] : upliftOnFile(context, skill.id)).filter(
    (other) => sameTools(other) && other.shell === shell && other.runner_version === runner.version,
  );
  const experiment = upliftExperiment({
    ...size,
    tasks,
    graders,
    decider,
    arms: [
      { id: "with_skill", skill: given },
      { id: "baseline", skill: baseline?.arm(given) ?? null, redraw: baseline?.redraw },
    ],
    recorded: recordedRuns(regradable, inSuite, digest, (answer) =>
      context.session.served.accepts(context.model, answer),
    ),
  });
  return { work: workOf(experiment, inSuite.length, size, digest) };
}

/** Under this runner, model and protocol, by any judge. */
function upliftOnFile({ session, read, profile }: BenchContext, skill: string): UpliftColumn[] {
  return filesOfModel(session.out, skill, profile).flatMap((file) => {
    const found = read(file);
    const { profile: other, uplift } = found && "measurement" in found ? found.measurement : {};
    const same = other?.runner === profile.runner && other.model === profile.model;
    return same && uplift?.protocol_version === protocolOf("uplift") ? [uplift] : [];
  });
}

function repeatWarning(written: unknown[], counted: unknown[], noun: string): string[] {
  const extra = written.length - counted.length;
  return extra > 0 ? [`The suite has ${plural(extra, `repeated ${noun}`)}. Each ${noun} counts once.`] : [];
}

/** A tool that fails on every call would be measured as the skill's failure. */
function unavailableTool(tasks: Task[], { toolset: { registry }, grants }: ResolvedRunner): string | undefined {
  for (const task of tasks) {
    for (const name of task.tools ?? []) {
      const asks = (): string => `${task.source.file}:${task.source.line}: The task holds the tool skill ${name}`;
      if (!registry.has(name)) return `${asks()}, which does not exist. Add its file to \`tools\` in skillgauge.yaml.`;
      const flags = missingGrants(registry.get(name).manifest, grants);
      if (flags.length > 0) return `${asks()}, which asks for a permission. Add ${flags.join(" ")} to grant it.`;
    }
  }
  return undefined;
}

function workOf<E extends AnyExperiment>(experiment: E, inSuite: number, { runs }: RunSize, digest: string): Work<E> {
  return { experiment, digest, partial: experiment.items.length < inSuite || runs < DEFAULT_RUNS };
}

/** Whether a stored column is current and holds at least the runs that are asked for. */
function covers(
  name: Column,
  column: TriggerColumn | UpliftColumn,
  digest: string,
  skill: AgentSkill,
  { runner, size }: JobContext,
): boolean {
  return (
    !size.fresh &&
    isCurrent(name, column, digest) &&
    !evidenceFault(column, skill, runner.spec.runner) &&
    column.runner_version === runner.version &&
    column.runs >= size.runs &&
    (column.all_runs || !size.allRuns)
  );
}

function notAsked(known: Reason | undefined): { reason: Reason } {
  return { reason: known?.code === "stale" ? known : { code: "not-run", message: "This run did not include it." } };
}
