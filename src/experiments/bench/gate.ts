import type { Column } from "../../core/measurement.ts";
import { plural } from "../../core/text.ts";
import { caveatLine } from "../../score/caveats/kinds.ts";
import { exactF1 } from "../../score/figures.ts";
import { below, THRESHOLDS } from "../../score/tiers.ts";
import { suiteResult } from "../../score/verdict-words.ts";
import { detectableUplift } from "../../stats/power.ts";
import { round1 } from "../../stats/round.ts";
import { winRate } from "../../stats/uplift.ts";
import { METRIC, notMeasured } from "./not-measured.ts";
import type { GateRules } from "./options.ts";
import { ASSUMED_TIE_RATE } from "./plan.ts";
import { type GateReport, type SkillReport, type TriggerReport, UNUSABLE, type UpliftReport } from "./report.ts";

interface GateEntry {
  report: SkillReport;
  /** The columns that the run wanted. A figure that was merely on file is not the change's doing. */
  columns: Column[];
  /** The names of the skills whose descriptions changed. */
  suspects: string[];
  /** It is in the run only because one of them could take its prompts. */
  unchanged: boolean;
  faults: string[];
}

/** Whether an error left one of the skill's columns without a figure. */
export function isIncomplete(report: SkillReport): boolean {
  return report.errors.some(({ column }) => report[column] === null);
}

export function judgeGate(entries: GateEntry[], rules: GateRules, comparison: boolean): GateReport {
  const skills = entries.map((entry) => gateSkill(entry, rules, comparison));
  // A regression that was measured stands, whatever else could not be.
  const status = (["failed", "incomplete"] as const).find((worst) => skills.some((skill) => skill.status === worst));
  return { status: status ?? "passed", skills };
}

function gateSkill(entry: GateEntry, rules: GateRules, comparison: boolean): GateReport["skills"][number] {
  const { report, columns } = entry;
  const trigger = columns.includes("trigger") ? report.trigger : null;
  const uplift = columns.includes("uplift") ? report.uplift : null;
  const suite = uplift && report.on_suite;
  const worse = suite?.verdict === "worse" ? [`${suiteResult(suite)}.`] : [];
  const reasons = columns.flatMap((column) => report.unmeasured[METRIC[column]] ?? []);
  const stated = { trigger: rules.minF1, uplift: rules.minUplift };
  const unmet = columns.filter((column) => stated[column] !== undefined && !report[column] && !isIncomplete(report));
  const failures = [
    ...entry.faults,
    ...unmet
      .map((column) => report.unmeasured[METRIC[column]])
      .flatMap((reason) =>
        reason && reason.code !== "manual-only"
          ? [`A threshold was set, and there is no figure to meet it: ${reason.message}`]
          : [],
      ),
    ...reasons.filter(({ code }) => UNUSABLE.has(code)).map(({ message }) => message),
    ...(trigger ? triggerFailures(trigger, entry, rules.minF1 ?? THRESHOLDS.f1) : []),
    // Against another version, 50 means "as good as before", so only a verdict or a stated threshold can fail it.
    ...(uplift ? upliftFailures(uplift, rules.minUplift ?? (comparison ? 0 : THRESHOLDS.uplift)) : []),
    ...(rules.failOn ? worse : []),
  ];
  const open =
    rules.failOn && uplift && !suite
      ? [`The verdict on the suite was not measured: ${report.unmeasured.on_suite?.message}`]
      : [];
  const sight = uplift && regressionInSight(uplift);
  const status = failures.length > 0 ? "failed" : isIncomplete(report) || open.length > 0 ? "incomplete" : "passed";
  const limits = [
    ...open,
    ...(report.partial ? ["This was a cut-down run (partial), so a pass says less than a full one would."] : []),
    ...(trigger ? [`Trigger F1 is ${trigger.f1} (${trigger.interval.join("–")}).`] : []),
    ...(sight ? [sight.statement] : []),
    ...worse.map((finding) => `${finding} --fail-on worse would fail on that.`),
    ...(rules.failOn && suite?.verdict === "inconclusive"
      ? [`${suiteResult(suite)}. This pass does not show that it is no worse.`]
      : []),
    ...notMeasured(report, columns),
  ];
  return {
    id: report.id,
    status,
    findings: [...new Set(status === "failed" ? failures : limits), ...report.caveats.map(caveatLine)],
    detectable_regression: sight?.points ?? null,
  };
}

function triggerFailures(trigger: TriggerReport, { report, suspects, unchanged }: GateEntry, least: number): string[] {
  if (exactF1(trigger) >= least) return [];
  const taken = trigger.misses
    .filter((miss) => miss.should_trigger)
    .map((miss) => miss.rivals.filter((name) => suspects.includes(name)));
  const takers = [...new Set(taken.flat())];
  // A weakness that was there before is not this change's fault.
  if (takers.length === 0 && (unchanged || (report.trigger_change ?? -1) >= 0)) return [];
  const loss = ` ${takers.join(" and ")} took ${plural(taken.filter((names) => names.length > 0).length, "of its prompts", "of its prompts")}.`;
  return [below("Trigger F1", exactF1(trigger), least) + (takers.length > 0 ? loss : "")];
}

function upliftFailures(uplift: UpliftReport, least: number): string[] {
  if (uplift.verdict === "hurts")
    return [`It hurts: it lost ${plural(uplift.losses, "task")} and won ${uplift.wins} (p = ${uplift.p_value}).`];
  return winRate(uplift) < least ? [below("Uplift", winRate(uplift), least)] : [];
}

/** The sign test is symmetric, so the smallest regression that it would see mirrors the smallest gain. */
function regressionInSight({ wins, ties, losses }: UpliftReport): { points: number | null; statement: string } {
  const tasks = wins + ties + losses;
  const uplift = detectableUplift(tasks, Math.max(ties / tasks, ASSUMED_TIE_RATE));
  if (uplift === null)
    return {
      points: null,
      statement: `With ${plural(tasks, "task")}, no regression could have got the verdict "hurts": that takes at least 6.`,
    };
  const points = round1(uplift - 50);
  return {
    points,
    statement: `The minimum detectable regression for ${plural(tasks, "task")}, at 80% power, is ${points} points (a true uplift of ${round1(50 - points)}).`,
  };
}
