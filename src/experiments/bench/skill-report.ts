import { describeDiagnostic } from "../../core/diagnostic.ts";
import type { ArmFigures, Reason, TriggerColumn, UpliftColumn } from "../../core/measurement.ts";
import type { Library } from "../../library/library.ts";
import { costOf, type Price } from "../../models/prices.ts";
import { chanceAmong } from "../../score/caveats/chance.ts";
import { otherWarnings } from "../../score/caveats/kinds.ts";
import { exactF1 } from "../../score/figures.ts";
import { efficiency, type Figures, skillScore } from "../../score/metrics.ts";
import { NO_SUITE_FIGURES, SUITE_LEFT_OPEN } from "../../score/on-suite.ts";
import { round1 } from "../../stats/round.ts";
import type { ColumnResult, TriggerBefore } from "./columns.ts";
import type { ColumnState, Job } from "./job.ts";
import { type PricedArm, type SkillReport, triggerReport, type UpliftFindings, upliftFindings } from "./report.ts";

export interface Results {
  trigger?: ColumnResult<TriggerColumn> & TriggerBefore;
  uplift?: ColumnResult<UpliftColumn>;
}

function settle<C, R>(
  state: ColumnState<unknown, R>,
  result: ColumnResult<C> | undefined,
  report: (column: C, reused: boolean) => R,
): Figures<R> {
  if ("report" in state) return { figures: state.report };
  if ("reason" in state) return state;
  if (!result) return { reason: { code: "dry-run", message: "This was a dry run." } };
  return result.reason ? { reason: result.reason } : { figures: report(result.column, false) };
}

export function skillReport(
  job: Pick<Job, "skill" | "trigger" | "uplift" | "tokensBefore" | "edit" | "caveats" | "warnings">,
  results: Results,
  { comparison, price, margin }: { comparison: boolean; price: Price | null; margin?: number },
): SkillReport {
  const { id, name, contextTokens } = job.skill;
  const trigger = settle(job.trigger, results.trigger, triggerReport);
  const uplift = settle(job.uplift, results.uplift, (column, reused) => upliftFindings(column, reused, margin));
  const score = skillScore(contextTokens, trigger, uplift);
  const unscored: Reason = { code: "comparison", message: "A comparison gives no score." };
  const partial = Boolean(trigger.figures?.partial || uplift.figures?.partial);
  const cutDown = {
    code: "suite-too-small",
    message: `This run was cut down. ${score.unmeasured.skill_score?.message}`,
  };
  const before = results.trigger?.before;
  const notes = [results.trigger, results.uplift].filter((result) => result !== undefined);
  const ofColumns = [...notes, trigger.figures, uplift.figures].flatMap((column) => column?.warnings ?? []);
  return {
    id,
    name,
    skill_score: comparison ? null : score.skill_score,
    skill_score_interval: comparison ? null : score.skill_score_interval,
    context_tokens: contextTokens,
    efficiency: round1(efficiency(contextTokens)),
    trigger: trigger.figures ?? null,
    uplift: uplift.figures ? priced(uplift.figures, price) : null,
    ...(uplift.figures?.suite ?? NO_SUITE_FIGURES),
    context_tokens_before: job.tokensBefore ?? null,
    trigger_before: before ?? null,
    trigger_change: before && trigger.figures ? round1(exactF1(trigger.figures) - exactF1(before)) : null,
    edit: job.edit ?? null,
    trigger_changes: results.trigger?.changes ?? null,
    effort: uplift.figures?.effort ?? null,
    partial,
    unmeasured: {
      ...score.unmeasured,
      ...(uplift.figures?.suite.on_suite === null && { on_suite: SUITE_LEFT_OPEN }),
      ...(partial && score.unmeasured.skill_score?.code === "suite-too-small" && { skill_score: cutDown }),
      ...(comparison && { skill_score: unscored }),
    },
    caveats: job.caveats,
    errors: notes.flatMap(({ errors }) => errors),
    warnings: otherWarnings([...new Set([...job.warnings, ...ofColumns])], job.caveats),
  };
}

/** Adds `chance` where a `helps` does not stand out among these skills. */
export function withChance<R extends SkillReport>(reports: R[]): R[] {
  const chance = chanceAmong(reports.flatMap(({ uplift }) => uplift ?? []));
  return reports.map((report) => ({ ...report, caveats: [...report.caveats, ...chance(report.uplift)] }));
}

function priced(
  { suite: _suite, effort: _effort, ...uplift }: UpliftFindings,
  price: Price | null,
): SkillReport["uplift"] {
  const arm = (figures: ArmFigures): PricedArm => {
    const cost = costOf(price, { input: figures.input_tokens, output: figures.output_tokens, cached: 0 });
    return { ...figures, cost_usd: cost === null ? null : Number(cost.toPrecision(3)) };
  };
  return { ...uplift, with_skill: arm(uplift.with_skill), baseline: arm(uplift.baseline) };
}

export function unloadableReport({ id, diagnostics }: Library["unloadable"][number]): SkillReport {
  const cause = diagnostics.find(({ severity }) => severity === "error");
  const reason: Reason = {
    code: "unloadable",
    message: cause ? describeDiagnostic(cause) : "The skill file does not load.",
  };
  const metrics = ["skill_score", "quality_uplift", "trigger_accuracy", "efficiency", "context_tokens"];
  return {
    id,
    name: null,
    skill_score: null,
    skill_score_interval: null,
    context_tokens: null,
    efficiency: null,
    trigger: null,
    uplift: null,
    ...NO_SUITE_FIGURES,
    context_tokens_before: null,
    trigger_before: null,
    trigger_change: null,
    edit: null,
    trigger_changes: null,
    effort: null,
    partial: false,
    unmeasured: Object.fromEntries(metrics.map((metric) => [metric, reason])),
    caveats: [],
    errors: [],
    warnings: [],
  };
}
