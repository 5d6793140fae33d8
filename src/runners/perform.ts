import type { Model } from "../core/model.ts";
import type { Outcome } from "../core/outcome.ts";
import type { Perform, Runner, Trial } from "../core/trial.ts";
import { performJudge } from "./judge.ts";

/** Hands each trial to whoever performs its kind. Neither is opened before a trial needs it. */
export function performWith(runner: () => Promise<Runner>, judge: () => Promise<Model>): Perform {
  return (async (trial: Trial): Promise<Outcome<unknown>> => {
    if (trial.kind === "judge") return performJudge(await judge(), trial);
    return trial.kind === "trigger" ? (await runner()).trigger(trial) : (await runner()).answer(trial);
  }) as Perform;
}
