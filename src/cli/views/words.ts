import type { Catalog, CatalogEntry } from "../../catalog/schema.ts";
import { describeProfile } from "../../core/profile.ts";
import { TIERS } from "../../publish/site/words.ts";
import { DASH } from "../terminal.ts";

export { baselineName, dollars, spendLine, verdictSentence, withInterval } from "../../publish/site/words.ts";

export function tierLabel({ tier, tier_basis: basis }: CatalogEntry): string {
  return tier === null ? DASH : TIERS[tier] + (basis === "provisional" || basis === "unmeasured" ? ` (${basis})` : "");
}

/** What a reader must know before trusting a row's figures. */
export function caveats({ measurement, tier }: CatalogEntry): string[] {
  return [
    ...(measurement?.partial ? ["partial"] : []),
    ...(measurement?.stale ?? []).map((column) => `stale ${column}`),
    ...(measurement?.without_scripts ? ["scripts not run"] : []),
    ...((measurement?.attempts ?? 1) > 1 ? [`attempt ${measurement?.attempts}`] : []),
    ...(tier === null ? ["fails check"] : []),
  ];
}

export function profileLine({ profile, rankings }: Catalog): string {
  if (!profile) return "Nothing is measured yet: run `skillgauge bench`.";
  const why =
    profile.chosen_by === "coverage"
      ? " No profile is named, so this is the one that covers most skills, the embedded model last."
      : "";
  const others = rankings.length > 0 ? ` Ranked apart: ${rankings.map(describeProfile).join("; ")}.` : "";
  return `Profile: ${describeProfile(profile)}.${why}${others}`;
}
