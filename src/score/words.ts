// What the terminal and the page both say. The page imports this file, so it needs nothing of Node's.

import type { Interval } from "../core/measurement.ts";
import type { Spending } from "../core/model.ts";
import { DASH, figure, plural } from "../core/text.ts";

export const TIERS = { core: "⭐ Core", verified: "✅ Verified", community: "🧪 Community" };

export function withInterval(value: number | null | undefined, interval: Interval | null | undefined): string {
  return interval && typeof value === "number" ? `${figure(value)} (${interval.map(figure).join("–")})` : figure(value);
}

export function baselineName(against: string): string {
  return (
    { none: "no skill", self: "a second draw of itself", placebo: "filler of the same length" }[against] ?? against
  );
}

/** Whether the other arm holds another version of the skill. */
export function isVersion(against: string): boolean {
  return !["none", "self", "placebo"].includes(against);
}

/** What each arm was given, to follow "with". */
export function armNames(against: string): { with_skill: string; baseline: string } {
  return isVersion(against)
    ? { with_skill: "the new version", baseline: "the old version" }
    : { with_skill: "the skill", baseline: baselineName(against) };
}

export function spendLine({ calls, tokens, cost_usd: cost }: Spending): string {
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
