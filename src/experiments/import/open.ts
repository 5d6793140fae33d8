import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import { isInside } from "../../core/files.ts";
import type { AgentSkill } from "../../core/skill.ts";
import type { Source } from "../../importers/source.ts";
import { folderHolding, ROOT_MARKERS, skillFinder, someOf } from "../../library/discover/targets.ts";
import { Tree } from "../../library/discover/tree.ts";
import { WORKSPACE_NAME } from "../../library/discover/workspaces.ts";
import { type Library, loadLibrary, onlySkill } from "../../library/library.ts";

export interface Opened {
  library: Library;
  source: Source;
  /** The folder to search, in the source's tree. */
  folder: string;
  /** The skill that `--skill` names. */
  named: AgentSkill | undefined;
}

/** The results at `path` and the library that they are for, which may be elsewhere if `skill` is a path. */
export async function openImport(path: string, skill: string | undefined, cwd: string, out?: string): Promise<Opened> {
  if (!existsSync(resolve(cwd, path)))
    throw new SkillgaugeError("path-not-found", `${path} does not exist.`, "Name a workspace, or a folder above one.");
  const real = realpathSync.native(resolve(cwd, path));
  const start = statSync(real).isDirectory() ? real : dirname(real);
  const marked = folderHolding(start, ROOT_MARKERS);
  const workspace = [start, dirname(start), dirname(dirname(start))].find((each) =>
    WORKSPACE_NAME.test(basename(each)),
  );
  // With nothing to mark a library, skill-creator's NAME-workspace lies beside the skill NAME.
  const sibling = workspace?.replace(/[-_]workspace$/i, "");
  const own = sibling && existsSync(join(sibling, "SKILL.md")) ? sibling : folderHolding(start, ["SKILL.md"]);
  const skillPath =
    skill !== undefined && existsSync(resolve(cwd, skill, "SKILL.md")) ? resolve(cwd, skill) : undefined;
  const library = await loadLibrary(skillPath ?? marked ?? own ?? start, { cwd, out });
  const tree = new Tree(isInside(library.root, start) ? library.root : (marked ?? dirname(workspace ?? start)));
  const named = skillPath
    ? onlySkill(library, realpathSync.native(skillPath))
    : skill === undefined
      ? undefined
      : byName(library, skill);
  return { library, source: { tree, skipped: [] }, folder: tree.relative(start), named };
}

function byName(library: Library, text: string): AgentSkill {
  const ids = skillFinder(library)(text);
  if (ids.length === 1) return onlySkill({ ...library, selected: new Set(ids) }, text);
  throw ids.length > 1
    ? new SkillgaugeError("ambiguous-name", `"${text}" is the name of ${someOf(ids)}.`, "Give --skill the id of one.")
    : new SkillgaugeError(
        "path-not-found",
        `No skill in ${library.root} is called ${text}.`,
        "Give --skill the path of the skill's folder.",
      );
}
