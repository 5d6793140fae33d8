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

/** As `--task` takes it. */
export function taskIdOf({ task, task_id: id }: Pick<CriterionRow, "task" | "task_id">): string {
  return id ?? String(task + 1);
}

/** Those that the skill does not make worse and that still fail with it in some run, the weakest first. */
export function stillFailing(rows: CriterionRow[]): CriterionRow[] {
  const rate = ({ with_skill: own }: CriterionRow): number => own.passed / own.runs;
  return rows
    .filter((row) => (row.effect === "both-fail" || row.effect === "flaky") && rate(row) < 1)
    .sort((a, b) => rate(a) - rate(b));
}

/** As in "tasks 1, 2: 0/6 → 6/6", from the baseline to the skill. */
export function passesIn(rows: CriterionRow[]): string {
  const passes = (side: "with_skill" | "baseline"): string =>
    (["passed", "runs"] as const).map((key) => rows.reduce((sum, row) => sum + row[side][key], 0)).join("/");
  const tasks = [...new Set(rows.map((row) => excerpt(taskIdOf(row), 30)))];
  const named = tasks.length > 4 ? `${tasks.length} tasks` : `task${tasks.length > 1 ? "s" : ""} ${tasks.join(", ")}`;
  return `${named}: ${passes("baseline")} → ${passes("with_skill")}`;
}
