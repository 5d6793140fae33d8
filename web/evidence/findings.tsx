import type { VNode } from "preact";
import {
  AFTER_IMPORT,
  allFindings,
  closingLines,
  type Findable,
  type Finding,
  nextStep,
} from "../../src/experiments/bench/findings.ts";
import { passesIn } from "../../src/score/criteria-words.ts";
import { armNames } from "../../src/score/words.ts";
import { Message, Section } from "../figures.tsx";
import type { GridTask } from "./cells.ts";
import { placeHref } from "./place.tsx";

const RANKS = ["weakest", "2nd weakest", "3rd weakest"];

/** What an author needs after the verdicts, in the terminal's words and order, with links into the grid. */
export function Findings({
  skill,
  against,
  tasks,
  imported,
}: {
  skill: Findable;
  against: string;
  tasks: GridTask[];
  /** Its tasks need not be in any suite, which the usual next steps assume. */
  imported: boolean;
}): VNode | null {
  if (!skill.uplift && !skill.trigger) return null;
  const [groups, closing] = [allFindings(skill, against), closingLines(skill, against)];
  const next = imported ? AFTER_IMPORT : nextStep(skill, against);
  const weak = groups.flatMap(({ findings }) => findings).filter(({ rows }) => rows && rows[0]?.effect !== "gained");
  const list = (findings: Finding[]): VNode => (
    <ul>
      {findings.map((finding, index) => (
        <Item key={index} finding={finding} rank={RANKS[weak.indexOf(finding)]} tasks={tasks} />
      ))}
    </ul>
  );
  const names = armNames(against);
  const single = weak.every(({ rows = [] }) => rows.every((row) => row.with_skill.runs === 1));
  const order = [
    "The weakest criteria come first: those that fell furthest, then those that pass least, and among equals those of the lowest-scoring task.",
    `Counts are runs passed with ${names.baseline} → with ${names.with_skill}.`,
    ...(single ? ["Each task ran once, so any one result may be chance."] : []),
  ].join(" ");
  return (
    <Section id="criteria" title="What to change" lead={weak.length > 0 && order}>
      <div class="card">
        {groups.length === 0 && <p class="findings">Nothing was lost, and nothing that was checked still fails.</p>}
        {groups.map(({ title, findings, most }) => {
          const shown = findings.length > most + 1 ? most : findings.length;
          return (
            <div key={title} class="findings">
              <h3>{title}</h3>
              {list(findings.slice(0, shown))}
              {findings.length > shown && (
                <details class="more">
                  <summary>{findings.length - shown} more</summary>
                  {list(findings.slice(shown))}
                </details>
              )}
            </div>
          );
        })}
        {closing.length > 0 && (
          <div class="closing">
            {closing.map((line) => (
              <p key={line}>{line}</p>
            ))}
          </div>
        )}
      </div>
      {next && (
        <p class="next">
          <Message text={next} />
        </p>
      )}
    </Section>
  );
}

function Item({ finding, rank, tasks }: { finding: Finding; rank: string | undefined; tasks: GridTask[] }): VNode {
  const { rows = [], reason } = finding;
  const [row] = rows;
  const task = tasks.find(({ id, number }) => (row ? number === row.task + 1 : id === finding.task_id));
  return (
    <li>
      {rank && <span class="tag loss">{rank}</span>} <span dir="auto">{row?.text ?? finding.text}</span>{" "}
      {task && (
        <a href={placeHref(task, row && { criterion: task.rows.indexOf(row) + 1 })}>
          {row ? passesIn(rows) : "answers"}
        </a>
      )}
      {reason && (
        <p class="reason" dir="auto">
          {reason}
        </p>
      )}
    </li>
  );
}
