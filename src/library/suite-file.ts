import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { describeDiagnostic } from "../core/diagnostic.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { isInside } from "../core/files.ts";
import type { AgentSkill } from "../core/skill.ts";
import { type Hider, Ignored } from "./discover/ignored.ts";
import { Tree } from "./discover/tree.ts";
import { SUITE_AREA } from "./discover/workspaces.ts";
import { type Library, layoutOf } from "./library.ts";
import type { SuiteOwner } from "./suites/context.ts";
import { attachSuiteFile } from "./suites/suites.ts";

/** Stands in for the skill of a suite that has none. */
const NO_SKILL = { id: ".", name: "", file: "SKILL.md", body: "" };

/** Outside a library, a suite's inputs come from its folder, or from the one above a folder such as `evals`. */
function readOutside(real: string, skill: AgentSkill | undefined, skills: AgentSkill[], ignored?: Hider): SuiteOwner {
  const folder = dirname(real);
  const tree = new Tree(SUITE_AREA.test(basename(folder)) ? dirname(folder) : folder);
  const reader: SuiteOwner = { ...NO_SKILL, ...skill, id: ".", file: "SKILL.md", suite: null, diagnostics: [] };
  attachSuiteFile({ tree, ignored: ignored ?? new Ignored(tree) }, reader, tree.relative(real), skills);
  return reader;
}

/** The suite in the file at an absolute path, whether or not git ignores it. */
export function readLoneSuite(path: string, skill: AgentSkill, skills: AgentSkill[]): SuiteOwner {
  return readOutside(existsSync(path) ? realpathSync.native(path) : path, skill, skills, { hides: () => false });
}

/** The suite in the file at a real path, which may lie anywhere, as it is for one skill or for none. */
export function readSuiteFile(library: Library, skill: AgentSkill | undefined, real: string): SuiteOwner {
  const [first] = library.skills;
  if (!first || !isInside(library.root, real)) return readOutside(real, skill, library.skills);
  const layout = layoutOf(library, skill ?? first);
  const reader: SuiteOwner = { ...(skill ?? NO_SKILL), suite: null, diagnostics: [] };
  for (const own of attachSuiteFile(layout, reader, layout.tree.relative(real), library.skills))
    layout.withheld.add(own);
  return reader;
}

/** Gives each selected skill the suite in `file`, in place of its own. */
export function useSuiteFile(library: Library, file: string): void {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new SkillgaugeError(
      "path-not-found",
      `--suite ${file} is not a file.`,
      "Name a suite file, such as evals/evals.json.",
    );
  const real = realpathSync.native(file);
  for (const skill of library.skills.filter(({ id }) => library.selected.has(id))) {
    const { suite, diagnostics } = readSuiteFile(library, skill, real);
    if (!suite)
      throw new SkillgaugeError(
        "suite-unreadable",
        `--suite ${file} cannot be used.`,
        diagnostics.map(describeDiagnostic),
      );
    skill.suite = suite;
    skill.diagnostics = [...skill.diagnostics.filter(({ code }) => !code.startsWith("suite-")), ...diagnostics];
  }
}
