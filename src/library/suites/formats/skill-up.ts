// skill-up's `eval.yaml`, whose cases are files of their own.

import { parentPath } from "../../discover/tree.ts";
import type { Field } from "../../parse/field.ts";
import { addCall, addFinished } from "../assertions/actions.ts";
import { addCriteria } from "../assertions/grading.ts";
import { addAnyOf, addContains, addPaths } from "../assertions/text.ts";
import { addCase, type Case } from "../cases.ts";
import type { SuiteContext, SuiteFormat } from "../context.ts";
import { addReference, readFields, readMaxTurns, readMessages, readTestScript } from "../fields.ts";
import { inlineFile } from "../inputs.ts";
import { HARNESS_SETTINGS, harmless, needsContainer } from "../keys.ts";

/** An `expect` block, or one rule of a judge. */
function readRule(rule: Field, found: Case, context: SuiteContext): void {
  const output = rule.get("output_contains");
  for (const values of [rule.get("must_contain"), output.get("all")]) addContains(values, true, {}, found);
  addAnyOf(output.get("any"), false, found);
  for (const values of [rule.get("must_not_contain"), output.get("not")]) addContains(values, false, {}, found);
  addPaths(rule.get("files_exist"), true, found);
  addPaths(rule.get("files_not_exist"), false, found);
  const golden = rule.get("golden_file");
  addReference(context.inputs.text(golden, golden.text() ?? "", context.bases), found);
  const tool = rule.get("tool_called").get("name");
  if (tool.present) addCall(tool, { tool: tool.text() }, true, found, context);
  const exit = rule.get("exit_code");
  if (exit.value === 0 && exit.count() === 0) addFinished(found);
}

function readJudge(judge: Field, found: Case, context: SuiteContext): void {
  judge.get("type").word();
  for (const rule of judge.get("success").each()) readRule(rule, found, context);
  // A case fails if a rule under `failure` holds, which for `any` is that one of its texts is there.
  for (const rule of judge.get("failure").each()) addContains(rule.get("output_contains").get("any"), false, {}, found);
  addCriteria(judge.get("criteria"), found);
  readTestScript(judge.get("script_path"), found, context);
}

function readContext(given: Field, found: Case, { inputs, bases }: SuiteContext): void {
  const fixture = given.get("repo_fixture");
  const written = given
    .get("files")
    .children()
    .flatMap((file) => inlineFile(file, String(file.key), file.text() ?? ""));
  found.files = found.files.concat(inputs.copy(fixture, fixture.text() ?? "", ".", bases), written);
}

export const skillUp: SuiteFormat = {
  optional: true,
  harmless: harmless(HARNESS_SETTINGS, "engine benchmark report parallelism retry_policy pass_threshold"),
  read(top, context) {
    const environment = top.get("environment");
    const type = environment.get("type").word() ?? "none";
    if (type !== "none") needsContainer(environment, `the environment ${type}`);
    const [cases, above] = [top.get("cases"), parentPath(context.folder.path)];
    const defaults = cases.get("defaults");
    const open = (entry: Field): Field[] => {
      const path = entry.text() ?? "";
      const fromSkill = context.openAll(path, undefined, above);
      return fromSkill.length > 0 ? fromSkill : context.openAll(path, entry);
    };
    for (const item of cases.get("files").list().flatMap(open)) {
      context.size.add(item, [defaults.value, top.get("judge").value]);
      addCase(item, context, (found) => {
        readMaxTurns(defaults, found);
        readMessages(item.get("input"), found);
        readFields(item, found, context);
        readContext(item.get("context"), found, context);
        for (const holder of [item, defaults]) readRule(holder.get("expect"), found, context);
        readJudge((item.has("judge") ? item : top).get("judge"), found, context);
      });
    }
    // The suite's judge is a default, which every case may have replaced.
    if (
      !top
        .get("judge")
        .children()
        .some(({ use }) => use)
    )
      top.get("judge").accept();
  },
};
