import type { Column, Interval, Reason, TriggerFigures, UpliftFigures } from "../core/measurement.ts";
import { type AgentSkill, FEWEST_PROMPTS, FEWEST_TASKS } from "../core/skill.ts";
import { plural } from "../core/text.ts";
import { f1Interval, sumInterval } from "../stats/intervals.ts";
import { round1, roundBounds } from "../stats/round.ts";
import { upliftInterval, winRate } from "../stats/uplift.ts";
import { distinct } from "./distinct.ts";
import { exactF1 } from "./figures.ts";

export const SCORE_VERSION = "v0";
export const WEIGHTS = { uplift: 0.5, trigger: 0.3, efficiency: 0.2 } as const;
export const FREE_TOKENS = 1500;

export interface SuiteSize {
  should_trigger: number;
  should_not_trigger: number;
  tasks: number;
}

/** Without repeats. */
export function suiteSize(skill: AgentSkill): SuiteSize {
  const prompts = distinct(skill).prompts;
  const positives = prompts.filter((prompt) => prompt.shouldTrigger).length;
  return {
    should_trigger: positives,
    should_not_trigger: prompts.length - positives,
    tasks: distinct(skill).tasks.length,
  };
}

/** What a suite lacks for a score or a tier, in words; `null` if nothing. */
export function sizeShortfall({ should_trigger, should_not_trigger, tasks }: SuiteSize): string | null {
  const more = (count: number, noun: string, which = ""): string[] =>
    count > 0 ? [plural(count, `more ${noun}`) + which] : [];
  const lacking = [
    ...more(FEWEST_PROMPTS - should_trigger, "prompt", " that should trigger the skill"),
    ...more(FEWEST_PROMPTS - should_not_trigger, "prompt", " that should not trigger the skill"),
    ...more(FEWEST_TASKS - tasks, "task"),
  ];
  return lacking.length === 0 ? null : new Intl.ListFormat("en-GB").format(lacking);
}

/** Why a column cannot be measured for this skill under any profile; `null` if it can. */
export function unmeasurable(column: Column, skill: AgentSkill): Reason | null {
  if (column === "trigger" && skill.manualOnly) {
    return { code: "manual-only", message: "Only the user can invoke this skill, so it never triggers." };
  }
  const unreadable = skill.diagnostics.find(({ code }) => code === "suite-unreadable");
  if (unreadable) {
    return {
      code: unreadable.code,
      message: `${unreadable.file}:${unreadable.line}: ${unreadable.message} ${unreadable.fix}`,
    };
  }
  if (!skill.suite) return { code: "no-suite", message: "The skill has no suite. `skillgauge draft` writes one." };
  const size = suiteSize(skill);
  if (column === "uplift") {
    return size.tasks > 0
      ? null
      : { code: "no-tasks", message: "The suite has no tasks. `skillgauge draft` adds them." };
  }
  return Math.min(size.should_trigger, size.should_not_trigger) > 0
    ? null
    : {
        code: "no-prompts",
        message:
          "The suite needs prompts that should trigger and prompts that should not. `skillgauge draft` adds them.",
      };
}

export function efficiency(contextTokens: number): number {
  return 100 * Math.min(1, FREE_TOKENS / contextTokens);
}

/** A column's figures, or why there are none. */
export type Figures<T> = { figures: T; reason?: undefined } | { figures?: undefined; reason: Reason };

export interface Score {
  skill_score: number | null;
  skill_score_interval: Interval | null;
  /** The reason for each of `skill_score`, `quality_uplift` and `trigger_accuracy` that is `null`. */
  unmeasured: Record<string, Reason>;
}

export function skillScore(
  contextTokens: number,
  trigger: Figures<TriggerFigures>,
  uplift: Figures<UpliftFigures>,
): Score {
  const unscored = (code: string, message: string): Score => ({
    skill_score: null,
    skill_score_interval: null,
    unmeasured: {
      skill_score: { code, message },
      ...(uplift.reason && { quality_uplift: uplift.reason }),
      ...(trigger.reason && { trigger_accuracy: trigger.reason }),
    },
  });
  if (uplift.reason)
    return unscored(uplift.reason.code, `It needs ${trigger.reason ? "uplift and trigger accuracy" : "uplift"}.`);
  if (trigger.reason) return unscored(trigger.reason.code, "It needs trigger accuracy.");
  const { true_positives, false_positives, false_negatives, true_negatives } = trigger.figures;
  const shortfall = sizeShortfall({
    should_trigger: true_positives + false_negatives,
    should_not_trigger: false_positives + true_negatives,
    tasks: uplift.figures.wins + uplift.figures.ties + uplift.figures.losses,
  });
  if (shortfall) return unscored("suite-too-small", `A score needs ${shortfall}.`);
  const [low, high] = f1Interval(true_positives, false_positives + false_negatives);
  const cost = efficiency(contextTokens);
  const terms: Parameters<typeof sumInterval>[0] = [
    { weight: WEIGHTS.uplift, value: winRate(uplift.figures), bounds: upliftInterval(uplift.figures) },
    { weight: WEIGHTS.trigger, value: exactF1(trigger.figures), bounds: [100 * low, 100 * high] },
    { weight: WEIGHTS.efficiency, value: cost, bounds: [cost, cost] },
  ];
  return {
    skill_score: round1(terms.reduce((sum, { weight, value }) => sum + weight * value, 0)),
    skill_score_interval: roundBounds(sumInterval(terms)),
    unmeasured: {},
  };
}
