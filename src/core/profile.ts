import type { Profile } from "./measurement.ts";

export const BUILTIN_RUNNER = "builtin";

/** The judge of a profile in which the suites' checks decide alone. */
export const NO_JUDGE = "none";

export function describeProfile({ runner, model, judge }: Profile): string {
  const judged =
    judge === NO_JUDGE
      ? "decided by the suites' checks"
      : judge === model
        ? "judging its own answers"
        : `judged by ${judge}`;
  return `${model}${runner === BUILTIN_RUNNER ? "" : ` in ${runner}`}, ${judged}`;
}
