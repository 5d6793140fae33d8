import type { VNode } from "preact";
import type { AnswerEvidence, RunEvidence, TaskEvidence } from "../../src/core/measurement.ts";
import { plural } from "../../src/core/text.ts";
import { answersOf, mean, SIDES, scoreOf } from "../../src/score/scores.ts";
import type { Decider } from "../../src/score/votes.ts";
import { Answer, FileText, Text } from "./answer.tsx";
import { MARKS, pairsOf, runMark } from "./cells.ts";
import { type Place, PlaceLink, placeHref } from "./place.tsx";
import { type Arms, Grades, Judgements } from "./reasons.tsx";

function percent(answers: AnswerEvidence[]): string {
  return `${Math.round(100 * mean(answers.map(scoreOf)))}%`;
}

function runLabel(run: RunEvidence | null | undefined, decider: Decider): string {
  if (run === undefined) return "one arm";
  // Criteria decide by the arms' means, so no single run is won or lost.
  if (run && decider === "criteria") return SIDES.map((side) => percent([run[side]])).join(" against ");
  return MARKS[runMark(run, decider)].name;
}

/** The chosen task: what was asked, the reasons for one run's result, and that run's answers. */
export function Task({ place, decider, arms }: { place: Place; decider: Decider; arms: Arms }): VNode {
  const { task, row, run: shown } = place;
  const { evidence } = task;
  const pairs = pairsOf(evidence);
  const [pair = null, run = null] = [pairs[shown - 1], evidence.runs[shown - 1]];
  const criterion = row && task.rows.indexOf(row) + 1;
  return (
    <div id={`task-${task.number}`} class="card task" tabIndex={-1}>
      <h3>
        Task {task.id} <span class={`tag ${evidence.outcome}`}>{MARKS[evidence.outcome].name}</span>{" "}
        {decider === "criteria" && (
          <small>{SIDES.map((side) => percent(answersOf(evidence, side))).join(" against ")}</small>
        )}
      </h3>
      <Text text={evidence.prompt} />
      <Inputs task={evidence} />
      {decider !== "criteria" && evidence.criteria.length > 0 && (
        <div>
          <h4>Criteria, which neither arm saw</h4>
          <ul>
            {evidence.criteria.map((text, index) => (
              <li key={index} dir="auto">
                {text}
              </li>
            ))}
          </ul>
        </div>
      )}
      {pairs.length > 1 && (
        <nav class="segments" aria-label="Runs">
          {pairs.map((_, index) => (
            <PlaceLink
              key={index}
              href={placeHref(task, { criterion, run: index + 1 })}
              aria-current={index + 1 === shown}
            >
              Run {index + 1}: {runLabel(evidence.runs[index], decider)}
            </PlaceLink>
          ))}
        </nav>
      )}
      {row && <Grades task={task} row={row} pair={pair} arms={arms} />}
      {run && decider === "judge" && <Judgements run={run} arms={arms} />}
      {pair ? (
        <div class="pair">
          {SIDES.map((side) => (
            <Answer
              key={side}
              title={arms[side]}
              answer={pair[side]}
              checks={evidence.checks}
              better={decider !== "criteria" && runMark(run, decider) === (side === "with_skill" ? "win" : "loss")}
              traced={place.exact}
            />
          ))}
        </div>
      ) : (
        <p>An arm gave no answer in this run. The other runs settled the task.</p>
      )}
    </div>
  );
}

function Inputs({ task: { inputs = [], more_inputs: more } }: { task: TaskEvidence }): VNode | null {
  if (inputs.length === 0 && !more) return null;
  return (
    <div class="inputs">
      {inputs.map((file) => (
        <FileText key={file.path} label="Input" file={file} open={false} />
      ))}
      <small>
        Of a long file, only the start is kept.{more ? ` The task has ${plural(more, "more input file")}.` : ""}
      </small>
    </div>
  );
}
