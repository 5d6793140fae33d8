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

const USER_PROMPT = /^[*_]*user prompt[^:(]*(?:\(.*?\))?(?::[*_]*(.*))?/i;
const ANSWER = /^[*_]*(expected|success criteria|pass criteria)/i;
/** A code fence is matched whole, so that nothing in it is taken for a heading. */
const FENCE_OR_HEADING = /^ {0,3}(`{3,}(?!.*`)|~{3,})[\s\S]*?(?:\n {0,3}\1|(?![\s\S]))|^(#{1,6}) +(.*)/gm;

interface Section {
  /** 0 for the text above the first heading. */
  level: number;
  title: string;
  /** With its heading. */
  text: string;
}

/** A "User prompt" section keeps its sub-headings, up to one that describes the answer. */
function sectionsOf(text: string): Section[] {
  const starts = [{ level: 0, title: "", index: 0 }];
  for (const { 2: marks, 3: title = "", index } of text.matchAll(FENCE_OR_HEADING)) {
    const last = starts.at(-1);
    const isInner = last && USER_PROMPT.test(last.title) && (marks?.length ?? 0) > last.level;
    if (marks && (!isInner || ANSWER.test(title) || USER_PROMPT.test(title)))
      starts.push({ level: marks.length, title, index });
  }
  return starts.map(({ index, ...start }, at) => ({ ...start, text: text.slice(index, starts[at + 1]?.index) }));
}

function contentOf({ level, text }: Section): string {
  return (level === 0 ? text : text.replace(/.*/, "")).trim();
}

/** Where a section is headed "User prompt", the others describe the right answer, and no arm may see them. */
function readTask(body: Field, hasInputs: boolean, found: Case): void {
  const text = body.text() ?? "";
  const sections = sectionsOf(text);
  const [first, ...later] = sections.filter(({ title }) => USER_PROMPT.test(title));
  if (first === undefined) {
    found.prompt = tidy(text);
    return;
  }
  const inHeading = USER_PROMPT.exec(first.title)?.[1] ?? "";
  found.prompt = tidy(`${inHeading}\n\n${contentOf(first)}`.trim().replace(/^(["`])([^"`]*)\1$/, "$2"));
  const others = sections.filter((it) => !USER_PROMPT.test(it.title) && (it.level > 1 || contentOf(it)));
  found.reference = tidy(others.map((it) => it.text).join(""));
  if (others.some((it) => it.level <= 1 && sections.indexOf(it) < Math.min(2, sections.indexOf(first)))) {
    const message = 'The text above the first section is outside "User prompt", so only the judge sees it.';
    body.report("suite-ignored", message, "Move it into the prompt, or under a heading of its own.");
  }
  if (later.length > 0) unsupported(body, "A second session", "Give each prompt a scenario of its own.");
  if (!hasInputs && sections.some(({ level, title }) => level > 1 && /^set-?up/i.test(title)))
    unsupported(body, "A set-up that is described in words", "Put its files in a folder called fixture.");
}

export const tessl: SuiteFormat = {
  optional: true,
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
