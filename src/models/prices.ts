import type { MatchLogic, TieredPrices } from "@pydantic/genai-prices";
import type { BilledUsage } from "./endpoint.ts";

/** US dollars for a million tokens. */
export interface TokenPrice {
  input: number;
  output: number;
}

interface Rates extends TokenPrice {
  cached: number;
  cacheWrite: number;
}

export interface Price extends Rates {
  /** The rates for a call whose prompt has more than `above` tokens, in rising order. */
  tiers?: (Rates & { above: number })[];
}

const VENDOR_MODEL = /^(anthropic|openai|google):(?:models\/)?(.+)$/;
const SNAPSHOT = /-(?:00\d|\d{8}|\d{4}-\d\d-\d\d|latest)$/;

/** The vendor's list price, from the table that ships in @pydantic/genai-prices. `null` when it is not listed. */
export async function priceOf(modelId: string, date: Date = new Date()): Promise<Price | null> {
  const [, providerId, name] = VENDOR_MODEL.exec(modelId.toLowerCase()) ?? [];
  if (name === undefined) return null;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const found = calcPrice({}, name, { providerId, timestamp: date });
  if (!found) return null;
  // The table also matches by prefix and substring, which would give a new model the price of an older namesake.
  const listed = [found.model.id, ...namesIn(found.model.match)];
  if (![name, name.replace(SNAPSHOT, "")].some((candidate) => listed.includes(candidate))) return null;

  const { input_mtok: input, output_mtok: output, ...rest } = found.model_price;
  if (input === undefined || output === undefined) return null;
  const { cache_read_mtok: cached = input, cache_write_mtok: cacheWrite = input } = rest;
  const ratesAbove = (tokens: number): Rates => ({
    input: rateAbove(input, tokens),
    output: rateAbove(output, tokens),
    cached: rateAbove(cached, tokens),
    cacheWrite: rateAbove(cacheWrite, tokens),
  });
  const starts = [input, output].flatMap((rate) =>
    typeof rate === "number" ? [] : rate.tiers.map((tier) => tier.start),
  );
  const tiers = [...new Set(starts)].sort((a, b) => a - b).map((above) => ({ above, ...ratesAbove(above) }));
  return { ...ratesAbove(0), ...(tiers.length > 0 && { tiers }) };
}

function namesIn(match: MatchLogic): string[] {
  if ("or" in match) return match.or.flatMap(namesIn);
  if ("and" in match) return match.and.flatMap(namesIn);
  return "regex" in match ? [] : Object.values<string>(match).map((name) => name.toLowerCase());
}

function rateAbove(rate: number | TieredPrices, tokens: number): number {
  return typeof rate === "number" ? rate : (rate.tiers.findLast((tier) => tier.start <= tokens)?.price ?? rate.base);
}

/**
 * What one call cost in US dollars, or `null` if the price or a count is unknown. A sum of many calls' tokens would
 * pass for one long prompt: price the mean call and multiply.
 */
export function costOf(price: Price | null, { input, output, cached, cacheWrites = 0 }: BilledUsage): number | null {
  if (price === null || input === null || output === null) return null;
  const rates = price.tiers?.findLast((tier) => input > tier.above) ?? price;
  const read = cached ?? 0;
  const fresh = Math.max(0, input - read - cacheWrites);
  return (fresh * rates.input + read * rates.cached + cacheWrites * rates.cacheWrite + output * rates.output) / 1e6;
}
