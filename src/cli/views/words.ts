import type { BenchReport, UpliftReport } from "../../bench/report.ts";
import type { Catalog, CatalogEntry } from "../../catalog/schema.ts";
import type { Interval } from "../../core/measurement.ts";
import { describeProfile } from "../../core/profile.ts";
import { plural } from "../../core/text.ts";
import { DASH, figure } from "../terminal.ts";

const TIERS = { core: "⭐ Core", verified: "✅ Verified", community: "🧪 Community" };

export function withInterval(value: number | null | undefined, interval: Interval | null | undefined): string {
  return interval && typeof value === "number" ? `${figure(value)} (${interval.map(figure).join("–")})` : figure(value);
}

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

export function baselineName(against: string): string {
  return (
    { none: "no skill", self: "a second draw of itself", placebo: "filler of the same length" }[against] ?? against
  );
}

/** The verdict as a sentence, with what it does and does not allow one to say. */
export function verdictSentence({ verdict, wins, ties, losses, p_value: p }: UpliftReport, against: string): string {
  const record = `Against ${baselineName(against)} it won ${wins}, tied ${ties} and lost ${losses} of ${plural(wins + ties + losses, "task")}`;
  if (against === "self") return `${record}. Both arms were the same, so any distance from 50 is noise.`;
  if (verdict !== "inconclusive") return `It ${verdict}. ${record}, which chance would rarely give (p = ${p}).`;
  const why = wins + losses < 6 ? "a verdict takes at least 6 untied tasks" : `chance could give that (p = ${p})`;
  return `Inconclusive. ${record}; ${why}.`;
}

export function spendLine({ calls, tokens, cost_usd: cost }: BenchReport): string {
  const counted =
    tokens.input === null || tokens.output === null
      ? DASH
      : `${plural(tokens.input, "in", "in")}, ${plural(tokens.output, "out", "out")}`;
  const price = cost === null || cost === 0 ? "" : ` Cost: ${dollars(cost)}.`;
  return `Calls: ${calls.made} made, ${calls.reused} reused, ${calls.failed} failed. Tokens: ${counted}.${price}`;
}

export function dollars(amount: number): string {
  return `$${amount >= 0.1 || amount === 0 ? amount.toFixed(2) : amount.toPrecision(2)}`;
}
