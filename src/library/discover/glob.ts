import { re2 } from "../lazy.ts";
import { LIMITS } from "../limits.ts";
import { nameOf } from "./tree.ts";

const TOKEN = /\*\*\/|\/\*\*$|\*\*|[*?]|\{[^{}]*\}|\[[!^]?[\w.-]+\]|[^\w/]/gu;
const WILDCARDS: Record<string, string> = {
  "**/": "(?:.*/)?",
  "/**": "(?:/.*)?",
  "**": ".*",
  "*": "[^/]*",
  "?": "[^/]",
};

export function isGlob(text: string): boolean {
  return /[*?{[]/.test(text);
}

function toPattern(glob: string): string {
  return glob.replace(TOKEN, (token) => {
    if (token.length > 1 && token.startsWith("{"))
      return `(?:${token.slice(1, -1).split(",").map(toPattern).join("|")})`;
    if (token.length > 1 && token.startsWith("[")) return token.replace("[!", "[^");
    return WILDCARDS[token] ?? re2().RE2JS.quote(token);
  });
}

/** Tests a path with `/`. Globs come from a library, so they run in RE2: no glob can make a match hang. */
export function globMatcher(glob: string): (path: string) => boolean {
  if (!isGlob(glob) || glob.length > LIMITS.globCharacters) return (path) => path === glob;
  const { RE2JS, RE2JSException } = re2();
  try {
    const pattern = RE2JS.compile(toPattern(glob));
    return (path) => pattern.matches(path);
  } catch (error) {
    // A class such as [z-a] is no glob, so it can only be a name.
    if (error instanceof RE2JSException) return (path) => path === glob;
    throw error;
  }
}

/**
 * As in .gitignore: a pattern with no inner slash matches at any depth, and `!` brings a path back. The `ignore` and
 * `picomatch` packages backtrack, so a short pattern can hang them, and `ignore` has no `{a,b}`.
 */
export function ignoreMatcher(patterns: string[]): (path: string) => boolean {
  const rules = patterns.map((pattern) => {
    const glob = pattern.replace(/^!/, "").replace(/\/$/, "");
    const matches = globMatcher(glob.replace(/^\.?\//, ""));
    const anywhere = !glob.includes("/");
    return { negated: pattern.startsWith("!"), matches, anywhere };
  });
  return (path) => {
    const name = nameOf(path);
    return rules.findLast(({ matches, anywhere }) => matches(anywhere ? name : path))?.negated === false;
  };
}
