// Whether a model needs a skill, and how that differs between two profiles, for the terminal and the page alike.

import { plural } from "../core/text.ts";
import { THRESHOLDS } from "./tiers.ts";
import { theseTasks } from "./verdict-words.ts";

/** Both verdicts, as a catalog row's `measurement` holds them. */
export interface BothVerdicts {
  verdict: string | null;
  on_suite?: { verdict: string; tasks: number } | null;
}

/** A skill's result under one profile. A catalog row is one, in `skills` and in `rankings`. */
export interface ProfileResult {
  metrics: { trigger_accuracy: number | null };
  measurement: (BothVerdicts & { trigger_recall?: number | null }) | null;
}

export const VERDICT_VALUES = ["helps", "hurts", "better", "worse", "same", "inconclusive"] as const;
export type VerdictValue = (typeof VERDICT_VALUES)[number];

/** Whether either verdict is `value`. */
export function hasVerdict(result: BothVerdicts | null | undefined, value: string): boolean {
  return result?.verdict === value || result?.on_suite?.verdict === value;
}

export type Need = "needed" | "no-effect" | "harmful" | "unsettled";

/** What the two verdicts come to; `null` with no current uplift. */
export function needOf(result: BothVerdicts | null | undefined): Need | null {
  if (!result?.verdict) return null;
  const gains = hasVerdict(result, "helps") || hasVerdict(result, "better");
  const loses = hasVerdict(result, "hurts") || hasVerdict(result, "worse");
  if (gains !== loses) return gains ? "needed" : "harmful";
  return !gains && hasVerdict(result, "same") ? "no-effect" : "unsettled";
}

/** Ties earn half of the uplift, so a skill that changes nothing can score 75. `label` goes beside that score. */
export function noEffectNote(result: BothVerdicts | null | undefined): { label: string; sentence: string } | null {
  if (!result?.on_suite || needOf(result) !== "no-effect") return null;
  return {
    label: "no effect",
    sentence: `It showed no effect on ${theseTasks(result.on_suite.tasks)}. Ties count as half, so such a skill can score 75.`,
  };
}

/** As in "The model does as well without these 60 skills", with no full stop. */
export function withoutLine(need: "no-effect" | "harmful", count: number): string {
  const skills = count === 1 ? "this skill, on its" : `these ${plural(count, "skill")}, on their`;
  return `The model does ${need === "harmful" ? "better" : "as well"} without ${skills} own tasks`;
}

/** In the order to show them: those that call for an edit come first. */
export const CHANGES = {
  "newly-harmful": "newly harmful",
  "no-longer-needed": "no longer needed",
  "newly-needed": "newly needed",
  "newly-failing-to-fire": "newly failing to fire",
  "newly-misfiring": "newly firing when it should not",
  "no-longer-harmful": "no longer harmful",
  "now-firing": "now firing as it should",
  "now-settled": "was inconclusive",
  "now-unsettled": "now inconclusive",
} as const;
export type Change = keyof typeof CHANGES;

/** What changed from one profile to another. A figure that either lacks is no change. */
export function changesBetween(from: ProfileResult | undefined, to: ProfileResult | undefined): Change[] {
  if (!from || !to) return [];
  return [needChange(needOf(from.measurement), needOf(to.measurement)), triggerChange(from, to)].flatMap(
    (change) => change ?? [],
  );
}

/** An inconclusive result shows neither need nor its absence, so nothing is "newly" or "no longer" beside one. */
function needChange(from: Need | null, to: Need | null): Change | null {
  if (!from || !to || from === to) return null;
  if (from === "unsettled") return "now-settled";
  if (to === "no-effect") return from === "needed" ? "no-longer-needed" : "no-longer-harmful";
  return ({ needed: "newly-needed", harmful: "newly-harmful", unsettled: "now-unsettled" } as const)[to];
}

/** Whether F1 crossed the threshold of Verified, or recall did with F1 under it. A fall in recall is a failure to fire. */
function triggerChange(from: ProfileResult, to: ProfileResult): Change | null {
  const [before, now] = [from.metrics.trigger_accuracy, to.metrics.trigger_accuracy];
  if (before === null || now === null) return null;
  const [fired, fires] = [from.measurement?.trigger_recall ?? before, to.measurement?.trigger_recall ?? now];
  const enough = THRESHOLDS.f1;
  if (now >= enough) return before < enough ? "now-firing" : null;
  if (fires < Math.min(fired, enough) && Math.max(before, fired) >= enough) return "newly-failing-to-fire";
  return before >= enough ? "newly-misfiring" : null;
}
