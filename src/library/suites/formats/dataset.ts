// agent-eval-harness: `judges`, and a `dataset` of folders that hold `input.yaml` and `annotations.yaml`.

import { nameOf, parentPath } from "../../discover/tree.ts";
import type { Field } from "../../parse/field.ts";
import { addCriteria, addShared, type Grading, noGrading } from "../assertions/grading.ts";
import { addCase } from "../cases.ts";
import type { SuiteContext, SuiteFormat } from "../context.ts";
import { PROMPT, tidy } from "../fields.ts";
import { HARNESS_SETTINGS, harmless } from "../keys.ts";
import { unsupported } from "../losses.ts";

function readJudge(judge: Field, into: Grading): void {
  const [prompt, name] = [judge.get("prompt"), judge.get("name").word() ?? judge.label];
  if (judge.has("if")) unsupported(judge, `The judge ${name}, which applies under a condition in Python,`);
  else if (!prompt.present) unsupported(judge, `The judge ${name}, which is written for another tool's runtime,`);
  else if (!/\{[{%]/.test(String(prompt.value))) addCriteria(prompt, into);
  else {
    addCriteria(judge.get("description"), into);
    unsupported(prompt, `The template of the judge ${name}, for which its description stands in,`);
  }
}

/** `undefined` if the case lacks a value that the template names. */
function fill(template: string, input: Field, { size }: SuiteContext): string | undefined {
  let isWhole = true;
  const text = template.replace(/(?<!\$)\{(\w+)(\??)\}/g, (_, key: string, optional: string) => {
    const value = input.get(key).word();
    isWhole &&= value !== undefined || optional !== "";
    size.add(input, value);
    return value ?? "";
  });
  return isWhole ? text : undefined;
}

export const dataset: SuiteFormat = {
  optional: true,
  harmless: harmless(
    HARNESS_SETTINGS,
    "models mlflow traces schema mode max_budget_usd parallelism type plugin_dirs score_range",
  ),
  read(top, context) {
    const { inputs, bases } = context;
    const [execution, data] = [top.get("execution"), top.get("dataset")];
    top.get("runner");
    const shared = noGrading();
    for (const judge of top.get("judges").list()) readJudge(judge, shared);
    const field = execution.get("prompt", "arguments");
    const template = field.text();
    if (field.key === "arguments")
      unsupported(
        field,
        "Calling the skill as a command, whose arguments alone become the prompt,",
        "Write execution.prompt.",
      );
    const path = data.get("path");
    const glob = `${path.text()}/*/input.yaml`;
    const near = context.openAll(glob);
    for (const input of near.length > 0 ? near : context.openAll(glob, path, ".")) {
      const folder = parentPath(input.origin.file);
      context.size.add(input, [shared, template]);
      addCase(input, context, (found) => {
        found.id = nameOf(folder);
        found.prompt = tidy(template === undefined ? input.get(...PROMPT).word() : fill(template, input, context));
        if (inputs.kindOf("annotations.yaml", [folder]) === "file")
          found.reference = inputs.text(input, "annotations.yaml", [folder]);
        found.files = inputs.read(data.get("workspace").get("files"), [folder, ...bases]);
        addShared(shared, found);
        // Every key of an input is data for the agent, even one that is called as an annotation is.
        for (const unused of input.children().filter(({ use }) => use !== "used"))
          unsupported(
            unused,
            `${unused.label}, which the prompt does not hold,`,
            `Put {${unused.key}} in execution.prompt.`,
          );
      });
    }
  },
  clues: (top) => ({ hints: [top.get("execution").get("skill").word()?.replace(/.*:/, "") ?? ""] }),
};
