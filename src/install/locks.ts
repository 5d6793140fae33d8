import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { SKILL_FILE } from "../catalog/bundle.ts";
import { folderName } from "../catalog/discovery.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { isInside } from "../core/files.ts";
import { AGENT_NAMES, skillsFolder } from "./agents.ts";
import { fromLockPath, LOCK_FILE, type LockedSkill, type Place, readLock, toLockPath } from "./lock.ts";
import { locationOf, realPath, repositoryFolders, type Surroundings, shellWord } from "./paths.ts";

export type Scope = "project" | "user";

/** A lock's folder, as `cwd`. */
export interface Lock extends Place {
  scope: Scope;
}

/** A lock's entry, and the folder that it means. */
export interface Installed {
  lock: Lock;
  entry: LockedSkill;
  target: string;
  /** `locationOf(target)`. */
  location: string;
  /** Earlier releases recorded global installs in the project's lock. */
  scope: Scope;
}

/** Narrows a command to some of the installed skills. */
export interface Selection {
  scope?: Scope;
  /** Absolute. The user named them, so a lock may lead there. */
  folders?: string[];
}

export function userLock({ home, env }: Surroundings): Lock {
  return { cwd: resolve(home, env.XDG_CONFIG_HOME || ".config", "skillgauge"), home, scope: "user" };
}

export function projectLock({ cwd, home }: Place): Lock {
  return { cwd, home, scope: "project" };
}

/**
 * The locks that exist: the user's, then the project's from here up to the repository's root. What was added in the home
 * folder itself is loaded everywhere, so the lock there is the user's too.
 */
export function findLocks(here: Surroundings): Lock[] {
  const [user, home] = [userLock(here), realPath(here.home)];
  const folders = (repositoryFolders(here.cwd) ?? [here.cwd]).filter((cwd) => cwd !== user.cwd);
  const atHome = folders.includes(home) ? [] : [{ ...user, cwd: home }];
  const locks = [user, ...atHome, ...folders.map((cwd) => projectLock({ ...here, cwd }))];
  return locks.filter(({ cwd }) => existsSync(join(cwd, LOCK_FILE)));
}

/** The user's lock and the nearest of the project's. */
export function nearestLocks(here: Surroundings): Lock[] {
  return findLocks(here).filter((lock, index, all) => all[index - 1]?.scope !== "project" || lock.scope === "user");
}

function userFolders(here: Surroundings): string[] {
  return AGENT_NAMES.map((agent) => realPath(skillsFolder(agent, "user", here)));
}

/** Where two locks name one folder, the first has the say: a project's lock may be a stranger's. */
export function readInstalled(locks: Lock[], here: Surroundings): Installed[] {
  const global = userFolders(here);
  const owners = new Map<string, Lock>();
  return locks.flatMap((lock) =>
    (readLock(lock.cwd)?.skills ?? []).flatMap((entry) => {
      const target = fromLockPath(entry.path, lock);
      const location = locationOf(target);
      if ((owners.get(location) ?? lock) !== lock) return [];
      owners.set(location, lock);
      return { lock, entry, target, location, scope: global.includes(dirname(location)) ? "user" : lock.scope };
    }),
  );
}

export function isSelected({ scope, target }: Pick<Installed, "scope" | "target">, selection: Selection): boolean {
  const inFolder = selection.folders?.some((folder) => realPath(folder) === realPath(dirname(target))) ?? true;
  return inFolder && (selection.scope ?? scope) === scope;
}

/** Folders that the user named must hold something, or a mistyped one would pass with nothing done. */
export function select(installed: Installed[], options: Selection & Place): Installed[] {
  const selected = installed.filter((each) => isSelected(each, options));
  if (selected.length > 0 || !options.folders) return selected;
  const folders = options.folders.map((folder) => toLockPath(folder, options)).join(" or ");
  const hint = "Check --agent or --dest. To install a skill there, give `skillgauge add` its source.";
  throw new SkillgaugeError("no-skills", `The lock has no skill in ${folders}.`, hint);
}

/** Whether a word on the command line means this skill: its name, its id or its path. */
export function isNamed({ entry, location }: Installed, text: string, here: Place): boolean {
  const name = text.normalize("NFKC");
  if ([entry.name, basename(location)].some((each) => each.normalize("NFKC") === name)) return true;
  return (entry.id === text && text !== ".") || locationOf(fromLockPath(text, here)) === location;
}

export function shownPath({ lock, entry, target }: Installed, here: Place): string {
  return lock.cwd === here.cwd ? entry.path : toLockPath(target, here);
}

/** A project's lock may be a stranger's, and its reach past the project must not go unseen. */
export function warnIfGlobal(installed: Installed, here: Place & { warn(message: string): void }): void {
  if (installed.scope === "user" && installed.lock.scope === "project" && installed.lock.cwd !== realPath(here.home))
    here.warn(`This project's ${LOCK_FILE} names ${shownPath(installed, here)}, which every project loads.`);
}

export function noLock({ cwd }: Place, hint: string | string[]): SkillgaugeError {
  return new SkillgaugeError("no-lock", `There is no ${LOCK_FILE} in ${cwd}.`, hint);
}

/** Anybody may have committed a project's lock, so it leads a write only to a skill's folder, here or in an agent's. */
export function requireConfined(
  { lock, entry, location }: Installed,
  here: Surroundings,
  { folders }: Selection,
): void {
  const { id, name, path, files } = entry;
  const refuse = (cause: string, hint: string): SkillgaugeError =>
    new SkillgaugeError(
      "unsafe-lock",
      `${join(lock.cwd, LOCK_FILE)}: ${path} ${cause}.`,
      `Nothing was changed. ${hint}`,
    );
  const parent = dirname(location);
  const inAgentFolder = userFolders(here).includes(parent);
  const root = realPath(lock.cwd);
  const isSkill =
    basename(location) === folderName({ id: id ?? name, name }) &&
    files.some((file) => file.path === SKILL_FILE) &&
    ![here.cwd, here.home].some((held) => isInside(location, realPath(held))) &&
    !(
      isInside(root, parent) &&
      relative(root, parent)
        .split(sep)
        .some((part) => /^(\.git|git~1)[. ]*$/i.test(part))
    ) &&
    (basename(parent) === "skills" || !existsSync(location) || existsSync(join(location, SKILL_FILE)));
  if (!isSkill) {
    const hint = isInside(location, realPath(here.cwd))
      ? "Run this in another folder."
      : "Correct or delete that entry.";
    throw refuse(`cannot be treated as the folder of the skill ${name}`, hint);
  }
  if (lock.scope === "user" || inAgentFolder || isInside(root, parent)) return;
  if (folders?.some((folder) => realPath(folder) === parent)) return;
  const hint = `If you mean that folder, add --dest ${shellWord(parent)}. For the others, add --agent NAME or --dest DIR.`;
  throw refuse("is outside the project and your agents' skill folders", hint);
}
