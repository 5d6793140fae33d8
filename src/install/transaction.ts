import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasEnded } from "../core/environment.ts";
import { codeOf, orElse } from "../core/errors.ts";
import { writeError } from "../core/files.ts";
import { canonicalJson } from "../core/json.ts";
import { fromLockPath, type InstallLock, LOCK_FILE, type LockedSkill, readLock, respelt, writeLock } from "./lock.ts";
import { findLocks, type Installed, type Lock, readInstalled } from "./locks.ts";
import { locationOf, type Surroundings } from "./paths.ts";
import { recover, type Swap, swapFolders } from "./swap.ts";

/** What a command is about to touch. */
export interface Intent {
  target: string;
  /** The lock that is to record the folder, and its entry as that lock writes it. With none, every lock forgets it. */
  record?: { lock: Lock; entry: LockedSkill };
}

const ABANDONED_MS = 30_000;

/**
 * Changes folders and locks together, or not at all. `decide` sees the locks while no other run can write them, and
 * gives the folders to replace, or `null` to stop. From there on nothing waits, so Ctrl-C cannot come between two steps.
 */
export async function transact(
  intents: Intent[],
  here: Surroundings & { signal?: AbortSignal },
  decide: (installed: Installed[]) => Swap[] | null,
): Promise<void> {
  const byLocation = new Map(intents.map((intent) => [locationOf(intent.target), intent]));
  const naming = findLocks(here).filter((lock) =>
    readInstalled([lock], here).some(({ location }) => byLocation.has(location)),
  );
  const all = [...naming, ...intents.flatMap(({ record }) => record?.lock ?? [])];
  const locks = [...new Map(all.map((lock) => [lock.cwd, lock])).values()];
  const markers: string[] = [];
  try {
    for (const folder of locks.map(({ cwd }) => cwd).sort()) markers.push(await takeTurn(folder, here.signal));
    // A signal that came during the synchronous work before this is delivered only now.
    await sleep(1);
    here.signal?.throwIfAborted();
    for (const folder of new Set(intents.map(({ target }) => dirname(target)))) recover(folder);
    const swaps = decide(readInstalled(findLocks(here), here));
    if (swaps) swapFolders(swaps, () => rewrite(locks, intents, byLocation));
  } finally {
    for (const marker of markers) rmSync(marker, { recursive: true, force: true });
  }
}

function rewrite(locks: Lock[], intents: Intent[], byLocation: Map<string, Intent>): void {
  const written: [Lock, InstallLock | null][] = [];
  try {
    for (const lock of locks) {
      const before = readLock(lock.cwd);
      const kept = (before?.skills ?? []).flatMap((entry) => {
        const intent = byLocation.get(locationOf(fromLockPath(entry.path, lock)));
        if (!intent) return entry;
        return intent.record ? { ...respelt(intent.record.entry, intent.record.lock, lock), path: entry.path } : [];
      });
      const targets = new Set(kept.map(({ path }) => fromLockPath(path, lock)));
      const added = intents.flatMap(({ target, record }) =>
        record?.lock.cwd === lock.cwd && !targets.has(target) ? record.entry : [],
      );
      const skills = [...kept, ...added];
      if (canonicalJson(skills) === canonicalJson(before?.skills ?? [])) continue;
      writeLock(lock.cwd, { schema_version: 1, ...before, skills });
      written.push([lock, before]);
    }
  } catch (error) {
    for (const [{ cwd }, before] of written) {
      if (before) writeLock(cwd, before);
      else rmSync(join(cwd, LOCK_FILE));
    }
    throw error;
  }
}

/** Waits until no other run is writing the lock in this folder, and gives the marker that says that this one is. */
async function takeTurn(folder: string, signal?: AbortSignal): Promise<string> {
  const marker = join(folder, `${LOCK_FILE}.busy`);
  for (;;) {
    signal?.throwIfAborted();
    try {
      if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
      mkdirSync(marker);
      writeFileSync(join(marker, String(process.pid)), "");
      return marker;
    } catch (error) {
      const since = orElse(() => lstatSync(marker).mtimeMs, undefined);
      if (codeOf(error) !== "EEXIST" || !existsSync(folder))
        throw writeError(join(folder, LOCK_FILE), error, () => `Nothing was changed. Make ${folder} writable.`);
      const [owner] = orElse(() => readdirSync(marker), []);
      const isOld = since !== undefined && Math.abs(Date.now() - since) > ABANDONED_MS;
      if (isOld || (owner !== undefined && hasEnded(Number(owner)))) rmSync(marker, { recursive: true, force: true });
      else await sleep(25);
    }
  }
}
