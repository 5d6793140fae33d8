import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { z } from "zod";
import { messageOf, SkillgaugeError } from "../../core/errors.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { plural } from "../../core/text.ts";
import { LIMITS } from "../../library/limits.ts";
import { requireDocument } from "../../library/parse/document.ts";
import { type Task, taskFileSchema, taskSchema } from "../../tools/scoring/task-schema.ts";
import { bfclAnswerSchema, bfclRowSchema, fromBfcl } from "./bfcl.ts";

export function invalidTasks(file: string, cause: unknown): SkillgaugeError {
  return new SkillgaugeError(
    "tasks-invalid",
    `Cannot use the tasks in ${file}: ${messageOf(cause).replace(/\.$/, "")}.`,
    "Correct the file. A task needs task, available_skills and expected_actions: see docs/tools.md.",
  );
}

/** The tasks in a YAML, JSON or JSON Lines file, in our format or BFCL's. */
export function readTasks(file: string): Task[] {
  try {
    const { defaults, tasks: rows } = conform(taskFileSchema, documentIn(file), "the file");
    if (rows.length === 0) throw new Error("it holds no task");
    if (JSON.stringify(defaults ?? {}).length * rows.length > LIMITS.suiteCharacters) {
      const limit = plural(LIMITS.suiteCharacters, "character");
      const message = `The defaults of ${file}, copied into ${plural(rows.length, "task")}, are over the limit of ${limit}.`;
      throw new SkillgaugeError("tasks-invalid", message, "Move what is large to the tasks that need it.");
    }
    const own = rows.some((row) => "question" in row && "function" in row) ? bfclTasks(file, rows) : rows;
    const ids = new Set<string>();
    return own.map((row, index) => {
      const task = conform(taskSchema, { id: index + 1, ...defaults, ...row }, `task ${row.id ?? index + 1}`);
      if (ids.has(task.id)) throw new Error(`two tasks have the id ${task.id}`);
      ids.add(task.id);
      return task;
    });
  } catch (error) {
    throw error instanceof SkillgaugeError ? error : invalidTasks(file, error);
  }
}

function bfclTasks(file: string, rows: JsonObject[]): JsonObject[] {
  const answersFile = join(dirname(file), "possible_answer", basename(file));
  const published = existsSync(answersFile) ? conform(taskFileSchema, documentIn(answersFile), answersFile).tasks : [];
  const answers = new Map(published.map((answer) => [answer.id, answer]));
  return rows.map((raw, index) => {
    const row = conform(bfclRowSchema, raw, `task ${raw.id ?? index + 1}`);
    const answer = answers.get(row.id);
    if (answer) return fromBfcl(row, conform(bfclAnswerSchema, answer, `the answer to ${row.id}`).ground_truth);
    // Only here does a missing answer mean that no call is right. Anywhere else it would reward doing nothing.
    if (row.id.includes("irrelevance")) return fromBfcl(row, []);
    throw new Error(`${row.id} has no answer in ${answersFile}`);
  });
}

/** A list of tasks and a lone task are read as `{ tasks }`. */
function documentIn(file: string): unknown {
  const value = requireDocument(file, "tasks-invalid").value ?? [];
  if (Array.isArray(value)) return { tasks: value };
  return isObject(value) && !("tasks" in value) ? { tasks: [value] } : value;
}

function conform<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data as T;
  const faults = error.issues
    .slice(0, 3)
    .map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
  throw new Error(`in ${where}, ${faults.join("; ")}`);
}
