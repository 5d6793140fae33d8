import { existsSync, readFileSync } from "node:fs";
import type { z } from "zod";
import type { Diagnostic } from "../core/diagnostic.ts";
import { decode } from "../core/encoding.ts";
import { messageOf } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { outputPath } from "./output.ts";

/** A versioned kind of file under `measurements/`. */
export interface ResultFormat<T> {
  noun: string;
  /** The one that writes it. */
  command: string;
  version: number;
  schema: z.ZodType<T>;
  /** Where a value belongs, from the output folder. */
  fileOf(value: T): string;
}

/** `null` if the file is not there. */
export function readResultFile<T>(
  out: string,
  file: string,
  format: ResultFormat<T>,
): { value: T } | { problem: Diagnostic } | null {
  const restore = `Restore it from git, or delete it and run \`skillgauge ${format.command}\` again.`;
  const problem = (cause: string, fix = restore): { problem: Diagnostic } => {
    const message = `The ${format.noun} ${cause}.`;
    return { problem: { skill: null, severity: "error", code: "measurement-unreadable", file, line: 1, message, fix } };
  };
  const path = outputPath(out, file);
  if (!existsSync(path)) return null;
  let value: unknown;
  try {
    value = JSON.parse(decode(readFileSync(path)));
  } catch (error) {
    return problem(`is not readable JSON (${messageOf(error)})`);
  }
  if (isObject(value) && Number(value.schema_version) > format.version)
    return problem("was written by a newer skillgauge", "Upgrade skillgauge.");
  const [issue] = format.schema.safeParse(value).error?.issues ?? [];
  if (issue) return problem(`is malformed at ${issue.path.join(".") || "its top"}: ${issue.message}`);
  // The schema's output would lack the fields that a later release added, and the next save would erase them.
  const expected = format.fileOf(value as T);
  return expected === file
    ? { value: value as T }
    : problem("is in the wrong place", `Move it to ${expected}, or delete it.`);
}
