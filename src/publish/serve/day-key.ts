import { randomBytes } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sha256 } from "../../core/digest.ts";
import type { Env } from "../../core/environment.ts";
import { codeOf } from "../../core/errors.ts";

/**
 * There are few enough IPv4 addresses to try them all, so whoever has a day's key and marks has its addresses. The key
 * therefore stays out of the library and its backups: in memory-backed storage, which outlives a crash but not a boot.
 */
export function keyFolder(env: Env): string {
  const base = [env.XDG_RUNTIME_DIR, "/dev/shm"].find((path) => path && existsSync(path)) ?? tmpdir();
  return join(base, `skillgauge-keys-${process.getuid?.() ?? "user"}`);
}

/** The key of one counts file for one day. Every earlier day's key is deleted, whichever file it was for. */
export function dayKey(folder: string, countsFile: string, day: string): string {
  const fresh = randomBytes(32).toString("hex");
  const file = join(folder, `${day}-${sha256(countsFile).slice(-16)}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stats = lstatSync(folder);
    const isPrivate = !process.getuid || (stats.uid === process.getuid() && (stats.mode & 0o077) === 0);
    if (!stats.isDirectory() || !isPrivate) return fresh;
    for (const name of readdirSync(folder)) if (name < day) rmSync(join(folder, name), { force: true });
    if (!existsSync(file)) writeFileSync(file, fresh, { flag: "wx", mode: 0o600 });
    return readFileSync(file, "utf8") || fresh;
  } catch (error) {
    if (!codeOf(error)) throw error;
    // A key that is only in this process costs no more than a second count for a client that returns after a restart.
    return fresh;
  }
}
