import { binomialPmf } from "./binomial.ts";
import { detectableUplift } from "./power.ts";
import { type Tally, upliftInterval, upliftVerdict } from "./uplift.ts";

const TASKS = [3, 5, 6, 8, 10, 15, 20, 30, 50];
const TIE_RATES = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7];
const UPLIFT_STEP = 2.5;

/** How far a verdict on this many tasks can be trusted. Shares are in percent, and the worst over 0–70% ties. */
export interface ErrorRate {
  tasks: number;
  /** How often a useless skill is called `helps`. */
  false_helps: number;
  /** How often the interval holds the true uplift, at the true uplift where it does so least. */
  coverage: number;
  /** The smallest true uplift called `helps` with 80% power, with no ties and with 30%; `null` if there is none. */
  detectable: { no_ties: number | null; some_ties: number | null };
}

/** Every result that `tasks` tasks can have. */
export function allTallies(tasks: number): Tally[] {
  return Array.from({ length: tasks + 1 }, (_, wins) =>
    Array.from({ length: tasks - wins + 1 }, (_, losses) => ({ wins, losses, ties: tasks - wins - losses })),
  ).flat();
}

/** The chance of a result, for a skill with this true uplift and share of ties. */
export function chanceOf({ wins, ties, losses }: Tally, uplift: number, tieRate: number): number {
  const winShare = (1 + (uplift / 50 - 1) / (1 - tieRate)) / 2;
  return binomialPmf(ties, wins + ties + losses, tieRate) * binomialPmf(wins, wins + losses, winShare);
}

/** By exact enumeration of every result, through the same functions that score a measurement. */
export function errorRate(tasks: number): ErrorRate {
  const results = allTallies(tasks).map((tally) => ({
    tally,
    verdict: upliftVerdict(tally),
    interval: upliftInterval(tally),
  }));
  const share = (uplift: number, tieRate: number, counts: (result: (typeof results)[number]) => boolean): number =>
    results.reduce((sum, result) => sum + (counts(result) ? 100 * chanceOf(result.tally, uplift, tieRate) : 0), 0);
  const coverages = TIE_RATES.flatMap((tieRate) =>
    // Coverage below 50 mirrors that above it.
    Array.from({ length: Math.floor((50 * (1 - tieRate)) / UPLIFT_STEP + 1e-9) + 1 }, (_, step) => {
      const uplift = 50 + step * UPLIFT_STEP;
      return share(uplift, tieRate, ({ interval: [low, high] }) => low - 1e-6 <= uplift && uplift <= high + 1e-6);
    }),
  );
  return {
    tasks,
    false_helps: Math.max(...TIE_RATES.map((tieRate) => share(50, tieRate, ({ verdict }) => verdict === "helps"))),
    coverage: Math.min(...coverages),
    detectable: { no_ties: detectableUplift(tasks, 0), some_ties: detectableUplift(tasks, 0.3) },
  };
}

/** The table on the method page. Its figures are not rounded. */
export function errorRates(): ErrorRate[] {
  return TASKS.map(errorRate);
}
