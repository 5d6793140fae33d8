import { randomUUID } from "node:crypto";
import { existsSync, lstatSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { codeOf, orElse, SkillgaugeError } from "../core/errors.ts";
import { IGNORE_FILE, isInside } from "../core/files.ts";
import { isReport, listSkillFiles } from "../library/content.ts";
import { isSuiteName } from "../library/discover/discover.ts";
import { folderHolding, locate } from "../library/discover/targets.ts";
import { isOutput, isOwnName } from "../library/discover/tree.ts";
import { layoutOf, loadLibrary } from "../library/library.ts";
import { causeOf } from "../library/parse/decode.ts";
import { inputPaths } from "../library/suites/inputs.ts";

/** Refuses, before anything is spent, a report that cannot be written or would replace a file that matters. */
export async function checkReportPaths(
  byFlag: Record<string, string | undefined>,
  targets: string[],
  out?: string,
): Promise<void> {
  const { root } = locate(targets.length > 0 ? targets : ["."], process.cwd());
  const earlier = new Map<string, string>();
  for (const [flag, given] of Object.entries(byFlag)) {
    if (!given) continue;
    const path = join(realPath(dirname(resolve(given))), basename(given));
    const [other] = [...earlier].find(([, each]) => overlaps(each, path)) ?? [];
    const cause =
      (other && `--${other} writes there too`) ??
      whyUnwritable(given, path) ??
      whyReserved(path, [root, realPath(resolve(out ?? root))]) ??
      (existsSync(path) && !isReport(path) ? await whyInLibrary(path, root) : undefined);
    if (cause) {
      const message = `--${flag} cannot write ${given}: ${cause}.`;
      throw new SkillgaugeError("cannot-write", message, `Give --${flag} another file. Nothing was run.`);
    }
    earlier.set(flag, path);
  }
}

function nearestExisting(path: string): string {
  return orElse(() => Boolean(lstatSync(path)), false) ? path : nearestExisting(dirname(path));
}

/** With links resolved, as far as it exists. */
function realPath(path: string): string {
  const existing = nearestExisting(path);
  return orElse(() => join(realpathSync.native(existing), relative(existing, path)), path);
}

/** Case is ignored, as the usual file systems of macOS and Windows ignore it. */
function overlaps(a: string, b: string): boolean {
  return isInside(a.toLowerCase(), b.toLowerCase()) || isInside(b.toLowerCase(), a.toLowerCase());
}

function whyUnwritable(given: string, path: string): string | undefined {
  const existing = nearestExisting(path);
  const stats = existing === path ? lstatSync(path) : undefined;
  if (stats?.isDirectory() || /[/\\]$/.test(given)) return "it is a folder";
  if (stats && !stats.isFile()) return "it is a link or a device";
  // Permissions do not show a read-only disk or a name that is too long. A write does.
  const folder = stats ? dirname(path) : existing;
  const probe = join(folder, `${basename(path)}.${randomUUID().slice(0, 8)}.tmp`);
  try {
    writeFileSync(probe, "", { flag: "wx" });
    rmSync(probe);
    return undefined;
  } catch (error) {
    return codeOf(error) === "ENOTDIR" ? `${folder} is not a folder` : causeOf(error);
  }
}

/** These need not exist yet: the run may be what makes them. */
function whyReserved(path: string, homes: string[]): string | undefined {
  const name = basename(path).toLowerCase();
  if (name === "skill.md") return "that is the name of a skill file";
  if (!existsSync(path) && isSuiteName(dirname(path), name)) return "that is the name of a suite";
  const own = ["measurements", IGNORE_FILE, ...["", "-wal", "-shm"].map((end) => `.skillgauge/trials.db${end}`)];
  const isOwn = homes.some((home) => own.some((each) => overlaps(join(home, each), path)));
  return isOwn || isOwnName(name) || isOutput(path) ? "skillgauge keeps its own files there" : undefined;
}

async function whyInLibrary(path: string, root: string): Promise<string | undefined> {
  const folder = folderHolding(dirname(path), ["SKILL.md", "skill.md"]);
  if (folder !== null) return `it is a file of the skill in ${folder}`;
  const library = await loadLibrary(root);
  const holds = (file: string): boolean => isInside(realPath(resolve(root, file)), path);
  if (library.config.tools.some(holds)) return "it is a tool skill";
  const owner = library.skills.find(
    (skill) =>
      holds(skill.file) ||
      orElse(() => listSkillFiles(library, skill), []).some(({ absolutePath }) => absolutePath === path),
  );
  if (owner) return `it is a file of the skill ${owner.id}`;
  if (!library.skills[0]) return undefined;
  const { tree, withheld } = layoutOf(library, library.skills[0]);
  return [...withheld, ...inputPaths(tree)].some(holds) ? "it is a file of a suite" : undefined;
}
