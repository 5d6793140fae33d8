import type { Caveat, Reason } from "../core/measurement.ts";
import { IMPORTED_RUNNER } from "../core/profile.ts";
import { barsTier, caveatLine } from "../score/caveats/kinds.ts";
import type { Tier } from "../score/tiers.ts";
import type { LockedSkill } from "./lock.ts";
import type { Offer } from "./source.ts";

/** What a source says of a skill. A figure is `null` when `unmeasured` has its reason. */
export interface SkillFigures {
  id: string | null;
  name: string;
  tier: string | null;
  tier_basis: string | null;
  skill_score: number | null;
  quality_uplift: number | null;
  uplift_interval: [number, number] | null;
  verdict: string | null;
  on_suite: { verdict: string; tasks: number } | null;
  trigger_accuracy: number | null;
  model: string | null;
  stale: string[];
  partial: boolean;
  /** Another tool ran the trials. */
  imported: boolean;
  /** `null` when the source does not say. */
  has_scripts: boolean | null;
  caveats: Caveat[];
  unmeasured: Record<string, Reason>;
}

/** Why a skill was not installed, although the command and the source are sound. */
export interface Refusal extends Reason {
  hint: string;
}

const LOWEST_FIRST: string[] = ["community", "verified", "core"] satisfies Tier[];
const FIGURES = ["skill_score", "quality_uplift", "trigger_accuracy"];
const NO_CATALOG: Reason = { code: "no-catalog", message: "The source has no skillgauge catalog that lists it." };
const NOT_RECORDED: Reason = { code: "not-recorded", message: "The lock does not have it; `skillgauge update` asks." };
const INVALID: Reason = { code: "invalid", message: "It fails `skillgauge check`." };

export function figuresOf({ id, name, listed }: Pick<Offer, "id" | "name" | "listed">): SkillFigures {
  const reasons = FIGURES.flatMap((key) => {
    const reason = listed ? listed.unmeasured?.[key] : NO_CATALOG;
    return reason ? [[key, reason] as const] : [];
  });
  const measurement = listed?.measurement;
  return {
    id,
    name,
    tier: listed?.tier ?? null,
    tier_basis: listed?.tier_basis ?? null,
    skill_score: listed?.metrics.skill_score ?? null,
    quality_uplift: listed?.metrics.quality_uplift ?? null,
    uplift_interval: measurement?.uplift_interval ?? null,
    verdict: measurement?.verdict ?? null,
    on_suite: measurement?.on_suite ?? null,
    trigger_accuracy: listed?.metrics.trigger_accuracy ?? null,
    model: measurement?.model ?? null,
    stale: measurement?.stale ?? [],
    partial: measurement?.partial ?? false,
    imported: measurement?.runner === IMPORTED_RUNNER,
    has_scripts: listed?.has_scripts ?? null,
    caveats: listed?.caveats ?? [],
    unmeasured: { ...Object.fromEntries(reasons), ...(!listed?.tier && { tier: listed ? INVALID : NO_CATALOG }) },
  };
}

/** The part of a lock's entry that keeps what the source said. */
export function lockedFigures(
  offer: Offer,
): Pick<LockedSkill, "name" | "id" | "tier" | "skill_score" | "model" | "figures"> {
  const { name, id, tier, skill_score, model, ...figures } = figuresOf(offer);
  return { name, id, tier, skill_score, model, figures };
}

export function figuresIn({ id, name, tier, skill_score, model, figures }: LockedSkill): SkillFigures {
  const unknown = figuresOf({ id, name, listed: null });
  const missing = [
    ...FIGURES.filter((key) => key !== "skill_score" || skill_score === null),
    ...(tier ? [] : ["tier"]),
  ];
  const unmeasured = Object.fromEntries(missing.map((key) => [key, NOT_RECORDED]));
  return { ...unknown, unmeasured, ...figures, id, name, tier, skill_score, model };
}

export function tierRefusal(
  { name, tier, caveats, unmeasured }: SkillFigures,
  least: Tier | undefined,
): Refusal | null {
  if (least === undefined || LOWEST_FIRST.indexOf(tier ?? "") >= LOWEST_FIRST.indexOf(least)) return null;
  const message =
    tier === null
      ? `${name} has no tier, and --min-tier asks for ${least}. ${unmeasured.tier?.message}`
      : [`${name} is ${tier}, and --min-tier asks for ${least}.`, ...caveats.filter(barsTier).map(caveatLine)].join(
          " ",
        );
  return { code: "below-tier", message, hint: "Choose another skill, or lower or drop --min-tier." };
}
