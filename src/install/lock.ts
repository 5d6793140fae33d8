import { existsSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { digestSchema } from "../catalog/discovery.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { isInside, writeJsonAtomic } from "../core/files.ts";
import { isObject } from "../core/json.ts";
import { caveatSchema, reasonSchema } from "../core/measurement.ts";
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
  /** The library's folder in the repository, if that is not its root. */
  source_path: z.string().optional(),
  /** The catalog's `digest`, of the files as installed. */
  digest: digestSchema,
  /** What the source said when the skill was installed. */
  tier: z.string().nullable(),
  skill_score: z.number().nullable(),
  model: z.string().nullable(),
  /** The rest of what it said. Entries that an earlier release wrote have none of it. */
  figures: z
    .looseObject({
      tier_basis: z.string().nullable(),
      verdict: z.string().nullable(),
      on_suite: z.object({ verdict: z.string(), tasks: z.number() }).nullable(),
      quality_uplift: z.number().nullable(),
      uplift_interval: z.tuple([z.number(), z.number()]).nullable(),
      trigger_accuracy: z.number().nullable(),
      stale: z.array(z.string()),
      partial: z.boolean(),
      imported: z.boolean(),
      has_scripts: z.boolean().nullable(),
      caveats: z.array(caveatSchema),
      unmeasured: z.record(z.string(), reasonSchema),
    })
    .optional(),
  files: z.array(z.object({ path: z.string(), digest: digestSchema })).min(1),
});

export const installLockSchema = z.looseObject({
  schema_version: z.literal(1),
  /** One for each installed folder, sorted by path. */
  skills: z.array(lockedSkillSchema),
});

export type InstallLock = z.infer<typeof installLockSchema>;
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

/** An entry's source as an address, or as an absolute path where it is a folder. */
export function sourceOf({ source, commit }: LockedSkill, place: Place): string {
  return commit === null && !/^https?:\/\//i.test(source) ? fromLockPath(source, place) : source;
}

/** The entry as a lock in another folder writes it. */
export function respelt(entry: LockedSkill, from: Place, to: Place): LockedSkill {
  const source = sourceOf(entry, from);
  const path = toLockPath(fromLockPath(entry.path, from), to);
  return { ...entry, path, source: entry.commit === null && isAbsolute(source) ? toLockPath(source, to) : source };
}
