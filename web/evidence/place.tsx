// The reader's place in the grid, which the address holds.

import type { AnchorHTMLAttributes, VNode } from "preact";
import type { CriterionRow } from "../../src/core/on-suite.ts";
import { weakestFirst } from "../../src/score/criteria-words.ts";
import { type Decider, runOutcomes } from "../../src/score/votes.ts";
import { hrefWith, pushAddress } from "../route.ts";
import { type Cell, type GridTask, gradeOf, pairsOf } from "./cells.ts";

/** The id of the element that shows the chosen task. */
export const ANSWERS = "answers";

export interface Place {
  task: GridTask;
  row: CriterionRow | undefined;
  /** From 1. */
  run: number;
  /** The address names a criterion or a run. */
  exact: boolean;
}

/** The id of the task that the address names, which `at=task-3` does by its place. */
export function askedTask(tasks: GridTask[], query: URLSearchParams): string | undefined {
  return tasks.find(({ number }) => query.get("at") === `task-${number}`)?.id ?? query.get("task") ?? undefined;
}

/** What the address leaves open is the task's weakest criterion, and a run that shows how it went. */
export function placeIn(task: GridTask, query: URLSearchParams, decider: Decider): Place {
  const asked = task.rows[Number(query.get("criterion")) - 1];
  const row = asked ?? (decider === "judge" ? undefined : weakestFirst(task.rows)[0]);
  const run = Number(query.get("run"));
  if (pairsOf(task.evidence)[run - 1] !== undefined) return { task, row, run, exact: true };
  const { runs, outcome } = task.evidence;
  const typical = row ? runShowing(task, row) : runs.findIndex((it) => runOutcomes(it, decider).join() === outcome);
  return { task, row, run: Math.max(0, typical) + 1, exact: asked !== undefined };
}

function runShowing(task: GridTask, row: CriterionRow): number {
  const gained = row.effect === "gained";
  const fits = pairsOf(task.evidence).map((pair) => {
    const [own, other] = [gradeOf(task, row, pair?.with_skill), gradeOf(task, row, pair?.baseline)];
    return 4 * Number(own?.pass === gained) + 2 * Number(other?.pass === !gained) + Number(Boolean(own ?? other));
  });
  return fits.indexOf(Math.max(...fits));
}

export function placeHref({ id }: GridTask, { criterion, run }: Pick<Cell, "criterion" | "run"> = {}): string {
  return hrefWith({ task: id, criterion, run, at: ANSWERS });
}

/** A link within the grid's section. It keeps the focus, and with `reveal` scrolls only if the task is out of sight. */
export function PlaceLink({
  reveal,
  ...link
}: AnchorHTMLAttributes<HTMLAnchorElement> & { href: string; reveal?: boolean }): VNode {
  const follow = (event: MouseEvent): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    pushAddress(link.href);
    const answers = document.getElementById(ANSWERS);
    const top = answers?.getBoundingClientRect().top ?? 0;
    if (reveal && (top < 0 || top > innerHeight / 2)) answers?.scrollIntoView();
  };
  return <a {...link} href={link.href} onClick={follow} />;
}
