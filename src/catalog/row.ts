import { type Diagnostic, describeDiagnostic } from "../core/diagnostic.ts";
import type { Reason, TriggerFigures, UpliftFigures } from "../core/measurement.ts";
import type { AgentSkill, SkillContent } from "../core/skill.ts";
import { compareText } from "../core/text.ts";
import { summaryCaveats } from "../score/caveats/caveats.ts";
import { currentFigures, MISMATCH } from "../score/columns.ts";
import { efficiency, type Figures, skillScore } from "../score/metrics.ts";
import { NO_SUITE_FIGURES, SUITE_LEFT_OPEN } from "../score/on-suite.ts";
import type { TierFacts } from "../score/tiers.ts";
import { round1 } from "../stats/round.ts";
import type { StoredMeasurement } from "./profiles.ts";
import type { CatalogRow } from "./schema.ts";

const PARTIAL: Reason = { code: "partial", message: "It comes from a cut-down run. Run `skillgauge bench` in full." };

export interface Assessment {
  row: CatalogRow;
  /** What the tiers may count. */
  measured: TierFacts["measured"];
  /** Current columns, with those measured in full counted twice. */
  weight: number;
  /** The current uplift. */
  uplift?: UpliftFigures;
  /** For each column whose evidence is not of the suite. */
  warnings: string[];
}

/** A skill's figures under one profile, as the skill is today. */
export function assess(
  skill: AgentSkill,
  content: SkillContent,
  stored: StoredMeasurement | undefined,
  installs: Figures<number>,
): Assessment {
  const trigger: Figures<TriggerFigures> = currentFigures("trigger", skill, content, stored);
  const uplift: Figures<UpliftFigures> = currentFigures("uplift", skill, content, stored);
  const score = skillScore(skill.contextTokens, trigger, uplift);
  const columns = [stored?.trigger, stored?.uplift].filter((column) => column !== null && column !== undefined);
  const current = [trigger.figures && stored?.trigger, uplift.figures && stored?.uplift].filter(
    (column) => column !== null && column !== undefined,
  );
  const [newest] = columns.toSorted((a, b) => compareText(b.measured_at, a.measured_at));
  const tally = stored?.uplift?.figures;
  const shown = stored && {
    profile: stored.profile,
    unmeasured: stored.unmeasured,
    trigger: trigger.figures ? stored.trigger : null,
    uplift: uplift.figures ? stored.uplift : null,
  };
  const caveats = shown ? summaryCaveats({ skill, content }, shown, stored.ofAnswers) : [];
  const row: CatalogRow = {
    id: skill.id,
    name: skill.name,
    metrics: {
      skill_score: score.skill_score,
      quality_uplift: uplift.figures?.win_rate ?? null,
      trigger_accuracy: trigger.figures?.f1 ?? null,
      efficiency: round1(efficiency(skill.contextTokens)),
      installs_30d: installs.figures ?? null,
    },
    unmeasured: {
      ...score.unmeasured,
      ...(uplift.figures && !stored?.suite.on_suite && { on_suite: SUITE_LEFT_OPEN }),
      ...(installs.reason && { installs_30d: installs.reason }),
    },
    caveats,
    measurement:
      stored && newest
        ? {
            ...stored.profile,
            runner_version: newest.runner_version,
            measured_at: newest.measured_at,
            commit: newest.commit,
            dirty: newest.dirty,
            attempts: Math.max(...columns.map(({ attempts }) => attempts)),
            tasks: tally ? tally.wins + tally.ties + tally.losses : null,
            uplift_interval: uplift.figures?.interval ?? null,
            trigger_interval: trigger.figures?.interval ?? null,
            trigger_recall: trigger.figures?.recall ?? null,
            skill_score_interval: score.skill_score_interval,
            verdict: uplift.figures?.verdict ?? null,
            ...(uplift.figures ? stored.suite : NO_SUITE_FIGURES),
            stale: (["trigger", "uplift"] as const).filter(
              (column) => ({ trigger, uplift })[column].reason?.code === "stale",
            ),
            partial: columns.some(({ partial }) => partial),
            without_scripts: content.hasScripts && stored.uplift?.shell === false && !stored.uplift.imported_from,
            file: stored.file,
          }
        : null,
  };
  const measured = columns.some(({ partial }) => !partial)
    ? {
        trigger: stored?.trigger?.partial ? { reason: PARTIAL } : trigger,
        uplift: stored?.uplift?.partial ? { reason: PARTIAL } : uplift,
        caveats,
      }
    : null;
  const weight = current.reduce((sum, { partial }) => sum + (partial ? 1 : 2), 0);
  const warnings = [trigger, uplift].flatMap(({ reason }) =>
    reason?.code === MISMATCH ? `${stored?.file}: ${reason.message}` : [],
  );
  return { row, measured, weight, uplift: uplift.figures, warnings };
}

/** A measurement that cannot be used is not the same as none: the skill has been measured, and meets no threshold. */
export function unusable(unmeasured: Assessment, problem: Diagnostic | undefined): Assessment {
  if (!problem) return unmeasured;
  const reason = { code: problem.code, message: describeDiagnostic(problem) };
  const reasons = { skill_score: reason, quality_uplift: reason, trigger_accuracy: reason };
  const row = { ...unmeasured.row, unmeasured: { ...unmeasured.row.unmeasured, ...reasons } };
  return { row, measured: { trigger: { reason }, uplift: { reason } }, weight: 0, warnings: [] };
}

/** By score, then by name. Names repeat, so the id settles the rest. */
export function byRank(a: CatalogRow, b: CatalogRow): number {
  return (
    (b.metrics.skill_score ?? -1) - (a.metrics.skill_score ?? -1) ||
    compareText(a.name, b.name) ||
    compareText(a.id, b.id)
  );
}
