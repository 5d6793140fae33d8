import { describeDiagnostic } from "../../core/diagnostic.ts";
import { digestOf } from "../../core/digest.ts";
import type { Column, Measurement, Provenance, Reason } from "../../core/measurement.ts";
import { DEFAULT_RUNS } from "../../core/protocol.ts";
import type { AgentSkill, SkillContent, Task, TriggerPrompt } from "../../core/skill.ts";
import { plural } from "../../core/text.ts";
import type { ListedSkill } from "../../core/trial.ts";
import { readContent } from "../../library/content.ts";
import type { Library } from "../../library/library.ts";
import { listed, listingFor, rivalsOf } from "../../library/listing.ts";
import { currentFigures } from "../../score/columns.ts";
import { distinct } from "../../score/distinct.ts";
import { unmeasurable } from "../../score/metrics.ts";
import { armSkill, columnDigest, isCurrent } from "../../score/staleness.ts";
import { missingGrants, type Toolset } from "../../tools/toolset.ts";
import type { Baseline } from "./against.ts";
import type { Crew } from "./crew.ts";
import type { BenchOptions } from "./options.ts";
import { type TriggerReport, triggerReport, type UpliftFindings, upliftFindings } from "./report.ts";
import type { TriggerSetup, UpliftSetup } from "./runs.ts";

/** A skill that a run takes up. */
export interface Subject {
  skill: AgentSkill;
  /** The columns that the run wants. */
  columns: Column[];
  /** Under `--changed`: a rival's description changed, which is then reason enough to measure its triggers again. */
  exposed?: boolean;
  /** Under `--changed`: that is the only reason why it is here. */
  unchanged?: boolean;
  /** Under `--changed`: what fails the gate whatever is measured. */
  faults?: string[];
}

interface Work<Item, Setup> {
  items: Item[];
  setup: Setup;
  digest: string;
  partial: boolean;
}

export type TriggerWork = Work<TriggerPrompt, TriggerSetup> & { rivals: ListedSkill[]; before: TriggerSetup | null };
export type UpliftWork = Work<Task, UpliftSetup>;

/** A column is to be run, is known already, or has no figure for a reason. */
export type ColumnState<W, R> = { work: W } | { report: R } | { reason: Reason };

export interface Job extends Subject {
  skillDigest: string;
  trigger: ColumnState<TriggerWork, TriggerReport>;
  uplift: ColumnState<UpliftWork, UpliftFindings>;
  /** The share of tied tasks when it was last measured, for planning. */
  tieRate: number | null;
  /** The context tokens of the version that it is compared with. */
  tokensBefore?: number;
  warnings: string[];
}

interface JobContext {
  library: Library;
  crew: Crew;
  toolset: Toolset;
  options: BenchOptions;
  /** `null` unless this is a comparison. */
  baseline: Baseline | null;
  /** The skill's measurement under this profile. A comparison neither reads nor writes one. */
  stored: Measurement | undefined;
}

/** Decides what has to be run for one skill. */
export function makeJob(subject: Subject, context: JobContext): Job {
  const { skill } = subject;
  const content = readContent(context.library, skill);
  const warnings = [
    ...skill.diagnostics.filter(({ code }) => /^suite-(?!unreadable)/.test(code)),
    ...content.diagnostics,
  ]
    .filter(({ severity }) => severity !== "note")
    .map(describeDiagnostic)
    .concat(context.baseline?.warning ?? []);
  const figures = context.stored?.uplift?.figures;
  return {
    ...subject,
    skillDigest: content.digest,
    trigger: triggerState(subject, content, context, warnings),
    uplift: upliftState(subject, content, context, warnings),
    tieRate: figures ? figures.ties / (figures.wins + figures.ties + figures.losses) : null,
    tokensBefore: context.baseline?.contextTokens,
    warnings,
  };
}

function triggerState(
  subject: Subject,
  content: SkillContent,
  context: JobContext,
  warnings: string[],
): Job["trigger"] {
  const { skill } = subject;
  const { library, options, baseline, stored } = context;
  const reason = unmeasurable("trigger", skill);
  if (reason) return { reason };
  if (!subject.columns.includes("trigger")) {
    const current = currentFigures("trigger", skill, content, stored);
    return stored?.trigger && current.figures
      ? { report: triggerReport(stored.trigger, true) }
      : notAsked(current.reason);
  }
  const all = distinct(skill).prompts;
  warnings.push(...repeatWarning(skill.suite?.prompts ?? [], all, "prompt"));
  const side = (wanted: boolean): TriggerPrompt[] =>
    all.filter((item) => item.shouldTrigger === wanted).slice(0, options.maxPrompts);
  const rivals = rivalsOf(library, skill);
  const setupFor = (target: ListedSkill): TriggerSetup => ({
    ...repeats(options),
    target: target.name,
    listing: listingFor(
      target,
      rivals.filter(({ name }) => name !== target.name),
    ),
  });
  const items = [...side(true), ...side(false)];
  const work = {
    ...sized(items, all.length, setupFor(listed(skill)), columnDigest("trigger", skill, content)),
    rivals,
    before: baseline?.listed ? setupFor(baseline.listed) : null,
  };
  const column = stored?.trigger;
  if (!column || !covers(column, column.prompts.length, work, context)) return { work };
  if (column.rivals_digest !== digestOf(rivals)) {
    if (subject.exposed) return { work };
    warnings.push(
      "Its rivals have changed since its triggers were measured. --only trigger --fresh measures them again.",
    );
  }
  return { report: triggerReport(column, true) };
}

function upliftState(
  { skill, columns }: Subject,
  content: SkillContent,
  context: JobContext,
  warnings: string[],
): Job["uplift"] {
  const { crew, options, baseline, stored } = context;
  const reason = unmeasurable("uplift", skill);
  if (reason) return { reason };
  const unread = content.diagnostics.find(({ severity }) => severity === "error");
  if (unread) return { reason: { code: unread.code, message: describeDiagnostic(unread) } };
  if (!columns.includes("uplift")) {
    const current = currentFigures("uplift", skill, content, stored);
    return stored?.uplift && current.figures
      ? { report: upliftFindings(stored.uplift, true, options.margin) }
      : notAsked(current.reason);
  }
  const all = distinct(skill).tasks;
  warnings.push(...repeatWarning(skill.suite?.tasks ?? [], all, "task"));
  const lacking = unavailableTool(all, context);
  if (lacking) return { reason: { code: "tool-unavailable", message: lacking } };
  const decidable = crew.judge ? all : all.filter((task) => task.checks.length > 0);
  if (decidable.length === 0) {
    return {
      reason: {
        code: "no-checks",
        message: "There is no judge, and no task has `checks` to decide by. Add some, or name a --judge.",
      },
    };
  }
  if (decidable.length < all.length)
    warnings.push(`With no judge, ${plural(all.length - decidable.length, "task")} without checks had to be left out.`);
  if (content.hasScripts && !crew.shell)
    warnings.push("The skill has scripts, which neither arm can run without --shell.");
  const held = armSkill(skill, content);
  const obstacle = crew.obstacle(held, decidable);
  if (obstacle) return { reason: { code: obstacle.code, message: obstacle.message } };
  const setup: UpliftSetup = {
    ...repeats(options),
    skill: held,
    baseline: baseline?.arm(held) ?? null,
    sameArms: options.against === "self",
    decider: crew.judge ? "judge" : "checks",
  };
  const work = sized(decidable.slice(0, options.maxTasks), all.length, setup, columnDigest("uplift", skill, content));
  const column = stored?.uplift;
  const sameTools = column?.lock_digest === context.toolset.lockDigest && (column.shell || !crew.shell);
  return column && sameTools && covers(column, column.tasks.length, work, context)
    ? { report: upliftFindings(column, true, options.margin) }
    : { work };
}

function repeatWarning(written: unknown[], counted: unknown[], noun: string): string[] {
  const extra = written.length - counted.length;
  return extra > 0 ? [`The suite has ${plural(extra, `repeated ${noun}`)}. Each ${noun} counts once.`] : [];
}

/** A tool that fails on every call would be measured as the skill's failure. */
function unavailableTool(tasks: Task[], { toolset: { registry }, options }: JobContext): string | undefined {
  for (const task of tasks) {
    for (const name of task.tools ?? []) {
      const asks = (): string => `${task.source.file}:${task.source.line}: The task holds the tool skill ${name}`;
      if (!registry.has(name)) return `${asks()}, which does not exist. Add its file to \`tools\` in skillgauge.yaml.`;
      const flags = missingGrants(registry.get(name).manifest, options.grants);
      if (flags.length > 0) return `${asks()}, which asks for a permission. Add ${flags.join(" ")} to grant it.`;
    }
  }
  return undefined;
}

function repeats({ runs = DEFAULT_RUNS, allRuns = false }: BenchOptions): { runs: number; allRuns: boolean } {
  return { runs, allRuns };
}

function sized<Item, Setup extends { runs: number }>(
  items: Item[],
  inSuite: number,
  setup: Setup,
  digest: string,
): Work<Item, Setup> {
  return { items, setup, digest, partial: items.length < inSuite || setup.runs < DEFAULT_RUNS };
}

/** Whether a stored column is current and holds at least what this run asks for. */
function covers(
  pin: Provenance,
  items: number,
  work: TriggerWork | UpliftWork,
  { crew, options }: JobContext,
): boolean {
  return (
    !options.fresh &&
    isCurrent(pin, work.digest) &&
    pin.runner_version === crew.runnerVersion &&
    pin.runs >= work.setup.runs &&
    items >= work.items.length &&
    (pin.all_runs || !work.setup.allRuns)
  );
}

function notAsked(known: Reason | undefined): { reason: Reason } {
  return { reason: known?.code === "stale" ? known : { code: "not-run", message: "This run did not include it." } };
}
