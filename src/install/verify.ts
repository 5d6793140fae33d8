import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, SkillgaugeError } from "../core/errors.ts";
import { compareText } from "../core/text.ts";
import { type Change, compare } from "./installed.ts";
import { findSkills, skillFoldersIn } from "./loaded/find.ts";
import type { Warn } from "./loaded/settings.ts";
import { LOCK_FILE, toLockPath } from "./lock.ts";
import {
  findLocks,
  type Installed,
  isSelected,
  nearestLocks,
  noLock,
  readInstalled,
  type Selection,
  select,
  shownPath,
} from "./locks.ts";
import { realPath, type Surroundings } from "./paths.ts";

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
  /** The skills' folders that no lock names, such as those from `install.sh`. They cannot be checked. */
  unlocked: string[];
}

export const HOW_TO_RECORD =
  "To record one, run `skillgauge add SOURCE NAME` for it: the same files are left as they are.";

/** Compares each installed folder with its lock. It needs no network and writes nothing. */
export function verify(options: Surroundings & Selection & Warn): VerifyReport {
  const locks = nearestLocks(options);
  const installed = select(readInstalled(locks, options), options);
  const unlocked = unlockedSkills(installed, options);
  const hasLock = locks.some(({ scope }) => scope === (options.scope ?? "project"));
  // An empty lock of the user's must not make the check pass in a project that has none.
  if (installed.length === 0 && !hasLock) {
    const found =
      unlocked.length > 0
        ? [`In no lock: ${unlocked.slice(0, 10).join(", ")}${unlocked.length > 10 ? ", …" : "."}`, HOW_TO_RECORD]
        : [];
    throw noLock(options, ["Run this in the folder where `skillgauge add` was run.", ...found]);
  }
  if (!hasLock && !options.scope)
    options.warn?.(`There is no ${LOCK_FILE} in ${options.cwd}, so only your global installs are checked.`);
  const skills = installed.map((each): VerifyReport["skills"][number] => {
    const { name, source, digest, files } = each.entry;
    const path = shownPath(each, options);
    if (!existsSync(each.target)) return { path, name, source, digest, status: "missing", changes: [] };
    try {
      const { changes } = compare(each.target, files);
      return { path, name, source, digest, status: changes.length > 0 ? "changed" : "intact", changes };
    } catch (cause) {
      throw new SkillgaugeError("skill-unreadable", `Cannot read ${path}: ${messageOf(cause)}`, "Make it readable.");
    }
  });
  skills.sort((a, b) => compareText(a.path, b.path));
  return { schema_version: 1, ok: skills.every(({ status }) => status === "intact"), skills, unlocked };
}

/** In the agents' folders, and beside what a lock names. */
function unlockedSkills(installed: Installed[], options: Surroundings & Selection): string[] {
  const known = new Set(readInstalled(findLocks(options), options).map(({ target }) => realPath(target)));
  const loaded = findSkills(options).flatMap(({ folder: target, root: { scope } }) =>
    scope !== "plugin" && isSelected({ scope, target }, options) && existsSync(target) ? target : [],
  );
  const beside = [...new Set(installed.map(({ target }) => dirname(target)))].flatMap(skillFoldersIn);
  const paths = [...loaded, ...beside].filter((folder) => !known.has(realPath(folder)));
  return [...new Set(paths.map((folder) => toLockPath(folder, options)))].sort();
}
