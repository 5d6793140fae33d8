import { isObject } from "../../core/json.ts";
import type { Check } from "../../core/skill.ts";
import { excerpt, plural } from "../../core/text.ts";
import { LIMITS } from "../limits.ts";
import { type Field, looseKey } from "../parse/field.ts";
import { compilePattern } from "./patterns.ts";

/** How a task's answers are assessed. */
export interface Grading {
  criteria: string[];
  checks: Check[];
  /** Whether the skill should load, where a grader says so. */
  activation?: boolean;
}

export interface GraderContext {
  skillName: string;
  /** Our checks are case-sensitive unless they say otherwise; the .NET and Vally harnesses' are the reverse. */
  ignoreCase: boolean;
  /** The text of a rubric that is given as a file. */
  readRubric(field: Field, path: string): string | undefined;
}

type Grader = (config: Field, into: Grading, context: GraderContext) => void;

export function unsupported(field: Field, what: string): void {
  const fix = "Say it as a criterion or a check, if the answer can show it.";
  field.report("suite-unsupported", `${what} cannot be honoured, and is left out of the measurement.`, fix);
}

/** One value or several: graders take either. */
function each(field: Field): Field[] {
  return Array.isArray(field.value) ? field.list() : field.present ? [field] : [];
}

export function addCriteria(field: Field, into: Grading): void {
  for (const item of each(field)) {
    if (into.criteria.length >= LIMITS.criteria) {
      item.report(
        "suite-unreadable",
        `The task is over the limit of ${plural(LIMITS.criteria, "criterion", "criteria")}.`,
        "Keep those that matter.",
      );
      return;
    }
    const text = criterionOf(item)?.trim();
    if (text && !into.criteria.includes(text)) into.criteria.push(text);
  }
}

function criterionOf(item: Field): string | undefined {
  if (!isObject(item.value)) return item.text();
  const named = item.get("text", "description", "criterion", "assertion", "expectation", "check", "name");
  if (named.present) return named.text();
  // In YAML, "- Says this: and that" is a map of one.
  const [only, ...more] = item.entries();
  if (typeof only?.value === "string" && more.length === 0) return `${only.key}: ${only.value}`;
  unsupported(item, `${item.label}, which has no text,`);
  return undefined;
}

function fileOf(config: Field): { file?: string } {
  const file = (config.get("target").get("path").present ? config.get("target") : config).get("file", "path").text();
  return file ? { file } : {};
}

function addContains(values: Field, type: "contains" | "not_contains", options: object, into: Grading): void {
  for (const value of each(values).flatMap((item) => item.text() || [])) into.checks.push({ type, value, ...options });
}

function addPatterns(patterns: Field, type: "regex" | "not_regex", flags: string, file: object, into: Grading): void {
  for (const item of each(patterns)) {
    const text = item.text();
    if (!text) continue;
    const pattern = flags && !text.startsWith(`(?${flags})`) ? `(?${flags})${text}` : text;
    const problem = compilePattern(pattern);
    if (typeof problem !== "string") into.checks.push({ type, pattern, ...file });
    else {
      const message = `The pattern /${excerpt(text, 60)}/ cannot be run, and is left out: ${problem}.`;
      item.report("suite-pattern", message, "Rewrite it in RE2 syntax.");
    }
  }
}

function ignoresCase(config: Field, fallback: boolean): boolean {
  return config.get("ignore_case").flag() ?? !(config.get("case_sensitive").flag() ?? !fallback);
}

function isNegated(config: Field): boolean {
  return config.get("negate").flag() === true || config.get("match").value === "not_contains";
}

function contains(positive: boolean): Grader {
  return (config, into, { ignoreCase }) => {
    const options = { ...(ignoresCase(config, ignoreCase) ? { ignore_case: true } : {}), ...fileOf(config) };
    const type = positive === isNegated(config) ? "not_contains" : "contains";
    addContains(config.get("value", "substring", "text", "values"), type, options, into);
  };
}

function matches(positive: boolean): Grader {
  return (config, into, { ignoreCase }) => {
    const target = config.get("target");
    const mode = config.get("match").text() ?? "contains";
    if (
      (target.present && target.value !== "last_message" && !target.get("path").present) ||
      mode.startsWith("count")
    ) {
      return unsupported(config, "A pattern that counts matches, or looks at anything but the answer,");
    }
    const flags = (config.get("flags").text() ?? (ignoresCase(config, ignoreCase) ? "i" : "")).replace(/[^ims]/g, "");
    const type = positive === isNegated(config) ? "not_regex" : "regex";
    addPatterns(config.get("pattern", "value"), type, flags, fileOf(config), into);
    textGrader(config, into);
  };
}

/** waza's graders, whose keys say what is tested. */
function textGrader(config: Field, into: Grading): void {
  const loose = { ignore_case: true };
  addContains(config.get("contains", "must_contain", "output_contains"), "contains", loose, into);
  addContains(config.get("not_contains", "must_not_contain", "output_not_contains"), "not_contains", loose, into);
  addContains(config.get("contains_cs"), "contains", {}, into);
  addContains(config.get("not_contains_cs"), "not_contains", {}, into);
  addPatterns(config.get("must_match", "regex_match"), "regex", "", fileOf(config), into);
  addPatterns(config.get("must_not_match", "regex_not_match"), "not_regex", "", fileOf(config), into);
}

function addPaths(paths: Field, exists: boolean, into: Grading): void {
  for (const path of each(paths).flatMap((item) => item.text() || [])) {
    into.checks.push({ type: exists ? "file_exists" : "file_absent", path });
  }
}

function fileExists(positive: boolean): Grader {
  return (config, into) =>
    addPaths(config.get("path", "file", "value"), positive && config.get("exists").flag() !== false, into);
}

function length(type: "min_length" | "max_length"): Grader {
  return (config, into) => {
    const value = config.get("value").count();
    if (value !== undefined) into.checks.push({ type, value, ...fileOf(config) });
  };
}

const rubric: Grader = (config, into, context) => {
  const field = config.get("criteria", "rubric", "prompt", "body");
  const isFile = typeof field.value === "string" && /^\S+\.(md|txt)$/.test(field.value);
  if (!isFile) return addCriteria(field, into);
  const text = context.readRubric(field, String(field.value));
  if (text) into.criteria.push(text);
};

const activation: Grader = (config, into, { skillName }) => {
  const names = (field: Field): boolean => each(field).some(({ value }) => value === skillName);
  if (names(config.get("required", "required_skills"))) into.activation = true;
  else if (names(config.get("disallowed", "forbidden_skills"))) into.activation = false;
  else if (
    config.get("tool").value === "Skill" &&
    (config.get("input_match").text() ?? skillName).includes(skillName)
  ) {
    into.activation = config.get("max").count() !== 0;
  } else unsupported(config, "A grader of the agent's tool calls");
};

function named(names: string, grader: Grader): [string, Grader][] {
  return names.split(" ").map((name) => [looseKey(name), grader]);
}

const GRADERS = new Map<string, Grader>([
  ...named("contains output_contains file_contains", contains(true)),
  ...named("not_contains output_not_contains file_not_contains", contains(false)),
  ...named("regex matches output_matches file_matches", matches(true)),
  ...named("not_regex not_matches output_not_matches file_not_matches", matches(false)),
  ...named("file_exists", fileExists(true)),
  ...named("file_absent file_not_exists", fileExists(false)),
  ...named("min_length", length("min_length")),
  ...named("max_length", length("max_length")),
  ...named("json", (config, into) => void into.checks.push({ type: "json", ...fileOf(config) })),
  ...named("text keyword", textGrader),
  ...named("file", (config, into) => {
    addPaths(config.get("must_exist"), true, into);
    addPaths(config.get("must_not_exist"), false, into);
    for (const item of each(config.get("content_patterns"))) textGrader(item, into);
  }),
  ...named("llm prompt rubric llm_rubric pairwise", rubric),
  ...named("tool_used skill_invocation", activation),
]);

/** Adds a typed grader, assertion or check, or names it if it cannot be honoured. Plain text is a criterion. */
function addGrader(field: Field, into: Grading, context: GraderContext): void {
  const type = field.get("type").value;
  if (typeof type !== "string") {
    addCriteria(field, into);
    return;
  }
  const grader = GRADERS.get(looseKey(type));
  const config = field.get("config").present ? field.get("config") : field;
  const before = into.checks.length;
  let reported = false;
  const watched = config.reportingTo((...problem) => {
    reported ||= problem[0] !== "suite-syntax";
    field.origin.report(...problem);
  });
  grader?.(watched, into, context);
  if (reported || into.checks.length > before || grader === rubric || grader === activation) return;
  // People label their sentences with types of their own, such as "quality".
  if (field.get("text", "description").present) addCriteria(field, into);
  else unsupported(field, grader ? `The "${type}" check, which has nothing to test for,` : `The grader type "${type}"`);
}

export function addGraders(field: Field, into: Grading, context: GraderContext): void {
  for (const item of each(field)) addGrader(item, into, context);
}

/** The `expected` block of a waza task. */
export function addExpected(expected: Field, into: Grading): void {
  textGrader(expected, into);
  for (const other of expected.others("output_contains", "output_not_contains", "should_trigger")) {
    unsupported(other, other.label);
  }
}
