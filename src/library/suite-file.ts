import { realpathSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { describeDiagnostic } from "../core/diagnostic.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { AgentSkill } from "../core/skill.ts";
import { Ignored } from "./discover/ignored.ts";
import { Tree } from "./discover/tree.ts";
import { SUITE_AREA } from "./discover/workspaces.ts";
import { type Library, layoutOf } from "./library.ts";
import { attachSuiteFile } from "./suites/suites.ts";

/**
 * Gives each selected skill the suite in `file`, which may lie anywhere, in place of its own. Outside the library, its
 * inputs come from its folder, or from the one above a folder such as `evals`.
 */
export function useSuiteFile(library: Library, file: string): void {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new SkillgaugeError(
      "path-not-found",
      `--suite ${file} is not a file.`,
      "Name a suite file, such as evals/evals.json.",
    );
  const real = realpathSync.native(file);
  const folder = dirname(real);
  for (const skill of library.skills.filter(({ id }) => library.selected.has(id))) {
    const layout = layoutOf(library, skill);
    const path = layout.tree.relative(real);
    const reader: AgentSkill = { ...skill, diagnostics: [] };
    if (layout.tree.absolute(path) === real && !path.startsWith("../")) {
      for (const own of attachSuiteFile(layout, reader, path)) layout.withheld.add(own);
    } else {
      const tree = new Tree(SUITE_AREA.test(basename(folder)) ? dirname(folder) : folder);
      Object.assign(reader, { id: ".", file: "SKILL.md" });
      attachSuiteFile({ tree, ignored: new Ignored(tree) }, reader, tree.relative(real));
    }
    if (!reader.suite)
      throw new SkillgaugeError(
        "suite-unreadable",
        `--suite ${file} cannot be used.`,
        reader.diagnostics.map(describeDiagnostic),
      );
    skill.suite = reader.suite;
    skill.diagnostics = [...skill.diagnostics.filter(({ code }) => !code.startsWith("suite-")), ...reader.diagnostics];
  }
}
