import { existsSync } from "node:fs";
import { messageOf, SkillgaugeError } from "../core/errors.ts";
import { type Change, changesIn } from "./installed.ts";
import { fromLockPath, LOCK_FILE, type Place, readLock } from "./lock.ts";

export interface VerifyReport {
  schema_version: 1;
  ok: boolean;
  skills: {
    path: string;
    name: string;
    source: string;
    digest: string;
    status: "intact" | "changed" | "missing";
    changes: Change[];
  }[];
}

/** Compares each installed folder with the lock. It needs no network and writes nothing. */
export function verify(place: Place): VerifyReport {
  const lock = readLock(place.cwd);
  if (!lock) {
    const message = `There is no ${LOCK_FILE} in ${place.cwd}.`;
    throw new SkillgaugeError("no-lock", message, "Run this in the folder where `skillgauge add` was run.");
  }
  const skills = lock.skills.map(({ path, name, source, digest, files }): VerifyReport["skills"][number] => {
    const folder = fromLockPath(path, place);
    if (!existsSync(folder)) return { path, name, source, digest, status: "missing", changes: [] };
    try {
      const changes = changesIn(folder, files);
      return { path, name, source, digest, status: changes.length > 0 ? "changed" : "intact", changes };
    } catch (cause) {
      throw new SkillgaugeError("skill-unreadable", `Cannot read ${path}: ${messageOf(cause)}`, "Make it readable.");
    }
  });
  return { schema_version: 1, ok: skills.every(({ status }) => status === "intact"), skills };
}
