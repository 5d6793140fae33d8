// @ts-check
import { lstatSync, realpathSync } from "node:fs";
import { isAbsolute, join, posix, relative, sep } from "node:path";

export const MAX_FILE_BYTES = 1024 * 1024;
const MAX_PATH_LENGTH = 1024;

/** @type {Record<string, string>} */
const CAUSES = {
  ENOENT: "there is no such file",
  ENOTDIR: "part of the path is a file, not a folder",
  EEXIST: "part of the path is a file, not a folder",
  EISDIR: "it is a folder",
  ENXIO: "it is not a regular file",
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  ENAMETOOLONG: "the path is too long",
  ENOSPC: "the disk is full",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text",
};

/**
 * Where `path` really leads, and its tidy relative name. Throws if that is not inside the working directory.
 * @param {string} workingDirectory
 * @param {string} path
 */
export function confine(workingDirectory, path) {
  if (path === "" || path.includes("\0")) throw new Error("that is not a file name");
  if (path.length > MAX_PATH_LENGTH) throw new Error(CAUSES.ENAMETOOLONG);
  // A backslash separates on every system, so that a path means the same everywhere.
  const name = posix.normalize(path.replaceAll("\\", "/"));
  if (/^(\/|[A-Za-z]:)/.test(name)) throw new Error("the path must be relative to the working directory");
  if (name === ".." || name.startsWith("../")) throw new Error("it is outside the working directory");
  if (name.endsWith("/")) throw new Error(CAUSES.EISDIR);
  const root = resolved(workingDirectory);
  if (root === null) throw new Error("the working directory does not exist");
  let real = root;
  for (const part of name.split("/")) {
    real = join(real, part);
    if (!lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
    // A dangling link gets the same answer as one that leaves, so that nothing is learnt about the outside.
    const target = resolved(real);
    if (target === null || leaves(root, target)) throw new Error("a link leads outside the working directory");
    real = target;
  }
  return { real, name };
}

/**
 * A failure in words of our own: the system's would hold the absolute path, which differs between runs.
 * @param {string} verb
 * @param {string} path
 * @param {unknown} error
 * @returns {{ success: false, error: string }}
 */
export function failure(verb, path, error) {
  const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
  const cause = code === undefined ? message : (CAUSES[code] ?? `the system reported ${code}`);
  return { success: false, error: `Cannot ${verb} ${JSON.stringify(path.slice(0, 200))}: ${cause}.` };
}

/** @param {string} path */
function resolved(path) {
  try {
    return realpathSync.native(path);
  } catch {
    return null;
  }
}

/**
 * @param {string} root
 * @param {string} path
 */
function leaves(root, path) {
  const route = relative(root, path);
  return route === ".." || route.startsWith(`..${sep}`) || isAbsolute(route);
}
