import type { VNode } from "preact";
import type { CatalogEntry, CatalogRow } from "../src/catalog/schema.ts";
import type { Reason } from "../src/core/measurement.ts";
import { barsTier } from "../src/score/caveats/kinds.ts";
import { type BothVerdicts, noEffectNote } from "../src/score/need-words.ts";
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

/** What changed, said once for both columns, and then what to do. */
export function staleNotice({ measurement, unmeasured }: CatalogRow): Caveat | null {
  const stale = measurement?.stale ?? [];
  if (stale.length === 0) return null;
  const parts = stale.map((column) => {
    const message = unmeasured[column === "trigger" ? "trigger_accuracy" : "quality_uplift"]?.message ?? "";
    const [cause = "", ...fix] = message.split(/(?<=\.) /);
    return { cause, fix: fix.join(" ") };
  });
  return {
    label: stale.length > 1 ? "stale" : `stale ${stale}`,
    meaning: [...new Set([...parts.map(({ cause }) => cause), ...parts.map(({ fix }) => fix)])].join(" "),
  };
}

/** What a reader must know before trusting a skill's figures. */
export function caveatsOf(row: CatalogRow): Caveat[] {
  return [staleNotice(row) ?? [], row.measurement?.partial ? PARTIAL : [], row.caveats.map(labelOf)].flat();
}

/** `model` is the one that tiers rest on. */
export function tierCaveat({ tier_basis: basis }: CatalogEntry, model: string): Caveat | null {
  if (basis === "provisional")
    return { label: basis, meaning: `On ${model} it meets the tier's thresholds, but the verdict is inconclusive.` };
  return basis === "unmeasured"
    ? { label: basis, meaning: "The tier rests on the maintainers' word: the skill has never been measured in full." }
    : null;
}

/** Beside a score that ties alone have earned. */
export function NoEffectTag({ result }: { result: BothVerdicts | null }): VNode | null {
  const note = noEffectNote(result);
  return note && <Tip class="tag same no-effect" label={note.label} tip={note.sentence} />;
}

export function CaveatTag({ label, meaning, bars }: Caveat): VNode {
  return <Tip class={bars ? "tag caveat loss" : "tag caveat"} label={label} tip={meaning} />;
}

/** Core also falls to Verified with age, which no model has a part in. */
export function isDemotedByResult({ tier, tier_unmet: unmet, measurement }: CatalogEntry): boolean {
  return tier === "community" && unmet.length > 0 && measurement !== null;
}

/** With `named`, a measured tier says which model it rests on. */
export function TierLabel({ entry, model, named }: { entry: CatalogEntry; model: string; named: boolean }): VNode {
  const { tier, assigned_tier: assigned, tier_basis: basis, tier_unmet: unmet } = entry;
  const why = `${unmet.join(" ")} Its page says what mends that.`;
  if (tier === null) return <Dash reason={{ message: `It has no tier. ${why}` }} />;
  const demoted = {
    label: "demoted",
    meaning: `Listed as ${TIERS[assigned]}, which does not hold${named && isDemotedByResult(entry) ? ` on ${model}` : ""}. ${why}`,
  };
  const isMeasured = isDemotedByResult(entry) || (basis !== null && basis !== "unmeasured");
  const caveat = unmet.length > 0 ? demoted : tierCaveat(entry, model);
  return (
    <span class="tier">
      <span>{TIERS[tier]}</span> {named && isMeasured && <small>on {model}</small>}{" "}
      {caveat && <CaveatTag {...caveat} />}
    </span>
  );
}
