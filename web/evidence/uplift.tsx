import type { VNode } from "preact";
import type { Caveat, UpliftColumn } from "../../src/core/measurement.ts";
import { plural } from "../../src/core/text.ts";
import { otherWarnings } from "../../src/score/caveats/kinds.ts";
import { armNames } from "../../src/score/words.ts";
import { Notice, Section, whole } from "../figures.tsx";
import type { Route } from "../route.ts";
import type { GridTask } from "./cells.ts";
import { Grid, Key } from "./grid.tsx";
import { ColumnNotices } from "./notices.tsx";
import { ANSWERS, askedTask, placeIn } from "./place.tsx";
import { Task } from "./task.tsx";

const LEADS: Record<UpliftColumn["decided_by"], string> = {
  judge:
    "The judge compared whole answers blind, so each cell is a run or a check. A run is won or lost only when both orders agree.",
  checks: "Each cell is one of the suite's mechanical checks, which decided alone: no judge read the answers.",
  criteria: "Each cell is a criterion of that task. The arm that passes more of them wins the task.",
};

interface Props {
  column: UpliftColumn;
  tasks: GridTask[];
  /** Shown above, so their warnings are not repeated here. */
  caveats: Caveat[];
  against: string;
  stale: boolean;
  route: Route;
}

export function UpliftEvidence({ column, tasks, caveats, against, stale, route: { query } }: Props): VNode {
  const { decided_by: decider, imported_from: source, figures } = column;
  const names = armNames(against);
  const arms = {
    with_skill: `With ${names.with_skill}`,
    baseline: against === "none" ? "Without it" : `With ${names.baseline}`,
  };
  const id = askedTask(tasks, query);
  const asked = tasks.find((task) => task.id === id);
  const task = asked ?? tasks[0];
  const unknown = id !== undefined && !asked;
  const place = task && placeIn(task, unknown ? new URLSearchParams() : query, decider);
  const [own, other] = [figures.with_skill.characters, figures.baseline.characters];
  return (
    <Section
      id="tasks"
      title="Task by task"
      lead={`${source === undefined ? "" : `Imported from ${source}. `}${LEADS[decider]} The worst task is first. Choose a cell to read its answers; the arrow keys move between cells.`}
    >
      <ColumnNotices what="answers" stale={stale} warnings={otherWarnings(column.warnings ?? [], caveats)} />
      <Key tasks={tasks} />
      {place && (
        <div class="tasks">
          <Grid tasks={tasks} place={place} onlyLosses={query.get("show") === "losses"} />
          <div id={ANSWERS} tabIndex={-1}>
            {unknown && (
              <Notice title="No such task.">This measurement has no task {id}, so the worst is shown.</Notice>
            )}
            <Task key={place.task.number} place={place} decider={decider} arms={arms} />
          </div>
        </div>
      )}
      <p class="footnote">
        Each task had up to {plural(column.runs, "run")}. The longer answer won {figures.longer_won} of{" "}
        {plural(figures.decided_runs, "decided run")}.
        {own !== null &&
          other !== null &&
          ` A mean answer has ${whole(own)} characters with ${names.with_skill}, and ${whole(other)} with ${names.baseline}.`}
      </p>
    </Section>
  );
}
