import { lstatSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { BundledFile } from "../catalog/bundle.ts";
import { sha256 } from "../core/digest.ts";
import { orElse } from "../core/errors.ts";
import { compareText } from "../core/text.ts";
import { childPath, isOutput } from "../library/discover/tree.ts";
import { LIMITS } from "../library/limits.ts";
import { readBytes, toFileData } from "../library/parse/decode.ts";
import type { LockedSkill } from "./lock.ts";

type Fingerprints = LockedSkill["files"];

export interface Change {
  path: string;
  change: "modified" | "added" | "removed";
}

/** What Python and the Finder leave in a folder that is merely used. */
const LITTER = /(^|\/)(__pycache__\/[^/]+\.pyc|\.DS_Store)$/;

/** As in the catalog, line ends and text encodings do not count: git may change them at a checkout. */
function fingerprint(path: string, bytes: Buffer): string {
  const { content, encoding } = toFileData(path, bytes, false);
  return sha256(encoding === "utf8" ? content : bytes);
}

export function fingerprintsOf(files: BundledFile[]): Fingerprints {
  return files
    .map(({ path, bytes }) => ({ path, digest: fingerprint(path, bytes) }))
    .sort((a, b) => compareText(a.path, b.path));
}

export function isTaken(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

export function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

/** What `draft` and `bench` write in a skill's folder. No agent loads any of it. */
function isOwnWork(path: string): boolean {
  if (path.startsWith("measurements/") || path === "modellens.lock") return isOutput(path);
  return /^(benchmarks\/prompts\.json|\.skillgauge\/(\.gitignore|trials\.db(-wal|-shm)?|report\.html))$/.test(path);
}

interface Comparison {
  changes: Change[];
  /** The suite and results that the user made here. They are no edit to the skill, and an update keeps them. */
  work: string[];
}

/** How a folder differs from the expected files. No link inside it is followed, and what cannot be read differs. */
export function compare(folder: string, expected: Fingerprints): Comparison {
  const work: string[] = [];
  const unseen = new Map(expected.map(({ path, digest }) => [path, digest]));
  const changes: Change[] = [];
  const pending = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? ["."] : [];
  for (let inner = pending.pop(); inner !== undefined && changes.length <= LIMITS.skillFiles; inner = pending.pop()) {
    for (const entry of readdirSync(join(folder, inner), { withFileTypes: true })) {
      const path = childPath(inner, entry.name);
      const digest = unseen.get(path);
      if (entry.isDirectory()) pending.push(path);
      else if (digest !== undefined) {
        unseen.delete(path);
        const bytes = entry.isFile() ? readBytes(join(folder, path), LIMITS.fileBytes).bytes : null;
        // Most files are UTF-8 with LF line ends, and need no decoding.
        if (bytes && (sha256(bytes) === digest || fingerprint(path, bytes) === digest)) continue;
        if (bytes && isOwnWork(path)) work.push(path);
        else changes.push({ path, change: "modified" });
      } else if (entry.isFile() && isOwnWork(path)) work.push(path);
      else if (!LITTER.test(path)) changes.push({ path, change: "added" });
    }
  }
  const removed = [...unseen.keys()].map((path): Change => ({ path, change: "removed" }));
  return { changes: [...changes, ...removed].sort((a, b) => compareText(a.path, b.path)), work: work.sort() };
}

export function isIntact(folder: string, expected: Fingerprints): boolean {
  return orElse(() => compare(folder, expected).changes.length === 0, false);
}

export function describeChanges(changes: Change[]): string {
  const shown = changes.slice(0, 5).map(({ path, change }) => `${path} ${change}`);
  return [...shown, ...(changes.length > 5 ? [`${changes.length - 5} more`] : [])].join(", ");
}
