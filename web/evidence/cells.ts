// The grid of tasks as data.

import { groupBy } from "../../src/core/lists.ts";
import type {
  AnswerEvidence,
  CriterionGrade,
  RunEvidence,
  TaskEvidence,
  UpliftColumn,
} from "../../src/core/measurement.ts";
import type { CriterionRow } from "../../src/core/on-suite.ts";
import { answersOf, mean, resultsOf, SIDES, type Side, scoreOf } from "../../src/score/scores.ts";
import { type Decider, isSplit, runOutcomes } from "../../src/score/votes.ts";

/** Each has a sign of its own, so that colour is never the only difference. */
export const MARKS = {
  lost: { sign: "−", name: "made worse", tone: "loss" },
  "both-fail": { sign: "×", name: "still failing", tone: "caveat" },
  flaky: { sign: "~", name: "flaky", tone: "caveat" },
  gained: { sign: "+", name: "gained", tone: "win" },
  "both-pass": { sign: "·", name: "passed either way", tone: "tie" },
  "one-arm": { sign: "½", name: "graded in one arm only", tone: "tie" },
  loss: { sign: "L", name: "lost", tone: "loss" },
  split: { sign: "S", name: "split", tone: "tie" },
  tie: { sign: "T", name: "tied", tone: "tie" },
  win: { sign: "W", name: "won", tone: "win" },
  unsettled: { sign: "?", name: "unsettled", tone: "tie" },
};
export type Mark = keyof typeof MARKS;

/** A criterion or a check, or under the pairwise judge a run. Both are counted from 1, as in the address. */
export interface Cell {
  mark: Mark;
  label: string;
  criterion?: number;
  run?: number;
}

export interface GridTask {
  evidence: TaskEvidence;
  /** As `--task` takes it. */
  id: string;
  /** Its place in the measurement, from 1. */
  number: number;
  rows: CriterionRow[];
  cells: Cell[];
  /** It was lost, or one of its cells was. */
  hasLoss: boolean;
}

export function runMark(run: RunEvidence | null, decider: Decider): Mark {
  const [outcome, ...others] = runOutcomes(run, decider);
  if (!outcome || others.length > 0) return "unsettled";
  return decider === "judge" && isSplit(run) ? "split" : outcome;
}

/** The worst first: lost tasks, then those with any loss, and within each by how the skill's answers did. */
export function gridOf({ tasks, decided_by: decider }: UpliftColumn, criteria: CriterionRow[]): GridTask[] {
  const byTask = groupBy(criteria, ({ task }) => task);
  const grid = tasks.map((evidence, index) => {
    const rows = byTask.get(index) ?? [];
    const runs = decider === "judge" ? evidence.runs.map((run) => runMark(run, decider)) : [];
    const cells: Cell[] = [
      ...runs.map((mark, at) => ({ mark, label: `Run ${at + 1}`, run: at + 1 })),
      ...rows.map((row, at): Cell => ({ mark: row.effect ?? "one-arm", label: row.text, criterion: at + 1 })),
    ];
    const lost = evidence.outcome === "loss";
    const hasLoss = lost || cells.some(({ mark }) => mark === "lost" || mark === "loss");
    const scores =
      decider === "judge"
        ? runs.map((mark) => (mark === "win" ? 1 : mark === "loss" ? 0 : 0.5))
        : answersOf(evidence, "with_skill").map(scoreOf);
    const task = { evidence, id: evidence.id ?? String(index + 1), number: index + 1, rows, cells, hasLoss };
    return { task, losses: Number(lost) + Number(hasLoss), score: mean(scores) };
  });
  return grid.sort((a, b) => b.losses - a.losses || a.score - b.score).map(({ task }) => task);
}

export type Pair = Partial<Record<Side, AnswerEvidence>>;

/** Each run's answers, and then those of an import that only one arm has. */
export function pairsOf({ runs, unpaired }: TaskEvidence): (Pair | null)[] {
  return [...runs, ...SIDES.flatMap((side) => (unpaired?.[side] ?? []).map((answer) => ({ [side]: answer })))];
}

/** Matched as `criterionRows` matches them: by text, and criteria with the same text by their order. */
export function gradeOf(
  task: GridTask,
  row: CriterionRow,
  answer: AnswerEvidence | undefined,
): CriterionGrade | undefined {
  const repeat = task.rows.filter(({ text }) => text === row.text).indexOf(row);
  return answer && resultsOf(answer, task.evidence.checks).filter(({ criterion }) => criterion === row.text)[repeat];
}
