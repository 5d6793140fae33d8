import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { watch } from "chokidar";
import { messageOf } from "../../core/errors.ts";
import { isInside } from "../../core/files.ts";
import { NEVER_READ, SITE_MARKER } from "../../library/discover/tree.ts";

/** Each commit adds a line to it, and may change the date of a skill. */
const COMMITS = ".git/logs/HEAD";

/** Calls `changed` when anything that a build reads changes below one of `folders`. It gives the way to stop. */
export async function watchFolders(
  folders: string[],
  changed: () => void,
  warn: (message: string) => void,
): Promise<() => Promise<void>> {
  const isRead = (folder: string, path: string): boolean => {
    const names = relative(folder, path).split(sep);
    const isUnread = names.some((name) => NEVER_READ.has(name));
    return isInside(folder, path) && (!isUnread || `${COMMITS}/`.startsWith(`${names.join("/")}/`));
  };
  const watcher = watch([...new Set(folders)], {
    ignoreInitial: true,
    // A link that is followed leads to a file of the library, which is watched where it lies.
    followSymlinks: false,
    ignorePermissionErrors: true,
    ignored: (path, stats) =>
      !folders.some((folder) => isRead(folder, path)) ||
      (stats?.isDirectory() === true && existsSync(join(path, SITE_MARKER))),
  });
  let warned = false;
  watcher.on("all", changed).on("error", (error) => {
    if (!warned) warn(`Some changes will be missed: ${messageOf(error)}. Start again with CHOKIDAR_USEPOLLING=1.`);
    warned = true;
  });
  await new Promise<void>((ready) => watcher.once("ready", ready));
  return () => watcher.close();
}
