import { type Reach, reachOf } from "../../score/on-suite.ts";
import type { Decider } from "../../score/votes.ts";
import type { Job } from "./jobs.ts";

/** The verdicts that a skill's uplift column could give, whether it is still to run or on file. */
export function jobReach({ uplift }: Job, design: { runs: number; decider: Decider; margin?: number }): Reach | null {
  if ("reason" in uplift) return null;
  if ("work" in uplift) return reachOf(uplift.work.experiment.items.length, design.runs, design.decider, design.margin);
  const { wins, ties, losses, runs, decided_by: decider } = uplift.report;
  return reachOf(wins + ties + losses, runs, decider, design.margin);
}
