import { posix } from "node:path";
import { type BundledFile, SKILL_FILE } from "../catalog/bundle.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import { lineage } from "../library/discover/tree.ts";
import { skillHints } from "../library/lint/hints.ts";
import { namesOwnFiles } from "../library/lint/links.ts";
import { toFileData } from "../library/parse/decode.ts";
import { keysAndBody } from "../library/parse/frontmatter.ts";
import { pluginPaths } from "../library/plugin.ts";
import { isInternal, type Offer } from "./source.ts";

/** What to know about a skill's files before they are installed. */
export interface Review {
  /** They match wording, and are no security review. Paths are from the skill's folder. */
  hints: Diagnostic[];
  /** Files outside the skill that it names. They are not installed. */
  needs: string[];
}

export type OnReview = (name: string, review: Review) => void;

/** A relative path to a file, in a link or in code. */
const MENTION =
  /(?:\]\(<?|`|\s(?=\.\.\/))((?:\.{1,2}\/|[\p{L}\p{N}_@-]{1,99}\/)[\p{L}\p{N}_.@+/-]{1,300}\.\w{1,9})(?![\w/*-])/gu;

export function review(offer: Offer, files: BundledFile[]): Review {
  // The fix for this one is for the author, and whoever installs such a skill has named it.
  const hints = skillHints(offer.id ?? offer.name, files).filter(({ code }) => code !== "internal-skill");
  return { hints, needs: outsideFiles(offer, files) };
}

function outsideFiles({ has }: Offer, files: BundledFile[]): string[] {
  const own = new Set(files.flatMap(({ path }) => lineage(path)));
  const needs = new Set<string>();
  for (const { path, bytes } of files) {
    const { content, encoding } = toFileData(path, bytes, false);
    if (encoding !== "utf8") continue;
    for (const shared of pluginPaths(content)) needs.add(posix.join(`\${CLAUDE_PLUGIN_ROOT}`, shared));
    if (!namesOwnFiles(path)) continue;
    for (const [, mention = ""] of content.matchAll(MENTION)) {
      // Agents resolve a path from the skill's folder, and people from the file's.
      const places = [posix.dirname(path), "."].map((base) => posix.join(base, mention));
      if (places.some((place) => own.has(place))) continue;
      const found = places.find((place) => (has ? isShared(place) && has(place) : /^(\.\.|references)\//.test(place)));
      if (found !== undefined && (has || path === SKILL_FILE)) needs.add(found);
    }
  }
  return [...needs].sort();
}

/** Other paths, such as `src/index.ts`, usually mean the user's project. */
function isShared(path: string): boolean {
  return /^(\.\.|references?|scripts|assets|templates|tools|_?shared|skills)\//.test(path);
}

/** For a site, whose index does not say. */
export function isMarkedInternal(files: BundledFile[]): boolean {
  const own = files.find(({ path }) => path === SKILL_FILE);
  return own !== undefined && isInternal(keysAndBody(toFileData(SKILL_FILE, own.bytes, false).content).frontmatter);
}
