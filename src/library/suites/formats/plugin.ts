// A folder of `claude plugin eval`. A Markdown file arrives as its frontmatter, with its text under `body`.

import { posix } from "node:path";
import { addCriteria } from "../assertions/grading.ts";
import { addGraders } from "../assertions/index.ts";
import { readRestOfFolder } from "../case-folder.ts";
import { addCase } from "../cases.ts";
import type { SuiteFormat } from "../context.ts";
import { readFields, readMaxTurns, readMessages, readSetupScript } from "../fields.ts";
import { HARNESS_SETTINGS, harmless } from "../keys.ts";

export const pluginCase: SuiteFormat = {
  // A mechanical grader's `body` explains it.
  harmless: harmless(HARNESS_SETTINGS, "allowed_tools plugins body"),
  read(top, context) {
    addCase(top, context, (found) => {
      const [markdown = top] = top.origin.file.endsWith(".md") ? [] : context.openAll("prompt.md");
      const [execution, surroundings] = [top.get("execution"), top.get("context")];
      found.at = markdown;
      readMessages(execution.get("prompt").present ? execution : markdown, found, undefined, "body");
      readFields(top, found, context);
      for (const grader of context.openAll("graders/*.md")) addGraders(grader, found, context);
      const graders = context.folderAt("graders");
      for (const name of graders ? [...graders.files, ...graders.links, ...graders.folders] : []) {
        if (name.endsWith(".md") || name.startsWith(".")) continue;
        const fix = "Write it as a Markdown file whose name ends in .md, in lower case.";
        top.report("suite-ignored", `graders/${name}, in this case's folder, is not used.`, fix);
      }
      for (const rubric of context.openAll("rubric.md")) addCriteria(rubric.get("body"), found);
      for (const settings of [markdown, execution]) readMaxTurns(settings, found);
      for (const folder of surroundings.get("add_dirs").list()) {
        const path = folder.text() ?? "";
        found.files = found.files.concat(context.inputs.copy(folder, path, posix.basename(path), context.bases));
      }
      const script = surroundings.get("scaffold_script");
      if (script.present) readSetupScript(script, script.text() ?? "", found, context);
      readRestOfFolder(top, ["case.yaml", "prompt.md", "rubric.md", "graders"], found, context);
    });
  },
  // A case names its skill, if at all, in a grader of the Skill tool.
  clues: (top, beside) => ({
    hints: [...beside("graders/*.md"), ...top.get("graders").list()].flatMap(
      (it) => it.get("input_match").text() ?? [],
    ),
  }),
};
