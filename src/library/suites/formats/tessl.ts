// A Tessl scenario: a folder with `task.md` and `criteria.json`.

import { nameOf } from "../../discover/tree.ts";
import type { Field } from "../../parse/field.ts";
import { addCriteria } from "../assertions/grading.ts";
import { readRestOfFolder } from "../case-folder.ts";
import { addCase, type Case } from "../cases.ts";
import type { SuiteFormat } from "../context.ts";
import { readSetupScript, tidy } from "../fields.ts";
import { harmless } from "../keys.ts";
import { unsupported } from "../losses.ts";

const USER_PROMPT = /^user prompt/i;

/** Where a section is headed "User prompt", the others describe the right answer, and no arm may see them. */
function readTask(body: Field, hasInputs: boolean, found: Case): void {
  const text = body.text() ?? "";
  const sections = text.split(/^## +/m).slice(1);
  const [first, ...later] = sections.filter((section) => USER_PROMPT.test(section));
  found.prompt = tidy(
    first === undefined
      ? text
      : first
          .replace(/.*/, "")
          .trim()
          .replace(/^(["`])([^"`]*)\1$/, "$2"),
  );
  if (first === undefined) return;
  found.reference = tidy(sections.flatMap((section) => (USER_PROMPT.test(section) ? [] : `## ${section}`)).join(""));
  if (later.length > 0) unsupported(body, "A second session", "Give each prompt a scenario of its own.");
  if (!hasInputs && sections.some((section) => /^set-?up/i.test(section)))
    unsupported(body, "A set-up that is described in words", "Put its files in a folder called fixture.");
}

export const tessl: SuiteFormat = {
  harmless: harmless("type context total"),
  read(top, context) {
    const { folder } = context;
    addCase(top, context, (found) => {
      found.id = nameOf(folder.path);
      for (const task of context.openAll("task.md", top)) readTask(task.get("body"), folder.folders.length > 0, found);
      addCriteria(Array.isArray(top.value) ? top : top.get("checklist", "criteria"), found);
      for (const answers of context.openAll("answers.md")) found.user = tidy(answers.get("body").text());
      if (folder.files.includes("setup.sh")) readSetupScript(top, "setup.sh", found, context);
      // Nothing in it can run here, so whatever is not an annotation is named.
      context.openAll("scenario.json");
      readRestOfFolder(top, ["task.md", "criteria.json", "answers.md", "scenario.json"], found, context);
    });
  },
  clues: (top, beside) => ({
    prose: JSON.stringify([top, ...beside("task.md")].map(({ value }) => value)).replaceAll("\\n", " "),
  }),
};
