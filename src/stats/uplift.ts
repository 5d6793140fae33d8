import { signTest } from "./binomial.ts";
import { type Bounds, boundary, Z_95 } from "./intervals.ts";

/** Tasks by outcome. */
export interface Tally {
  wins: number;
  ties: number;
  losses: number;
}

export function winRate({ wins, ties, losses }: Tally): number {
  return (100 * (wins + ties / 2)) / (wins + ties + losses);
}

/** Whether Tango's score test, with a continuity correction of 1, accepts δ = (wins − losses) / tasks. */
function plausible({ wins, ties, losses }: Tally, delta: number): boolean {
  const tasks = wins + ties + losses;
  const b = -wins - losses + (2 * tasks - wins + losses) * delta;
  const c = -losses * delta * (1 - delta);
  const lossRate = (Math.sqrt(Math.max(0, b * b - 8 * tasks * c)) - b) / (4 * tasks);
  const variance = Math.max(0, tasks * (2 * lossRate + delta * (1 - delta)));
  return Math.abs(wins - losses - tasks * delta) - 1 <= Z_95 * Math.sqrt(variance);
}

/** The 95% interval of the win rate, from 0 to 100. */
export function upliftInterval(tally: Tally): Bounds {
  const observed = winRate(tally) / 50 - 1;
  const edge = (limit: number): number => 50 + 50 * boundary(observed, limit, (delta) => plausible(tally, delta));
  return [edge(-1), edge(1)];
}

/** A verdict needs both the sign test and an interval that excludes 50. Ties bear on neither. */
export function upliftVerdict(tally: Tally): "helps" | "hurts" | "inconclusive" {
  if (plausible(tally, 0) || signTest(tally.wins, tally.losses) > 0.05) return "inconclusive";
  return tally.wins > tally.losses ? "helps" : "hurts";
}
