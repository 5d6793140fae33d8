import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, relative, sep } from "node:path";
import { codeOf, messageOf, SkillgaugeError } from "./errors.ts";

/** A file as plain data, so that it can travel in a trial. */
export interface FileData {
  /** Relative, with `/`. */
  path: string;
  /** Text with LF line ends, or base64. */
  content: string;
  encoding: "utf8" | "base64";
  executable?: boolean;
}

/** A comment near the start of each report. A report left in a skill's folder holds its criteria, and is no part of it. */
export const REPORT_MARK = "<!-- Written by skillgauge -->";

/** Whether `path` is `root` or lies below it. Both are absolute, and links are not followed. */
export function isInside(root: string, path: string): boolean {
  const route = relative(root, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Changes whenever the file is written, replaced or removed. */
export function fileVersion(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}

/** Replaces a file in one step: a reader, a crash or a full disk never meets half of it. */
export function writeFileAtomic(path: string, data: string | Uint8Array): void {
  const temporary = `${path}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(temporary, data, { flag: "wx", flush: true });
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch (error) {
    throw writeError(path, error);
  }
}

/** The same for a user's own file, whose permissions must stay. */
export function rewriteFile(path: string, data: Uint8Array): void {
  const { mode } = statSync(path);
  writeFileAtomic(path, data);
  chmodSync(path, mode);
}

export const IGNORE_FILE = ".skillgauge/.gitignore";

/** Keeps its folder out of git. `path` is `IGNORE_FILE`, as the caller has found it safe to write. */
export function writeIgnoreFile(path: string): void {
  if (!existsSync(path)) writeFileAtomic(path, "*\n");
}

export function writeJsonAtomic(path: string, value: unknown): void {
  writeFileAtomic(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** `reword` adapts the usual hint to the command. */
export function writeError(path: string, cause: unknown, reword = (hint: string): string => hint): SkillgaugeError {
  const [code, reason, hint] = ["ENOSPC", "EDQUOT", "SQLITE_FULL"].includes(codeOf(cause) ?? "")
    ? ["disk-full", "the disk is full.", "Free some space and run the same command again."]
    : ["cannot-write", messageOf(cause), "Make the folder writable, or name another with --out DIR."];
  return new SkillgaugeError(code, `Cannot write ${path}: ${reason}`, reword(hint), { cause });
}
