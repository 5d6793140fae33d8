import type { VNode } from "preact";
import type { CatalogEntry, CatalogRow } from "../src/catalog/schema.ts";
import type { Reason } from "../src/core/measurement.ts";
import { barsTier } from "../src/score/caveats/kinds.ts";
import { THRESHOLDS, type Tier } from "../src/score/tiers.ts";
import { TIERS } from "../src/score/words.ts";
import { Dash, Tip } from "./figures.tsx";

export interface Caveat {
  label: string;
  meaning: string;
  /** It keeps the skill at Community. */
  bars?: boolean;
}

export const TIER_RULES: Record<Tier, string> = {
  core: `Verified, and updated within ${THRESHOLDS.coreDays} days.`,
  verified: `Listed by the maintainers, with a full suite, trigger accuracy of ${THRESHOLDS.f1} or more and uplift of ${THRESHOLDS.uplift} or more.`,
  community: "It passes validation. Nothing more is claimed.",
};

export const PARTIAL: Caveat = {
  label: "partial",
  meaning: "The run was cut down to fewer runs, tasks or prompts. It counts towards no tier.",
};

export function labelOf(caveat: Reason): Caveat {
  const bars = barsTier(caveat);
  return { label: caveat.code, meaning: caveat.message + (bars ? " This bars a tier above Community." : ""), bars };
}

export function attemptCaveat(attempts: number): Caveat | false {
  return (
    attempts > 1 && {
      label: `attempt ${attempts}`,
      meaning: `The same content was measured ${attempts} times, and this is the last. Repeating until a good result comes would flatter it.`,
    }
  );
}

/** What a reader must know before trusting a skill's figures. */
export function caveatsOf({ measurement, caveats, unmeasured }: CatalogRow): Caveat[] {
  if (!measurement) return [];
  const { partial, stale } = measurement;
  return [
    ...stale.map((column) => ({
      label: `stale ${column}`,
      meaning: unmeasured[column === "trigger" ? "trigger_accuracy" : "quality_uplift"]?.message ?? "",
    })),
    partial && PARTIAL,
    ...caveats.map(labelOf),
  ].filter((caveat) => caveat !== false);
}

export function tierCaveat({ tier_basis: basis }: CatalogEntry): Caveat | null {
  if (basis === "provisional")
    return { label: basis, meaning: "The figures meet the tier's thresholds, but the verdict is inconclusive." };
  return basis === "unmeasured"
    ? { label: basis, meaning: "The tier rests on the maintainers' word: the skill has never been measured in full." }
    : null;
}

export function CaveatTag({ label, meaning, bars }: Caveat): VNode {
  return <Tip class={bars ? "tag caveat loss" : "tag caveat"} label={label} tip={meaning} />;
}

export function TierLabel({ entry }: { entry: CatalogEntry }): VNode {
  if (entry.tier === null) return <Dash reason={{ message: `It has no tier. ${entry.tier_unmet.join(" ")}` }} />;
  const caveat = tierCaveat(entry);
  return (
    <span class="tier">
      <span>{TIERS[entry.tier]}</span> {caveat && <CaveatTag {...caveat} />}
    </span>
  );
}
