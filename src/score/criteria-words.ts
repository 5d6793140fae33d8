// Criteria in words, for the terminal and the page alike.

import type { CriterionRow } from "../core/on-suite.ts";
import { excerpt } from "../core/text.ts";

/** What most needs an author's attention comes first. */
const EFFECTS = [
  ["lost", "lost"],
  ["both-fail", "still failing"],
  ["gained", "gained"],
  ["flaky", "flaky"],
  [null, "graded in one arm only"],
  ["both-pass", "passed either way"],
] as const;

const LISTED: CriterionRow["effect"][] = ["lost", "both-fail", "gained"];
const MOST_LISTED = 3;

export interface EffectGroup {
  effect: CriterionRow["effect"];
  name: string;
  rows: CriterionRow[];
}

export function byEffect(rows: CriterionRow[]): EffectGroup[] {
  return EFFECTS.map(([effect, name]) => ({ effect, name, rows: rows.filter((row) => row.effect === effect) })).filter(
    (group) => group.rows.length > 0,
  );
}

/** As in "1 lost, 5 gained, 6 passed either way". */
export function criteriaTally(groups: EffectGroup[]): string {
  return groups.map(({ name, rows }) => `${rows.length} ${name}`).join(", ");
}

/** The tally, then the first few of what was lost, still fails and was gained. A text that tasks share is one line. */
export function criteriaLines(criteria: CriterionRow[] | null): string[] {
  if (!criteria?.length) return [];
  const groups = byEffect(criteria);
  const lines = groups
    .filter(({ effect }) => LISTED.includes(effect))
    .flatMap(({ name, rows }) => {
      const texts = [...new Set(rows.map(({ text }) => text))];
      const line = (text: string): string =>
        `${name}: ${excerpt(text, 80)} (${where(rows.filter((row) => row.text === text))})`;
      const rest = rows.filter(({ text }) => texts.indexOf(text) >= MOST_LISTED).length;
      return [
        ...texts.slice(0, MOST_LISTED).map(line),
        ...(rest > 0 ? [`${name}: ${rest} more, which --json lists`] : []),
      ];
    });
  return [`Criteria: ${criteriaTally(groups)}.`, ...lines];
}

function where(rows: CriterionRow[]): string {
  const passes = (side: "with_skill" | "baseline"): string =>
    (["passed", "runs"] as const).map((key) => rows.reduce((sum, row) => sum + row[side][key], 0)).join("/");
  const tasks = [...new Set(rows.map(({ task }) => task + 1))];
  const named = tasks.length > 4 ? `${tasks.length} tasks` : `task${tasks.length > 1 ? "s" : ""} ${tasks.join(", ")}`;
  return `${named}: ${passes("baseline")} → ${passes("with_skill")}`;
}
