// waza's `eval.yaml`, whose tasks are files of their own or written in place.

import { isObject } from "../../../core/json.ts";
import { childPath, parentPath } from "../../discover/tree.ts";
import type { Field } from "../../parse/field.ts";
import { behavior } from "../assertions/actions.ts";
import { addShared, noGrading } from "../assertions/grading.ts";
import { addGraders } from "../assertions/index.ts";
import { textGrader } from "../assertions/text.ts";
import { addCase, type Case } from "../cases.ts";
import type { SuiteContext, SuiteFormat } from "../context.ts";
import { readFields, readLabel, readMessages, readReference } from "../fields.ts";
import { HARNESS_SETTINGS, harmless } from "../keys.ts";
import { unsupported } from "../losses.ts";

export function isTaskGlob(value: unknown): boolean {
  const glob = isObject(value) ? value.include : value;
  return typeof glob === "string" && /^\S+(\.ya?ml|\*)$/.test(glob);
}

function readExpected(expected: Field, found: Case, context: SuiteContext): void {
  if (!isObject(expected.value)) {
    readReference(expected, found, context);
    return;
  }
  textGrader(expected, found);
  readLabel(expected, found);
  addGraders(expected.get("outcomes"), found, context);
  behavior(expected.get("behavior"), found, context);
}

function readInputs(inputs: Field, bases: string[], found: Case, context: SuiteContext): void {
  const more = inputs.get("context");
  const fixture = more.get("fixture");
  const project = context.inputs.copy(fixture, fixture.text() ?? "", ".", bases);
  found.files = found.files.concat(project, context.inputs.read(inputs.get("files"), bases));
  if (more.children().some(({ use }) => !use)) unsupported(more, "Context outside the prompt", "Say it in the prompt.");
}

export const waza: SuiteFormat = {
  harmless: harmless(HARNESS_SETTINGS, "fail_fast verbose"),
  read(top, context) {
    const shared = noGrading();
    top.get("config");
    addGraders(top.get("graders"), shared, context);
    const tasksOf = (entry: Field): Field[] => {
      if (isObject(entry.value) && !entry.has("include")) return [entry];
      return context.openAll((isObject(entry.value) ? entry.get("include") : entry).text() ?? "", entry);
    };
    for (const task of top.get("tasks").list().flatMap(tasksOf)) {
      if (task.get("enabled").flag() === false) {
        task.accept();
        continue;
      }
      context.size.add(task, shared);
      addCase(task, context, (found) => {
        const inputs = task.get("inputs");
        readMessages(inputs.present ? inputs : task, found, context);
        readFields(task, found, context);
        readExpected(task.get("expected"), found, context);
        addShared(shared, found);
        const bases = [childPath(context.folder.path, "fixtures"), parentPath(task.origin.file), ...context.bases];
        readInputs(inputs, bases, found, context);
      });
    }
  },
};
