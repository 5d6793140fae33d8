import type { AgenticAttempt, AgenticEvidence, AgenticMode } from "../../core/agentic.ts";
import { failuresIn, type Outcome, succeed } from "../../core/outcome.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { gradeActions } from "../../graders/agentic.ts";
import type { PosedTask } from "../../tools/scoring/posed-task.ts";
import type { TaskSet } from "./task-set.ts";

/** What every model in one command is asked to do. */
export interface AgenticDesign {
  taskSet: TaskSet;
  mode: AgenticMode;
  runs: number;
}

/** One cause, and the tasks that it left without a score. */
export interface TaskError {
  code: string;
  message: string;
  tasks: string[];
}

/** Every run of every task, by the model in `role`. The evidence is whole only if there is no error. */
export function agenticExperiment(
  { taskSet, mode, runs }: AgenticDesign,
  role: string,
): Experiment<PosedTask, Outcome<AgenticAttempt>, { evidence: AgenticEvidence[]; errors: TaskError[] }> {
  return {
    items: taskSet.tasks,
    steps: ["agentic"],
    next: (seen) => runs - seen.length,
    async run(posed, run, { perform }) {
      const outcome = await perform({ kind: "agentic", run, mode, task: posed.task }, role);
      return outcome.ok ? succeed(await gradeActions(posed, outcome.value)) : outcome;
    },
    estimate(results) {
      const errors = new Map<string, TaskError>();
      const evidence = results.map(({ item, runs: seen }) => {
        const { id, task, tags, expected_actions: plan } = item.task;
        const expected = plan.map(({ skill, input }) => ({ skill, input }));
        for (const { code, message } of failuresIn(seen)) {
          const error = errors.get(code) ?? { code, message, tasks: [] };
          if (error.tasks.at(-1) !== id) error.tasks.push(id);
          errors.set(code, error);
        }
        return { id, task, tags, expected, runs: seen.flatMap((outcome) => (outcome.ok ? [outcome.value] : [])) };
      });
      return { evidence, errors: [...errors.values()] };
    },
  };
}
