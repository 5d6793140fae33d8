import { plural } from "../../core/text.ts";
import { round1 } from "../../stats/round.ts";
import { winRate } from "../../stats/uplift.ts";
import type { Counts, Estimate } from "./figures.ts";

export interface Fitness {
  status: "fit" | "doubtful" | "unfit";
  /** Why, and what follows for a verdict of `bench`, in sentences. */
  findings: string[];
}

interface Evidence {
  counts: Counts;
  bothOrders: Estimate;
  firstPlaceBias: Estimate;
  /** `null` when the pairs cannot show it. */
  lengthBias: Estimate | null;
}

/** The side of `neutral` on which the whole interval lies, or 0. */
export function side({ interval: [low, high] }: Estimate, neutral: number): number {
  return low > neutral ? 1 : high < neutral ? -1 : 0;
}

/** `bench` counts a win only when both orders agree, so a judge is fit if it gets most pairs right in both. */
export function assessFitness(evidence: Evidence): Fitness {
  const { right, wrong, tied, split } = evidence.counts;
  const pairs = right + wrong + tied;
  const [status, reason] = decide(evidence, pairs);
  const ceiling = round1(winRate({ wins: right, ties: tied, losses: wrong }));
  const place = side(evidence.firstPlaceBias, 0);
  const length = evidence.lengthBias ? side(evidence.lengthBias, 0) : 0;
  const findings = [
    reason,
    `Of these ${plural(pairs, "pair")}, bench would give ${right} to the better answer and ${wrong} to the worse, and call ${tied} a tie. So a skill that was this much better on every task would show an uplift of ${ceiling} in one run${ceiling < 100 ? ", not 100" : ""}.`,
    place !== 0 &&
      split <= pairs / 2 &&
      `It favours the ${place > 0 ? "first" : "second"} place. Judging both orders turns that into ties, so it cannot fake a verdict, but more verdicts will be inconclusive.`,
    length !== 0 &&
      `It favours the ${length > 0 ? "longer" : "shorter"} answer, which judging both orders does not cancel: a skill that only makes answers ${length > 0 ? "longer" : "shorter"} could get the verdict "helps".`,
  ];
  return { status, findings: findings.filter((finding) => finding !== false) };
}

function decide({ counts, bothOrders, lengthBias }: Evidence, pairs: number): [Fitness["status"], string] {
  if (counts.split > pairs / 2) {
    return [
      "unfit",
      `It picked the same place in both orders in ${counts.split} of ${plural(pairs, "pair")}, so it reads position, not quality. bench publishes no uplift from a judge that does so in over half of its runs.`,
    ];
  }
  const accuracy = side(bothOrders, 50);
  if (accuracy < 0) {
    return ["unfit", "It is right in both orders on under half of the pairs. Do not act on a verdict that it gives."];
  }
  if (accuracy === 0) {
    return [
      "doubtful",
      "These pairs do not show that it is right in both orders more than half of the time. Audit it on more pairs, or name a stronger judge.",
    ];
  }
  const accurate = "It is right in both orders on most pairs";
  if (!lengthBias) return ["doubtful", `${accurate}, but these cannot tell that from a taste for length.`];
  if (side(lengthBias, 0) !== 0) return ["doubtful", `${accurate}, but length sways it.`];
  return ["fit", `${accurate}, and they show no bias by length. Its verdicts can be acted on, for tasks like these.`];
}
