// A case is what a suite calls one entry. It becomes a trigger prompt, a task, or both.

import type { FileData } from "../../core/files.ts";
import type { Check, Mock, Source, Task } from "../../core/skill.ts";
import { type Field, looseKey } from "../parse/field.ts";
import type { Grading } from "./assertions/grading.ts";
import type { SuiteContext } from "./context.ts";
import { distinctFiles } from "./inputs.ts";
import { nameUnread, unreadIn } from "./keys.ts";

export const LABELS = ["should_trigger", "expect_activation", "should_activate", "should_fire", "should_invoke"];
export const OPPOSITE_LABELS = ["should_not_trigger", "should_not_activate"];
const LABEL_KEYS = new Set([...LABELS, ...OPPOSITE_LABELS, "expected_skill"]);

export interface Case extends Grading {
  /** Where it is written, and has its `id`. */
  at: Field;
  id?: string;
  prompt?: string;
  reference?: string;
  /** How many of the first criteria are the case's own rubric, and from no grader. */
  rubricSize?: number;
  files: FileData[];
  hiddenFiles: FileData[];
  setup: string[];
  replies: string[];
  user?: string;
  maxTurns?: number;
  mocks: Mock[];
  tools: string[] | null;
  /** A diagnostic has said why it cannot be used. */
  leftOut?: boolean;
  /** Beside a grader of skill calls, checks that an empty answer passes only show that the trial ran, as in Vally. */
  guardsRouting?: boolean;
  /** `task`: it is one even with nothing to assess it by. `trigger`: it is none without that. */
  listedAs?: "task" | "trigger";
}

export function sourceOf(field: Field): Source {
  // Finding a line in JSON takes a second, slower parse, which most runs never need.
  return {
    file: field.origin.file,
    get line() {
      return field.line;
    },
  };
}

export function reportNoPrompt(item: Field): void {
  item.report("suite-ignored", `${item.label} has no prompt, and is left out.`, "Give it a prompt, or remove it.");
}

/** Reads one case, names what was not read of it and of the files opened for it, and adds it to the suite. */
export function addCase(item: Field, context: SuiteContext, read: (found: Case) => void): void {
  const { suite, losses, opened, harmless } = context;
  const found: Case = {
    criteria: [],
    weights: [],
    checks: [],
    at: item,
    files: [],
    hiddenFiles: [],
    setup: [],
    replies: [],
    mocks: [],
    tools: null,
  };
  const earlier = opened.length;
  let isTask = false;
  let isInDoubt = false;
  const lost = losses.during(() => {
    read(found);
    readKind(item, found);
    found.id = found.at.get("id").word()?.trim() ?? found.id;
    for (const field of [item, ...opened.splice(earlier)]) {
      for (const unread of unreadIn(field, harmless)) {
        nameUnread(unread);
        isInDoubt ||= found.activation === undefined && LABEL_KEYS.has(unread.nearest ?? "");
      }
      field.accept();
    }
    isTask = asksForAnswer(found);
    if (found.leftOut) return;
    if (found.prompt === undefined) reportNoPrompt(found.at);
    else if (found.activation === undefined && (isInDoubt || !isTask) && found.listedAs !== "task") {
      const message = `${item.label} does not say whether this skill should load, and is left out.`;
      item.report("suite-ignored", message, "Give it should_trigger: true or false.");
    }
  });
  const { prompt, activation } = found;
  const source = sourceOf(found.at);
  if (prompt !== undefined && activation !== undefined)
    suite.prompts.push({ prompt, shouldTrigger: activation, source });
  if (!isTask && activation && found.checks.length > 0) noteTriggerOnly(item, "checks that an empty answer passes");
  if (!isTask) return;
  const tasks =
    prompt === undefined || found.leftOut || (isInDoubt && found.listedAs !== "task")
      ? []
      : [toTask(prompt, found, source)];
  suite.tasks.push(...tasks);
  if (tasks.length === 0) losses.lostTasks++;
  losses.cut(lost, tasks);
}

/** An empty answer passes these. */
function isGuard({ type }: Check): boolean {
  return type.includes("not_") || ["file_absent", "file_unchanged", "max_length", "finished"].includes(type);
}

/** Whether anything but the way in which the trial ran is assessed. */
export function isGraded({ criteria, checks, reference, ungraded, routed, guardsRouting }: Case): boolean {
  const isOfAnswer = (check: Check): boolean =>
    routed && guardsRouting ? !isGuard(check) : check.type !== "finished" && check.type !== "tool_not_called";
  return Boolean(criteria.length > 0 || reference || ungraded) || checks.some(isOfAnswer);
}

/** A case that should not load the skill is no task, and neither is one that tests nothing but routing. */
export function asksForAnswer(found: Case): boolean {
  const { activation, routed, listedAs } = found;
  if (activation === false) return false;
  return listedAs === "task" || isGraded(found) || (!activation && !routed && listedAs !== "trigger");
}

const KINDS = new Set(["category", "type", "kind", "tags", "labels"]);
const NEGATIVE = /^((should)?(not?|non|negative)(trigger|activate)|triggernegative)$/;
const POSITIVE = /^((should|positive)(trigger|activate)|triggerpositive)$/;

/** A label that is written as a kind of case. A vaguer one, or a positive, counts only where nothing is graded. */
function readKind(item: Field, found: Case): void {
  const isBare = !isGraded(found) && found.listedAs !== "task";
  for (const field of item.children().filter(({ key }) => KINDS.has(looseKey(String(key))))) {
    const words = [field.value].flat().map((word) => (typeof word === "string" ? looseKey(word) : ""));
    const isNegative = words.some((word) => NEGATIVE.test(word) || (isBare && word === "negative"));
    if (!isNegative && !(isBare && words.some((word) => POSITIVE.test(word)))) continue;
    found.activation ??= !isNegative;
    field.accept();
  }
}

/** Said once for a file, which may hold hundreds of such cases. */
export function noteTriggerOnly({ origin }: Field, what: string): void {
  const message = `A case that should load the skill and has only ${what} is a trigger prompt, and no task.`;
  origin.report("suite-trigger-only", 1, message, "To make it a task as well, give it criteria.");
}

function weightsOf({ weights, rubricSize = 0, rubricWeight = 1 }: Case): number[] {
  const total = weights.slice(0, rubricSize).reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight, at) => (at < rubricSize ? (weight * rubricWeight) / total : weight));
}

function toTask(prompt: string, found: Case, source: Source): Task {
  const all = found.rubricWeight === undefined ? found.weights : weightsOf(found);
  const [criteria, weights] = [found.criteria.filter((_, at) => all[at] !== 0), all.filter((weight) => weight !== 0)];
  const { id, reference, hiddenFiles, setup, replies, user, maxTurns, mocks, checks, tools } = found;
  return {
    ...(id && { id }),
    prompt,
    criteria,
    ...(weights.some((weight) => weight !== 1) && { weights }),
    ...(reference && { reference }),
    files: distinctFiles(found.files),
    ...(hiddenFiles.length > 0 && { hiddenFiles: distinctFiles(hiddenFiles) }),
    ...(setup.length > 0 && { setup }),
    ...(replies.length > 0 && { replies }),
    ...(user && { user }),
    ...(maxTurns && { maxTurns }),
    ...(mocks.length > 0 && { mocks }),
    checks,
    tools,
    source,
  };
}
