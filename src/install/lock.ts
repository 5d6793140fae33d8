import { existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { digestSchema } from "../catalog/discovery.ts";
import { codeOf, SkillgaugeError } from "../core/errors.ts";
import { isInside, writeError, writeJsonAtomic } from "../core/files.ts";
import { isObject } from "../core/json.ts";
import { compareText } from "../core/text.ts";
import { requireDocument } from "../library/parse/document.ts";
import { outputPath } from "../store/output.ts";

export const LOCK_FILE = "skillgauge.lock";

const lockedSkillSchema = z.looseObject({
  /** The installed folder, with `/`: from the lock's own folder, from `~/`, or absolute. */
  path: z.string().min(1),
  name: z.string(),
  /** Its id in the source's library. `null` for a site with no catalog. */
  id: z.string().nullable(),
  /** An address without credentials or query, or a folder written as `path` is. */
  source: z.string(),
  /** For a git source. */
  commit: z.string().nullable(),
  /** The catalog's `digest`, of the files as installed. */
  digest: digestSchema,
  /** What the source said when the skill was installed. */
  tier: z.string().nullable(),
  skill_score: z.number().nullable(),
  model: z.string().nullable(),
  files: z.array(z.object({ path: z.string(), digest: digestSchema })).min(1),
});

export const installLockSchema = z.looseObject({
  schema_version: z.literal(1),
  /** One for each installed folder, sorted by path. */
  skills: z.array(lockedSkillSchema),
});

type InstallLock = z.infer<typeof installLockSchema>;
export type LockedSkill = z.infer<typeof lockedSkillSchema>;

/** What the lock's paths start from. */
export interface Place {
  cwd: string;
  home: string;
}

/** The lock in `cwd`, or `null` if there is none. */
export function readLock(cwd: string): InstallLock | null {
  const file = join(cwd, LOCK_FILE);
  if (!existsSync(file)) return null;
  const document = requireDocument(file, "lock-unreadable");
  const { value } = document;
  if (isObject(value) && typeof value.schema_version === "number" && value.schema_version > 1)
    throw new SkillgaugeError("lock-too-new", `${file} was written by a newer skillgauge.`, "Upgrade skillgauge.");
  const parsed = installLockSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const keys = (issue?.path ?? []).filter((key) => typeof key !== "symbol");
  throw new SkillgaugeError(
    "lock-unreadable",
    `${file}:${document.lineOf(keys)}: ${keys.join(".") || "the top level"}: ${issue?.message}.`,
    "Restore the file from git, or delete it and add the skills again.",
  );
}

export function writeLock(cwd: string, lock: InstallLock): void {
  const skills = lock.skills.toSorted((a, b) => compareText(a.path, b.path));
  writeJsonAtomic(outputPath(cwd, LOCK_FILE), { ...lock, skills });
}

/** A path as the lock spells it, so that it also holds in another checkout and for another user. */
export function toLockPath(path: string, { cwd, home }: Place): string {
  const from = (folder: string): string => relative(folder, path).split(sep).join("/") || ".";
  if (isInside(cwd, path)) return from(cwd).replace(/^~/, "./~");
  return isInside(home, path) ? `~/${from(home)}` : path;
}

export function fromLockPath(path: string, { cwd, home }: Place): string {
  return path.startsWith("~/") ? resolve(home, path.slice(2)) : resolve(cwd, path);
}

const ABANDONED_MS = 30_000;

/** Runs `work` while no other `add` in this folder does, so that neither loses the other's entries. */
export async function withFileLock<T>(cwd: string, work: () => T): Promise<T> {
  const marker = join(cwd, `${LOCK_FILE}.busy`);
  for (;;) {
    try {
      mkdirSync(marker);
      break;
    } catch (error) {
      if (codeOf(error) !== "EEXIST")
        throw writeError(join(cwd, LOCK_FILE), error, () => "Run the command in a folder that you can write in.");
      const since = lstatSync(marker, { throwIfNoEntry: false })?.mtimeMs;
      if (since !== undefined && Math.abs(Date.now() - since) > ABANDONED_MS)
        rmSync(marker, { recursive: true, force: true });
      else await sleep(25);
    }
  }
  try {
    return work();
  } finally {
    rmSync(marker, { recursive: true, force: true });
  }
}
