// What formats that keep each case in a folder have in common.

import type { Field } from "../parse/field.ts";
import type { Case } from "./cases.ts";
import type { SuiteContext } from "./context.ts";

const INPUT_FOLDER = /^(inputs?|fixtures?|files|resources|workspace)$/;
const NOTES = /^\.git|^(readme|license|capability|summary|((author|design|eval|fixture)[-_])?notes?)(\.(md|txt))?$/i;

/**
 * Gives both arms the content of a folder such as `input`, and names whatever else in the case's folder was not read.
 * `read` are the names that were.
 */
export function readRestOfFolder(top: Field, read: string[], found: Case, context: SuiteContext): void {
  const { folder, inputs, opened } = context;
  const isInput = (name: string): boolean => {
    const path = `${folder.path}/${name}`;
    return [...inputs.used, ...inputs.secrets, ...opened.map(({ origin }) => origin.file)].some(
      (each) => each === path || each.startsWith(`${path}/`),
    );
  };
  for (const name of [...folder.folders, ...folder.files, ...folder.links]) {
    if (read.includes(name) || NOTES.test(name) || isInput(name)) continue;
    if (INPUT_FOLDER.test(name)) {
      // A prompt that says "input/a.txt" expects the folder, and any other expects its files.
      const place = found.prompt?.includes(`${name}/`) ? name : ".";
      found.files = inputs.as("implied", () => inputs.copy(top, name, place, [folder.path])).concat(found.files);
    } else {
      const fix = "If the task needs it, move it into a folder called input.";
      top.report("suite-ignored", `${name}, in this case's folder, is not used.`, fix);
    }
  }
}
