import type { Model } from "../core/model.ts";
import type { Outcome } from "../core/outcome.ts";
import type { Perform, Runner, Trial } from "../core/trial.ts";
import { performJudge } from "./judge.ts";

/** Hands each trial to whoever performs its kind. */
export function performWith(runner: Runner, judge: Model): Perform {
  return ((trial: Trial): Promise<Outcome<unknown>> => {
    if (trial.kind === "judge") return performJudge(judge, trial);
    return trial.kind === "trigger" ? runner.trigger(trial) : runner.answer(trial);
  }) as Perform;
}
