import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import type { Env } from "../core/environment.ts";
import { orElse } from "../core/errors.ts";
import { isInside } from "../core/files.ts";

/** Where a command runs, and for whom. */
export interface Surroundings {
  cwd: string;
  home: string;
  env: Env;
}

/** With links resolved, as far as it exists. */
export function realPath(path: string): string {
  const real = orElse(() => realpathSync.native(path), null);
  return real ?? (path === dirname(path) ? path : join(realPath(dirname(path)), basename(path)));
}

/** The same for every route to one entry of a folder. If the entry is a link, that is not followed. */
export function locationOf(path: string): string {
  return join(realPath(dirname(path)), basename(path));
}

/** A folder and those above it, nearest first. */
export function upwardsFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...upwardsFrom(dirname(folder))];
}

/** The current folder and those above it in its git repository, or `null` outside one. */
export function repositoryFolders(cwd: string): string[] | null {
  const folders = upwardsFrom(cwd);
  const root = folders.findIndex((folder) => existsSync(join(folder, ".git")));
  return root === -1 ? null : folders.slice(0, root + 1);
}

export function withTilde(path: string, home: string): string {
  return isInside(home, path) ? `~/${relative(home, path).split(sep).join("/")}` : path;
}

/** One argument of a command that a user may paste. */
export function shellWord(text: string): string {
  const [, tilde = "", rest = ""] = /^(~\/)?(.*)$/s.exec(text) ?? [];
  return /^(?!-)[\p{L}\p{N}_./:@+-]+$/u.test(rest) ? text : `${tilde}'${rest.replaceAll("'", "'\\''")}'`;
}
