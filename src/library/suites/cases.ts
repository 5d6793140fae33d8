// A case is what a suite calls one entry. It becomes a trigger prompt, a task, or both.

import type { FileData } from "../../core/files.ts";
import type { Check, Mock, Source, Task } from "../../core/skill.ts";
import type { Field } from "../parse/field.ts";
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
  if (!isTask) return;
  const tasks =
    prompt === undefined || found.leftOut || (isInDoubt && found.listedAs !== "task")
      ? []
      : [toTask(prompt, found, source)];
  suite.tasks.push(...tasks);
  if (tasks.length === 0) losses.lostTasks++;
  losses.cut(lost, tasks);
}

/** An empty answer passes these, so they alone cannot show that a skill helps. */
function isGuard({ type }: Check): boolean {
  return type.includes("not_") || type === "file_absent" || type === "finished";
}

/** A case that should not load the skill is no task, and neither is one that tests nothing but routing. */
export function asksForAnswer({ activation, routed, listedAs, criteria, checks, reference, ungraded }: Case): boolean {
  if (activation === false) return false;
  if (listedAs === "task" || criteria.length > 0 || reference || ungraded || !checks.every(isGuard)) return true;
  return !activation && !routed && listedAs !== "trigger";
}

function toTask(prompt: string, found: Case, source: Source): Task {
  const { id, criteria, weights, reference, hiddenFiles, setup, replies, user, maxTurns, mocks, checks, tools } = found;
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
