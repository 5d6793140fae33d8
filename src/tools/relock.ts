import { join } from "node:path";
import { writeJsonAtomic } from "../core/files.ts";
import { loadSkills, readSources } from "./load.ts";
import { LOCK_FILE, type Mismatch, mismatches } from "./lock.ts";
import { findLock, type Lock, readLock } from "./lockfile.ts";
import { Registry } from "./registry.ts";
import type { ToolsetPlace } from "./toolset.ts";

interface Relocking {
  file: string;
  /** What was written; `null` if anything was refused. */
  lock: Lock | null;
  /** Entries that the earlier lock had and this one has not. */
  dropped: string[];
  /** Skills that changed under an unchanged version. */
  refused: Mismatch[];
}

/** Writes the lock in `out`. The earlier lock's mode and its versions of the built-ins are kept. */
export async function relock({ root, out, files }: ToolsetPlace, mode?: Lock["mode"]): Promise<Relocking> {
  const found = findLock(root, out);
  const earlier = found === undefined ? undefined : readLock(found);
  const { skills } = new Registry(await loadSkills(readSources(root, files), { lock: earlier })).toLock();
  const differences = mismatches(earlier?.skills ?? {}, skills);
  const refused = differences.filter(({ code }) => code === "lock-checksum");
  const file = join(out, LOCK_FILE);
  if (refused.length > 0) return { file, lock: null, dropped: [], refused };
  const lock = { skills, mode: mode ?? earlier?.mode ?? "strict" };
  writeJsonAtomic(file, lock);
  const dropped = differences.filter(({ code }) => code === "lock-unregistered").map(({ name }) => name);
  return { file, lock, dropped, refused };
}
