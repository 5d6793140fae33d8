import type { AgentSkill, Task, TriggerPrompt } from "../core/skill.ts";

// A repeated prompt or task is the same request and gets the same stored replies. Counting it again would pool repeats:
// one task pasted six times would be a verdict.

function fold(prompt: string): string {
  return prompt.trim().replace(/\s+/g, " ").toLowerCase();
}

export function distinctPrompts({ suite }: AgentSkill): TriggerPrompt[] {
  const first = new Map<string, TriggerPrompt>();
  for (const item of suite?.prompts ?? []) {
    const key = `${item.shouldTrigger} ${fold(item.prompt)}`;
    if (!first.has(key)) first.set(key, item);
  }
  return [...first.values()];
}

/** A repeat's criteria and checks join those of the first. */
export function distinctTasks({ suite }: AgentSkill): Task[] {
  const first = new Map<string, Task>();
  const union = <T>(a: T[], b: T[]): T[] => [
    ...new Map([...a, ...b].map((item) => [JSON.stringify(item), item])).values(),
  ];
  for (const task of suite?.tasks ?? []) {
    const key = JSON.stringify([fold(task.prompt), task.files, task.tools]);
    const known = first.get(key);
    first.set(
      key,
      known
        ? { ...known, criteria: union(known.criteria, task.criteria), checks: union(known.checks, task.checks) }
        : task,
    );
  }
  return [...first.values()];
}
