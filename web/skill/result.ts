import type { Measurement } from "../../src/core/measurement.ts";
import type { Findable } from "../../src/experiments/bench/findings.ts";
import { effortOf, triggerReport, upliftReport } from "../../src/experiments/bench/report.ts";
import type { Result } from "../evidence/summary.tsx";
import { ELSEWHERE, type Row } from "../rankings.ts";

/** The notices at the top of the page say the rest, once. */
const BRIEFLY: Record<string, string> = {
  stale: "Its last result is stale.",
  [ELSEWHERE]: "Not measured on this model.",
};

/** A skill's figures as a run would report them. A stale column has none, and the site knows no prices. */
export function resultOf(row: Row, measurement: Measurement | undefined): Result & Findable {
  const { metrics, measurement: summary } = row;
  const uplift = metrics.quality_uplift === null ? null : measurement?.uplift;
  const trigger = metrics.trigger_accuracy === null ? null : measurement?.trigger;
  return {
    id: row.id,
    skill_score: metrics.skill_score,
    skill_score_interval: summary?.skill_score_interval ?? null,
    context_tokens: row.entry.context_tokens,
    efficiency: metrics.efficiency,
    unmeasured: Object.fromEntries(
      Object.entries(row.unmeasured).map(([metric, { code, message }]) => [
        metric,
        { code, message: BRIEFLY[code] ?? message },
      ]),
    ),
    uplift: uplift
      ? {
          ...upliftReport(uplift, true),
          with_skill: { ...uplift.figures.with_skill, cost_usd: null },
          baseline: { ...uplift.figures.baseline, cost_usd: null },
        }
      : null,
    trigger: trigger ? triggerReport(trigger, true) : null,
    on_suite: summary?.on_suite ?? null,
    criteria: summary?.criteria ?? null,
    effort: uplift ? effortOf(uplift) : null,
    edit: null,
    trigger_changes: null,
  };
}
