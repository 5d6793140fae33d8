import { isUtf8 } from "node:buffer";
import {
  constants,
  cpSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { SkillgaugeError } from "../core/errors.ts";
import { type FileData, isInside, writeError } from "../core/files.ts";
import { compareText, toLf } from "../core/text.ts";

const MAX_FILES = 200;
const MAX_FILE_BYTES = 5 * 2 ** 20;
const MAX_OMITTED = 300;
export const NOT_WORK = /(?:^|\/)(?:\.git|node_modules|__pycache__)\//;

/** A private folder for one trial. Nothing is put on disk until `directory` is first asked for. */
export interface Workspace {
  directory(): string;
  /** Where its set-up ran. */
  alias?: string;
  changes(): Changes;
}

/** What a workspace starts with: a copy of the folder in which a set-up ran, if there was one, and these files. */
export interface Start {
  folder?: string;
  files: FileData[];
}

export interface Changes {
  /** Made or changed, sorted by path. */
  files: FileData[];
  /** The paths of the given files that are gone. */
  deleted: string[];
  /** The paths of the changed files past the limits: given ones first, and those in hidden folders last. */
  omitted: string[];
}

const NO_CHANGES: Changes = { files: [], deleted: [], omitted: [] };

/** Runs `work` with a workspace of its own, and removes it afterwards. */
export async function withWorkspace<T>(start: Start, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  let root: string | undefined;
  const directory = (): string => {
    if (root === undefined) {
      root = realpathSync(mkdtempSync(join(tmpdir(), "skillgauge-")));
      fillWorkspace(root, start);
    }
    return root;
  };
  try {
    return await work({
      directory,
      alias: start.folder,
      changes: () => (root ? changedFiles(root, start) : NO_CHANGES),
    });
  } finally {
    if (root) rmSync(root, { recursive: true, force: true });
  }
}

export function fillWorkspace(root: string, { folder, files }: Start): void {
  try {
    // Times are kept, or a build tool would start over.
    const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
    if (folder) cpSync(folder, root, { ...options, mode: constants.COPYFILE_FICLONE, filter: isCopyable });
  } catch (error) {
    throw writeError(root, error);
  }
  (folder ? replaceFiles : placeFiles)(root, files);
}

function isCopyable(path: string): boolean {
  const stats = lstatSync(path);
  return !stats.isFIFO() && !stats.isSocket();
}

/** Removes what is at a path, and any file or link that stands where one of its folders should. No link is followed. */
export function clearPath(root: string, path: string): void {
  const names = path.split("/");
  const steps = names.map((_, at) => join(root, ...names.slice(0, at + 1)));
  const first = steps.find((step) => !lstatSync(step, { throwIfNoEntry: false })?.isDirectory()) ?? join(root, path);
  if (isInside(root, first) && first !== root) rmSync(first, { recursive: true, force: true });
}

/** Places files where a command may have put anything. */
export function replaceFiles(root: string, files: FileData[]): void {
  for (const { path } of files) clearPath(root, path);
  placeFiles(root, files);
}

/** The files and links under `root`, in the order of their names. A link is never followed: an arm could point one anywhere. */
export function listEntries(root: string, skipped?: RegExp, folder = ""): { path: string; isFile: boolean }[] {
  return readdirSync(join(root, folder), { withFileTypes: true })
    .sort((a, b) => compareText(a.name, b.name))
    .flatMap((entry) => {
      const path = folder + entry.name;
      if (entry.isDirectory()) return skipped?.test(`${path}/`) ? [] : listEntries(root, skipped, `${path}/`);
      return entry.isFile() || entry.isSymbolicLink() ? [{ path, isFile: entry.isFile() }] : [];
    });
}

export function listFiles(root: string, skipped?: RegExp): string[] {
  return listEntries(root, skipped).flatMap(({ path, isFile }) => (isFile ? path : []));
}

/** How to get the bytes of each file that a workspace started with, by its path. */
export function startingFiles({ folder, files }: Start, skipped?: RegExp): Map<string, () => Buffer> {
  const prepared = folder ? listFiles(folder, skipped) : [];
  return new Map([
    ...prepared.map((path) => [path, () => readFileSync(join(folder ?? "", path))] as const),
    ...files.map(({ path, content, encoding }) => [path, () => Buffer.from(content, encoding)] as const),
  ]);
}

export function placeFiles(root: string, files: FileData[]): void {
  for (const file of files) {
    const path = resolve(root, file.path);
    if (!isInside(root, path)) {
      throw new SkillgaugeError(
        "path-escapes",
        `${file.path} leaves the workspace.`,
        "Use a relative path without `..`.",
      );
    }
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, file.content, { encoding: file.encoding, mode: file.executable ? 0o755 : 0o644 });
    } catch (error) {
      throw writeError(path, error);
    }
  }
}

/** What differs under `root` from how it started. */
export function changedFiles(root: string, start: Start): Changes {
  const original = startingFiles(start, NOT_WORK);
  const rank = (path: string): number => (wasGiven.has(path) ? 0 : path.startsWith(".") ? 2 : 1);
  const wasGiven = new Set(original.keys());
  const files: FileData[] = [];
  const omitted: string[] = [];
  for (const path of listFiles(root, NOT_WORK)) {
    const given = original.get(path)?.();
    original.delete(path);
    const { size } = lstatSync(join(root, path));
    if (size !== given?.length && (size > MAX_FILE_BYTES || files.length >= MAX_FILES)) {
      omitted.push(path);
      continue;
    }
    const bytes = readFileSync(join(root, path));
    if (!given?.equals(bytes)) files.push(asFileData(path, bytes));
  }
  const deleted = [...original.keys()].filter((path) => !NOT_WORK.test(path));
  return {
    files: files.sort((a, b) => compareText(a.path, b.path)),
    deleted: deleted.sort(compareText),
    omitted: omitted.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_OMITTED),
  };
}

export function asFileData(path: string, bytes: Buffer): FileData {
  return isUtf8(bytes) && !bytes.includes(0)
    ? { path, content: toLf(bytes.toString("utf8")), encoding: "utf8" }
    : { path, content: bytes.toString("base64"), encoding: "base64" };
}
