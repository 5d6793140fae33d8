import type { JsonObject } from "../../core/json.ts";
import { LIMITS } from "../../library/limits.ts";

/** A key with a plain, a quoted or a folded text, or `metadata` with single words. */
const ENTRY =
  /([a-z][\w-]*): (?:(\p{L}.*)\n|"([^"\\\n]*)"\n|>(-?)\n((?: {2}\S.*\n)+))|metadata:\n((?: {2}\w+: (?:\w[\w.-]*|"[\w. -]*")\n)+)/guy;
const NOT_PLAIN = /:\s|\s#|[:\s]$|^(true|false|null)$/i;

/**
 * The texts of a frontmatter in the usual forms, without its `metadata`; `null` for any other. The YAML parser takes a
 * quarter of the time of `list`.
 */
export function simpleFrontmatter(text: string): { frontmatter: JsonObject; body: string } | null {
  const end = text.startsWith("---\n") ? text.indexOf("\n---\n") : -1;
  if (end < 4 || end > LIMITS.frontmatterCharacters) return null;
  const source = text.slice(4, end + 1);
  if (/[^\P{Cc}\n]|\uFEFF/u.test(source)) return null;
  const frontmatter: JsonObject = {};
  const keys: string[] = [];
  let read = 0;
  for (const [whole, key = "metadata", plain, quoted, strip, folded = "", inner] of source.matchAll(ENTRY)) {
    if (plain !== undefined && NOT_PLAIN.test(plain)) return null;
    read += whole.length;
    keys.push(key, ...(inner?.match(/^ +\w+/gm) ?? []));
    if (!inner) frontmatter[key] = plain ?? quoted ?? folded.slice(2, strip ? -1 : undefined).replaceAll("\n  ", " ");
  }
  const isWhole = read === source.length && new Set(keys).size === keys.length;
  return isWhole ? { frontmatter, body: text.slice(end + 4).trim() } : null;
}
