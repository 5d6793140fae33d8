import type { RE2JS } from "re2js";
import { messageOf } from "../../core/errors.ts";
import { getOrCreate } from "../../core/memo.ts";
import { plural } from "../../core/text.ts";
import { re2 } from "../lazy.ts";
import { LIMITS } from "../limits.ts";

const compiled = new Map<string, RE2JS | string>();

/** A pattern that runs in linear time, or the reason why this one cannot. */
export function compilePattern(pattern: string): RE2JS | string {
  if (compiled.size >= 1000) compiled.clear();
  return getOrCreate(compiled, pattern, () => compile(pattern));
}

const LAST_LOOK_AHEAD = /(?<!\\)\(\?!(?:\[(\w[\w-]*)\]|(\w+))\)$/;

/**
 * A pattern that ends by refusing a word or a class, without that look-ahead. Checks only ask whether there is a match,
 * so it may take up the characters that the look-ahead would only see.
 */
function withoutLookAhead(pattern: string): string {
  return pattern.replace(LAST_LOOK_AHEAD, (_, set: string | undefined, word = "") => {
    const steps: string[] = set ? [set] : [...word];
    return `(?:${steps.map((step, at) => `${word.slice(0, at)}(?:[^${step}]|\\z)`).join("|")})`;
  });
}

function compile(pattern: string): RE2JS | string {
  if (pattern.length > LIMITS.patternCharacters) {
    return `it is over the limit of ${plural(LIMITS.patternCharacters, "character")}`;
  }
  try {
    // RE2 spells JavaScript's \u00e9 as \x{00e9}.
    const spelled = withoutLookAhead(pattern).replace(/\\(?:u([\da-f]{4})|.)/gis, (whole, hex) =>
      hex ? `\\x{${hex}}` : whole,
    );
    const result = re2().RE2JS.compile(spelled);
    return result.programSize() > LIMITS.patternInstructions ? "its repeats make it too large" : result;
  } catch (error) {
    return /\(\?<?[=!]|\\[1-9]/.test(pattern) ? "look-around and back-references need backtracking" : messageOf(error);
  }
}
