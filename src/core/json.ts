import { orElse } from "./errors.ts";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}

/** The parsed value, or `undefined` if the text is not JSON. */
export function tryParseJson(text: string): unknown {
  return orElse(() => JSON.parse(text), undefined);
}

/** `JSON.parse` takes any depth, and whatever then walks the value overflows the stack. */
export function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeperThan(levels - 1, item));
}

const MAX_UNPARSABLE_STARTS = 200;

/** Each outermost JSON object in a model's reply, whatever fence or prose surrounds it. */
export function jsonObjectsIn(text: string): JsonObject[] {
  const found: JsonObject[] = [];
  const opening = /\{\s*["}]/g;
  let misses = 0;
  for (let match = opening.exec(text); match && misses < MAX_UNPARSABLE_STARTS; match = opening.exec(text)) {
    const end = objectEnd(text, match.index);
    const value = tryParseJson(text.slice(match.index, end));
    if (isObject(value)) {
      found.push(value);
      opening.lastIndex = end;
    } else {
      misses++;
    }
  }
  return found;
}

function objectEnd(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (inString) {
      if (char === "\\") index++;
      else if (char === '"') inString = false;
    } else if (char === '"') inString = true;
    else if (char === "{") depth++;
    else if (char === "}" && --depth === 0) return index + 1;
  }
  return text.length;
}
