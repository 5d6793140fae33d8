import type { Diagnostic } from "../../core/diagnostic.ts";
import { isObject } from "../../core/json.ts";
import { getOrCreate } from "../../core/memo.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { type Candidate, HARBOR_FILE } from "../discover/discover.ts";
import type { Hider } from "../discover/ignored.ts";
import { nameOf, parentPath, type Tree } from "../discover/tree.ts";
import { reporter } from "../lint/rules.ts";
import type { SuiteOwner } from "./context.ts";
import { findCopy, replacesOwn, type SuiteCopy, suiteFileOf } from "./copies.ts";
import { quietly, recognise, type SuiteFile } from "./files.ts";
import { formatOf } from "./formats/index.ts";
import { own } from "./formats/own.ts";
import { ownerFinder } from "./owner.ts";
import { readSuite } from "./read.ts";
import { looksLikeSuite, nameUnreadFiles } from "./unread-files.ts";

/**
 * Gives each skill its suite, merged from every file that is one. Returns the files and folders that belong to suites,
 * which are no part of any skill. `out` is the output folder, which may hold drafts.
 */
export function attachSuites(
  { tree, ignored, out }: { tree: Tree; ignored: Hider; out?: string },
  skills: AgentSkill[],
  candidates: Candidate[],
  diagnostics: Diagnostic[],
): Set<string> {
  const copies = skills.flatMap((skill) => {
    const copy = out === undefined ? undefined : findCopy(tree, skill, out);
    return copy ? [{ skill, copy }] : [];
  });
  const drafts = new Set(copies.map(({ copy }) => copy.path));
  const withheld = new Set(drafts);
  const bySkill = new Map<AgentSkill, SuiteFile[]>();
  const ownersOf = ownerFinder(tree, skills);
  const unread: SuiteFile[] = [];
  const byFolder = new Map<string, Set<AgentSkill>>();
  const unmatched = new Set<string>();
  for (const candidate of candidates) {
    const file = recognise(tree, candidate);
    const { path, folder, home, area } = file;
    if (drafts.has(path) && home === null) continue;
    if (!file.format && !file.declared) {
      if (looksLikeSuite(file)) unread.push(file);
      continue;
    }
    withheld.add(path).add(home === null ? path : (area ?? (file.name === HARBOR_FILE ? folder.path : path)));
    const owners = ownersOf(file);
    for (const owner of owners) {
      getOrCreate(bySkill, owner, () => []).push(file);
      getOrCreate(byFolder, folder.path, () => new Set()).add(owner);
    }
    if (owners.length > 0 || (home !== null && !file.format)) continue;
    if (file.format) {
      const fix = "Move it into the skill's folder, or add a \"skill\" key with the skill's id.";
      const message = "This suite does not name exactly one skill that loads, so it is not used.";
      reporter(diagnostics, null, path)("suite-unmatched", 1, message, fix);
      unmatched.add(folder.path);
    } else if (area !== null || looksLikeSuite(file)) unread.push(file);
  }
  for (const { skill, copy } of copies) {
    if (!replacesOwn(tree, skill, copy)) continue;
    skill.suiteCopy = copy.path;
    bySkill.set(skill, withCopy(tree, skill, bySkill.get(skill) ?? [], copy));
  }
  for (const [skill, files] of bySkill) {
    for (const path of readSuite({ tree, ignored, skills }, skill, files)) withheld.add(path);
  }
  if (unread.length > 0)
    nameUnreadFiles({ tree, ignored, skills, unmatched, owners: byFolder, ownersOf }, unread, diagnostics);
  return withheld;
}

/** The copy takes the place of the skill's own file, so that moving it there changes no input and no digest. */
function withCopy(tree: Tree, skill: AgentSkill, files: SuiteFile[], copy: SuiteCopy): SuiteFile[] {
  const ownFile = suiteFileOf(skill);
  const place = {
    folder: tree.folder(parentPath(ownFile)),
    name: nameOf(ownFile),
    home: skill.id,
    area: null,
    declared: true,
  };
  const format = formatOf(quietly(copy)) ?? (isObject(quietly(copy).value) ? own : undefined);
  const others = files.filter(({ path }) => path !== ownFile && path !== copy.path);
  const before = others.filter(({ folder, path }) => folder.path === skill.id || path < ownFile);
  return [...before, { ...place, ...copy, format }, ...others.filter((file) => !before.includes(file))];
}

/** Gives a skill the suite in one file, in place of its own. Returns the paths that belong to that suite. */
export function attachSuiteFile(
  { tree, ignored }: { tree: Tree; ignored: Hider },
  skill: SuiteOwner,
  path: string,
  skills: AgentSkill[],
): string[] {
  const place = { folder: tree.folder(parentPath(path)), name: nameOf(path), home: null, area: null, declared: true };
  return readSuite({ tree, ignored, skills }, skill, [recognise(tree, place)]);
}
