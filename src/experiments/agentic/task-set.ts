import { basename, posix } from "node:path";
import { digestOf } from "../../core/digest.ts";
import { messageOf } from "../../core/errors.ts";
import { packagePath } from "../../core/package.ts";
import { compileSchema } from "../../tools/builtins/schema-1.js";
import type { Registry } from "../../tools/registry.ts";
import { type PosedTask, pose, shownIn } from "../../tools/scoring/posed-task.ts";
import { plansOf } from "../../tools/scoring/task.ts";
import type { Task } from "../../tools/scoring/task-schema.ts";
import { invalidTasks, readTasks } from "./task-file.ts";

export interface TaskSet {
  name: string;
  /** Of the tasks and of the tools that they show. Only results with the same digest compare. */
  digest: string;
  tasks: PosedTask[];
  /** How many there are in all, where a limit left some out. */
  cutFrom?: number;
}

/** The tasks in `file`, or the shipped ones, checked against the tools at hand before any call is paid for. */
export function loadTaskSet(file: string | undefined, locked: Registry, limit?: number): TaskSet {
  const path = file ?? packagePath("tasks/tool-use.yaml");
  const all = readTasks(path);
  const tasks = all.slice(0, limit).map((task) => {
    try {
      checkFunctions(task);
      const posed = pose(task, locked);
      checkTask(posed);
      return posed;
    } catch (error) {
      throw invalidTasks(path, `in task ${task.id}, ${messageOf(error)}`);
    }
  });
  const shown = new Set(tasks.flatMap(({ task }) => (task.functions ? [] : shownIn(task))));
  const pins = Object.entries(locked.toLock().skills).filter(([name]) => shown.has(name));
  const name = basename(path).replace(/\.[^.]+$/, "");
  const cutFrom = tasks.length < all.length ? all.length : undefined;
  return { name, digest: digestOf({ tasks: tasks.map(({ task }) => task), pins }), tasks, cutFrom };
}

function checkFunctions({ functions = [] }: Task): void {
  for (const { name, input_schema: schema } of functions) {
    try {
      compileSchema(schema);
    } catch (error) {
      throw new Error(`the schema of ${name} is not valid: ${messageOf(error)}`);
    }
  }
}

function checkTask({ task, registry }: PosedTask): void {
  const unknown = shownIn(task).find((name) => !registry.has(name));
  if (unknown !== undefined) throw new Error(`${unknown} is not a tool (there are ${registry.listNames().join(", ")})`);
  const both = task.forbidden_skills.find((name) => task.available_skills.includes(name));
  if (both !== undefined) throw new Error(`${both} is both available and forbidden`);
  const barred = plansOf(task)
    .flat()
    .find(({ skill }) => !task.available_skills.includes(skill));
  if (barred) throw new Error(`${barred.skill} is expected but is not in available_skills`);
  if (task.functions && task.multi_turn) throw new Error("functions give no results, so it cannot be multi_turn");
  const paths = Object.keys(task.files);
  const isPlain = (path: string): boolean =>
    posix.normalize(path) === path && !/^\.\.?(\/|$)|^\/|\/$|[\\:\0]/.test(path);
  const odd = paths.find((path) => !isPlain(path) || paths.some((other) => other.startsWith(`${path}/`)));
  if (odd !== undefined)
    throw new Error(`files has ${JSON.stringify(odd)}, which is not a plain relative path to a file`);
}
