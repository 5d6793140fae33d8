import { isObject, type JsonObject, tryParseJson } from "../core/json.ts";
import type { BilledUsage } from "./endpoint.ts";

export function asCount(value: unknown): number | null {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0 ? value : null;
}

/** xAI, and Gemini's compatible route, report reasoning tokens in the total and not in the output. */
export function outputByTotal(usage: JsonObject): number {
  const [total, input] = [asCount(usage.total_tokens), asCount(usage.prompt_tokens)];
  return total === null || input === null ? 0 : total - input;
}

/** The tokens that a response with no readable reply reports, in the format of any API. */
export function usageIn(text: string): BilledUsage | undefined {
  const body = /"usage|eval_count"/.test(text) ? tryParseJson(text) : null;
  if (!isObject(body)) return undefined;
  const usage = [body.usage, body.usageMetadata].find(isObject) ?? body;
  const details = [usage.prompt_tokens_details, usage.input_tokens_details].find(isObject);
  const first = (...values: unknown[]): number => values.map(asCount).find((count) => count !== null) ?? 0;
  const [read, cacheWrites] = [first(usage.cache_read_input_tokens), first(usage.cache_creation_input_tokens)];
  const input = first(usage.prompt_tokens, usage.input_tokens, usage.promptTokenCount, usage.prompt_eval_count);
  const output = first(usage.completion_tokens, usage.output_tokens, usage.candidatesTokenCount, usage.eval_count);
  return {
    input: input + read + cacheWrites,
    output: Math.max(output + first(usage.thoughtsTokenCount), outputByTotal(usage)),
    cached: read + first(details?.cached_tokens, usage.cachedContentTokenCount),
    ...(cacheWrites > 0 && { cacheWrites }),
  };
}
