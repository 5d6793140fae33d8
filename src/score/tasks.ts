import { SkillgaugeError } from "../core/errors.ts";
import type { Reason } from "../core/measurement.ts";
import type { AgentSkill, Task } from "../core/skill.ts";
import { excerpt, plural } from "../core/text.ts";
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

/** The tasks that the graders can score, and a sentence that names the others; or why there are none. */
export function gradableTasks(
  all: Task[],
  decider: Decider,
  hasJudge: boolean,
): { tasks: Task[]; leftOut: string[] } | { reason: Reason } {
  const isGradable = ({ checks, criteria }: Task): boolean =>
    decider === "judge" || checks.length > 0 || (hasJudge && criteria.length > 0);
  const tasks = all.filter(isGradable);
  if (tasks.length === 0) return { reason: hasJudge ? NO_CRITERIA : NO_CHECKS };
  const others = all.filter((task) => !isGradable(task));
  const named = excerpt(others.map(({ id, prompt }) => `task ${id} ("${excerpt(prompt, 40)}")`).join(", "), 400);
  const cause = hasJudge
    ? `${plural(others.length, "task")} with no criteria and no checks had to be left out`
    : `With no judge, ${plural(others.length, "task")} without checks had to be left out`;
  return { tasks, leftOut: others.length === 0 ? [] : [`${cause}: ${named}.`] };
}

const NO_CHECKS: Reason = {
  code: "no-checks",
  message: "There is no judge, and no task has `checks` to decide by. Add some, or name a --judge.",
};

const NO_CRITERIA: Reason = {
  code: "no-criteria",
  message: "No task has `criteria` or `checks` to be graded on. Add some, or use --grader pairwise.",
};
