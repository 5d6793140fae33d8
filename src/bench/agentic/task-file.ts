import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse } from "yaml";
import type { z } from "zod";
import { codeOf, messageOf, SkillgaugeError } from "../../core/errors.ts";
import { isObject, type JsonObject, tryParseJson } from "../../core/json.ts";
import { toLf } from "../../core/text.ts";
import { bfclAnswerSchema, bfclRowSchema, fromBfcl } from "./bfcl.ts";
import { type Task, taskFileSchema, taskSchema } from "./task-schema.ts";

export function invalidTasks(file: string, cause: unknown): SkillgaugeError {
  return new SkillgaugeError(
    "tasks-invalid",
    `Cannot use the tasks in ${file}: ${messageOf(cause).replace(/\.$/, "")}.`,
    "Correct the file. A task needs task, available_skills and expected_actions: see docs/agentic.md.",
  );
}

/** The tasks in a YAML, JSON or JSON Lines file, in our format or BFCL's. */
export function readTasks(file: string): Task[] {
  try {
    const { defaults, tasks: rows } = conform(taskFileSchema, documentIn(file), "the file");
    if (rows.length === 0) throw new Error("it holds no task");
    const own = rows.some((row) => "question" in row && "function" in row) ? bfclTasks(file, rows) : rows;
    const ids = new Set<string>();
    return own.map((row, index) => {
      const task = conform(taskSchema, { id: index + 1, ...defaults, ...row }, `task ${row.id ?? index + 1}`);
      if (ids.has(task.id)) throw new Error(`two tasks have the id ${task.id}`);
      ids.add(task.id);
      return task;
    });
  } catch (error) {
    throw invalidTasks(file, error);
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
  const text = readText(file);
  const value = tryParseJson(text) ?? jsonLinesIn(text) ?? yamlIn(text) ?? [];
  if (Array.isArray(value)) return { tasks: value };
  return isObject(value) && !("tasks" in value) ? { tasks: [value] } : value;
}

function readText(file: string): string {
  try {
    const bytes = readFileSync(file);
    const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
    return toLf(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch (error) {
    const causes: Record<string, string> = {
      ENOENT: "there is no such file",
      EISDIR: "it is a folder",
      ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text",
    };
    throw new Error(causes[codeOf(error) ?? ""] ?? messageOf(error));
  }
}

function jsonLinesIn(text: string): unknown[] | undefined {
  const lines = text.split("\n");
  if (!isObject(tryParseJson(lines.find((line) => line.trim() !== "") ?? ""))) return undefined;
  return lines.flatMap((line, index) => {
    const value = line.trim() === "" ? [] : tryParseJson(line);
    if (value === undefined) throw new Error(`line ${index + 1} is not JSON`);
    return value;
  });
}

function yamlIn(text: string): unknown {
  try {
    const value: unknown = parse(text, { merge: true, logLevel: "error" });
    // An alias can make a cycle, which JSON cannot hold.
    return JSON.parse(JSON.stringify(value));
  } catch (error) {
    throw new Error(messageOf(error).replace(/:?\n.*/s, ""));
  }
}

function conform<T>(schema: z.ZodType<T>, value: unknown, where: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data as T;
  const faults = error.issues
    .slice(0, 3)
    .map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
  throw new Error(`in ${where}, ${faults.join("; ")}`);
}
