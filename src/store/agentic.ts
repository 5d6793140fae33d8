import { existsSync, readdirSync, readFileSync } from "node:fs";
import { AGENTIC_VERSION, type AgenticResult, agenticResultSchema } from "../core/agentic.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import { writeJsonAtomic } from "../core/files.ts";
import { isObject, tryParseJson } from "../core/json.ts";
import { compareText } from "../core/text.ts";
import { fileSlug, MODELS_FOLDER } from "./measurements.ts";
import { outputPath } from "./output.ts";

const SUFFIX = ".agentic.json";

type AgenticRead = { result: AgenticResult } | { problem: Diagnostic };

/** From the output folder. There is one file for each model, mode and task set. */
export function agenticFile({ model, mode, task_set }: Pick<AgenticResult, "model" | "mode" | "task_set">): string {
  return `${MODELS_FOLDER}/${fileSlug(`${model} ${mode}`, [model, mode, task_set.digest])}${SUFFIX}`;
}

export function writeAgenticResult(out: string, result: AgenticResult): void {
  writeJsonAtomic(outputPath(out, agenticFile(result)), result);
}

/** `null` if the file is not there. */
export function readAgenticResult(out: string, file: string): AgenticRead | null {
  const path = outputPath(out, file);
  if (!existsSync(path)) return null;
  const problem = (cause: string, fix: string): AgenticRead => {
    const message = `The result ${cause}.`;
    return { problem: { skill: null, severity: "error", code: "measurement-unreadable", file, line: 1, message, fix } };
  };
  const value = tryParseJson(readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
  if (isObject(value) && Number(value.schema_version) > AGENTIC_VERSION) {
    return problem("was written by a newer skillgauge", "Upgrade skillgauge.");
  }
  const { data: result, error } = agenticResultSchema.safeParse(value);
  if (!result) {
    const cause = isObject(value) ? `is malformed at ${error.issues[0]?.path.join(".")}` : "is not a JSON object";
    return problem(cause, "Restore it from git, or delete it and run `skillgauge agentic` again.");
  }
  const expected = agenticFile(result);
  return expected === file ? { result } : problem("is in the wrong place", `Move it to ${expected}, or delete it.`);
}

/** Every model's result under `out`. Links are not followed. */
export function readAgenticResults(out: string): AgenticRead[] {
  const folder = outputPath(out, MODELS_FOLDER);
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith(SUFFIX))
    .sort((a, b) => compareText(a.name, b.name))
    .flatMap(({ name }) => readAgenticResult(out, `${MODELS_FOLDER}/${name}`) ?? []);
}
