import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { AnswerEvidence, RunEvidence, TaskEvidence, TaskOutcome } from "../../src/core/measurement.ts";
import { excerpt, plural } from "../../src/core/text.ts";
import { type Decider, isSplit, runOutcomes } from "../../src/score/votes.ts";
import { hrefWith } from "../route.ts";

const OUTCOMES: Record<TaskOutcome, string> = { win: "won", tie: "tied", loss: "lost" };

/** The two arms' names. */
export type Arms = [withSkill: string, baseline: string];

function runLabel(run: RunEvidence | null, decider: Decider): string {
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
}

export function Task({ task, number, decider, arms, undiscriminating }: TaskProps): VNode {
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
        <small>
          {undiscriminating ? "no winner in any run" : task.runs.map((run) => runLabel(run, decider)).join(" · ")}
        </small>
      </summary>
      {open && <TaskBody task={task} number={number} decider={decider} arms={arms} />}
    </details>
  );
}

function TaskBody({ task, number, decider, arms }: Omit<TaskProps, "undiscriminating">): VNode {
  // The first run shown is one that went the way the task did.
  const [shown, show] = useState(
    Math.max(
      0,
      task.runs.findIndex((run) => runOutcomes(run, decider).join() === task.outcome),
    ),
  );
  const run = task.runs[shown];
  return (
    <div class="task-body">
      <div class="pair">
        <div>
          <h3>
            <a href={hrefWith({ at: `task-${number}` })}>Task {number}</a>
          </h3>
          <Text text={task.prompt} />
        </div>
        {task.criteria.length > 0 && (
          <div>
            <h3>Criteria, which neither arm saw</h3>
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
        {task.runs.map((item, index) => (
          <button key={index} type="button" aria-pressed={index === shown} onClick={() => show(index)}>
            Run {index + 1}: {runLabel(item, decider)}
          </button>
        ))}
      </fieldset>
      {run ? (
        <>
          <div class="pair">
            <Answer
              title={arms[0]}
              answer={run.with_skill}
              checks={task.checks}
              won={runLabel(run, decider) === "won"}
            />
            <Answer
              title={arms[1]}
              answer={run.baseline}
              checks={task.checks}
              won={runLabel(run, decider) === "lost"}
            />
          </div>
          {decider === "judge" && <Judgements run={run} arms={arms} />}
        </>
      ) : (
        <p>An arm gave no answer in this run. The other runs settled the task.</p>
      )}
    </div>
  );
}

/** Text as it was written, since that is what the judge read. */
function Text({ text }: { text: string }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take focus (WCAG 2.1.1)
    <div class="text" dir="auto" tabIndex={0}>
      {text.trim() === "" ? <i>No text.</i> : text}
    </div>
  );
}

function Answer({
  title,
  answer,
  checks,
  won,
}: {
  title: string;
  answer: AnswerEvidence;
  checks: string[];
  won: boolean;
}): VNode {
  const { output } = answer.tokens;
  return (
    <div class={`answer ${won ? "won" : ""}`}>
      <h3>
        {title} {won && <span class="tag better">better</span>}{" "}
        {output !== null && <small>{plural(output, "token")}</small>}
      </h3>
      <Text text={answer.text} />
      {answer.files.map(({ path, size_bytes: size, text }) => (
        <details key={path} class="file" open={answer.files.length === 1}>
          <summary>
            Wrote <code>{path}</code> <small>{plural(size, "byte")}</small>
          </summary>
          <Text text={text ?? "A binary file, not shown."} />
        </details>
      ))}
      {checks.length > 0 && (
        <ul class="checks">
          {checks.map((check, index) => (
            <li key={index}>
              <b class={answer.checks[index] ? "win" : "loss"}>{answer.checks[index] ? "passed" : "failed"}</b>{" "}
              <span>{check}</span>
            </li>
          ))}
        </ul>
      )}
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
