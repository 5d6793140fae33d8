import { readFileSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { orElse } from "../core/errors.ts";
import { isInside } from "../core/files.ts";
import { isObject } from "../core/json.ts";
import { LIMITS } from "../library/limits.ts";
import { readableFile } from "../workspace/document-text.ts";
import { asFileData } from "../workspace/files.ts";
import type { AgentTool } from "./answer.ts";

const PART_CHARACTERS = 40_000;
/** What `read_file` gives for a file that it may read, and that is no short text. */
const NOT_PLAIN = /^%PDF-|^Error: Cannot read ".*": it is (?:over the limit of 1 MiB|not UTF-8 text)\.$/;

/** Has `read_file` give a document's text, and a long text in parts: `PATH#2` is the second. */
export function readingDocuments(tool: AgentTool): AgentTool {
  return {
    spec: tool.spec,
    async run(input, workspace) {
      const asked = await tool.run(input, workspace);
      if (!isObject(input) || typeof input.path !== "string") return asked;
      const [, path = input.path, number = "1"] = (asked.startsWith("Error") && /^(.+)#(\d+)$/.exec(input.path)) || [];
      if (!NOT_PLAIN.test(path === input.path ? asked : await tool.run({ path }, workspace))) return asked;
      const root = workspace.directory();
      const file = orElse(() => realpathSync(resolve(root, path)), "/");
      if (!isInside(root, file) || !statSync(file).isFile() || statSync(file).size > LIMITS.fileBytes) return asked;
      const { type, text } = await readableFile(asFileData(path, readFileSync(file)));
      return text === null ? asked : partOf(text, Number(number), path, type);
    },
  };
}

function partOf(text: string, number: number, path: string, type: string | null): string {
  const parts: string[] = [];
  for (let from = 0; from < text.length; from += parts.at(-1)?.length ?? 0) {
    const part = text.slice(from, from + PART_CHARACTERS);
    const isLast = from + part.length === text.length;
    parts.push(isLast ? part : part.slice(0, part.lastIndexOf("\n") + 1) || part);
  }
  const part = parts[number - 1];
  if (part === undefined) return `Error: ${path} has parts 1 to ${parts.length}.`;
  const notes = [
    type && `${path}: ${type}. Its text, without layout.`,
    parts.length > 1 && `Part ${number} of ${parts.length}.`,
    number < parts.length && `Read ${path}#${number + 1} for the next.`,
  ];
  return `[${notes.filter(Boolean).join(" ")}]\n${part}`;
}
