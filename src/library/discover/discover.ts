import type { Diagnostic } from "../../core/diagnostic.ts";
import { LIMITS } from "../limits.ts";
import { type Report, reporter } from "../lint/rules.ts";
import { ignoreMatcher } from "./glob.ts";
import { childPath, type Folder, isSite, isWithin, parentPath, type Target, type Tree } from "./tree.ts";
import { isWorkspace, isWorkspaceInSkill, SUITE_AREA } from "./workspaces.ts";

/** A file that may be a suite: its content decides. */
export interface Candidate {
  folder: Folder;
  name: string;
  /** The skill whose folder it is in. */
  home: string | null;
  /** The outermost folder for suites that it is in, such as a skill's `evals`. */
  area: string | null;
  /** Its name says that it is a suite, so it is reported if it cannot be read. */
  declared: boolean;
  /** No suite is read from where it lies, so it is only named if it looks like one. */
  stray?: boolean;
}

interface Discovery {
  skills: Folder[];
  candidates: Candidate[];
  /** Linked folders, and the real ones that they lead to. */
  aliases: Map<string, string>;
  diagnostics: Diagnostic[];
}

interface Place {
  home: string | null;
  area: string | null;
  /** A skill file here is a suite's input. */
  fixture: boolean;
  depth: number;
}

const INPUT_FOLDER = /^(fixtures?|__fixtures__|files|inputs|testdata)$/;
const SUITE_NAME =
  /^(evals?|.+\.eval|eval[-_]queries|trigger[-_](tests|evals?|queries)|promptfooconfig)\.(jsonc?|ya?ml)$/i;
const DATA_NAME = /\.(json[cl]?|ya?ml|[ct]sv)$/i;
export const TABLE_NAME = /\.[ct]sv$/i;
/** The files that make a folder one case: of `claude plugin eval`, and of Tessl. */
const CASE_NAMES = ["case.yaml", "prompt.md"];
export const TESSL_FILE = "criteria.json";
export const HARBOR_FILE = "task.toml";

/**
 * Finds every skill file and every file that may be a suite, or those at and below the paths in `only`. It enters each
 * real folder once and follows no link.
 */
export function discover(tree: Tree, exclude: string[], only = ["."]): Discovery {
  const found: Discovery = { skills: [], candidates: [], aliases: new Map(), diagnostics: [] };
  const isExcluded = exclude.length > 0 ? ignoreMatcher(exclude) : () => false;
  const isWanted = (path: string): boolean => only.some((each) => isWithin(each, path));
  const visit = (folder: Folder, outer: Place): void => {
    const isRecorded = outer.home === null ? isWorkspace : isWorkspaceInSkill;
    if (folder.path !== "." && (isSite(folder) || isRecorded(tree, folder))) return;
    if (folder.failure || outer.depth > LIMITS.folderDepth) {
      const cause = folder.failure ?? `it is over the limit of ${LIMITS.folderDepth} folders deep`;
      const report = reporter(found.diagnostics, null, folder.path);
      report("folder-unreadable", 1, `The folder was not searched: ${cause}.`, "Fix that, or add it to exclude.");
      return;
    }
    const isSkill = folder.skillFile !== undefined && !outer.fixture;
    if (isSkill && isExcluded(childPath(folder.path, folder.skillFile ?? ""))) return;
    if (folder.skillFile !== undefined && outer.fixture) return;
    if (isSkill && isWanted(folder.path)) found.skills.push(folder);
    const place = isSkill ? { ...outer, home: folder.path, area: null } : outer;
    const candidates = candidatesIn(folder, place).filter(({ name }) => !isExcluded(childPath(folder.path, name)));
    for (const each of candidates) if (isWanted(childPath(folder.path, each.name))) found.candidates.push(each);
    for (const name of folder.links) {
      const path = childPath(folder.path, name);
      if (!isExcluded(path) && name !== folder.skillFile) noteLink(tree, path, place.home === null, found);
    }
    // The skills that a Harbor task holds are the ones that it tests.
    const suites = candidates.filter(({ declared, name }) => declared && name !== HARBOR_FILE);
    const fixture = place.fixture || (place.area !== null && suites.length > 0);
    if (suites.some(({ name }) => CASE_NAMES.includes(name) || name === TESSL_FILE)) return;
    for (const name of folder.folders) {
      const path = childPath(folder.path, name);
      if (path === "measurements" || isExcluded(path) || (place.area !== null && INPUT_FOLDER.test(name))) continue;
      if (!isWanted(path) && !only.some((each) => isWithin(path, each))) continue;
      const opens = place.area === null && SUITE_AREA.test(name) && (place.home === null || isSkill);
      const child = tree.folder(path);
      const isOwnEvals = opens && isSkill && name === "evals";
      const area = opens ? path : place.area;
      visit(child, { home: place.home, area, fixture: fixture || isOwnEvals, depth: place.depth + 1 });
    }
  };
  visit(tree.folder("."), { home: null, area: null, fixture: false, depth: 0 });
  return found;
}

export function isSuiteName(folder: string, name: string): boolean {
  return SUITE_NAME.test(name) || (name === "prompts.json" && /(^|[/\\])benchmarks$/.test(folder));
}

/** Such as `Evals`, which is no folder for suites. */
const OTHER_CASE_AREA = /^(?:E[Vv][Aa][Ll](?:[Ss]?|uations)|Benchmarks)(?:\/|$)/;
export const CASE_FILE = /^(task|prompt)\.md$/i;

function mayBeCase(name: string): boolean {
  return DATA_NAME.test(name) || CASE_FILE.test(name);
}

function candidatesIn(folder: Folder, { home, area }: Place): Candidate[] {
  const names = folder.links.length > 0 ? [...folder.files, ...folder.links].sort() : folder.files;
  const only = (name: string): Candidate[] => [{ folder, name, home, area, declared: true }];
  const isTask = names.includes(HARBOR_FILE) && names.includes("instruction.md") && home !== folder.path;
  if (isTask && (home === null || area !== null || parentPath(folder.path) === childPath(home, "tasks")))
    return only(HARBOR_FILE);
  const strays = (): Candidate[] =>
    names.filter(mayBeCase).map((name) => ({ folder, name, home, area, declared: false, stray: true }));
  const inner = home === null || home === "." ? folder.path : folder.path.slice(home.length + 1);
  if (area === null && home !== null && OTHER_CASE_AREA.test(inner)) return strays();
  // A skill's assets and references may hold example suites, which are not its own.
  if (home !== null && area === null && home !== folder.path) return [];
  if (area !== null && names.includes(TESSL_FILE) && names.includes("task.md")) return only(TESSL_FILE);
  const caseName = area !== null && /evals?$/.test(area) ? CASE_NAMES.find((name) => names.includes(name)) : undefined;
  if (caseName && area !== folder.path) return only(caseName);
  const byContent = area !== null && (home === null ? /eval\w*$/.test(area) : area === folder.path);
  const candidates: Candidate[] = [];
  for (const name of names) {
    const isData = DATA_NAME.test(name);
    if (!mayBeCase(name)) continue;
    const isTriggerSet = byContent && /trigger/i.test(name) && !/result|report/i.test(name) && !TABLE_NAME.test(name);
    const declared = isSuiteName(folder.path, name) || isTriggerSet;
    const isNamedTable = TABLE_NAME.test(name) && /trigger|prompts/i.test(name) && (area !== null || home !== null);
    if (isData && (declared || byContent || isNamedTable)) candidates.push({ folder, name, home, area, declared });
    else if (area !== null && (home !== null || /eval\w*$/.test(area)))
      candidates.push({ folder, name, home, area, declared, stray: true });
  }
  return candidates;
}

/** Links inside a skill are reported with its content, where it is known which of them count. */
function noteLink(tree: Tree, path: string, reported: boolean, found: Discovery): void {
  const target = tree.resolve(path);
  const report = reporter(reported ? found.diagnostics : [], null, path);
  if (target.kind === "file") return;
  if (target.kind !== "folder") reportLink(target.kind, report);
  else if (isWithin(target.path, parentPath(path))) reportLink("loop", report);
  else {
    found.aliases.set(path, target.path);
    const message = `This link leads to ${target.path}, whose skills are listed once, under that path.`;
    report("symlink-duplicate", 1, message, "Use that path in ids.");
  }
}

export function reportLink(kind: Exclude<Target["kind"], "file" | "folder">, report: Report): void {
  if (kind === "missing") report("symlink-broken", 1, "This link leads nowhere.", "Repair it, or remove it.");
  else if (kind === "loop")
    report("symlink-loop", 1, "This link leads back to itself, and was not followed.", "Remove it.");
  else {
    const message = "This link leaves the library's own files, and was not followed.";
    report("symlink-outside", 1, message, "Copy the files in, or run the command on the link's target.");
  }
}
