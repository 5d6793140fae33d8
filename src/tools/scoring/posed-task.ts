import type { FileData } from "../../core/files.ts";
import type { Origin, Usage } from "../../core/model.ts";
import { compareText } from "../../core/text.ts";
import { LoadedSkill } from "../checksum.ts";
import { Registry } from "../registry.ts";
import type { SkillOutput } from "../skill.ts";
import type { Action } from "./task.ts";
import type { Task } from "./task-schema.ts";

/** A task with the registry that it is scored against. */
export interface PosedTask {
  task: Task;
  registry: Registry;
}

/** A task's own `functions` stand in for the locked tools. */
export function pose(task: Task, locked: Registry): PosedTask {
  const described = task.functions?.map(({ name, description, input_schema: inputSchema }) => {
    const manifest = { name, version: "0.0.0", description, inputSchema };
    return new LoadedSkill(manifest, [], async () => ({ success: false, error: `${name} is only described.` }));
  });
  return { task, registry: described ? new Registry(described) : locked };
}

/** The tools that the model sees, in an order that says nothing about which are allowed. */
export function shownIn(task: Task): string[] {
  return [...new Set([...task.available_skills, ...task.forbidden_skills])].sort(compareText);
}

export function filesOf({ files }: Task): FileData[] {
  return Object.entries(files).map(([path, content]) => ({ path, content, encoding: "utf8" }));
}

/** Runs an action, if the task allows its tool. */
export async function act(
  { task, registry }: PosedTask,
  { skill, input }: Action,
  folder: string,
): Promise<SkillOutput> {
  if (registry.has(skill) && !task.available_skills.includes(skill))
    return { success: false, error: `${skill} is not allowed in this task.` };
  // The run id is fixed, because a tool could put it in a request that is stored by content.
  return registry.run(skill, input, { workingDirectory: folder, runId: "agentic" });
}

/** What a model did in one run of a task. */
export interface AgenticRecord extends Origin {
  /** The text of each turn. */
  replies: string[];
  cutOff: boolean;
  /** Of all turns. `null` when the first reply held no plan. */
  actions: Action[] | null;
  /** One for each action, unless the tools are only described. */
  outputs: SkillOutput[];
  /** Those made or changed. */
  files: FileData[];
  usage: Usage;
}
