import PQueue from "p-queue";
import type { AgenticEvidence, AgenticMode } from "../../core/agentic.ts";
import type { Model } from "../../core/model.ts";
import { attemptTask } from "./attempt.ts";
import { openingRequest, turnLimit } from "./protocol.ts";
import type { TaskSet } from "./task-set.ts";

/** What every model in one command is asked to do. */
export interface Exam {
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

/** Every run of every task. The evidence is whole only if there is no error. */
export async function sit(
  model: Model,
  { taskSet, mode, runs }: Exam,
  concurrency: number,
  onAttempt: () => void,
): Promise<{ evidence: AgenticEvidence[]; errors: TaskError[] }> {
  // The session limits calls; this limits open workspaces, and finishes a task before it starts another.
  const queue = new PQueue({ concurrency });
  const sat = await Promise.all(
    taskSet.tasks.map(async (posed) => {
      const attempts = Array.from({ length: runs }, (_, index) =>
        queue.add(() => attemptTask({ model, posed, mode, run: index + 1 }).finally(onAttempt)),
      );
      return { ...posed.task, outcomes: await Promise.all(attempts) };
    }),
  );
  const errors = new Map<string, TaskError>();
  for (const { id, outcomes } of sat) {
    for (const { code, message } of outcomes.flatMap((outcome) => (outcome.ok ? [] : [outcome.failure]))) {
      const error = errors.get(code) ?? { code, message, tasks: [] };
      if (error.tasks.at(-1) !== id) error.tasks.push(id);
      errors.set(code, error);
    }
  }
  const evidence = sat.map(({ id, task, tags, outcomes }) => ({
    id,
    task,
    tags,
    runs: outcomes.flatMap((outcome) => (outcome.ok ? [outcome.value] : [])),
  }));
  return { evidence, errors: [...errors.values()] };
}

/**
 * The most calls that the exam can need, given a model that only replays. Following a stored conversation would mean
 * running its tools, which a plan must not do, so only opening calls are counted as stored.
 */
export async function callsNeeded(replay: Model, { taskSet, mode, runs }: Exam): Promise<number> {
  let calls = 0;
  for (const posed of taskSet.tasks) {
    const request = openingRequest(posed, mode);
    for (let run = 1; run <= runs; run++) {
      calls += turnLimit(posed.task, mode) - Number((await replay.generate(request, { run })).ok);
    }
  }
  return calls;
}
