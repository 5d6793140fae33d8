// Graders that test the answer's text or its files.

import { excerpt } from "../../../core/text.ts";
import type { Field } from "../../parse/field.ts";
import { unsupported } from "../losses.ts";
import { compilePattern } from "../patterns.ts";
import { type Grader, type Grading, named } from "./grading.ts";

export function textsOf(field: Field): string[] {
  return field.each().flatMap((item) => item.text() || []);
}

/** A pattern that matches this very text. */
export function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Whether a pattern can be run. If not, it is named at `field`. */
export function isRunnable(field: Field, pattern: string, written = pattern): boolean {
  const problem = compilePattern(pattern);
  if (typeof problem !== "string") return true;
  const message = `The pattern /${excerpt(written, 60)}/ cannot be run, and is left out: ${problem}.`;
  field.report("suite-pattern", message, "Rewrite it in RE2 syntax.");
  return false;
}

function fileOf(config: Field): { file?: string } {
  const target = config.get("target");
  if (target.has("path")) target.get("source").word();
  const file = (target.has("path") ? target : config).get("file", "path", "glob").text();
  return file ? { file } : {};
}

export function addContains(values: Field, positive: boolean, options: object, into: Grading): void {
  for (const value of textsOf(values))
    into.checks.push({ type: positive ? "contains" : "not_contains", value, ...options });
}

export function addAnyOf(values: Field, ignoreCase: boolean, into: Grading): void {
  const texts = textsOf(values);
  const pattern = `${ignoreCase ? "(?i)" : ""}${texts.map(literal).join("|")}`;
  if (texts.length > 0 && isRunnable(values, pattern)) into.checks.push({ type: "regex", pattern });
}

export function addPatterns(patterns: Field, positive: boolean, flags: string, file: object, into: Grading): void {
  for (const item of patterns.each()) {
    const text = item.text();
    if (!text) continue;
    const pattern = flags && !text.startsWith(`(?${flags})`) ? `(?${flags})${text}` : text;
    if (isRunnable(item, pattern, text)) into.checks.push({ type: positive ? "regex" : "not_regex", pattern, ...file });
  }
}

function ignoresCase(config: Field, fallback = false): boolean {
  return config.get("ignore_case").flag() ?? !(config.get("case_sensitive").flag() ?? !fallback);
}

function isNegated(config: Field): boolean {
  const match = config.get("match");
  if (match.value === "contains" || match.value === "not_contains") match.accept();
  return config.get("negate").flag() === true || match.value === "not_contains";
}

const VALUES = ["value", "substring", "phrase"];

function contains(positive: boolean): Grader {
  return (config, into, context) => {
    if (config.has("pattern") && !config.has(...VALUES)) return matches(positive)(config, into, context);
    const options = { ...(ignoresCase(config, context.ignoreCase) ? { ignore_case: true } : {}), ...fileOf(config) };
    addContains(config.get(...VALUES, "text", "values"), positive !== isNegated(config), options, into);
  };
}

function isProse(text: string): boolean {
  return text.includes("\n\n") || (/(^| )(\p{L}+,? ){3}\p{L}/u.test(text) && !/[\\|[]|\.[*+]|\(\?/.test(text));
}

function matches(positive: boolean): Grader {
  return (config, into, { ignoreCase }) => {
    const target = config.get("target");
    const isElsewhere = target.present && !target.has("path") && target.word() !== "last_message";
    if (isElsewhere || String(config.get("match").value).startsWith("count"))
      return unsupported(config, "A pattern that counts matches, or looks at anything but the answer,");
    const flags = (config.get("flags").text() ?? (ignoresCase(config, ignoreCase) ? "i" : "")).replace(/[^ims]/g, "");
    const before = into.checks.length;
    const patterns = config.get("pattern", "value", "content_pattern");
    addPatterns(patterns, positive !== isNegated(config), flags, fileOf(config), into);
    textGrader(config, into);
    // A grader that is a Markdown file may have its pattern as its text.
    if (patterns.present || into.checks.length > before) return;
    const body = config.get("body");
    if (isProse(String(body.value)))
      unsupported(config, "A regex grader that has a sentence and no pattern", "Give it a pattern, or the type llm.");
    else addPatterns(body, positive !== isNegated(config), flags, fileOf(config), into);
  };
}

/** waza's graders, whose keys say what is tested. */
export function textGrader(config: Field, into: Grading): void {
  const loose = { ignore_case: true };
  addContains(config.get("contains", "must_contain", "output_contains"), true, loose, into);
  addContains(config.get("not_contains", "must_not_contain", "output_not_contains"), false, loose, into);
  addContains(config.get("contains_cs"), true, {}, into);
  addContains(config.get("not_contains_cs"), false, {}, into);
  for (const [positive, patterns] of [
    [true, config.get("must_match", "regex_match")],
    [false, config.get("must_not_match", "regex_not_match")],
  ] as const) {
    if (patterns.present) addPatterns(patterns, positive, "", fileOf(config), into);
  }
  addAnyOf(config.get("contains_any", "output_contains_any"), true, into);
}

export function addPaths(paths: Field, exists: boolean, into: Grading, below = ""): void {
  for (const path of textsOf(paths))
    into.checks.push({
      type: exists ? "file_exists" : "file_absent",
      path: below ? path.replace(/\/?$/, below) : path,
    });
}

function exists(positive: boolean, below?: string): Grader {
  return (config, into) =>
    addPaths(
      config.get("path", "file", "value", "glob"),
      positive && config.get("exists").flag() !== false,
      into,
      below,
    );
}

function length(type: "min_length" | "max_length"): Grader {
  return (config, into) => {
    const value = config.get("value").count();
    if (value !== undefined) into.checks.push({ type, value, ...fileOf(config) });
  };
}

export const TEXT_GRADERS: [string, Grader][] = [
  ...named("contains output_contains file_contains contains_phrase content_includes", contains(true)),
  ...named("not_contains output_not_contains file_not_contains not_contains_phrase content_excludes", contains(false)),
  ...named("regex matches output_matches file_matches contains_pattern", matches(true)),
  ...named("not_regex not_matches output_not_matches file_not_matches not_contains_pattern", matches(false)),
  ...named("contains_any output_contains_any", (config, into, { ignoreCase }) =>
    addAnyOf(config.get("values", "value"), ignoresCase(config, ignoreCase), into),
  ),
  ...named("file_exists", exists(true)),
  ...named("file_absent file_not_exists", exists(false)),
  ...named("dir_exists", exists(true, "/**/*")),
  ...named("dir_not_exists", exists(false, "/**/*")),
  ...named("file_matches_glob", (config, into, context) =>
    (config.has("content_pattern") ? matches(true) : exists(true))(config, into, context),
  ),
  ...named("file_unchanged", (config, into) => {
    for (const path of textsOf(config.get("path", "file"))) into.checks.push({ type: "file_unchanged", path });
  }),
  ...named("min_length", length("min_length")),
  ...named("max_length", length("max_length")),
  ...named("json", (config, into) => void into.checks.push({ type: "json", ...fileOf(config) })),
  ...named("text keyword", textGrader),
  ...named("file", (config, into) => {
    addPaths(config.get("must_exist"), true, into);
    addPaths(config.get("must_not_exist"), false, into);
    for (const item of config.get("content_patterns").each()) textGrader(item, into);
  }),
];
