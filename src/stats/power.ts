import { binomialPmf, binomialTail } from "./binomial.ts";
import { boundary } from "./intervals.ts";
import { upliftVerdict } from "./uplift.ts";

/** "Would detect" means: gives a verdict in this share of measurements. */
export const POWER = 0.8;
const MOST_TASKS = 2000;

const winsNeeded = [1];

/** The fewest wins among `untied` tasks that give `helps`; more than `untied` if none do. */
function fewestWins(untied: number): number {
  for (let tasks = winsNeeded.length; tasks <= untied; tasks++) {
    let wins = Math.max(1, (winsNeeded[tasks - 1] ?? 0) - 1);
    while (wins <= tasks && upliftVerdict({ wins, ties: 0, losses: tasks - wins }) !== "helps") wins++;
    winsNeeded.push(wins);
  }
  return winsNeeded[untied] ?? untied + 1;
}

/**
 * The chance of `helps` on `tasks` tasks, for a skill whose true uplift is `uplift` (50–100) and a share `tieRate` of
 * tied tasks. An uplift too high for that many ties has as many as it leaves room for.
 */
export function power(tasks: number, uplift: number, tieRate: number): number {
  const delta = uplift / 50 - 1;
  const untiedRate = Math.max(1 - tieRate, delta);
  const winShare = untiedRate === 0 ? 0.5 : (1 + delta / untiedRate) / 2;
  let sum = 0;
  for (let untied = 1; untied <= tasks; untied++) {
    const chance = binomialPmf(untied, tasks, untiedRate);
    if (chance > 1e-12) sum += chance * binomialTail(fewestWins(untied), untied, winShare);
  }
  return sum;
}

/** The smallest true uplift that `tasks` tasks would detect; `null` if they are too few for any verdict. */
export function detectableUplift(tasks: number, tieRate: number): number | null {
  const detects = (uplift: number): boolean => power(tasks, uplift, tieRate) >= POWER;
  return detects(100) ? boundary(100, 50, detects) : null;
}

/** The tasks that it takes to detect a true uplift of `uplift`; `null` if 2,000 would not. */
export function tasksNeeded(uplift: number, tieRate: number): number | null {
  const detects = (tasks: number): boolean => power(Math.ceil(tasks), uplift, tieRate) >= POWER;
  let enough = 8;
  while (!detects(enough)) {
    if (enough === MOST_TASKS) return null;
    enough = Math.min(MOST_TASKS, enough * 2);
  }
  let tooFew = 0;
  while (enough - tooFew > 1) {
    const middle = Math.floor((enough + tooFew) / 2);
    if (detects(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}
