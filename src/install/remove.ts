import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { SkillgaugeError } from "../core/errors.ts";
import { isInside } from "../core/files.ts";
import { earlierVersions } from "./earlier.ts";
import type { Refusal } from "./figures.ts";
import { compare, describeChanges, isLink, isTaken } from "./installed.ts";
import { type Found, findSkills } from "./loaded/find.ts";
import { fromLockPath, type LockedSkill, toLockPath } from "./lock.ts";
import {
  findLocks,
  type Installed,
  isNamed,
  isSelected,
  readInstalled,
  requireConfined,
  type Scope,
  type Selection,
} from "./locks.ts";
import { locationOf, realPath, repositoryFolders, shellWord } from "./paths.ts";
import type { PlaceOptions } from "./place.ts";
import { unwritable } from "./swap.ts";
import { transact } from "./transaction.ts";

export interface RemovedSkill {
  name: string;
  path: string;
  /** `entry`: the folder was gone already, and only the lock still named it. */
  kind: "folder" | "link" | "entry";
  /** Where a link leads. `null` for a folder or a broken link. */
  link_target: string | null;
  refused: Refusal | null;
}

export interface RemoveReport {
  schema_version: 1;
  /** When one skill is refused, none is removed. */
  ok: boolean;
  dry_run: boolean;
  skills: RemovedSkill[];
}

type Options = PlaceOptions & Selection;

interface Candidate {
  name: string;
  target: string;
  location: string;
  scope: Scope;
}

export async function remove(names: string[], options: Options): Promise<RemoveReport> {
  const before = readInstalled(findLocks(options), options);
  const found = findSkills(options);
  const chosen = new Map<string, Candidate>();
  for (const name of names) for (const each of choose(name, before, found, options)) chosen.set(each.location, each);
  // The links to a deleted folder would be left broken.
  const folders = new Set([...chosen.keys()].filter((location) => !isLink(location) && isTaken(location)));
  const leadsThere = ({ target }: Candidate): boolean => isLink(target) && folders.has(realPath(target));
  for (const link of found
    .filter(({ plugin }) => !plugin)
    .map(candidateOf)
    .filter(leadsThere))
    if (isInside(realPath(options.home), link.location) || isInProject(link, options)) chosen.set(link.location, link);

  const candidates = [...chosen.values()];
  const earlier = await earlierVersions(before.filter(({ location }) => chosen.has(location)));
  const assessAll = (installed: Installed[]): RemovedSkill[] =>
    candidates.map((each) => {
      const path = toLockPath(each.target, options);
      const kind = isLink(each.target) ? "link" : isTaken(each.target) ? "folder" : "entry";
      const old = installed.find(({ location }) => location === each.location);
      const files = old && (earlier.get(old.location) ?? old.entry.files);
      const refused = options.force || kind !== "folder" ? null : obstacleTo(each.target, path, files);
      const leadsTo = kind === "link" && existsSync(each.target) ? toLockPath(realPath(each.target), options) : null;
      return { name: each.name, path, kind, link_target: leadsTo, refused };
    });
  let skills = assessAll(before);
  const ok = (): boolean => skills.every(({ refused }) => refused === null);
  if (ok() && !options.dryRun) {
    await transact(candidates, options, (installed) => {
      skills = assessAll(installed);
      const outermost = candidates.filter(
        ({ location }) => isTaken(location) && ![...folders].some((folder) => isInside(folder, dirname(location))),
      );
      return ok() ? outermost.map(({ location }) => ({ target: location, files: null })) : null;
    });
  }
  return { schema_version: 1, ok: ok(), dry_run: options.dryRun ?? false, skills };
}

function candidateOf({ name, folder, root }: Found): Candidate {
  return { name, target: folder, location: locationOf(folder), scope: root.scope === "project" ? "project" : "user" };
}

function isInProject({ location }: Candidate, { cwd }: Options): boolean {
  return isInside(realPath(repositoryFolders(cwd)?.at(-1) ?? cwd), location);
}

/** Every agent's copy of the skill that a name or a path means: the project's, or else the user's. */
function choose(text: string, installed: Installed[], found: Found[], options: Options): Candidate[] {
  const location = locationOf(fromLockPath(text, options));
  const matching = found.filter(
    (each) => [each.name, basename(each.folder)].includes(text) || locationOf(each.folder) === location,
  );
  const locked = installed.filter((each) => isNamed(each, text, options) && isSelected(each, options));
  const others = matching.filter(
    (each) =>
      !each.plugin &&
      isSelected(candidateOf(each), options) &&
      !locked.some((entry) => entry.location === locationOf(each.folder)),
  );
  const all = [...locked.map((each) => ({ ...each, name: each.entry.name })), ...others.map(candidateOf)];
  if (all.length === 0) throw notRemovable(text, matching.find(({ plugin }) => plugin)?.plugin);
  const scope = all.some((each) => each.scope === "project") ? "project" : "user";
  for (const each of locked) if (each.scope === scope) requireConfined(each, options, options);
  for (const each of others) if (candidateOf(each).scope === scope) requireOwnPlace(each, options);
  if (all.some((each) => each.scope !== scope))
    options.warn(`${text} is also installed for you, and that copy stays. To remove it, add --global.`);
  return all.filter((each) => each.scope === scope);
}

function notRemovable(text: string, plugin: string | undefined): SkillgaugeError {
  if (plugin === undefined)
    return new SkillgaugeError(
      "unknown-skill",
      `No skill called "${text}" is installed here.`,
      "`skillgauge list` names those that are.",
    );
  const hint = `Remove the whole plugin: claude plugin uninstall ${shellWord(plugin)}`;
  return new SkillgaugeError("plugin-skill", `${text} is a part of the Claude Code plugin ${plugin}.`, hint);
}

/** A link above the skill, which a repository may hold, must not lead a deletion to another place. */
function requireOwnPlace(found: Found, options: Options): void {
  const candidate = candidateOf(found);
  const { location, scope } = candidate;
  const isOwn = scope === "user" ? isInside(realPath(found.root.path), location) : isInProject(candidate, options);
  if (isInside(location, realPath(options.cwd)))
    throw new SkillgaugeError("dest-in-use", `${found.folder} holds the current folder.`, "Run this in another.");
  if (isOwn || options.folders?.some((folder) => realPath(folder) === dirname(location))) return;
  const message = `${found.folder} is reached through a linked folder, and is really ${location}.`;
  throw new SkillgaugeError(
    "outside-skills",
    message,
    "Nothing was changed. Delete that link, or the skill there, yourself.",
  );
}

function obstacleTo(target: string, path: string, files: LockedSkill["files"] | undefined): Refusal | null {
  const refuse = (code: string, cause: string): Refusal => ({
    code,
    message: `${path} ${cause}.`,
    hint: "Add --force to delete it.",
  });
  if (!files) return refuse("not-installed", "was not installed by `skillgauge add`, so it may be the only copy");
  try {
    const { changes, work } = compare(target, files);
    if (changes.length > 0) return refuse("local-edits", `has local edits: ${describeChanges(changes)}`);
    const [made] = work.toSorted((a, b) => Number(a.startsWith(".")) - Number(b.startsWith(".")));
    return made === undefined ? null : refuse("local-edits", `holds your own suite or results, such as ${made}`);
  } catch (error) {
    throw unwritable(target, error);
  }
}
