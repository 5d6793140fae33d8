import { isUtf8 } from "node:buffer";
import {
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
const NOT_WORK = /(?:^|\/)(?:\.git|node_modules|__pycache__)\//;

/** A private folder for one trial. Nothing is put on disk until `directory` is first asked for. */
export interface Workspace {
  directory(): string;
  changes(): Changes;
}

export interface Changes {
  /** Made or changed, sorted by path. */
  files: FileData[];
  /** The paths of the given files that are gone. */
  deleted: string[];
  /** The paths of the changed files past the limits. */
  omitted: string[];
}

const NO_CHANGES: Changes = { files: [], deleted: [], omitted: [] };

/** Runs `work` with a workspace that starts with `files`, and removes it afterwards. */
export async function withWorkspace<T>(files: FileData[], work: (workspace: Workspace) => Promise<T>): Promise<T> {
  let root: string | undefined;
  const directory = (): string => {
    if (root === undefined) {
      root = realpathSync(mkdtempSync(join(tmpdir(), "skillgauge-")));
      placeFiles(root, files);
    }
    return root;
  };
  try {
    return await work({ directory, changes: () => (root ? changedFiles(root, files) : NO_CHANGES) });
  } finally {
    if (root) rmSync(root, { recursive: true, force: true });
  }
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

/** What differs under `root` from `before`. A link is never followed: an arm could point one anywhere. */
export function changedFiles(root: string, before: FileData[]): Changes {
  const original = new Map(before.map((file) => [file.path, file]));
  const files: FileData[] = [];
  const omitted: string[] = [];
  const visit = (folder: string): void => {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true }).sort((a, b) =>
      compareText(a.name, b.name),
    )) {
      const path = folder + entry.name;
      if (entry.isDirectory() && !NOT_WORK.test(`${path}/`)) visit(`${path}/`);
      if (!entry.isFile()) continue;
      const given = original.get(path);
      original.delete(path);
      const { size } = lstatSync(join(root, path));
      const givenSize = given && Buffer.byteLength(given.content, given.encoding);
      if (size !== givenSize && (size > MAX_FILE_BYTES || files.length >= MAX_FILES)) {
        omitted.push(path);
        continue;
      }
      const bytes = readFileSync(join(root, path));
      if (!given || !bytes.equals(Buffer.from(given.content, given.encoding))) files.push(asFileData(path, bytes));
    }
  };
  visit("");
  const deleted = [...original.keys()].filter((path) => !NOT_WORK.test(path));
  return { files: files.sort((a, b) => compareText(a.path, b.path)), deleted: deleted.sort(compareText), omitted };
}

function asFileData(path: string, bytes: Buffer): FileData {
  return isUtf8(bytes) && !bytes.includes(0)
    ? { path, content: toLf(bytes.toString("utf8")), encoding: "utf8" }
    : { path, content: bytes.toString("base64"), encoding: "base64" };
}
