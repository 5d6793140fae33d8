import { sha256 } from "../core/digest.ts";
import type { Wire } from "./endpoint.ts";

/** Anthropic and OpenAI cache no prefix under 1,024 tokens, and keep one for at least five minutes after its last use. */
const SHORTEST_PREFIX_CHARACTERS = 1024 * 3.5;
const LIFETIME_MS = 5 * 60_000;
/** The cache is filled once the reply begins, so there is no need to wait for the end of a long one. */
const LONGEST_WAIT_MS = 5000;

/** Parallel first calls would all miss the prompt cache, and all pay to fill it. So the first goes alone. */
export function withCacheWarming(wire: Wire, now: () => number = Date.now): Wire {
  const prefixes = new Map<string, { filled: Promise<void>; usedAt: number }>();
  return async (request) => {
    const prefix = JSON.stringify(request.tools ?? []) + (request.system ?? "");
    if (prefix.length < SHORTEST_PREFIX_CHARACTERS) return wire(request);
    const key = sha256(prefix);
    const known = prefixes.get(key);
    if (known && now() - known.usedAt < LIFETIME_MS) {
      known.usedAt = now();
      await known.filled;
      return wire(request);
    }
    const first = wire(request);
    const filled = new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, LONGEST_WAIT_MS);
      void first.then(({ ok }) => {
        if (!ok) prefixes.delete(key);
        clearTimeout(timer);
        resolve();
      });
    });
    prefixes.set(key, { filled, usedAt: now() });
    return first;
  };
}
