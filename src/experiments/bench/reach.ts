import { type Reach, reachOf } from "../../score/on-suite.ts";
import type { Job } from "./jobs.ts";

/** The verdicts that a skill's uplift column could give, whether it is still to run or on file. */
export function jobReach({ uplift }: Job, margin: number | undefined): Reach | null {
  if ("reason" in uplift) return null;
  if ("work" in uplift)
    return reachOf(uplift.work.items.length, uplift.work.setup.runs, uplift.work.setup.decider, margin);
  const { wins, ties, losses, runs, decided_by: decider } = uplift.report;
  return reachOf(wins + ties + losses, runs, decider, margin);
}
