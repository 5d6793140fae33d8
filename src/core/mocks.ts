import { canonicalJson, isObject } from "./json.ts";
import type { Mock } from "./skill.ts";

/** What a mock answers to an input. */
export function mockResponse({ name, responses }: Mock, input: unknown): { text: string; found: boolean } {
  const response = responses.find(({ when = {} }) => isSubset(when, isObject(input) ? input : {}));
  if (!response) return { text: `Error: ${name} found nothing for this input.`, found: false };
  const { result = null } = response;
  return { text: typeof result === "string" ? result : JSON.stringify(result), found: true };
}

/** Maps are compared key by key, and all else whole. */
function isSubset(part: unknown, whole: unknown): boolean {
  if (!isObject(part) || !isObject(whole)) return canonicalJson(part) === canonicalJson(whole);
  return Object.entries(part).every(([key, value]) => Object.hasOwn(whole, key) && isSubset(value, whole[key]));
}
