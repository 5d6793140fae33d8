import { lstatSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { BundledFile } from "../catalog/bundle.ts";
import { sha256 } from "../core/digest.ts";
import { codeOf, SkillgaugeError } from "../core/errors.ts";
import { writeError } from "../core/files.ts";
import { compareText } from "../core/text.ts";
import { childPath } from "../library/discover/tree.ts";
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

/** How a folder differs from the expected files. No link inside it is followed, and what cannot be read differs. */
export function changesIn(folder: string, expected: Fingerprints): Change[] {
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
        if (!bytes || fingerprint(path, bytes) !== digest) changes.push({ path, change: "modified" });
      } else if (!LITTER.test(path)) changes.push({ path, change: "added" });
    }
  }
  const removed = [...unseen.keys()].map((path): Change => ({ path, change: "removed" }));
  return [...changes, ...removed].sort((a, b) => compareText(a.path, b.path));
}

/** Puts each skill at its target and then calls `record`. If any step fails, every target is left as it was. */
export function install(skills: { target: string; files: BundledFile[] }[], record: () => void): void {
  const stages: string[] = [];
  const moves: [from: string, to: string][] = [];
  const move = (from: string, to: string): void => {
    renameSync(from, to);
    moves.push([from, to]);
  };
  let current = "";
  try {
    const staged = skills.map(({ target, files }) => {
      current = target;
      mkdirSync(dirname(target), { recursive: true });
      // Beside the target, so that a rename moves it; one level down, so that no agent takes it for a skill.
      const stage = mkdtempSync(join(dirname(target), ".skillgauge-"));
      stages.push(stage);
      for (const { path, bytes, executable } of files) {
        mkdirSync(dirname(join(stage, "new", path)), { recursive: true });
        writeFileSync(join(stage, "new", path), bytes, { flag: "wx", mode: executable ? 0o777 : 0o666 });
      }
      return { target, stage };
    });
    for (const { target, stage } of staged) {
      current = target;
      if (isTaken(target)) move(target, join(stage, "old"));
      move(join(stage, "new"), target);
    }
    record();
  } catch (error) {
    // Should this fail too, the stages stay, and the old files with them.
    for (const [from, to] of moves.reverse()) renameSync(to, from);
    for (const stage of stages) rmSync(stage, { recursive: true, force: true });
    throw error instanceof SkillgaugeError || !codeOf(error) ? error : unwritable(current, error);
  }
  for (const stage of stages) rmSync(stage, { recursive: true, force: true });
}

export function unwritable(target: string, cause: unknown): SkillgaugeError {
  return writeError(target, cause, (hint) => `Nothing was installed. ${hint.replace("--out", "--dest")}`);
}
