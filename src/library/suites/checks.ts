import { posix } from "node:path";
import type { RE2JS } from "re2js";
import { messageOf } from "../../core/errors.ts";
import type { FileData } from "../../core/files.ts";
import { tryParseJson } from "../../core/json.ts";
import { getOrCreate } from "../../core/memo.ts";
import type { Check } from "../../core/skill.ts";
import { codePoints, plural } from "../../core/text.ts";
import type { Answer } from "../../core/trial.ts";
import { globMatcher } from "../discover/glob.ts";
import { re2 } from "../lazy.ts";
import { LIMITS } from "../limits.ts";

type Checked = Pick<Answer, "text" | "files">;

const compiled = new Map<string, RE2JS | string>();

/** A pattern that runs in linear time, or the reason why this one cannot. */
export function compilePattern(pattern: string): RE2JS | string {
  if (compiled.size >= 1000) compiled.clear();
  return getOrCreate(compiled, pattern, () => compile(pattern));
}

function compile(pattern: string): RE2JS | string {
  if (pattern.length > LIMITS.patternCharacters) {
    return `it is over the limit of ${plural(LIMITS.patternCharacters, "character")}`;
  }
  try {
    // RE2 spells JavaScript's \u00e9 as \x{00e9}.
    const spelled = pattern.replace(/\\(?:u([\da-f]{4})|.)/gis, (whole, hex) => (hex ? `\\x{${hex}}` : whole));
    const result = re2().RE2JS.compile(spelled);
    return result.programSize() > LIMITS.patternInstructions ? "its repeats make it too large" : result;
  } catch (error) {
    return /\(\?<?[=!]|\\[1-9]/.test(pattern) ? "look-around and back-references need backtracking" : messageOf(error);
  }
}

/** Whether the answer passes each check. A check that cannot run, or whose file is missing, fails. */
export async function runChecks(checks: Check[], answer: Checked): Promise<boolean[]> {
  return checks.map((check) => passes(check, answer));
}

function filesAt(path: string, { files }: Checked): FileData[] {
  const wanted = posix.normalize(path.replaceAll("\\", "/"));
  const matches = globMatcher(wanted);
  return files.filter((file) => file.path === wanted || matches(file.path));
}

function passes(check: Check, answer: Checked): boolean {
  if ("path" in check) return filesAt(check.path, answer).length > 0 === (check.type === "file_exists");
  const texts =
    check.file === undefined
      ? [answer.text]
      : filesAt(check.file, answer).flatMap(({ content, encoding }) => (encoding === "utf8" ? content : []));
  const holds = (text: string): boolean => holdsFor(check, text);
  return check.type.startsWith("not_") ? texts.length > 0 && texts.every(holds) : texts.some(holds);
}

function holdsFor(check: Exclude<Check, { path: string }>, text: string): boolean {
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
  if ("path" in check) return `${check.type === "file_exists" ? "Writes" : "Does not write"} the file ${check.path}`;
  const subject = check.file === undefined ? "The answer" : `The file ${check.file}`;
  switch (check.type) {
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
