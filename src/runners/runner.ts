import type { Model, ModelReply, ModelRequest } from "../core/model.ts";
import type { Outcome } from "../core/outcome.ts";
import type { Answer, AnswerTrial, TriggerResult, TriggerTrial } from "../core/trial.ts";
import type { AgenticRecord } from "../tools/scoring/posed-task.ts";
import type { AgenticTrial } from "./agentic.ts";

/** Plain, self-contained data: the same trial runs in this process, in an agent or on a worker. */
export type Trial = TriggerTrial | AnswerTrial | AgenticTrial;

/** One request with no tools to run, such as a judge's. `usable` stays in the process that asked. */
export interface ModelCall {
  kind: "call";
  run: number;
  request: ModelRequest;
  usable?: (reply: ModelReply) => boolean;
}

/** The executor's unit of work. It makes one call at a time. */
export type Step = Trial | ModelCall;

export type ResultOf<S extends Step> = {
  trigger: TriggerResult;
  answer: Answer;
  agentic: AgenticRecord;
  call: ModelReply;
}[S["kind"]];

/** Performs trials: the built-in tool loop with `model`, or a real agent with its own. `player` plays a task's user. */
export type Runner = (trial: Trial, model: Model, player: Model) => Promise<Outcome<ResultOf<Trial>>>;

export function performStep(step: Step, model: Model, player: Model, runner: Runner): Promise<Outcome<ResultOf<Step>>> {
  return step.kind === "call"
    ? model.generate(step.request, { run: step.run, usable: step.usable })
    : runner(step, model, player);
}

/** Whether a whole trial's result may be stored: a control that did not fire is asked again next time. */
export function isUsable(trial: Trial, result: ResultOf<Step>): boolean {
  return !("control" in trial && "fired" in result) || result.fired;
}
