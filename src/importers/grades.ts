import { isObject } from "../core/json.ts";
import type { CriterionGrade } from "../core/measurement.ts";
import { excerpt, plural } from "../core/text.ts";
import { type ArmName, armOf } from "../library/discover/workspaces.ts";
import { LIMITS } from "../library/limits.ts";
import type { Field } from "../library/parse/field.ts";
import { factsOf, type RunFacts, readJson, type Source, skip, textAt } from "./source.ts";

/** A list of grades in a file, with what the objects around it say. */
export interface Graded extends Partial<ArmName>, RunFacts {
  grades: CriterionGrade[];
}

const GRADE_LISTS = ["expectations", "assertion_results", "assertions", "grades", "criteria", "checks", "results"];
const CRITERION = ["text", "expectation", "assertion", "criterion", "description", "name", "id"];
const VERDICT = ["passed", "pass", "verdict", "result", "status", "met"];
const REASON = ["evidence", "reason", "reasoning", "justification", "explanation", "notes"];
const ARM = ["configuration", "config", "variant", "condition", "mode", "arm", "run_id"];

function verdictOf(item: Field): boolean | undefined {
  const field = item.get(...VERDICT);
  const word = field.text()?.trim() ?? "";
  return /^pass(ed)?$/i.test(word) || (/^fail(ed)?$/i.test(word) ? false : field.flag());
}

function itemsOf(field: Field): Field[] {
  return Array.isArray(field.value) ? field.list() : [];
}

function isGrade(item: Field): boolean {
  return textAt(item, ...CRITERION) !== undefined && verdictOf(item) !== undefined && !gradeList(item);
}

function gradeList(field: Field): Field[] | undefined {
  return [field, ...GRADE_LISTS.map((key) => field.get(key))].map(itemsOf).find((items) => items.some(isGrade));
}

/**
 * Every list of per-criterion grades in a document: at its top, in `runs[]` or `evals[]`, or under an arm's name.
 * Totals, pass rates and run counts are never read.
 */
export function gradesIn(source: Source, file: string, document: Field): Graded[] {
  const graded = gradesBelow(source, file, document, {});
  // Each run takes the text of the objects around it, so one long prompt counts for all of them.
  const characters = graded
    .flatMap(Object.values)
    .reduce((sum, fact) => sum + (typeof fact === "string" ? fact.length : 0), 0);
  if (graded.length <= LIMITS.importedRuns && characters <= LIMITS.suiteCharacters) return graded;
  const limit = `${plural(LIMITS.importedRuns, "run")} or ${plural(LIMITS.suiteCharacters, "character")}`;
  return (
    skip(source, file, "too-large", `It is over the limit of ${limit}, counting what its runs share for each.`) ?? []
  );
}

function gradesBelow(source: Source, file: string, field: Field, outer: Omit<Graded, "grades">): Graded[] {
  const named = ARM.map((key) => armOf(textAt(field, key) ?? "")).find(Boolean);
  // A `run_id` such as `eval-1-with_skill` holds the task's name, which is no model's.
  const known = {
    ...outer,
    ...(named && { arm: named.arm, label: field.get("run_id").present ? "" : named.label }),
    ...factsOf(field),
  };
  const items = gradeList(field);
  if (items && items.length > LIMITS.criteria)
    return skip(source, file, "too-large", `A run has over ${LIMITS.criteria} criteria, which is the limit.`) ?? [];
  if (items) return [{ ...known, grades: items.flatMap((item) => gradeOf(source, file, item) ?? []) }];
  const tasks = itemsOf(field.get("evals")).flatMap((task) =>
    gradesBelow(source, file, task, { ...known, id: textAt(task, "id"), name: textAt(task, "name") }),
  );
  const arms = (isObject(field.value) ? field.entries() : []).flatMap((entry) => {
    const arm = armOf(String(entry.key));
    return arm ? gradesBelow(source, file, entry, { ...known, ...arm }) : [];
  });
  const runs = [field, field.get("runs"), field.get("results"), field.get("grading")].flatMap((inner) =>
    inner !== field && isObject(inner.value) ? [inner] : itemsOf(inner),
  );
  return [...tasks, ...arms, ...runs.flatMap((run) => gradesBelow(source, file, run, known))];
}

function gradeOf(source: Source, file: string, item: Field): CriterionGrade | undefined {
  const [criterion, pass, reasoning] = [textAt(item, ...CRITERION), verdictOf(item), textAt(item, ...REASON)];
  if (criterion !== undefined && pass !== undefined) return { criterion, pass, ...(reasoning && { reasoning }) };
  const problem = criterion ? `("${excerpt(criterion, 50)}") is neither a pass nor a fail` : "names no criterion";
  return skip(source, file, "no-verdict", `${item.label} ${problem}.`);
}

/** The grades in a file that is there to hold some. */
export function readGrading(source: Source, file: string): Graded[] {
  const document = readJson(source, file);
  if (!document) return [];
  const before = source.skipped.length;
  const graded = gradesIn(source, file, document);
  if (graded.length === 0 && source.skipped.length === before)
    skip(source, file, "no-grades", "It holds no pass or fail for each criterion, and totals are not used.");
  return graded;
}
