// What a comparison of two profiles shows and what it cannot, for the terminal and the page alike.

import type { Profile } from "../core/measurement.ts";
import { plural } from "../core/text.ts";
import { type Change, needOf, type ProfileResult } from "./need-words.ts";

type Result = (ProfileResult & { metrics: { quality_uplift: number | null } }) | undefined;

/** Beside an inconclusive result, no change of need is shown. */
const UNSETTLED: Change[] = ["now-settled", "now-unsettled"];

export const BY_CHANCE = "Each model is tested by itself, so a result near a line can cross it by chance.";

export function hasFigure(row: Result): boolean {
  return (row?.metrics.quality_uplift ?? row?.metrics.trigger_accuracy ?? null) !== null;
}

/** What differs besides the model, and so may be behind a change. */
export function confounds(old: Profile, now: Profile | null): string[] {
  return (["judge", "runner", "grader"] as const)
    .filter((part) => now && old[part] !== now[part])
    .map(
      (part) =>
        `The ${part}s differ too, so a change may be the ${part}'s. To rule that out, give both runs the same --${part}.`,
    );
}

/** How many skills changed, and for how many that cannot be told. */
export function comparisonTotals(pairs: { from: Result; to: Result; changes: Change[] }[]): {
  found: string;
  limits: string[];
} {
  const both = pairs.filter(({ from, to }) => hasFigure(from) && hasFigure(to));
  const changed = both.filter(({ changes }) => changes.some((kind) => !UNSETTLED.includes(kind)));
  const limit = (applies: (row: Result) => boolean, words: string): string[] => {
    const { length } = both.filter(({ from, to }) => applies(from) || applies(to));
    return length > 0 ? [`${length} ${words}`] : [];
  };
  const lacking = (metric: keyof NonNullable<Result>["metrics"], name: string, what: string): string[] =>
    limit(
      (row) => row?.metrics[metric] === null,
      `with no current ${name} on one model or both, so ${what} is not compared.`,
    );
  return {
    found: `${plural(both.length, "skill")} measured on both models, of which ${changed.length || "none"} showed a change in need or in firing.`,
    limits: [
      ...lacking("quality_uplift", "uplift", "need"),
      ...lacking("trigger_accuracy", "trigger F1", "firing"),
      ...limit(
        (row) => needOf(row?.measurement) === "unsettled",
        "inconclusive on one model or both, so a change of need could be hidden. More runs or tasks may show it.",
      ),
    ],
  };
}
