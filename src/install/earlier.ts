import { existsSync } from "node:fs";
import { tryParseJson } from "../core/json.ts";
import { getOrCreate } from "../core/memo.ts";
import { runGit } from "../library/git.ts";
import { isIntact } from "./installed.ts";
import { installLockSchema, LOCK_FILE, type LockedSkill } from "./lock.ts";
import type { Installed } from "./locks.ts";

const COMMITS = 50;

/** By a folder's location. */
export type EarlierFiles = Map<string, LockedSkill["files"]>;

/**
 * The folders that differ from their lock, and are unedited copies of what it names in another commit. A pull or a
 * checkout leaves a git-ignored folder so.
 */
export async function earlierVersions(installed: Installed[]): Promise<EarlierFiles> {
  const histories = new Map<string, Promise<LockedSkill[]>>();
  const found: EarlierFiles = new Map();
  for (const { lock, entry, target, location, scope } of installed) {
    // A history may be a stranger's, and has no say over the user's own folders.
    if (scope === "user" || !existsSync(target) || isIntact(target, entry.files)) continue;
    const history = await getOrCreate(histories, lock.cwd, () => committedEntries(lock.cwd));
    const versions = new Map(history.filter(({ path }) => path === entry.path).map((old) => [old.digest, old.files]));
    const files = [...versions.values()].find((each) => isIntact(target, each));
    if (files) found.set(location, files);
  }
  return found;
}

async function committedEntries(folder: string): Promise<LockedSkill[]> {
  const log = await runGit(folder, ["log", "--all", "--reflog", `-${COMMITS}`, "--format=%H", "--", LOCK_FILE]);
  const entries: LockedSkill[] = [];
  for (const commit of log.stdout.toString().match(/\w+/g) ?? []) {
    const { stdout } = await runGit(folder, ["cat-file", "blob", `${commit}:./${LOCK_FILE}`]);
    entries.push(...(installLockSchema.safeParse(tryParseJson(stdout.toString())).data?.skills ?? []));
  }
  return entries;
}
