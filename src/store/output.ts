import { lstatSync } from "node:fs";
import { join } from "node:path";
import { SkillgaugeError } from "../core/errors.ts";

/** A path under the output folder. A library's files never set an output path, so no part of it may be a link. */
export function outputPath(out: string, relativePath: string): string {
  let path = out;
  for (const part of relativePath.split("/")) {
    path = join(path, part);
    if (isLink(path)) {
      throw new SkillgaugeError(
        "output-is-link",
        `${path} is a link, and skillgauge does not write through links.`,
        "Remove the link, or name another folder with --out DIR.",
      );
    }
  }
  return path;
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  } catch {
    // The write that follows reports an unusable path, with its cause.
    return false;
  }
}
