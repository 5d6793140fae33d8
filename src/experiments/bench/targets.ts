import { describeDiagnostic } from "../../core/diagnostic.ts";
import { sha256 } from "../../core/digest.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { groupBy } from "../../core/lists.ts";
import type { Column } from "../../core/measurement.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { compareText } from "../../core/text.ts";
import { readContent } from "../../library/content.ts";
import type { Library } from "../../library/library.ts";
import { applySeverities } from "../../library/lint/rules.ts";
import { rivalsOf } from "../../library/listing.ts";
import { unmeasurable } from "../../score/metrics.ts";
import { columnDigest } from "../../score/staleness.ts";
import { forkPoint, readEarlier } from "./earlier.ts";
import { NO_COMPARISON, type Scope } from "./options.ts";

/** A skill that a run takes up. */
export interface Target {
  skill: AgentSkill;
  /** The columns that the run wants. */
  columns: Column[];
  /** Under `--changed`: a rival's description changed, which is then reason enough to measure its triggers again. */
  exposed?: boolean;
  /** Under `--changed`: that is the only reason why it is here. */
  unchanged?: boolean;
  /** Under `--changed`: what fails the gate whatever is measured. */
  faults?: string[];
}

export interface Selection {
  targets: Target[];
  broken: Library["unloadable"];
  /** Under `--changed`, the names of the skills that are new or list another description. */
  relisted: string[];
}

/** The skills and columns that a run takes up. */
export async function selectTargets(library: Library, scope: Scope): Promise<Selection> {
  const { targets, broken, relisted } = await selectAll(library, scope);
  const { index, count } = scope.shard ?? { index: 1, count: 1 };
  // A skill's shard depends on its id alone, so machines agree without talking, and a new skill moves no other.
  // macOS may hand back a folder's name decomposed.
  const ours = (id: string): boolean => Number.parseInt(sha256(id.normalize()).slice(-12), 16) % count === index - 1;
  return {
    targets: targets.filter(({ skill }) => ours(skill.id)),
    broken: broken.filter(({ id }) => ours(id)),
    relisted,
  };
}

/** Names the library's suite files that belong to no skill, since any of them may be meant for one in the run. */
export function unusedSuites({ diagnostics, config }: Library): string[] {
  const unused = applySeverities(diagnostics, config.severities).filter(({ code }) => code.startsWith("suite-"));
  const more = unused.length > 10 ? [`…and ${unused.length - 10} more, which \`skillgauge check\` lists.`] : [];
  return [...unused.slice(0, 10).map(describeDiagnostic), ...more];
}

async function selectAll(library: Library, { columns, against, changed }: Scope): Promise<Selection> {
  const skills = library.skills.filter(({ id }) => library.selected.has(id));
  const broken = library.unloadable.filter(({ id }) => library.selected.has(id));
  if (changed === undefined) {
    requireWork(library, skills, broken, columns);
    return { targets: skills.map((skill) => ({ skill, columns })), broken, relisted: [] };
  }
  return readEarlier(library, await forkPoint(library.root, changed), (earlier) => {
    const before = new Map(earlier.skills.map((skill) => [skill.id, skill]));
    const edited = skills.flatMap((skill) => {
      const touched = changedColumns(library, skill, earlier, before.get(skill.id)).filter((column) =>
        columns.includes(column),
      );
      // A measurement reuses a column that is current; a comparison would pay for it again.
      const wanted = against === NO_COMPARISON ? columns : touched;
      return touched.length === 0
        ? []
        : [{ skill, columns: wanted, faults: faultsOf(library, skill, before.get(skill.id), wanted) }];
    });
    const relisted = skills
      .filter(
        ({ id, name, listing, manualOnly }) =>
          !manualOnly &&
          (before.get(id)?.listing !== listing || before.get(id)?.name !== name || before.get(id)?.manualOnly),
      )
      .map(({ name }) => name);
    const exposed =
      columns.includes("trigger") && relisted.length > 0
        ? library.skills.filter((skill) => isExposed(library, skill, relisted))
        : [];
    const targets = new Map<string, Target>(edited.map((target) => [target.skill.id, target]));
    for (const skill of exposed) {
      const own = targets.get(skill.id);
      targets.set(skill.id, {
        ...own,
        skill,
        columns: [...new Set<Column>(["trigger", ...(own?.columns ?? [])])],
        exposed: true,
        unchanged: !own,
      });
    }
    return {
      targets: [...targets.values()].sort((a, b) => compareText(a.skill.id, b.skill.id)),
      broken: broken.filter(({ id }) => !earlier.unloadable.some((old) => old.id === id)),
      relisted,
    };
  });
}

/** The ways in which a change could escape being measured. */
function faultsOf(library: Library, skill: AgentSkill, old: AgentSkill | undefined, columns: Column[]): string[] {
  const lost = columns.flatMap((column) => {
    const reason = old && !unmeasurable(column, old) ? unmeasurable(column, skill) : null;
    return reason?.code.startsWith("no-")
      ? [`Its ${column} could be measured before this change. ${reason.message}`]
      : [];
  });
  // Such a skill counts as a copy, so it is nobody's rival in a trial.
  const twin = library.skills.find(
    (other) =>
      other.description === skill.description &&
      other.name !== skill.name &&
      other.body !== skill.body &&
      !other.manualOnly,
  );
  const newlyTwinned = twin && !skill.manualOnly && old?.description !== skill.description;
  return [
    ...lost,
    ...(newlyTwinned ? [`It now has the same description as ${twin.id}, so an agent cannot choose between them.`] : []),
  ];
}

function changedColumns(library: Library, skill: AgentSkill, earlier: Library, old: AgentSkill | undefined): Column[] {
  const all: Column[] = ["trigger", "uplift"];
  if (!old) return all;
  const [now, then] = [readContent(library, skill), readContent(earlier, old)];
  return all.filter((column) => columnDigest(column, skill, now) !== columnDigest(column, old, then));
}

/** Whether a changed description is listed beside this skill, and so could take its prompts. */
function isExposed(library: Library, skill: AgentSkill, relisted: string[]): boolean {
  return !unmeasurable("trigger", skill) && rivalsOf(library, skill).some(({ name }) => relisted.includes(name));
}

function requireWork(library: Library, skills: AgentSkill[], broken: Library["unloadable"], columns: Column[]): void {
  const problems = broken.flatMap(({ diagnostics }) =>
    diagnostics.filter(({ severity }) => severity === "error").map(describeDiagnostic),
  );
  if (skills.length === 0 && problems.length > 0)
    throw new SkillgaugeError("skill-unloadable", "No skill there loads.", problems.slice(0, 10));
  if (skills.length === 0) {
    throw new SkillgaugeError(
      "no-skills",
      `No skill was found in that part of ${library.root}.`,
      "Name a folder that holds a SKILL.md, or one above it.",
    );
  }
  const reasons = skills.flatMap((skill) =>
    columns.map((column) => ({ id: skill.id, reason: unmeasurable(column, skill) })),
  );
  if (reasons.some(({ reason }) => reason === null)) return;
  const lines = [...groupBy(reasons, ({ reason }) => reason?.message)].map(([message, own]) => {
    const ids = [...new Set(own.map(({ id }) => id))];
    return `${ids.length > 2 ? `${ids[0]} and ${ids.length - 1} more` : ids.join(", ")}: ${message}`;
  });
  const more = lines.length > 10 ? [`…and ${lines.length - 10} more.`] : [];
  throw new SkillgaugeError(
    reasons[0]?.reason?.code ?? "no-suite",
    ["There is nothing to measure.", ...lines.slice(0, 10), ...more],
    "A suite goes in benchmarks/prompts.json or evals/evals.json, in the skill's folder. `skillgauge bench --draft` drafts what is missing and measures it; --dry-run prices that first.",
  );
}
