import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Diagnostic, describeDiagnostic } from "../core/diagnostic.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { type AgentSkill, needsShell, type SkillContent } from "../core/skill.ts";
import { compareText } from "../core/text.ts";
import { readContent } from "../library/content.ts";
import { isShallow } from "../library/git.ts";
import { inspectLibrary, type Library } from "../library/library.ts";
import { lintListing, lintSkill } from "../library/lint/lint.ts";
import { applySeverities } from "../library/lint/rules.ts";
import { readTiers, TIERS_FILE } from "../library/tiers-file.ts";
import { suiteSize } from "../score/metrics.ts";
import { answerKeyDiagnostics } from "./answer-keys.ts";
import { applyFixes } from "./fix.ts";
import { catalogDiagnostic, idleSeverities } from "./rules.ts";
import { checkTools, hasTools } from "./tools.ts";

export interface CheckOptions {
  /** Where relative paths, ids and names start from. */
  cwd?: string;
  /** Where the measurements and the lock are, if not at the root. */
  out?: string;
  /** Repair what is mechanical, then report what is left. */
  fix?: boolean;
  /** The day by which Core's age is counted; today by default. */
  now?: Date;
}

interface CheckedSkill {
  id: string;
  /** `null` when it does not load. */
  name: string | null;
  loadable: boolean;
  suite: { tasks: number; should_trigger: number; should_not_trigger: number } | null;
}

/** The tasks that the skills' suites hold. Each is in one of the three groups. */
interface TaskCounts {
  total: number;
  as_written: number;
  /** These run as written under `--shell`. */
  need_shell: number;
  /** These lose a part or are left out, which a diagnostic with `cuts` names. */
  cut: number;
}

export interface CheckReport {
  schema_version: 1;
  /** The library's root, from which each `file` starts. */
  root: string;
  skills: CheckedSkill[];
  tasks: TaskCounts;
  diagnostics: Diagnostic[];
  /** The files that `fix` changed. */
  fixed: string[];
}

/** Validates skills, suites, tiers, measurements and the lock. It calls no model, and writes only with `fix`. */
export async function check(targets: string | string[] = ".", options: CheckOptions = {}): Promise<CheckReport> {
  const library = await inspectLibrary(targets, options);
  const out = resolve(options.cwd ?? ".", options.out ?? library.root);
  const report = await checkLibrary(library, out, options.now);
  const fixed = options.fix ? applyFixes(library.root, report.diagnostics) : [];
  if (fixed.length === 0) return report;
  // A target may have been the file that was just renamed, so the same skills are selected by id.
  const reloaded = { ...(await inspectLibrary(library.root, { out })), selected: library.selected };
  return { ...(await checkLibrary(reloaded, out, options.now)), fixed };
}

async function checkLibrary(library: Library, out: string, now: Date | undefined): Promise<CheckReport> {
  const { root, config, selected } = library;
  if (
    selected.size === 0 &&
    !hasTools(library, out) &&
    !library.diagnostics.some(({ severity }) => severity === "error")
  ) {
    const hints = [
      "Name a folder that holds a SKILL.md at some depth.",
      ...library.diagnostics.slice(0, 5).map(describeDiagnostic),
    ];
    throw new SkillgaugeError("no-skills", `There is no skill to check in that part of ${root}.`, hints);
  }
  const skills = library.skills.filter(({ id }) => selected.has(id));
  const unloadable = library.unloadable.filter(({ id }) => selected.has(id));
  const shallow = isShallow(root);
  // Each skill's files are read once, for its lints and its catalog row together, and are not kept.
  const linted = new Map<string, Diagnostic[]>();
  const contentOf = (skill: AgentSkill): SkillContent => {
    const content = readContent(library, skill);
    if (!selected.has(skill.id)) return content;
    const keys = applySeverities(answerKeyDiagnostics(skill, content), config.severities);
    linted.set(skill.id, [...lintSkill(library, skill, content), ...keys]);
    return content;
  };
  const { assigned, diagnostics: aboutTiers } = readTiers(library);
  const ofCatalog =
    assigned.size > 0 || existsSync(join(out, "measurements"))
      ? await (await import("./catalog.ts")).checkCatalog(library, { out, now, assigned, contentOf })
      : [];
  for (const skill of skills) if (!linted.has(skill.id)) contentOf(skill);
  const shared = [
    library.diagnostics,
    idleSeverities(library),
    unloadable.flatMap(({ diagnostics }) => diagnostics),
    lintListing(skills),
    aboutTiers,
    ofCatalog,
    await checkTools(library, skills, out),
    (await shallow) ? [shallowClone(assigned.size > 0 ? TIERS_FILE : ".")] : [],
  ];
  const diagnostics = [...linted.values(), applySeverities(shared.flat(), config.severities)].flat();
  return {
    schema_version: 1,
    root,
    skills: [
      ...skills.map(summarise),
      ...unloadable.map(({ id }) => ({ id, name: null, loadable: false, suite: null })),
    ].sort((a, b) => compareText(a.id, b.id)),
    tasks: countTasks(skills),
    diagnostics: diagnostics.sort((a, b) => compareText(a.file, b.file) || a.line - b.line),
    fixed: [],
  };
}

function shallowClone(file: string): Diagnostic {
  const message = "This is a shallow clone, so git cannot tell when each skill was updated, and Core needs that date.";
  const fix = "Run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`.";
  return catalogDiagnostic("shallow-clone", { skill: null, file, line: 1 }, message, fix);
}

function countTasks(skills: AgentSkill[]): TaskCounts {
  const suites = skills.flatMap(({ suite }) => suite ?? []);
  const total = suites.reduce((sum, { tasks, lostTasks = 0 }) => sum + tasks.length + lostTasks, 0);
  const whole = suites.flatMap(({ tasks, cutTasks }) => {
    const cut = new Set(cutTasks);
    return tasks.filter((_, at) => !cut.has(at));
  });
  const shell = whole.filter(needsShell).length;
  return { total, as_written: whole.length - shell, need_shell: shell, cut: total - whole.length };
}

function summarise(skill: AgentSkill): CheckedSkill {
  const { tasks, ...prompts } = suiteSize(skill);
  return { id: skill.id, name: skill.name, loadable: true, suite: skill.suite && { tasks, ...prompts } };
}
