import type { VNode } from "preact";
import type { RunEvidence } from "../../src/core/measurement.ts";
import type { CriterionRow } from "../../src/core/on-suite.ts";
import { plural } from "../../src/core/text.ts";
import { SIDES, type Side } from "../../src/score/scores.ts";
import { isSplit } from "../../src/score/votes.ts";
import { type GridTask, gradeOf, MARKS, type Pair } from "./cells.ts";

/** The two arms' titles. */
export type Arms = Record<Side, string>;

/** How one run's answers did on one criterion, and why. */
export function Grades({
  task,
  row,
  pair,
  arms,
}: {
  task: GridTask;
  row: CriterionRow;
  pair: Pair | null;
  arms: Arms;
}): VNode {
  const { name, tone } = MARKS[row.effect ?? "one-arm"];
  return (
    <div class="judgements">
      <div class="judgement">
        <h4>
          <span dir="auto">{row.text}</span> <span class={`tag ${tone}`}>{name}</span>
        </h4>
        <div class="pair">
          {SIDES.map((side) => {
            const grade = gradeOf(task, row, pair?.[side]);
            const { passed, runs } = row[side];
            return (
              <div key={side}>
                {arms[side]}:{" "}
                {grade ? (
                  <b class={grade.pass ? "win" : "loss"}>{grade.pass ? "passed" : "failed"}</b>
                ) : (
                  "not graded in this run"
                )}{" "}
                {runs > 1 && (
                  <small>
                    passed in {passed} of {plural(runs, "run")}
                  </small>
                )}
                {grade?.reasoning && <p dir="auto">{grade.reasoning}</p>}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}

/** What the pairwise judge said of one run, in both orders. */
export function Judgements({ run, arms }: { run: RunEvidence; arms: Arms }): VNode {
  if (run.identical) return <p>The judge would have read the same text on both sides, so this run is a tie.</p>;
  const order = (index: 0 | 1): VNode => {
    const verdict = run.verdicts[index];
    const [a, b] = index === 0 ? [arms.with_skill, arms.baseline] : [arms.baseline, arms.with_skill];
    const picks = { A: `picked “${a}”`, B: `picked “${b}”`, tie: "called a tie" };
    const missing = verdict === null ? "The call ended in an error." : "Not asked: it could not change the result.";
    return (
      <div class="judgement">
        <h4>
          {index === 0 ? "The judge" : "With the order swapped, the judge"}{" "}
          {verdict ? picks[verdict.winner] : "gave no verdict"}
          <small>
            A: {a} · B: {b}
          </small>
        </h4>
        <p dir="auto">{verdict ? verdict.reasoning || "It gave no reason." : missing}</p>
      </div>
    );
  };
  return (
    <>
      <div class="judgements">
        {order(0)}
        {order(1)}
      </div>
      {isSplit(run) && <p>The judge picked the same position both times, so this run counts as a tie.</p>}
    </>
  );
}
