import { posix } from "node:path";
import type { FileData } from "../../core/files.ts";
import { tryParseJson } from "../../core/json.ts";
import type { TranscriptEntry } from "../../core/measurement.ts";
import type { Check } from "../../core/skill.ts";
import { codePoints, excerpt, plural } from "../../core/text.ts";
import { commonToolName } from "../../core/tool-names.ts";
import { globMatcher } from "../discover/glob.ts";
import { compilePattern } from "./patterns.ts";

/** A finished trial, as checks see it. */
export interface Checked {
  text: string;
  /** Those of the finished workspace. A document is its text. */
  files: FileData[];
  /** The paths that the workspace started with, and those of the files that were then written or deleted. */
  given?: string[];
  changed?: string[];
  calls?: TranscriptEntry[];
  reachedLimit?: boolean;
}

type TextCheck = Exclude<Check, { path: string } | { type: "command" | "finished" | ToolCheck["type"] }>;
type ToolCheck = Extract<Check, { type: "tool_called" | "tool_not_called" }>;

export function isToolCheck(check: Check): check is ToolCheck {
  return check.type === "tool_called" || check.type === "tool_not_called";
}

/** The path or glob of the files that a check looks at, if any. */
export function checkedPath(check: Check): string | undefined {
  return "path" in check ? check.path : "file" in check ? check.file : undefined;
}

/** Whether any of the checks looks at the file with this path. */
export function checkedBy(checks: Check[]): (path: string) => boolean {
  const tests = checks.flatMap((check) => checkedPath(check) ?? []).map(pathMatcher);
  return (path) => tests.some((test) => test(path));
}

function pathMatcher(written: string): (path: string) => boolean {
  const wanted = posix.normalize(written.replaceAll("\\", "/"));
  const matches = globMatcher(wanted);
  return (path) => path === wanted || matches(path);
}

/** Whether the trial passes each check. One that cannot run here, such as a command, or whose file is missing, fails. */
export async function runChecks(checks: Check[], trial: Checked): Promise<boolean[]> {
  return checks.map((check) => passes(check, trial));
}

function passes(check: Check, trial: Checked): boolean {
  const isChecked = checkedBy([check]);
  const files = trial.files.filter(({ path }) => isChecked(path));
  switch (check.type) {
    case "command":
      return false;
    case "finished":
      return !trial.reachedLimit;
    case "tool_called":
    case "tool_not_called":
      return (trial.calls ?? []).some((call) => isMatch(check, call)) === (check.type === "tool_called");
    case "file_exists":
    case "file_absent":
      return files.length > 0 === (check.type === "file_exists");
    case "file_unchanged": {
      const given = trial.given?.filter(isChecked) ?? [];
      return given.length > 0 && !given.some((path) => trial.changed?.includes(path));
    }
    default: {
      const texts =
        check.file === undefined
          ? [trial.text]
          : files.flatMap((file) => (file.encoding === "utf8" ? file.content : []));
      const holds = (text: string): boolean => holdsFor(check, text);
      return check.type.startsWith("not_") ? texts.length > 0 && texts.every(holds) : texts.some(holds);
    }
  }
}

/** A pattern is tried on the input as JSON, and on each text in it, since agents name their arguments differently. */
function isMatch({ tool, pattern }: ToolCheck, call: TranscriptEntry): boolean {
  if (tool !== undefined && commonToolName(tool) !== commonToolName(call.tool ?? "")) return false;
  if (pattern === undefined) return true;
  const compiled = compilePattern(pattern);
  const texts = [call.text, ...textsIn(tryParseJson(call.text))];
  return typeof compiled !== "string" && texts.some((text) => compiled.test(text));
}

/** Codex reports a command with the shell that ran it. */
const IN_SHELL = /^\S*\b(?:ba|z)?sh -l?c (['"]?)(.*)\1$/s;

function textsIn(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value.replace(IN_SHELL, "$2")];
  const isOpen = typeof value === "object" && value !== null && depth < 8;
  return isOpen ? Object.values(value).flatMap((item) => textsIn(item, depth + 1)) : [];
}

function holdsFor(check: TextCheck, text: string): boolean {
  switch (check.type) {
    case "contains":
    case "not_contains": {
      const found = check.ignore_case
        ? text.toLowerCase().includes(check.value.toLowerCase())
        : text.includes(check.value);
      return found === (check.type === "contains");
    }
    case "regex":
    case "not_regex": {
      const pattern = compilePattern(check.pattern);
      return typeof pattern !== "string" && pattern.test(text) === (check.type === "regex");
    }
    case "min_length":
      return codePoints(text.trim()) >= check.value;
    case "max_length":
      return codePoints(text.trim()) <= check.value;
    case "json":
      return tryParseJson(check.file ? text : text.trim().replace(/^```\w*\n(.*)\n```$/s, "$1")) !== undefined;
  }
}

export function describeCheck(check: Check): string {
  const subject = "file" in check && check.file !== undefined ? `The file ${check.file}` : "The answer";
  switch (check.type) {
    case "file_exists":
    case "file_absent":
      return `${check.type === "file_exists" ? "Writes" : "Does not write"} the file ${check.path}`;
    case "file_unchanged":
      return `Leaves the file ${check.path} as it was`;
    case "command":
      return `The command \`${excerpt(check.run, 200)}\` succeeds`;
    case "finished":
      return "Finishes within its limits";
    case "tool_called":
    case "tool_not_called": {
      const input = check.pattern === undefined ? "" : ` with an input that matches /${check.pattern}/`;
      return `${check.type === "tool_called" ? "Calls" : "Does not call"} ${check.tool ?? "a tool"}${input}`;
    }
    case "contains":
    case "not_contains": {
      const verb = check.type === "contains" ? "contains" : "does not contain";
      return `${subject} ${verb} ${JSON.stringify(check.value)}${check.ignore_case ? ", in any case" : ""}`;
    }
    case "regex":
    case "not_regex":
      return `${subject} ${check.type === "regex" ? "matches" : "does not match"} /${check.pattern}/`;
    case "min_length":
    case "max_length":
      return `${subject} has at ${check.type === "min_length" ? "least" : "most"} ${plural(check.value, "character")}`;
    case "json":
      return `${subject} is valid JSON`;
  }
}
