// promptfoo's configuration: a prompt template, and tests that fill it in.

import { isObject } from "../../../core/json.ts";
import type { Field } from "../../parse/field.ts";
import { parseYaml } from "../../parse/yaml.ts";
import { addCall } from "../assertions/actions.ts";
import { addCriteria, type Grader, type Grading, named } from "../assertions/grading.ts";
import { addGraders } from "../assertions/index.ts";
import { addAnyOf, addContains, addPatterns, isRunnable, literal } from "../assertions/text.ts";
import { addCase, type Case } from "../cases.ts";
import type { SuiteContext, SuiteFormat } from "../context.ts";
import { PROMPT, tidy } from "../fields.ts";
import { HARNESS_SETTINGS, harmless } from "../keys.ts";
import { unsupported } from "../losses.ts";

const SKILL_FILE = /([^/\\]*)[/\\]SKILL\.md$/i;
const FILE = /^file:\/\//;
const PROMPT_FILE = /^[^\s{]+\.(txt|md|j2|jsonl?|ya?ml|[cm]?[jt]s|py)(:\w+)?$/;
const DATA_FILE = /^file:\/\/.*\.(json|ya?ml)$/;
const VARIABLE = /\{\{\s*([\w-]+)\s*\}\}/g;
const PLAIN = "Use plain text and {{variables}} that the test sets.";

/** A text, or that of a `file://` path. The skill's own file is nothing, since only one arm may have it. */
function contentOf(field: Field, { inputs, bases }: SuiteContext): string | undefined {
  const text = typeof field.value === "boolean" ? field.text() : field.word();
  if (text === undefined || !FILE.test(text)) return text;
  if (SKILL_FILE.test(text)) return "";
  return /\.([cm]?[jt]s|py)(:\w+)?$/.test(text) ? undefined : inputs.text(field, text.replace(FILE, ""), bases);
}

/** Fills in the `text` of a template, or names it if it needs more than variables. */
function fill(
  template: Field,
  text: string | undefined,
  variables: Field[],
  context: SuiteContext,
): string | undefined {
  let isWhole = text !== undefined && !/\{[{%]/.test(text.replace(VARIABLE, ""));
  let list: Field | undefined;
  const filled = text?.replace(VARIABLE, (_, name: string) => {
    const values = variables.map((scope) => scope.get(name)).filter(({ present }) => present);
    for (const shadowed of values.slice(1)) shadowed.accept();
    if (Array.isArray(values[0]?.value)) list = values[0];
    const value = values[0] && contentOf(values[0], context);
    isWhole &&= value !== undefined;
    context.size.add(template, value);
    return value ?? "";
  });
  if (isWhole) return filled;
  if (list) unsupported(list, `${list.label}, a list that stands for one test a value,`, "Write each as a test.");
  else unsupported(template, `${template.label}, which is code or a template that cannot be filled in,`, PLAIN);
  return undefined;
}

/** The messages of a prompt: a text, the first text of a file, or a chat as JSON or YAML. */
function messagesOf(template: Field, context: SuiteContext): { role: unknown; content: unknown }[] {
  const written = template.word() ?? "";
  const path = FILE.test(written) ? written : PROMPT_FILE.test(written) ? `file://${written}` : undefined;
  const text = path ? contentOf(template.holding(path), context) : template.word();
  const parsed = text && /^\s*(\[\s*\{\s*"|- +(role|content):)/.test(text) ? parseYaml(text) : undefined;
  const chat = parsed?.ok && Array.isArray(parsed.value) ? parsed.value.filter(isObject) : [];
  if (chat.some(({ role }) => role)) return chat.map(({ role, content }) => ({ role, content }));
  if (parsed && !parsed.ok && path) return [{ role: "user", content: undefined }];
  const [first, ...others] = path?.endsWith(".txt") ? (text ?? "").split(/^---[ \t]*$/m).filter(tidy) : [text];
  if (others.length > 0) unsupported(template, "A second prompt template, after ---,", "Give it a file of its own.");
  return [{ role: "user", content: first }];
}

function readPrompt(template: Field, variables: Field[], found: Case, context: SuiteContext): void {
  const said: string[] = [];
  for (const { role, content } of messagesOf(template, context)) {
    const filled = fill(template, typeof content === "string" ? content : undefined, variables, context);
    // The tags that held the skill would tell the baseline that one is missing.
    const text = tidy(filled?.replace(/<([\w-]*(?:skill|instructions)[\w-]*)>\s*<\/\1>/gi, ""));
    found.leftOut ||= filled === undefined && role === "user";
    if (text && role === "user") said.push(text);
    else if (text) unsupported(template, `The chat's ${String(role)} message`, "Say it in the user's message.");
  }
  [found.prompt, ...found.replies] = said;
}

function assertions(variables: Field[], context: SuiteContext): Map<string, Grader> {
  const render = (item: Field): string | undefined =>
    fill(item, DATA_FILE.test(String(item.value)) ? undefined : contentOf(item, context), variables, context);
  const on = (names: string, add: (value: Field, into: Grading) => void, separator?: string): [string, Grader][] =>
    named(names, (config, into) => {
      const value = config.get("value");
      if (isObject(value.value)) return unsupported(value, "A value that is a map");
      const texts = value.each().map(render);
      if (texts.length === 0 || texts.includes(undefined)) return;
      const [text = ""] = texts;
      const parts = separator ? text.split(separator).map((part) => part.trim()) : text;
      add(value.accept().holding(Array.isArray(value.value) ? texts : parts), into);
    });
  const anchored = (end: string) => (value: Field, into: Grading) => {
    const pattern = `^\\s*${literal(value.text()?.trim() ?? "")}${end}`;
    if (isRunnable(value, pattern)) into.checks.push({ type: "regex", pattern });
  };
  const byCase = ["", "i"].flatMap((i) => {
    const options = i ? { ignore_case: true } : {};
    const contains = (positive: boolean) => (value: Field, into: Grading) =>
      addContains(value, positive, options, into);
    return [
      ...on(`${i}contains`, contains(true)),
      ...on(`${i}contains-all`, contains(true), ","),
      ...on(`not-${i}contains`, contains(false)),
      ...on(`not-${i}contains-any`, contains(false), ","),
      ...on(`${i}contains-any`, (value, into) => addAnyOf(value, i !== "", into), ","),
    ];
  });
  const skill = (called: boolean) => (value: Field, into: Grading) =>
    addCall(value, { tool: "skill", pattern: value.word() }, called, into, context);
  return new Map([
    ...byCase,
    ...on("regex", (value, into) => addPatterns(value, true, "", {}, into)),
    ...on("not-regex", (value, into) => addPatterns(value, false, "", {}, into)),
    ...on("equals", anchored("\\s*$")),
    ...on("starts-with", anchored("")),
    ...on("llm-rubric g-eval model-graded-closedqa", addCriteria),
    ...on("factuality", (value, into) => addCriteria(value, into, "Is consistent with this: ")),
    ...on("skill-used", skill(true)),
    ...on("not-skill-used", skill(false)),
    ...named("is-json", (_, into) => void into.checks.push({ type: "json" })),
  ]);
}

function readTest(test: Field, template: Field | undefined, defaults: Field, found: Case, context: SuiteContext): void {
  const variables = [test.get("vars"), defaults.get("vars")];
  if (template) readPrompt(template, variables, found, context);
  else found.prompt = tidy(contentOf(test.get("vars").get(...PROMPT), context));
  const graders = assertions(variables, context);
  for (const holder of [test, defaults]) {
    holder.get("options");
    addGraders(holder.get("assert"), found, { ...context, graders });
  }
}

export const promptfoo: SuiteFormat = {
  optional: true,
  harmless: harmless(
    HARNESS_SETTINGS,
    "provider temperature max_tokens setting_sources label metric evaluate_options output_path sharing",
  ),
  read(top, context) {
    const [first, ...others] = top.get("prompts").each();
    const template = first && isObject(first.value) ? first.get("raw", "id") : first;
    for (const other of others) unsupported(other, "A second prompt template", "Give it a file of its own.");
    // A provider's settings may hold more than the model, such as tools or a system prompt.
    for (const provider of top.get("providers").each()) if (provider.word() === undefined) provider.get("config");
    const defaults = top.get("default_test");
    const testsOf = (entry: Field): Field[] => {
      if (typeof entry.value !== "string") return [entry];
      const path = entry.text()?.replace(FILE, "") ?? "";
      if (/(\.(ya?ml|jsonl?)|\*)$/i.test(path)) return context.openAll(path, entry).flatMap((file) => file.each());
      context.inputs.withhold(entry, path, context.bases);
      unsupported(entry, `${path}, which holds tests in neither YAML nor JSON,`, "Write its tests in YAML.");
      return [];
    };
    template?.accept();
    for (const test of top.get("tests").each().flatMap(testsOf)) {
      if (test.has("provider_output") || /echo/.test(String(test.get("provider").value))) {
        const message = `${test.label} grades a fixed output to test its assertions, so it is no task.`;
        context.losses.during(() => test.accept().report("suite-ignored", message, "Keep such tests in another file."));
        continue;
      }
      context.size.add(test, [defaults.value, template?.value]);
      addCase(test, context, (found) => readTest(test, template, defaults, found, context));
    }
  },
  clues: (top) => ({
    hints: top
      .get("default_test")
      .get("vars")
      .children()
      .flatMap(({ value }) => SKILL_FILE.exec(String(value))?.[1] ?? []),
  }),
};
