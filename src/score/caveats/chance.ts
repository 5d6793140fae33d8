import type { Caveat, UpliftFigures } from "../../core/measurement.ts";
import { plural } from "../../core/text.ts";
import { signTest } from "../../stats/binomial.ts";
import { discoveryCutoff } from "../../stats/discoveries.ts";
import { caveatsFrom } from "./kinds.ts";

type Result = Pick<UpliftFigures, "wins" | "losses" | "verdict">;

const FALSE_DISCOVERY_RATE = 0.1;

/** Given all of a ranking's results, gives `chance` to each `helps` that does not stand out among them. */
export function chanceAmong(ranking: Result[]): (result: Result | null | undefined) => Caveat[] {
  const pOf = ({ wins, losses }: Result): number => signTest(wins, losses);
  const cutoff = discoveryCutoff(ranking.map(pOf), FALSE_DISCOVERY_RATE);
  return (result) => {
    if (result?.verdict !== "helps" || pOf(result) <= cutoff) return [];
    const among = plural(ranking.length, "measured skill");
    const p = Number(pOf(result).toPrecision(2));
    return caveatsFrom({
      chance: [`Among ${among}, a result this weak (p = ${p}) is expected by luck. More tasks would settle it.`],
    });
  };
}
