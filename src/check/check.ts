import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Diagnostic, describeDiagnostic } from "../core/diagnostic.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { AgentSkill } from "../core/skill.ts";
import { compareText } from "../core/text.ts";
import { readContent } from "../library/content.ts";
import { inspectLibrary, type Library } from "../library/library.ts";
import { lintListing, lintSkill } from "../library/lint.ts";
import { applySeverities } from "../library/rules.ts";
import { readTiers } from "../library/tiers-file.ts";
import { applyFixes } from "./fix.ts";
import { idleSeverities } from "./rules.ts";

export interface CheckOptions {
  /** Where relative paths, ids and names start from. */
  cwd?: string;
  /** Where the measurements and the lock are, if not at the root. */
  out?: string;
  /** Repair what is mechanical, then report what is left. */
  fix?: boolean;
}

export interface CheckedSkill {
  id: string;
  /** `null` when it does not load. */
  name: string | null;
  loadable: boolean;
  suite: { tasks: number; should_trigger: number; should_not_trigger: number } | null;
}

export interface CheckReport {
  schema_version: 1;
  /** The library's root, from which each `file` starts. */
  root: string;
  skills: CheckedSkill[];
  diagnostics: Diagnostic[];
  /** The files that `fix` changed. */
  fixed: string[];
}

/** Validates skills, suites, tiers, measurements and the lock. It calls no model, and writes only with `fix`. */
export async function check(targets: string | string[] = ".", options: CheckOptions = {}): Promise<CheckReport> {
  const library = inspectLibrary(targets, options);
  const out = resolve(options.cwd ?? ".", options.out ?? library.root);
  const report = await checkLibrary(library, out);
  const fixed = options.fix ? applyFixes(library.root, report.diagnostics) : [];
  if (fixed.length === 0) return report;
  // A target may have been the file that was just renamed, so the same skills are selected by id.
  return { ...(await checkLibrary({ ...inspectLibrary(library.root, {}), selected: library.selected }, out)), fixed };
}

async function checkLibrary(library: Library, out: string): Promise<CheckReport> {
  const { root, config, selected } = library;
  const skills = library.skills.filter(({ id }) => selected.has(id));
  const unloadable = library.unloadable.filter(({ id }) => selected.has(id));
  const hasTools = config.tools.length > 0 || [root, out].some((folder) => existsSync(join(folder, "modellens.lock")));
  if (selected.size === 0 && !hasTools && !library.diagnostics.some(({ severity }) => severity === "error")) {
    const hints = [
      "Name a folder that holds a SKILL.md at some depth.",
      ...library.diagnostics.slice(0, 5).map(describeDiagnostic),
    ];
    throw new SkillgaugeError("no-skills", `There is no skill to check in that part of ${root}.`, hints.join("\n"));
  }
  const shared = [
    library.diagnostics,
    idleSeverities(library),
    unloadable.flatMap(({ diagnostics }) => diagnostics),
    lintListing(skills),
    readTiers(library).diagnostics,
    hasTools ? await (await import("../tools/verify.ts")).verifyLock({ root, out, files: config.tools }) : [],
  ];
  const diagnostics = [
    ...skills.flatMap((skill) => lintSkill(library, skill, readContent(library, skill))),
    ...applySeverities(shared.flat(), config.severities),
  ];
  return {
    schema_version: 1,
    root,
    skills: [
      ...skills.map(summarise),
      ...unloadable.map(({ id }) => ({ id, name: null, loadable: false, suite: null })),
    ].sort((a, b) => compareText(a.id, b.id)),
    diagnostics: diagnostics.sort((a, b) => compareText(a.file, b.file) || a.line - b.line),
    fixed: [],
  };
}

function summarise({ id, name, suite }: AgentSkill): CheckedSkill {
  const positives = suite?.prompts.filter(({ shouldTrigger }) => shouldTrigger).length ?? 0;
  return {
    id,
    name,
    loadable: true,
    suite: suite && {
      tasks: suite.tasks.length,
      should_trigger: positives,
      should_not_trigger: suite.prompts.length - positives,
    },
  };
}
