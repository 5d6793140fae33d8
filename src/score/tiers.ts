import type { Caveat, TriggerFigures, UpliftFigures } from "../core/measurement.ts";
import { round1 } from "../stats/round.ts";
import { winRate } from "../stats/uplift.ts";
import { barsTier } from "./caveats/kinds.ts";
import { exactF1 } from "./figures.ts";
import { type Figures, type SuiteSize, sizeShortfall } from "./metrics.ts";

export type Tier = "core" | "verified" | "community";

export const THRESHOLDS = { f1: 80, uplift: 60, coreDays: 90 } as const;

interface Measured {
  trigger: Figures<TriggerFigures>;
  uplift: Figures<UpliftFigures>;
  caveats?: Caveat[];
}

export interface TierFacts {
  assigned: Tier;
  /** The skill's own files have an error. */
  invalid: boolean;
  size: SuiteSize;
  drafted: boolean;
  /** Its figures under the profile in use are another tool's. */
  imported?: boolean;
  /** `null` while the skill has never been measured in full. A stale or partial column has a reason, not figures. */
  measured: Measured | null;
  /** The same under each other profile that has measured it in full, with that profile in words. */
  elsewhere?: { profile: string; measured: Measured }[];
  /** Both `YYYY-MM-DD`. */
  updated: string | null;
  today: string;
  requireHelps: boolean;
}

export interface TierResult {
  /** The highest tier that holds, at most the assigned one. */
  tier: Tier | null;
  /** What Verified or Core rests on: the thresholds, those with an inconclusive verdict, or the maintainers' word. */
  basis: "measured" | "provisional" | "unmeasured" | null;
  /** Why `tier` is below the assigned one. */
  unmet: string[];
  /** Core was lost to age alone, which no change caused. */
  lapsed: boolean;
  /** A Community skill whose measurement meets Verified. */
  qualifies: boolean;
}

export function assessTier(facts: TierFacts): TierResult {
  const result = { basis: null, unmet: [], lapsed: false, qualifies: false };
  if (facts.invalid) return { ...result, tier: null, unmet: ["Its own files have errors."] };
  const unmet = verifiedShortfalls(facts);
  if (facts.assigned === "community") {
    return { ...result, tier: "community", qualifies: facts.measured !== null && unmet.length === 0 };
  }
  if (unmet.length > 0) return { ...result, tier: "community", unmet };
  const verdict = facts.measured?.uplift.figures?.verdict;
  const basis = verdict === undefined ? "unmeasured" : verdict === "helps" ? "measured" : "provisional";
  const verified: TierResult = { ...result, tier: "verified", basis };
  if (facts.assigned === "verified") return verified;
  if (facts.updated === null)
    return { ...verified, unmet: ["Core needs a known date of update, from a full git history."] };
  const age = (Date.parse(facts.today) - Date.parse(facts.updated)) / 86_400_000;
  return age <= THRESHOLDS.coreDays
    ? { ...verified, tier: "core" }
    : {
        ...verified,
        lapsed: true,
        unmet: [`Core needs an update within ${THRESHOLDS.coreDays} days, and the last was ${age} days ago.`],
      };
}

function verifiedShortfalls({ size, drafted, imported, measured, elsewhere = [], requireHelps }: TierFacts): string[] {
  if (imported) return ["Its figures are imported, and an import earns no tier. Run `skillgauge bench`."];
  const unmet: string[] = [];
  const small = sizeShortfall(size);
  if (small) unmet.push(`The suite needs ${small}.`);
  if (drafted)
    unmet.push(
      "The suite is a model's draft: review it, then run `skillgauge draft --approve`, which removes `drafted_by`.",
    );
  if (measured) return [...unmet, ...measuredShortfalls(measured, requireHelps)];
  // The maintainers' word does not outweigh a measurement, so a change of profile cannot bring a tier back.
  for (const other of elsewhere) {
    const failed = measuredShortfalls(other.measured, requireHelps);
    if (failed.length > 0)
      return [...unmet, `It is not measured under this profile, and fell short under ${other.profile}.`, ...failed];
  }
  return unmet;
}

function measuredShortfalls({ trigger, uplift, caveats = [] }: Measured, requireHelps: boolean): string[] {
  const unmet: string[] = [];
  if (trigger.reason) unmet.push(`Trigger F1 does not count: ${trigger.reason.message}`);
  else if (exactF1(trigger.figures) < THRESHOLDS.f1)
    unmet.push(below("Trigger F1", exactF1(trigger.figures), THRESHOLDS.f1));
  if (uplift.reason) unmet.push(`Uplift does not count: ${uplift.reason.message}`);
  else if (winRate(uplift.figures) < THRESHOLDS.uplift)
    unmet.push(below("Uplift", winRate(uplift.figures), THRESHOLDS.uplift));
  else if (requireHelps && uplift.figures.verdict !== "helps") unmet.push("This library requires the verdict `helps`.");
  return [...unmet, ...caveats.filter(barsTier).map(({ code }) => `It has the caveat ${code}.`)];
}

/** Thresholds bind before rounding, so a near miss is shown with the digits that explain it. */
export function below(name: string, value: number, threshold: number): string {
  return `${name} is ${round1(value) < threshold ? round1(value) : value.toFixed(3)}, below ${threshold}.`;
}
