import type { TaskEvidence } from "../core/measurement.ts";
import type { CriterionRow } from "../core/on-suite.ts";
import { excerpt } from "../core/text.ts";
import { answersOf, resultsOf, SIDES } from "./scores.ts";

const REASON_CHARACTERS = 300;

/** One row for each graded criterion and check of each task. */
export function criterionRows(tasks: TaskEvidence[]): CriterionRow[] {
  return tasks.flatMap((task, index) => {
    const rows = new Map<string, Omit<CriterionRow, "effect">>();
    for (const side of SIDES) {
      for (const answer of answersOf(task, side)) {
        const results = resultsOf(answer, task.checks);
        // Runs are matched by text, and two criteria with the same text by their order.
        const repeats = new Map<string, number>();
        for (const { criterion: text, pass, reasoning } of results) {
          repeats.set(text, (repeats.get(text) ?? 0) + 1);
          const key = `${repeats.get(text)} ${text}`;
          const row = rows.get(key) ?? {
            task: index,
            ...(task.id !== undefined && { task_id: task.id }),
            text,
            with_skill: { ...NONE },
            baseline: { ...NONE },
          };
          rows.set(key, row);
          row[side].runs++;
          row[side].passed += Number(pass);
          if (side === "with_skill" && !pass && reasoning)
            row.reason ??= excerpt(
              answer.inspected && task.checks.includes(text) ? fromFailure(reasoning) : reasoning,
              REASON_CHARACTERS,
            );
        }
      }
    }
    return [...rows.values()].map((row) => ({ ...row, effect: effectOf(row) }));
  });
}

/** A command's output from its first line about a failure. */
function fromFailure(output: string): string {
  return output.slice(Math.max(0, output.search(/^.*(?:\bnot ok\b|\bfail(?!\w* 0)|error|✖)/im)));
}

const NONE = { passed: 0, runs: 0 };

function effectOf({ with_skill: a, baseline: b }: Omit<CriterionRow, "effect">): CriterionRow["effect"] {
  if (a.runs === 0 || b.runs === 0) return null;
  // In whole numbers, since 5/6 − 2/6 is not a half in floating point.
  const lead = a.passed * b.runs - b.passed * a.runs;
  if (2 * Math.abs(lead) >= a.runs * b.runs) return lead > 0 ? "gained" : "lost";
  const passed = a.passed + b.passed;
  return passed === 0 ? "both-fail" : passed === a.runs + b.runs ? "both-pass" : "flaky";
}
