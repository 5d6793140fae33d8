import type { Profile } from "./measurement.ts";

export const BUILTIN_RUNNER = "builtin";

/** The judge of a profile in which the suites' checks decide alone. */
export const NO_JUDGE = "none";

/** The runner of trials that another tool ran. */
export const IMPORTED_RUNNER = "imported";

/** In an import: the model where none was recorded, and the judge where the recorded grades decide. */
export const UNRECORDED_MODEL = "unrecorded";
export const RECORDED_JUDGE = "recorded";

/** The model of a profile in which a real agent chose its own. */
export const AGENT_DEFAULT = "default";

export const GRADER_NAMES = ["pairwise", "criteria"] as const;
export type GraderName = (typeof GRADER_NAMES)[number];

/** The parts of a profile that a user or a library asks for. */
export type WantedProfile = Partial<Omit<Profile, "grader">> & { grader?: GraderName };

/** A profile's part for a grader, which the default does not have. */
export function graderPart(name: GraderName | undefined): Pick<Profile, "grader"> {
  return name === "criteria" ? { grader: name } : {};
}

export function describeProfile({ runner, model, judge, grader }: Profile): string {
  const special = { [NO_JUDGE]: "decided by the suites' checks", [RECORDED_JUDGE]: "with its recorded grades" }[judge];
  const by = special ?? (judge === model ? "judging its own answers" : `judged by ${judge}`);
  const judged = grader ? `${by}, by criterion` : by;
  if (runner === IMPORTED_RUNNER)
    return `${model === UNRECORDED_MODEL ? "an unrecorded model" : model}, imported, ${judged}`;
  if (runner === BUILTIN_RUNNER) return `${model}, ${judged}`;
  return `${model === AGENT_DEFAULT ? `${runner} with its default model` : `${model} in ${runner}`}, ${judged}`;
}
