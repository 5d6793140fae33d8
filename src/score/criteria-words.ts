// Criteria in words, for the terminal and the page alike.

import { groupBy } from "../core/lists.ts";
import type { CriterionRow } from "../core/on-suite.ts";
import { excerpt } from "../core/text.ts";
import { mean, sum } from "../stats/moments.ts";

function passRate({ passed, runs }: CriterionRow["with_skill"]): number {
  return passed / runs;
}

/**
 * The lost ones by how far they fell, then the rest by their pass rate with the skill. Single runs leave many equal, so
 * then come the text that failed most often in all tasks, and the task that passes least.
 */
export function weakestFirst(rows: CriterionRow[]): CriterionRow[] {
  const graded = rows.filter((row) => row.with_skill.runs > 0);
  const by = (key: "text" | "task", figure: (group: CriterionRow[]) => number): Map<string | number, number> =>
    new Map([...groupBy(graded, (row) => row[key])].map(([value, group]) => [value, figure(group)]));
  const ofText = by("text", (group) => sum(group.map(({ with_skill: own }) => own.passed - own.runs)));
  const ofTask = by("task", (group) => mean(group.map((row) => passRate(row.with_skill))));
  const keyed = graded.map((row) => ({
    row,
    keys: [
      row.effect === "lost" ? passRate(row.with_skill) - passRate(row.baseline) : 0,
      passRate(row.with_skill),
      ofText.get(row.text) ?? 0,
      ofTask.get(row.task) ?? 0,
    ],
  }));
  return keyed
    .sort((a, b) => a.keys.map((key, at) => key - (b.keys[at] ?? 0)).find(Boolean) ?? 0)
    .map(({ row }) => row);
}

/** As `--task` takes it. */
export function taskIdOf({ task, task_id: id }: Pick<CriterionRow, "task" | "task_id">): string {
  return id ?? String(task + 1);
}

/** Those that pass less often with the skill, the weakest first. */
export function madeWorse(rows: CriterionRow[]): CriterionRow[] {
  return weakestFirst(rows).filter((row) => passRate(row.with_skill) < passRate(row.baseline));
}

/** The others that still fail with it in some run, unless they were gained. */
export function stillFailing(rows: CriterionRow[]): CriterionRow[] {
  return weakestFirst(rows).filter(
    ({ effect, with_skill: own, baseline }) =>
      (effect === "both-fail" || effect === "flaky") && passRate(own) < 1 && passRate(own) >= passRate(baseline),
  );
}

/** As in "tasks 1, 2: 0/6 → 6/6", from the baseline to the skill. */
export function passesIn(rows: CriterionRow[]): string {
  const passes = (side: "with_skill" | "baseline"): string =>
    (["passed", "runs"] as const).map((key) => sum(rows.map((row) => row[side][key]))).join("/");
  const tasks = [...new Set(rows.toSorted((a, b) => a.task - b.task).map((row) => excerpt(taskIdOf(row), 30)))];
  const named = tasks.length > 4 ? `${tasks.length} tasks` : `task${tasks.length > 1 ? "s" : ""} ${tasks.join(", ")}`;
  return `${named}: ${passes("baseline")} → ${passes("with_skill")}`;
}
