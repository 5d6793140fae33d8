import { existsSync, readdirSync } from "node:fs";
import { AGENTIC_VERSION, type AgenticResult, agenticResultSchema as schema } from "../core/agentic.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import { writeJsonAtomic } from "../core/files.ts";
import { compareText } from "../core/text.ts";
import { fileSlug, MODELS_FOLDER } from "./measurements.ts";
import { outputPath } from "./output.ts";
import { readResultFile } from "./result-file.ts";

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
  const format = { noun: "result", command: "agentic", version: AGENTIC_VERSION, schema, fileOf: agenticFile };
  const read = readResultFile<AgenticResult>(out, file, format);
  return read && ("value" in read ? { result: read.value } : read);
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
