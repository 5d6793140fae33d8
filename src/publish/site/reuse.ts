import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** A file's bytes from the last build, if it was made from the same `source`. `path` is from the site's folder. */
export type Reuse = (path: string, source: string) => Uint8Array | undefined;

/** What each file of a build was made from, by its path. */
export type Sources = Map<string, string>;

/** Reads from the build in `folder`, which was made from `last`, and notes in `next` what the new one is made from. */
export function reuseFrom(folder: string, last: Sources, next: Sources): Reuse {
  return (path, source) => {
    next.set(path, source);
    const file = join(folder, path);
    return last.get(path) === source && existsSync(file) ? readFileSync(file) : undefined;
  };
}
