import { canonicalJson } from "../core/json.ts";
import type { AgentSkill, Suite, Task, TriggerPrompt } from "../core/skill.ts";
import { taskWording } from "../core/text.ts";

// A repeated prompt or task is the same request and gets the same stored replies. Counting it again would pool repeats:
// one task pasted six times would be a verdict.

function fold(prompt: string): string {
  return prompt
    .trim()
    .replace(/\s{2,}|[^\S ]/g, " ")
    .toLowerCase();
}

const known = new WeakMap<Suite, Pick<Suite, "prompts" | "tasks">>();

/** The skill's prompts and tasks, each once. */
export function distinct({ suite }: AgentSkill): Pick<Suite, "prompts" | "tasks"> {
  if (!suite) return { prompts: [], tasks: [] };
  const items = known.get(suite) ?? { prompts: distinctPrompts(suite), tasks: distinctTasks(suite) };
  known.set(suite, items);
  return items;
}

function distinctPrompts(suite: Suite): TriggerPrompt[] {
  const first = new Map<string, TriggerPrompt>();
  for (const item of suite.prompts) {
    const key = `${item.shouldTrigger} ${fold(item.prompt)}`;
    if (!first.has(key)) first.set(key, item);
  }
  return [...first.values()];
}

/** A repeat's criteria and checks join those of the first. */
function distinctTasks(suite: Suite): Task[] {
  const first = new Map<string, Task>();
  for (const task of suite.tasks) {
    const { prompt, id: _id, criteria: _criteria, weights: _weights, checks: _checks, source: _source, ...rest } = task;
    const key = canonicalJson([taskWording(prompt), rest]);
    const earlier = first.get(key);
    first.set(key, earlier ? joined(earlier, task) : task);
  }
  return [...first.values()];
}

function joined(first: Task, repeat: Task): Task {
  const union = <T>(a: T[], b: T[]): T[] => [
    ...new Map([...a, ...b].map((item) => [JSON.stringify(item), item])).values(),
  ];
  const criteria = union(first.criteria, repeat.criteria);
  const weightOf = (text: string): number => {
    const task = first.criteria.includes(text) ? first : repeat;
    return task.weights?.[task.criteria.indexOf(text)] ?? 1;
  };
  const weighted = (first.weights ?? repeat.weights) && { weights: criteria.map(weightOf) };
  return { ...first, criteria, ...weighted, checks: union(first.checks, repeat.checks) };
}
