import { describeDiagnostic } from "../../core/diagnostic.ts";
import { digestOf } from "../../core/digest.ts";
import type { Column, Measurement } from "../../core/measurement.ts";
import type { SkillContent, TriggerPrompt } from "../../core/skill.ts";
import type { ListedSkill } from "../../core/trial.ts";
import type { AnyExperiment } from "../../engine/experiment.ts";
import { readContent } from "../../library/content.ts";
import { listed, rivalsOf } from "../../library/listing.ts";
import { caveatsOf } from "../../score/caveats/caveats.ts";
import { currentFigures } from "../../score/columns.ts";
import { distinct } from "../../score/distinct.ts";
import { unmeasurable } from "../../score/metrics.ts";
import { armSkill, columnDigest } from "../../score/staleness.ts";
import { revisionOf, storedMeasurement } from "../save.ts";
import { type TriggerExperiment, triggerExperiment } from "../trigger.ts";
import { type BenchContext, covers, type Job, type JobContext, notAsked, repeatWarning, workOf } from "./job.ts";
import { originWarnings } from "./origin.ts";
import { triggerReport } from "./report.ts";
import type { Target } from "./targets.ts";
import { upliftState } from "./uplift-job.ts";

export function experimentsOf({ trigger, uplift }: Job): AnyExperiment[] {
  const all = "work" in trigger ? [trigger.work.experiment, trigger.work.before] : [];
  return [...all, "work" in uplift ? uplift.work.experiment : undefined].filter((each) => each !== undefined);
}

/** Decides what has to be run for one skill. */
export function makeJob(target: Target, bench: BenchContext): Job {
  const { skill } = target;
  const baseline = bench.baselines?.get(skill.id);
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
  const isOutdated = (column: Column): boolean =>
    "work" in states[column] && !currentFigures(column, skill, content, stored).figures;
  return {
    ...target,
    ...states,
    content,
    caveats: stored
      ? caveatsOf({ skill, content }, { ...stored, trigger: known("trigger"), uplift: known("uplift") })
      : [],
    tieRate: figures ? figures.ties / (figures.wins + figures.ties + figures.losses) : null,
    rank: !stored?.trigger && !stored?.uplift ? 0 : target.columns.some(isOutdated) ? 1 : 2,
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
