import { SkillgaugeError } from "../core/errors.ts";
import type { Reason } from "../core/measurement.ts";
import { type AgentSkill, type Check, expectsCommand, type Task } from "../core/skill.ts";
import { excerpt, plural } from "../core/text.ts";
import { commonToolName } from "../core/tool-names.ts";
import { isToolCheck } from "../library/suites/checks.ts";
import { distinct } from "./distinct.ts";
import type { Decider } from "./votes.ts";

/** A skill's tasks, each once and each with an id: its own, or else its number in the suite. */
export function numberedTasks(skill: AgentSkill): (Task & { id: string })[] {
  const numbers = new Map(skill.suite?.tasks.map(({ source }, at) => [source, String(at + 1)]));
  return distinct(skill).tasks.map((task) => ({ ...task, id: task.id ?? numbers.get(task.source) ?? "" }));
}

/** Throws unless each of `wanted` names a task of one of the skills. */
export function requireTasks(skills: AgentSkill[], wanted: string[]): void {
  const ids = [...new Set(skills.flatMap((skill) => numberedTasks(skill).map(({ id }) => id)))];
  const unknown = wanted.filter((id) => !ids.includes(id));
  if (unknown.length > 0 && ids.length > 0)
    throw new SkillgaugeError(
      "unknown-task",
      `There is no task ${unknown.join(" or ")}.`,
      `Give --task one of: ${excerpt(ids.join(", "), 400)}.`,
    );
}

/** What a run has to perform and grade tasks with. */
export interface Means {
  runner: string;
  /** Whether the arms can run commands, and whether the suite's own run. */
  shell: boolean;
  suiteCommands: boolean;
  decider: Decider;
  hasJudge: boolean;
}

/** The code of the reason why no task can run, when that is for want of something that they need. */
export const SUITE_CUT = "suite-cut";

/** Codex reads and searches with commands. */
const NO_CODEX_TOOL = ["read_file", "search_files", "list_files"];

/**
 * The tasks as they can be run and scored, or why there are none, and a sentence for each kind of thing left out. A task
 * that loses a check is a copy.
 */
export function runnableTasks(all: Task[], means: Means): { tasks: Task[]; leftOut: string[] } | { reason: Reason } {
  const { runner, shell, suiteCommands, decider, hasJudge } = means;
  const leftOut: string[] = [];
  let tasks = all;
  const note = (isHit: (task: Task) => boolean, say: (count: string) => string): void => {
    const hit = tasks.filter(isHit);
    const named = excerpt(hit.map(({ id, prompt }) => `task ${id} ("${excerpt(prompt, 40)}")`).join(", "), 400);
    if (hit.length > 0) leftOut.push(`${say(plural(hit.length, "task"))}: ${named}.`);
  };
  const leaveOut = (isOut: (task: Task) => boolean, say: (count: string) => string): void => {
    note(isOut, say);
    tasks = tasks.filter((task) => !isOut(task));
  };
  leaveOut(
    ({ setup }) => setup !== undefined && !suiteCommands,
    (count) => `Without --shell, ${count} with a set-up had to be left out`,
  );
  leaveOut(
    ({ user }) => user !== undefined && !hasJudge,
    (count) => `With no judge to play the user, ${count} had to be left out`,
  );
  const isUnseen = (check: Check): boolean =>
    isToolCheck(check) && NO_CODEX_TOOL.includes(commonToolName(check.tool ?? ""));
  leaveOut(
    ({ checks }) => runner === "codex" && checks.some(isUnseen),
    (count) => `Codex has no tool to read or search with, so ${count} with a check on one had to be left out`,
  );
  const cannotRun = (check: Check): boolean =>
    check.type === "command" ? !suiteCommands : !shell && expectsCommand(check);
  note(
    ({ checks }) => checks.some(cannotRun),
    (count) => `Without --shell, the checks on commands of ${count} had to be left out`,
  );
  tasks = tasks.map((task) =>
    task.checks.some(cannotRun) ? { ...task, checks: task.checks.filter((check) => !cannotRun(check)) } : task,
  );
  const lacking = leftOut.join(" ");
  leaveOut(
    ({ checks, criteria }) => decider !== "judge" && checks.length === 0 && !(hasJudge && criteria.length > 0),
    (count) =>
      hasJudge
        ? `${count} with no criteria and no checks had to be left out`
        : `With no judge, ${count} without checks had to be left out`,
  );
  if (tasks.length > 0) return { tasks, leftOut };
  return {
    reason: lacking ? { code: SUITE_CUT, message: `No task can run. ${lacking}` } : hasJudge ? NO_CRITERIA : NO_CHECKS,
  };
}

const NO_CHECKS: Reason = {
  code: "no-checks",
  message: "There is no judge, and no task has `checks` to decide by. Add some, or name a --judge.",
};

const NO_CRITERIA: Reason = {
  code: "no-criteria",
  message: "No task has `criteria` or `checks` to be graded on. Add some, or use --grader pairwise.",
};
