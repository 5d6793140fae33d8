import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { type Diagnostic, describeDiagnostic } from "../../core/diagnostic.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { writeFileAtomic } from "../../core/files.ts";
import type { Model } from "../../core/model.ts";
import { type Outcome, succeed } from "../../core/outcome.ts";
import type { AgentSkill, TriggerPrompt } from "../../core/skill.ts";
import { excerpt } from "../../core/text.ts";
import { type Library, reloadSkill } from "../../library/library.ts";
import { reviewSuite } from "../../library/lint/review/review.ts";
import { applySeverities } from "../../library/lint/rules.ts";
import { nearestSkills } from "../../library/rivals.ts";
import { suiteFileOf } from "../../library/suites/copies.ts";
import type { Examples } from "./examples.ts";
import { draftFileOf, readSuiteText, withDraft, writeCopy } from "./file.ts";
import {
  type Counts,
  countsOf,
  type Drafted,
  type Drafter,
  draftParts,
  type Items,
  isReviewed,
  itemsOf,
  totalOf,
} from "./rounds.ts";
import { type Dropped, PARTS } from "./wording.ts";

const DEFAULT_TASKS = 20;
const DEFAULT_PROMPTS = 10;
const DROPS_SHOWN = 5;
/** Beyond any suite's run numbers, so that prompts to tune on are never a stored copy of those that test the result. */
const PRACTICE_RUN = 100_000;

export interface DraftOptions {
  tasks?: number;
  /** For each side. */
  prompts?: number;
  /** Also add to a list that has some items, but fewer than asked for. */
  topUp?: boolean;
  /** Replace the lists in `benchmarks/prompts.json`. */
  force?: boolean;
  /** Write the file below this folder, and leave the library untouched. */
  out?: string;
  /** Have the model verify the near misses and the criteria, and write checks. */
  review?: boolean;
  examples?: Examples;
  /** Added to each call's run number. */
  runOffset?: number;
  onEvent?: Emit;
}

export interface Draft {
  /** The file written, absolute. */
  path: string;
  /** The skill with its new suite. */
  skill: AgentSkill;
  wanted: Counts;
  added: Counts;
  /** The checks of the tasks added. */
  checks: number;
  dropped: Dropped[];
  /** The near misses and tasks added on which the model gave no verdict, or was asked for none. */
  unreviewed: number;
  /** What the whole suite still fails in review. */
  diagnostics: Diagnostic[];
}

export function draftSize({
  tasks = DEFAULT_TASKS,
  prompts = DEFAULT_PROMPTS,
}: DraftOptions): Record<"tasks" | "prompts", number> {
  return { tasks, prompts };
}

/** How many items each list needs; all 0 when nothing is missing. It throws if a draft could not be written. */
export function planDraft(skill: AgentSkill, options: DraftOptions = {}): Counts {
  const { tasks, prompts, topUp = false, force = false } = { ...options, ...draftSize(options) };
  const own = draftFileOf(skill);
  const unreadable = skill.diagnostics.find(
    ({ code, file }) => code === "suite-unreadable" && !(force && file === own),
  );
  if (unreadable) {
    const hint = `Correct it first${unreadable.file === own ? ", or replace it with --force" : ""}.`;
    throw new SkillgaugeError(unreadable.code, describeDiagnostic(unreadable), hint);
  }
  const { prompts: keptPrompts, tasks: keptTasks } = keptItems(skill, options);
  const side = (shouldTrigger: boolean): number =>
    keptPrompts.filter((it) => it.shouldTrigger === shouldTrigger).length;
  const lack = (have: number, want: number): number => (have === 0 || topUp ? Math.max(0, want - have) : 0);
  const perSide = skill.manualOnly ? 0 : prompts;
  const wanted = {
    should_trigger: lack(side(true), perSide),
    should_not_trigger: lack(side(false), perSide),
    tasks: lack(keptTasks.length, tasks),
  };
  if (totalOf(wanted) > 0) readSuiteText(skill, force);
  return wanted;
}

export function keptItems(skill: AgentSkill, { force }: DraftOptions): Items {
  const { prompts = [], tasks = [] } = skill.suite ?? {};
  const stays = ({ source }: Items["prompts" | "tasks"][number]): boolean =>
    !force || source.file !== draftFileOf(skill);
  return { prompts: prompts.filter(stays), tasks: tasks.filter(stays) };
}

export function drafterFor(skill: AgentSkill, library: Library, model: Model, options: DraftOptions): Drafter {
  const { review, examples, runOffset = 0 } = options;
  const existing = keptItems(skill, options);
  // Adding to a suite must not draw the stored replies that it was drafted from.
  const firstRun = runOffset + 1 + existing.prompts.length + existing.tasks.length;
  const neighbours = nearestSkills(library, skill);
  return { skill, neighbours, model, existing, firstRun, review, examples: examples?.tasks };
}

/** Drafts what the skill's suite lacks and writes it. `null` when it lacks nothing. */
export async function draftSuite(
  skill: AgentSkill,
  library: Library,
  model: Model,
  options: DraftOptions = {},
): Promise<Draft | null> {
  const { force = false, out, onEvent } = options;
  const wanted = planDraft(skill, options);
  const total = totalOf(wanted);
  if (total === 0) return null;
  const drafter = drafterFor(skill, library, model, options);
  const dropped: Dropped[] = [];
  const onProgress = (done: number): void => onEvent?.({ type: "progress", done, total });
  onProgress(0);
  const drafted = settle(await draftParts({ ...drafter, onProgress, onDrop: (it) => dropped.push(it) }, wanted), model);

  const origin = { draftedBy: model.id, informedBy: options.examples?.measurement, replace: force };
  const text = withDraft(readSuiteText(skill, force), drafted, origin);
  const path = resolve(out ?? library.root, suiteFileOf(skill));
  if (out !== undefined && isElsewhere(out, library)) writeCopy(skill, path, text, force);
  else writeFileAtomic(path, text);
  return {
    path,
    ...readBack(library, reloadSkill(library, skill, out)),
    wanted,
    added: countsOf(drafted),
    checks: drafted.tasks.flatMap(({ checks = [] }) => checks).length,
    dropped,
    unreviewed: PARTS.filter(isReviewed).flatMap((part) => drafted[part].filter(({ reviewed }) => !reviewed)).length,
  };
}

/** Reviews a draft as it loads from its file. */
function readBack(library: Library, skill: AgentSkill): Pick<Draft, "skill" | "diagnostics"> {
  const unread = skill.diagnostics.filter(({ file }) => file === draftFileOf(skill));
  const faults = [...unread, ...reviewSuite(skill, () => nearestSkills(library, skill))];
  return { skill, diagnostics: applySeverities(faults, library.config.severities) };
}

function isElsewhere(out: string, { root }: Library): boolean {
  return !existsSync(out) || realpathSync.native(out) !== root;
}

/** What a user should know about the model's review of a draft, a sentence each. */
export function reviewNotes({ dropped, unreviewed }: Pick<Draft, "dropped" | "unreviewed">): string[] {
  const shown = dropped
    .slice(0, DROPS_SHOWN)
    .map(({ kind, text, reason }) => `Dropped a ${kind}: ${excerpt(text, 70)} (${excerpt(reason, 140)})`);
  return [
    ...shown,
    ...(dropped.length > shown.length ? [`…and dropped ${dropped.length - shown.length} more.`] : []),
    ...(unreviewed > 0 ? [`The model has not reviewed ${unreviewed} of the near misses and tasks.`] : []),
  ];
}

function settle(outcome: Outcome<Drafted>, { id }: Model): Drafted {
  if (!outcome.ok) {
    const { code, message } = outcome.failure;
    const hint = "Nothing was written. The replies so far are stored, so the same command goes on from here.";
    throw new SkillgaugeError(code === "interrupted" ? code : "incomplete", message, hint, { cause: outcome.failure });
  }
  if (totalOf(countsOf(outcome.value)) > 0) return outcome.value;
  const hint = "Nothing was written. Name a stronger model with --model, or ask again with --fresh.";
  throw new SkillgaugeError("incomplete", `${id} wrote no usable prompt or task.`, hint);
}

/** Up to `count` reviewed prompts for each side, none of them in the skill's suite. Nothing is written. */
export async function draftPrompts(
  skill: AgentSkill,
  library: Library,
  model: Model,
  count: number,
): Promise<Outcome<TriggerPrompt[]>> {
  const existing = { prompts: skill.suite?.prompts ?? [], tasks: [] };
  const neighbours = nearestSkills(library, skill);
  const wanted = { should_trigger: count, should_not_trigger: count, tasks: 0 };
  const outcome = await draftParts({ skill, neighbours, model, existing, firstRun: PRACTICE_RUN }, wanted);
  if (!outcome.ok) return outcome;
  return succeed(PARTS.flatMap((part) => itemsOf(part, outcome.value[part], { file: skill.file, line: 1 }).prompts));
}
