import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { AnswerEvidence, RunEvidence, TaskEvidence, TaskOutcome } from "../../src/core/measurement.ts";
import { excerpt } from "../../src/core/text.ts";
import { answersOf, mean, SIDES, type Side, scoreOf } from "../../src/score/scores.ts";
import { type Decider, isSplit, runOutcomes } from "../../src/score/votes.ts";
import { hrefWith } from "../route.ts";
import { Answer, Text } from "./answer.tsx";

const OUTCOMES: Record<TaskOutcome, string> = { win: "won", tie: "tied", loss: "lost" };

/** The two arms' names. */
export type Arms = [withSkill: string, baseline: string];

function percent(answers: AnswerEvidence[]): string {
  return `${Math.round(100 * mean(answers.map(scoreOf)))}%`;
}

function taskLabel({ task, decider, undiscriminating }: TaskProps): string {
  if (decider === "criteria") return SIDES.map((side) => percent(answersOf(task, side))).join(" against ");
  return undiscriminating ? "no winner in any run" : task.runs.map((run) => runLabel(run, decider)).join(" · ");
}

function runLabel(run: RunEvidence | null, decider: Decider): string {
  // Criteria decide by the arms' means, so no single run is won or lost.
  if (run && decider === "criteria") return SIDES.map((side) => percent([run[side]])).join(" against ");
  const [outcome, ...others] = runOutcomes(run, decider);
  if (!outcome || others.length > 0) return "unsettled";
  return decider === "judge" && isSplit(run) ? "split" : OUTCOMES[outcome];
}

interface TaskProps {
  task: TaskEvidence;
  number: number;
  decider: Decider;
  arms: Arms;
  /** It told the arms apart in no run. */
  undiscriminating: boolean;
  imported: boolean;
}

export function Task(props: TaskProps): VNode {
  const { task, number } = props;
  const [open, setOpen] = useState(number === 1);
  return (
    <details
      id={`task-${number}`}
      class="task"
      open={open}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <span class={`tag ${task.outcome}`}>{OUTCOMES[task.outcome]}</span>
        <span class="prompt" dir="auto">
          {excerpt(task.prompt, 220)}
        </span>
        <small>{taskLabel(props)}</small>
      </summary>
      {open && <TaskBody {...props} />}
    </details>
  );
}

function TaskBody({ task, number, decider, arms, imported }: TaskProps): VNode {
  // The first run shown is one that went the way the task did.
  const [shown, show] = useState(
    Math.max(
      0,
      task.runs.findIndex((run) => runOutcomes(run, decider).join() === task.outcome),
    ),
  );
  const run = task.runs[shown] ?? null;
  const unpaired = SIDES.flatMap((side) => (task.unpaired?.[side] ?? []).map((answer) => ({ [side]: answer })));
  const answers: Partial<Record<Side, AnswerEvidence>> | undefined = run ?? unpaired[shown - task.runs.length];
  return (
    <div class="task-body">
      <div class="pair">
        <div>
          <h3>
            <a href={hrefWith({ at: `task-${number}` })}>Task {number}</a>
          </h3>
          <Text text={task.prompt} />
        </div>
        {task.criteria.length > 0 && decider !== "criteria" && (
          <div>
            <h3>{imported ? "Criteria" : "Criteria, which neither arm saw"}</h3>
            <ul>
              {task.criteria.map((criterion) => (
                <li key={criterion} dir="auto">
                  {criterion}
                </li>
              ))}
            </ul>
          </div>
        )}
      </div>
      <fieldset class="segments" aria-label={`Runs of task ${number}`}>
        {[...task.runs.map((item) => runLabel(item, decider)), ...unpaired.map(() => "one arm")].map((label, index) => (
          <button key={index} type="button" aria-pressed={index === shown} onClick={() => show(index)}>
            Run {index + 1}: {label}
          </button>
        ))}
      </fieldset>
      {answers ? (
        <div class="pair">
          {SIDES.map((side, index) => (
            <Answer
              key={side}
              title={arms[index] ?? side}
              answer={answers[side]}
              checks={task.checks}
              better={decider !== "criteria" && runLabel(run, decider) === (index === 0 ? "won" : "lost")}
            />
          ))}
        </div>
      ) : (
        <p>An arm gave no answer in this run. The other runs settled the task.</p>
      )}
      {run && decider === "judge" && <Judgements run={run} arms={arms} />}
    </div>
  );
}

function Judgements({ run, arms }: { run: RunEvidence; arms: Arms }): VNode {
  if (run.identical) return <p>The judge would have read the same text on both sides, so this run is a tie.</p>;
  const order = (index: 0 | 1): VNode => {
    const verdict = run.verdicts[index];
    const [a, b] = index === 0 ? arms : [arms[1], arms[0]];
    const picks = { A: `picked “${a}”`, B: `picked “${b}”`, tie: "called a tie" };
    const missing = verdict === null ? "The call ended in an error." : "Not asked: it could not change the result.";
    return (
      <div class="judgement">
        <h3>
          {index === 0 ? "The judge" : "With the order swapped, the judge"}{" "}
          {verdict ? picks[verdict.winner] : "gave no verdict"}
          <small>
            A: {a} · B: {b}
          </small>
        </h3>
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
