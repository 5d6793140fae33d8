// `evals/evals.json` and its many dialects, trigger sets, and OpenAI's `evaluations/*.json`.

import { posix } from "node:path";
import { childPath, nameOf } from "../../discover/tree.ts";
import { SUITE_AREA } from "../../discover/workspaces.ts";
import { type Field, looseKey } from "../../parse/field.ts";
import { addCall, refuseOtherSkills } from "../assertions/actions.ts";
import { addCriteria } from "../assertions/grading.ts";
import { literal, textsOf } from "../assertions/text.ts";
import { addCase, type Case, isGraded, LABELS, noteTriggerOnly, OPPOSITE_LABELS } from "../cases.ts";
import type { SuiteContext, SuiteFormat } from "../context.ts";
import { addReference, CRITERIA, GRADERS, readFields, readMessages, readReference, readTestScript } from "../fields.ts";
import { HARNESS_SETTINGS, harmless, nearestKey, needsContainer } from "../keys.ts";
import { impliedFiles } from "./implied-files.ts";

export const CASE_LISTS = ["evals", "queries", "test_cases", "cases", "tests", "expects"];
export const ANY_LABEL = [...LABELS, ...OPPOSITE_LABELS, "expected_skill"];

/** Python writes "None" for no value. */
function namesIn(field: Field): string[] {
  return textsOf(field).filter((name) => !/^(none|null)$/i.test(name));
}

/** `null` says that no skill should load, and another skill's name that this one should not. */
function readExpectedSkill(item: Field, found: Case, { isOwnSkill, skills }: SuiteContext): void {
  const field = item.get("expected_skill", "expected_skills");
  if (field.value === undefined) return;
  const names = namesIn(field);
  // Which others may load says nothing of this skill, unless it is among them.
  const isAcceptable = textsOf(item.get("acceptable_skills")).some(isOwnSkill);
  const isKnown = (name: string): boolean => skills.some((skill) => skill.name === name);
  found.routed = true;
  if (found.activation !== undefined) return;
  if (names.some(isOwnSkill)) found.activation = true;
  else if (!names.every(isKnown)) {
    const message = `${field.label} is ${names.join(", ")}, which is no skill of this library, so the case is left out.`;
    field.report("suite-ignored", message, "Give this skill's name, or null if it should not load.");
    found.leftOut = true;
  } else if (!isAcceptable) found.activation = false;
}

/** `expected` is a label in a trigger set, a list of criteria, or a right answer. */
function readExpected(field: Field, found: Case, context: SuiteContext): void {
  const [, negation, label] =
    /^(?:should)?(not?)?(trigger|activate)(?:e?d)?$/.exec(looseKey(String(field.value))) ?? [];
  if (label || (typeof field.value === "boolean" && found.listedAs === "trigger"))
    found.activation ??= field.accept().value !== false && !negation;
  else if (Array.isArray(field.value)) addCriteria(field, found);
  else if (field.has(...LABELS)) found.activation ??= field.get(...LABELS).flag();
  else readReference(field, found, context);
}

/** A script to run and files to read. A script that is kept with the suite is a right answer instead: no arm has it. */
function readExpectedCalls(item: Field, found: Case, context: SuiteContext): void {
  const { inputs, folder } = context;
  const [scripts, references] = [item.get("expected_script", "expected_scripts"), item.get("expected_references")];
  const area = nameOf(folder.path);
  for (const path of namesIn(scripts)) {
    const inner = path.startsWith(`${area}/`) ? path.slice(area.length + 1) : path;
    if (SUITE_AREA.test(area) && inputs.kindOf(inner, [folder.path]) === "file")
      addReference(inputs.text(scripts, inner, [folder.path]), found);
    else addCall(scripts, { pattern: literal(nameOf(path)) }, true, found, context);
  }
  for (const path of namesIn(references)) addCall(references, { pattern: literal(path) }, true, found, context);
}

/** Any other key that starts with `expected_` is a criterion, unless it is a slip for one that is known. */
function readOwnExpectations(item: Field, found: Case): void {
  for (const field of item.children()) {
    const [, subject] = /^expected[-_](.+)/.exec(String(field.key)) ?? [];
    if (!subject || field.use || !field.present) continue;
    if (nearestKey(String(field.key), item.origin.ledger?.askedOf(item.value).flat() ?? [])) continue;
    const value = field.word() ?? JSON.stringify(field.data());
    addCriteria(field.holding(`Expected ${subject.replace(/[-_]/g, " ")}: ${value}`), found);
  }
}

/** A project that the case names, from a `templates` folder of this skill or of the only other that has it. */
function readScaffold(field: Field, found: Case, { inputs, bases, skills }: SuiteContext): void {
  const name = field.word();
  if (!name) return;
  const has = (base: string): boolean => inputs.kindOf(name, [base]) === "folder";
  const near = bases
    .flatMap((base) => ["templates", "scaffolds", "fixtures", "."].map((it) => posix.join(base, it)))
    .find(has);
  const far = near ? [] : skills.map(({ id }) => childPath(id, "templates")).filter(has);
  const base = near ?? (far.length === 1 ? far[0] : undefined);
  if (base) found.files = inputs.as("shared", () => inputs.copy(field, name, ".", [base])).concat(found.files);
  else {
    const message = `${field.label} names the project ${name}, which is not in one templates folder, so the task runs without it.`;
    field.report("suite-input-missing", message, `Put it in the skill's templates/${name}.`);
  }
}

/** In a trigger set, `expected` and its like say why the skill should load. */
function skipReasons(item: Field, found: Case): void {
  if (found.activation === undefined || isGraded(found)) return;
  for (const field of item.children()) {
    if (field.use || !/^expected($|[-_](?!script|reference|test))/.test(String(field.key))) continue;
    if (nearestKey(String(field.key), CRITERIA)) continue;
    field.accept();
    if (found.activation) noteTriggerOnly(item, `"${field.key}"`);
  }
}

function readOwner(field: Field, found: Case, { isOwnSkill, skills }: SuiteContext): void {
  const { value, label } = field;
  if (typeof value !== "string" || isOwnSkill(value)) return;
  if (skills.some(({ name }) => name === value)) {
    const message = `${label} is another skill (${value}), so the case is left out.`;
    field.report("suite-unsupported", message, "Move it to that skill's suite.");
    found.leftOut = true;
    if (found.activation) found.activation = undefined;
  } else {
    const message = `${label} is ${value}, which is no skill of this library, so the case is run for this skill.`;
    field.report("suite-unsupported", message, "Correct the name, or remove the case.");
  }
}

function addCases(items: Field[], top: Field, context: SuiteContext): void {
  const isCalledTriggerSet = /trigger/i.test(nameOf(top.origin.file));
  const isTriggerSet =
    /trigger|queries/i.test(nameOf(top.origin.file)) ||
    (items.some((item) => item.has(...ANY_LABEL)) && !items.some((item) => item.has(...CRITERIA, ...GRADERS)));
  const filesFor = impliedFiles(items, context);
  refuseOtherSkills(top.get("skills"), context);
  if (
    !isTriggerSet &&
    context.folder.folders.includes("environment") &&
    context.folderAt("environment")?.files.includes("Dockerfile")
  )
    needsContainer(top.get("environment"), "environment/Dockerfile");
  for (const item of items) {
    addCase(item, context, (found) => {
      if (isTriggerSet) found.listedAs = "trigger";
      readMessages(item, found, context);
      readFields(item, found, context);
      readExpectedSkill(item, found, context);
      if (isTriggerSet && (isCalledTriggerSet || item.has(...LABELS))) skipReasons(item, found);
      if (item.get("expected").use !== "used") readExpected(item.get("expected"), found, context);
      readExpectedCalls(item, found, context);
      readTestScript(item.get("expected_test"), found, context);
      readOwnExpectations(item, found);
      readScaffold(item.get("scaffold"), found, context);
      if (item !== top) readOwner(item.get("skill", "skill_name"), found, context);
      found.files = filesFor(item, found).concat(found.files);
    });
  }
}

const HARMLESS = harmless(HARNESS_SETTINGS, "check_type classification deprecation_risk parity_test scope scope_note");

/** A list of cases, bare or under a key. */
export const caseList: SuiteFormat = {
  harmless: HARMLESS,
  read(top, context) {
    const lists = Array.isArray(top.value) ? [top] : CASE_LISTS.map((key) => top.get(key));
    addCases(
      lists.flatMap((list) => (Array.isArray(list.value) ? list.list() : [])),
      top,
      context,
    );
  },
};

/** A file that is one case. */
export const oneCase: SuiteFormat = {
  harmless: HARMLESS,
  read: (top, context) => addCases([top], top, context),
};
