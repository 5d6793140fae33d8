import { realpathSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { type Diagnostic, describeDiagnostic } from "../core/diagnostic.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { AgentSkill } from "../core/skill.ts";
import { someOf } from "../library/discover/targets.ts";
import { type LoadOptions, loadLibrary } from "../library/library.ts";
import { readSuiteFile } from "../library/suite-file.ts";
import { toOwnFormat } from "../library/suites/convert.ts";
import type { SuiteFile } from "../library/suites/schema.ts";

type Read = Pick<AgentSkill, "suite" | "diagnostics">;

async function readTarget(targets: string[], options: LoadOptions): Promise<Read> {
  const library = await loadLibrary(targets, options);
  const skills = library.skills.filter(({ id }) => library.selected.has(id));
  const path = resolve(options.cwd ?? ".", targets.length === 1 ? (targets[0] ?? ".") : ".");
  if (statSync(path, { throwIfNoEntry: false })?.isFile() && basename(path).toLowerCase() !== "skill.md") {
    const real = realpathSync.native(path);
    const owner = library.skills.find(({ suite }) => suite?.files.some((file) => resolve(library.root, file) === real));
    return readSuiteFile(library, owner ?? skills[0], real);
  }
  const withSuite = skills.filter(({ suite }) => suite);
  if (withSuite.length > 1) {
    const message = `--convert prints one suite, and there are those of ${someOf(withSuite.map(({ id }) => id))}.`;
    throw new SkillgaugeError("several-skills", message, "Name one skill, or one suite file.");
  }
  return (
    withSuite[0] ?? { suite: null, diagnostics: [...library.diagnostics, ...skills.flatMap((it) => it.diagnostics)] }
  );
}

/** One skill's suite, or one suite file, in our own format, with what reading it left out. */
export async function convert(
  targets: string[],
  options: LoadOptions,
): Promise<{ file: SuiteFile; diagnostics: Diagnostic[] }> {
  const read = await readTarget(targets, options);
  const diagnostics = read.diagnostics.filter(({ code }) => code.startsWith("suite-"));
  if (read.suite) return { file: toOwnFormat(read.suite), diagnostics };
  const hints =
    diagnostics.length > 0
      ? diagnostics.slice(0, 10).map(describeDiagnostic)
      : "Name a skill that has one, or a suite file.";
  throw new SkillgaugeError("no-suite", "There is no suite to convert.", hints);
}
