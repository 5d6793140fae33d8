import type { VNode } from "preact";
import type { ArmFigures, Caveat, UpliftColumn } from "../../src/core/measurement.ts";
import { figure, plural } from "../../src/core/text.ts";
import { upliftReport } from "../../src/experiments/bench/report.ts";
import { otherWarnings } from "../../src/score/caveats/kinds.ts";
import { answersOf, mean, SIDES, scoreOf } from "../../src/score/scores.ts";
import { baselineName } from "../../src/score/words.ts";
import { Dash, Section, Table, whole } from "../figures.tsx";
import { ColumnNotices } from "./notices.tsx";
import { type Arms, Task } from "./tasks.tsx";

const UNCOUNTED = "The model's server did not count the tokens of every answer.";

const LEADS: Record<UpliftColumn["decided_by"], string> = {
  judge: "The judge read each pair blind. A run is won or lost only when it picks the same answer in both orders.",
  checks: "The suite's mechanical checks decided alone: no judge read the answers.",
  criteria:
    "An answer's score is the share of its criteria that it passed. The arm with the higher mean wins the task.",
};

const MEANS: { key: keyof ArmFigures; name: string; missing: string }[] = [
  { key: "characters", name: "Characters", missing: "No run has two answers." },
  { key: "input_tokens", name: "Tokens in", missing: UNCOUNTED },
  { key: "output_tokens", name: "Tokens out", missing: UNCOUNTED },
  { key: "checks_passed", name: "Checks passed", missing: "No task has mechanical checks." },
];

export function UpliftEvidence({
  column,
  caveats,
  against,
  stale,
}: {
  column: UpliftColumn;
  /** Shown above, so their warnings are not repeated here. */
  caveats: Caveat[];
  against: string;
  stale: boolean;
}): VNode {
  const report = upliftReport(column, false);
  const arms: Arms = ["With the skill", against === "none" ? "Without it" : `With ${baselineName(against)}`];
  const judged = column.decided_by === "judge";
  const imported = column.imported_from !== undefined;
  const fact = (value: string, words: string): VNode => (
    <li>
      <b>{value}</b> {words}
    </li>
  );
  return (
    <Section
      id="tasks"
      title="The answers, side by side"
      lead={[imported && `Imported from ${column.imported_from}.`, LEADS[column.decided_by]].filter(Boolean).join(" ")}
    >
      <ColumnNotices what="answers" stale={stale} warnings={otherWarnings(column.warnings ?? [], caveats)} />
      <div class="pair behind">
        <Table label="The mean answer of each arm" columns={["Mean answer", ...arms.map((arm) => `>${arm}`)]}>
          {column.decided_by === "criteria" && (
            <tr>
              <th scope="row">Criteria passed</th>
              {SIDES.map((side) => (
                <td key={side} class="number">
                  {figure(100 * mean(column.tasks.map((task) => mean(answersOf(task, side).map(scoreOf)))))}%
                </td>
              ))}
            </tr>
          )}
          {MEANS.filter(({ key }) => !imported || key !== "checks_passed").map(({ key, name, missing }) => (
            <tr key={key}>
              <th scope="row">{name}</th>
              {[report.with_skill[key], report.baseline[key]].map((value, arm) => (
                <td key={arm} class="number">
                  {value === null ? (
                    <Dash reason={{ message: imported ? "It was not recorded for every answer." : missing }} />
                  ) : key === "checks_passed" ? (
                    `${figure(value)}%`
                  ) : (
                    whole(value)
                  )}
                </td>
              ))}
            </tr>
          ))}
        </Table>
        <ul class="card tallies">
          {judged &&
            fact(`${report.splits} of ${report.compared_runs}`, "runs in which the judge's two orders disagreed")}
          {fact(`${report.longer_won} of ${report.decided_runs}`, "decided runs won by the longer answer")}
          {fact(
            `${report.undiscriminating.length} of ${column.tasks.length}`,
            "tasks that told the arms apart in no run",
          )}
          {fact(
            `up to ${plural(column.runs, "run")}`,
            column.decided_by === "criteria"
              ? "of each task in each arm"
              : "of each task, which takes the outcome of more than half",
          )}
        </ul>
      </div>
      <div class="card">
        {column.tasks.map((task, index) => (
          <Task
            key={index}
            task={task}
            number={index + 1}
            decider={column.decided_by}
            arms={arms}
            imported={imported}
            undiscriminating={report.undiscriminating.includes(task.prompt)}
          />
        ))}
      </div>
    </Section>
  );
}
