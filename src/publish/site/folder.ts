import { randomUUID } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf, SkillgaugeError } from "../../core/errors.ts";
import { isInside, writeError } from "../../core/files.ts";
import { SITE_MARKER } from "../../library/discover/tree.ts";

const ANOTHER = "Name a new or empty folder with --dest DIR.";

/** What a host or a checkout keeps in a published folder. A rebuild leaves them there. */
const KEPT = [".git", "CNAME"];

/**
 * Has `fill` write a site into a new folder beside `dest`, which then takes its place: a failed build leaves the old
 * site whole. `sources` are folders that the replacement must not swallow.
 */
export async function replaceSite(
  dest: string,
  sources: string[],
  fill: (folder: string) => Promise<void>,
): Promise<void> {
  const target = existsSync(dest) ? realpathSync(dest) : dest;
  const fresh = join(dirname(target), `.${basename(target)}-${randomUUID().slice(0, 8)}`);
  try {
    requireReplaceable(target, sources);
    mkdirSync(fresh, { recursive: true });
    try {
      writeFileSync(
        join(fresh, SITE_MARKER),
        "`skillgauge site` made this folder, and replaces it whole on each build.\n",
      );
      await fill(fresh);
      swap(fresh, target);
    } finally {
      rmSync(fresh, { recursive: true, force: true });
    }
  } catch (error) {
    if (error instanceof SkillgaugeError || !codeOf(error)) throw error;
    throw writeError(dest, error, (hint) => hint.replace("--out", "--dest"));
  }
}

function requireReplaceable(target: string, sources: string[]): void {
  if (!existsSync(target)) return;
  const refuse = (cause: string): SkillgaugeError =>
    new SkillgaugeError("dest-in-use", `${target} ${cause}, so it was not replaced.`, ANOTHER);
  if (!statSync(target).isDirectory()) throw refuse("is not a folder");
  if (sources.some((source) => existsSync(source) && isInside(target, realpathSync(source))))
    throw refuse("holds the library or its measurements");
  const names = readdirSync(target);
  if (!names.includes(SITE_MARKER) && names.some((name) => !KEPT.includes(name)))
    throw refuse("holds files that `skillgauge site` did not write");
}

function swap(fresh: string, target: string): void {
  if (!existsSync(target)) {
    renameSync(fresh, target);
    return;
  }
  // A mount point cannot be renamed, and a shell would be left standing in a deleted folder.
  if (statSync(target).dev !== statSync(fresh).dev || isInside(target, process.cwd())) {
    for (const name of readdirSync(target).filter((item) => item !== SITE_MARKER && !KEPT.includes(item)))
      rmSync(join(target, name), { recursive: true });
    cpSync(fresh, target, { recursive: true });
    return;
  }
  const old = `${fresh}-old`;
  renameSync(target, old);
  try {
    renameSync(fresh, target);
  } catch (error) {
    renameSync(old, target);
    throw error;
  }
  for (const name of KEPT) if (existsSync(join(old, name))) renameSync(join(old, name), join(target, name));
  rmSync(old, { recursive: true });
}
