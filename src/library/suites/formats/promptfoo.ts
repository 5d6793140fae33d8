// promptfoo's configuration: a prompt template, and tests that fill it in.

import { isObject } from "../../../core/json.ts";
import type { Field } from "../../parse/field.ts";
import { addCall } from "../assertions/actions.ts";
import { addCriteria, type Grader, type Grading, named } from "../assertions/grading.ts";
import { addGraders } from "../assertions/index.ts";
import { addAnyOf, addContains, isRunnable, literal } from "../assertions/text.ts";
import { addCase, type Case } from "../cases.ts";
import type { SuiteContext, SuiteFormat } from "../context.ts";
import { PROMPT, tidy } from "../fields.ts";
import { HARNESS_SETTINGS, harmless } from "../keys.ts";
import { unsupported } from "../losses.ts";

const SKILL_FILE = /([^/\\]*)[/\\]SKILL\.md$/i;
const FILE = /^file:\/\//;
const VARIABLE = /\{\{\s*([\w-]+)\s*\}\}/g;
const PLAIN = "Use plain text and {{variables}} that the test sets.";

/** A text, or that of a `file://` path. The skill's own file is nothing, since only one arm may have it. */
function contentOf(field: Field, { inputs, bases }: SuiteContext): string | undefined {
  const text = typeof field.value === "boolean" ? field.text() : field.word();
  if (text === undefined || !FILE.test(text)) return text;
  if (SKILL_FILE.test(text)) return "";
  return /\.([cm]?[jt]s|py)(:\w+)?$/.test(text) ? undefined : inputs.text(field, text.replace(FILE, ""), bases);
}

/** Fills in a template, or names it if it needs more than variables. */
function render(template: Field, variables: Field[], context: SuiteContext): string | undefined {
  const text = contentOf(template, context);
  let isWhole = text !== undefined && !/\{[{%]/.test(text.replace(VARIABLE, ""));
  const filled = text?.replace(VARIABLE, (_, name: string) => {
    const values = variables.map((scope) => scope.get(name)).filter(({ present }) => present);
    for (const shadowed of values.slice(1)) shadowed.accept();
    const value = values[0] && contentOf(values[0], context);
    isWhole &&= value !== undefined;
    context.size.add(template, value);
    return value ?? "";
  });
  if (isWhole) return filled;
  unsupported(template, `${template.label}, which is code or a template that cannot be filled in,`, PLAIN);
  return undefined;
}

function assertions(variables: Field[], context: SuiteContext): Map<string, Grader> {
  const on = (names: string, add: (value: Field, into: Grading) => void): [string, Grader][] =>
    named(names, (config, into) => {
      const value = config.get("value");
      const text = typeof value.value === "string" ? render(value, variables, context) : null;
      if (text !== undefined) add(text === null ? value : value.holding(text), into);
    });
  const anchored = (end: string) => (value: Field, into: Grading) => {
    const pattern = `^\\s*${literal(value.text()?.trim() ?? "")}${end}`;
    if (isRunnable(value, pattern)) into.checks.push({ type: "regex", pattern });
  };
  const byCase = ["", "i"].flatMap((i) => {
    const options = i ? { ignore_case: true } : {};
    return [
      ...on(`${i}contains ${i}contains-all`, (value, into) => addContains(value, true, options, into)),
      ...on(`not-${i}contains not-${i}contains-any`, (value, into) => addContains(value, false, options, into)),
      ...on(`${i}contains-any`, (value, into) => addAnyOf(value, i !== "", into)),
    ];
  });
  const skill = (called: boolean) => (value: Field, into: Grading) =>
    addCall(value, { tool: "skill", pattern: value.word() }, called, into, context);
  return new Map([
    ...byCase,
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
  const prompt = template
    ? render(template, variables, context)
    : test
        .get("vars")
        .get(...PROMPT)
        .word();
  // The tags that held the skill would tell the baseline that one is missing.
  found.prompt = tidy(prompt?.replace(/<([\w-]*(?:skill|instructions)[\w-]*)>\s*<\/\1>/gi, ""));
  const graders = assertions(variables, context);
  for (const holder of [test, defaults]) {
    holder.get("options");
    addGraders(holder.get("assert"), found, { ...context, graders });
  }
}

export const promptfoo: SuiteFormat = {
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
    const testsOf = (entry: Field): Field[] =>
      typeof entry.value === "string"
        ? context.openAll(entry.text()?.replace(FILE, "") ?? "", entry).flatMap((file) => file.each())
        : [entry];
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
