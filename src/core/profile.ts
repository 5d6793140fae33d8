import type { Profile } from "./measurement.ts";

export const BUILTIN_RUNNER = "builtin";

/** The judge of a profile in which the suites' checks decide alone. */
export const NO_JUDGE = "none";

/** The model of a profile in which a real agent chose its own. */
export const AGENT_DEFAULT = "default";

export function describeProfile({ runner, model, judge }: Profile): string {
  const judged =
    judge === NO_JUDGE
      ? "decided by the suites' checks"
      : judge === model
        ? "judging its own answers"
        : `judged by ${judge}`;
  if (runner === BUILTIN_RUNNER) return `${model}, ${judged}`;
  return `${model === AGENT_DEFAULT ? `${runner} with its default model` : `${model} in ${runner}`}, ${judged}`;
}
