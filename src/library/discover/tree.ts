import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { relative, sep } from "node:path";
import { codeOf } from "../../core/errors.ts";
import { isInside } from "../../core/files.ts";
import { getOrCreate } from "../../core/memo.ts";
import { causeOf } from "../parse/decode.ts";

/** A real folder of a library. Paths are from the root, with `/`, and `.` is the root. */
export interface Folder {
  path: string;
  directory: string;
  /** Names, sorted. Pipes and devices are in none of the lists. */
  files: string[];
  folders: string[];
  links: string[];
  /** The name of its skill file, which may be a link. */
  skillFile: string | undefined;
  /** It is the top of a git repository. */
  isRepository: boolean;
  /** Why it could not be listed. */
  failure: string | undefined;
}

/** Where a path really leads. `private` is inside `.git`, `node_modules` or the trial store. */
export type Target = { kind: "file" | "folder"; path: string } | { kind: "missing" | "loop" | "outside" | "private" };

/** The file that marks a folder as a built site, which is no part of the library. */
export const SITE_MARKER = ".skillgauge-site";

export const NEVER_READ = new Set([".git", "node_modules", ".skillgauge", "__pycache__", ".DS_Store"]);
const OWN_FILES = new Set(["catalog.json", "modellens.lock", "skillgauge.lock", "tiers.yaml", "skillgauge.yaml"]);

/** Whether a name, in a folder that skillgauge writes to, is its own output or configuration. */
export function isOwnName(name: string): boolean {
  return name === "measurements" || OWN_FILES.has(name);
}

/** Whether a file is a lock or a measurement, wherever `--out` put it. */
export function isOutput(path: string): boolean {
  const name = nameOf(path);
  if (name.endsWith(".lock")) return OWN_FILES.has(name);
  return /-[0-9a-f]{8}\.json$/.test(name) && `/${path}`.includes("/measurements/");
}

export function isSite(folder: Folder): boolean {
  return folder.files.includes(SITE_MARKER);
}

export function childPath(parent: string, name: string): string {
  return parent === "." ? name : `${parent}/${name}`;
}

export function parentPath(path: string): string {
  const slash = path.lastIndexOf("/");
  return slash === -1 ? "." : path.slice(0, slash);
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isWithin(folder: string, path: string): boolean {
  return folder === "." || path === folder || (path.startsWith(folder) && path[folder.length] === "/");
}

/** The path and each folder above it, ending with the root. */
export function lineage(path: string): string[] {
  const paths = [path];
  for (let at = path; at !== "."; paths.push(at)) at = parentPath(at);
  return paths;
}

/** A library's folders, each listed once and only when it is asked for. */
export class Tree {
  /** Absolute and real. */
  readonly root: string;
  readonly #folders = new Map<string, Folder>();

  constructor(root: string) {
    this.root = root;
  }

  absolute(path: string): string {
    if (path === ".") return this.root;
    return `${this.root}${this.root.endsWith(sep) ? "" : sep}${sep === "/" ? path : path.replaceAll("/", sep)}`;
  }

  relative(absolute: string): string {
    return relative(this.root, absolute).split(sep).join("/") || ".";
  }

  folder(path: string): Folder {
    return getOrCreate(this.#folders, path, () => list(path, this.absolute(path)));
  }

  /** Follows every link in a path. */
  resolve(path: string): Target {
    try {
      const real = realpathSync.native(this.absolute(path));
      if (!isInside(this.root, real)) return { kind: "outside" };
      const found = this.relative(real);
      if (found.split("/").some((name) => NEVER_READ.has(name))) return { kind: "private" };
      const stats = statSync(real);
      return stats.isDirectory() || stats.isFile()
        ? { kind: stats.isFile() ? "file" : "folder", path: found }
        : { kind: "missing" };
    } catch (error) {
      return { kind: codeOf(error) === "ELOOP" ? "loop" : "missing" };
    }
  }

  /** The absolute path of a folder's file, or `null` for a link that does not lead to a file of the library. */
  file(folder: Folder, name: string): string | null {
    const path = childPath(folder.path, name);
    return folder.links.includes(name) ? this.realFile(path) : this.absolute(path);
  }

  realFile(path: string): string | null {
    const target = this.resolve(path);
    return target.kind === "file" ? this.absolute(target.path) : null;
  }
}

function list(path: string, directory: string): Folder {
  const folder: Folder = {
    path,
    directory,
    files: [],
    folders: [],
    links: [],
    skillFile: undefined,
    isRepository: false,
    failure: undefined,
  };
  let entries: Dirent[] = [];
  try {
    entries = readdirSync(directory, { withFileTypes: true });
  } catch (error) {
    folder.failure = causeOf(error);
  }
  for (const entry of entries) {
    const { name } = entry;
    if (name === ".git") folder.isRepository = true;
    if (NEVER_READ.has(name)) continue;
    if (entry.isDirectory()) {
      folder.folders.push(name);
      continue;
    }
    if (entry.isFile()) folder.files.push(name);
    else if (entry.isSymbolicLink()) folder.links.push(name);
    if (name === "SKILL.md" || (name.length === 8 && name.toLowerCase() === "skill.md" && !folder.skillFile)) {
      folder.skillFile = name;
    }
  }
  for (const names of [folder.files, folder.folders, folder.links]) names.sort();
  return folder;
}
