import { expect, test } from "vitest";
import type { CriterionRow } from "../core/on-suite.ts";
import { weakestFirst } from "./criteria-words.ts";

function row(task: number, text: string, before: number, after: number, effect: CriterionRow["effect"]): CriterionRow {
  return { task, text, baseline: { passed: before, runs: 4 }, with_skill: { passed: after, runs: 4 }, effect };
}

test("the weakest criteria fell furthest, then pass least, then fail in most tasks, then are in the weakest task", () => {
  const rows = [
    row(0, "passes", 4, 4, "both-pass"),
    row(0, "flaky", 1, 1, "flaky"),
    row(0, "fails in a better task", 0, 0, "both-fail"),
    row(1, "fails in a worse task", 0, 0, "both-fail"),
    row(2, "fails twice", 0, 0, "both-fail"),
    row(3, "fails twice", 0, 0, "both-fail"),
    row(2, "fell by half", 2, 0, "lost"),
    row(3, "fell by more", 4, 1, "lost"),
  ];
  expect(weakestFirst(rows).map((it) => rows.indexOf(it))).toEqual([7, 6, 4, 5, 3, 2, 1, 0]);
});
