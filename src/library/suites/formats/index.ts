import { isObject } from "../../../core/json.ts";
import type { Field } from "../../parse/field.ts";
import type { SuiteFormat } from "../context.ts";
import { CRITERIA, GRADERS, PROMPT } from "../fields.ts";
import { dataset } from "./dataset.ts";
import { ANY_LABEL, CASE_LISTS, caseList, oneCase } from "./evals.ts";
import { NEGATIVES, own, POSITIVES } from "./own.ts";
import { promptfoo } from "./promptfoo.ts";
import { scenarios } from "./scenarios.ts";
import { skillUp } from "./skill-up.ts";
import { skillgrade } from "./skillgrade.ts";
import { isTaskGlob, waza } from "./waza.ts";

/**
 * The format of a document, by its content. `undefined` if it is no suite. Unless its name has `declared` it one, its
 * cases must also say how they are assessed: test folders hold other data.
 */
export function formatOf(top: Field, declared = true): SuiteFormat | undefined {
  const isCase = (item: Field): boolean =>
    (typeof item.get(...PROMPT).value === "string" || Array.isArray(item.get("turns").value)) &&
    (declared || item.get(...CRITERIA, ...GRADERS, ...ANY_LABEL).present);
  const holds = (list: Field, test: (item: Field) => boolean): boolean =>
    Array.isArray(list.value) && list.list().some(test);
  if (Array.isArray(top.value)) return holds(top, isCase) ? caseList : undefined;
  const [tasks, tests] = [top.get("tasks"), top.get("tests")];
  if (holds(tasks, ({ value }) => isTaskGlob(value))) return waza;
  if (isCase(top)) return oneCase;
  if (top.get(...POSITIVES, ...NEGATIVES).present) return own;
  if (holds(tasks, (task) => task.has("instruction") && !task.has(...PROMPT) && (declared || task.has("graders"))))
    return skillgrade;
  if (holds(tasks, (task) => isCase(task.has("inputs") ? task.get("inputs") : task)))
    return top.has("executor", "config", "metrics", "graders") ||
      holds(tasks, (task) => !task.has(...PROMPT) && task.has("inputs"))
      ? waza
      : own;
  if (holds(top.get("scenarios", "stimuli"), isCase)) return scenarios;
  if (holds(top.get(...CASE_LISTS), isCase) || Array.isArray(top.get("evals").value)) return caseList;
  if (holds(tests, (test) => test.has("assert")) || (tests.present && top.has("prompts"))) return promptfoo;
  if (isObject(top.get("cases").value) && top.get("cases").has("files")) return skillUp;
  return top.get("dataset").has("path") && top.has("judges") ? dataset : undefined;
}
