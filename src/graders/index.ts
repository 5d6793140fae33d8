import type { GraderName } from "../core/profile.ts";
import { checks } from "./checks.ts";
import { criteria } from "./criteria.ts";
import type { Grader } from "./grader.ts";
import { pairwise } from "./pairwise.ts";

/** Every grader that ships. A column is stale if it names one that is not here at the same version. */
export const GRADERS: Grader[] = [checks, pairwise, criteria];

/** In the order in which they run. */
export function gradersFor(hasJudge: boolean, grader?: GraderName): Grader[] {
  return hasJudge ? [checks, grader === "criteria" ? criteria : pairwise] : [checks];
}
