import type { AgenticAttempt, AgenticEvidence, AgenticFigures } from "../core/agentic.ts";
import type { Interval } from "../core/measurement.ts";
import { meanInterval } from "../stats/intervals.ts";
import { round1, roundBounds } from "../stats/round.ts";
import { mean } from "./scores.ts";

const NOT_EXECUTABLE = { code: "not-executable", message: "These tasks' functions cannot be executed." };
const NO_ACTIONS = { code: "no-actions", message: "The model proposed no action." };

/** A model's figures from its evidence. The task is the unit: its runs are averaged first, and add nothing to `n`. */
export function agenticFigures(tasks: AgenticEvidence[]): AgenticFigures {
  const byTask = (read: (run: AgenticAttempt) => number | null): number[] =>
    tasks.flatMap(({ runs }) => {
      const values = runs.flatMap((run) => read(run) ?? []);
      return values.length > 0 ? [mean(values)] : [];
    });
  const overall = byTask((run) => run.overall);
  const success = byTask((run) => (run.success === null ? null : Number(run.success)));
  const hallucination = byTask(({ actions, hallucinated }) => (actions?.length ? hallucinated / actions.length : null));
  return {
    score: percent(overall),
    interval: interval(overall),
    validity: percent(byTask((run) => run.validity)),
    planning: percent(byTask((run) => run.planning)),
    skill_correctness: percent(byTask((run) => run.skill_correctness)),
    constraint_adherence: percent(byTask((run) => run.constraint_adherence)),
    task_success: success.length > 0 ? percent(success) : null,
    task_success_interval: success.length > 0 ? interval(success) : null,
    hallucination_rate: hallucination.length > 0 ? percent(hallucination) : null,
    hallucination_rate_interval: hallucination.length > 0 ? interval(hallucination) : null,
    unparsed_tasks: tasks.filter(({ runs }) => runs.some((run) => run.actions === null)).length,
    cut_off_tasks: tasks.filter(({ runs }) => runs.some((run) => run.cut_off)).length,
    unmeasured: {
      ...(success.length === 0 && { task_success: NOT_EXECUTABLE }),
      ...(hallucination.length === 0 && { hallucination_rate: NO_ACTIONS }),
    },
  };
}

function percent(values: number[]): number {
  return round1(100 * mean(values));
}

function interval(values: number[]): Interval {
  return roundBounds(meanInterval(mean(values), values.length), 100);
}
