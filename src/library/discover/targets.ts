import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import { getOrCreate } from "../../core/memo.ts";
import { plural } from "../../core/text.ts";
import { isWithin, lineage, type Tree } from "./tree.ts";

export interface Named {
  skills: { id: string; name: string }[];
  unloadable: { id: string }[];
}

/** What a user named. `path` is real, and `null` where no such file or folder exists. */
interface NamedTarget {
  text: string;
  path: string | null;
}

const ROOT_MARKERS = ["skillgauge.yaml", "tiers.yaml", ".git"];

function folderOf(path: string): string {
  return statSync(path).isDirectory() ? path : dirname(path);
}

/** The nearest folder at or above this one that holds one of the names. */
export function folderHolding(start: string, names: string[]): string | null {
  for (let folder = start; ; folder = dirname(folder)) {
    if (names.some((name) => existsSync(join(folder, name)))) return folder;
    if (folder === dirname(folder)) return null;
  }
}

export function locate(texts: string[], cwd: string): { root: string; targets: NamedTarget[] } {
  const real = (path: string): string | null => (existsSync(path) ? realpathSync.native(path) : null);
  const targets = texts.map((text) => ({ text, path: real(resolve(cwd, text)) }));
  const starts = targets.map(({ text, path }) => {
    // An id or a name belongs to the library around the current folder, which an absolute path cannot mean.
    const start = path ?? (/^(\/|\.\.[/\\]|[A-Za-z]:[/\\])/.test(text) ? null : real(cwd));
    if (start === null) throw notFound(text, resolve(cwd, text));
    return folderOf(start);
  });
  const marked = starts.map((start) => folderHolding(start, ROOT_MARKERS));
  const roots = [...new Set(starts.map((start, index) => marked[index] ?? start))];
  const [root = cwd, other] = roots;
  if (other === undefined) return { root, targets };
  // What a shell makes of `skills/*` where nothing marks the root.
  if (marked.every((found) => found === null) && roots.every((found) => dirname(found) === dirname(root))) {
    return { root: dirname(root), targets };
  }
  throw new SkillgaugeError(
    "several-libraries",
    `The paths are in different libraries: ${root} and ${other}.`,
    "Run the command once for each, or put a skillgauge.yaml in a folder that holds them all.",
  );
}

function notFound(text: string, path: string): SkillgaugeError {
  const dangling = existsSync(dirname(path)) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return new SkillgaugeError(
    "path-not-found",
    dangling ? `${text} is a broken link.` : `${text} does not exist, and no skill has that id or name.`,
    "Name a folder that holds skills, a SKILL.md, or a skill's id or name. `skillgauge catalog` lists them.",
  );
}

/** Gives the ids that an id or a name may mean. A folder's name counts where no skill has the name. */
export function skillFinder({ skills, unloadable }: Named): (text: string) => string[] {
  const ids = new Set([...skills, ...unloadable].map(({ id }) => id));
  const byName = groupIds(skills.map(({ id, name }) => [name, id]));
  const byFolder = groupIds([...ids].map((id) => [posix.basename(id), id]));
  return (text) => {
    const id = posix.normalize(text.replaceAll("\\", "/")).replace(/\/SKILL\.md$|\/$/i, "");
    const key = text.normalize("NFKC");
    return ids.has(id) ? [id] : (byName.get(key) ?? byFolder.get(key) ?? []);
  };
}

function groupIds(pairs: [string, string][]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const [name, id] of pairs) getOrCreate(groups, name.normalize("NFKC"), () => []).push(id);
  return groups;
}

export function someOf(ids: string[]): string {
  return `${plural(ids.length, "skill")}: ${ids.slice(0, 5).join(", ")}${ids.length > 5 ? ", …" : ""}`;
}

/** The ids that the targets name. `aliases` maps each linked folder to the real one. */
export function select(named: Named, targets: NamedTarget[], tree: Tree, aliases: Map<string, string>): Set<string> {
  const ids = new Set([...named.skills, ...named.unloadable].map(({ id }) => id));
  let find: ((text: string) => string[]) | undefined;
  const selected = targets.flatMap(({ text, path }) => {
    if (path !== null) {
      const place = tree.relative(path);
      const folders = [place, ...[...aliases].filter(([link]) => isWithin(place, link)).map(([, real]) => real)];
      const below = [...ids].filter((id) => folders.some((folder) => isWithin(folder, id)));
      if (below.length > 0) return below;
      const owner = lineage(place).find((folder) => ids.has(folder));
      if (owner !== undefined) return [owner];
    }
    find ??= skillFinder(named);
    const found = find(text);
    if (found.length > 1) {
      const message = `"${text}" is the name of ${someOf(found)}.`;
      throw new SkillgaugeError("ambiguous-name", message, "Name the one that you mean by its id.");
    }
    if (found.length === 0 && path === null) throw notFound(text, resolve(tree.root, text));
    return found;
  });
  return new Set(selected.sort());
}
