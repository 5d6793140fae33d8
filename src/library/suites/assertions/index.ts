import { groupBy } from "../../../core/lists.ts";
import { type Field, looseKey } from "../../parse/field.ts";
import { nearestKey } from "../keys.ts";
import { unsupported } from "../losses.ts";
import { ACTION_GRADERS } from "./actions.ts";
import {
  addCriteria,
  addCriterion,
  type Grader,
  type GraderContext,
  type Grading,
  isFull,
  named,
  noGrading,
  weightOf,
} from "./grading.ts";
import { TEXT_GRADERS } from "./text.ts";

const rubric: Grader = (config, into, context) => {
  // The judge sees the final text and the files, and gives its own verdict.
  const focus = config.get("focus");
  if (focus.value === "last_message" || focus.value === "files" || focus.has("path")) focus.accept();
  config.get("scoring").word();
  const field = config.get("criteria", "rubric", "prompt", "body", "value");
  const isFile = typeof field.value === "string" && /^\S+\.(md|txt)$/.test(field.value);
  if (!isFile) return addCriteria(field, into);
  const text = context.readRubric(field, field.text() ?? "");
  if (!text) return;
  into.criteria.push(text);
  into.weights.push(1);
};

const GRADERS = new Map([
  ...TEXT_GRADERS,
  ...ACTION_GRADERS,
  ...named("llm prompt rubric llm_rubric pairwise", rubric),
]);

const OUR_TYPES =
  `contains not_contains regex not_regex min_length max_length json file_exists file_absent file_unchanged
  command tool_called tool_not_called finished`.split(/\s+/);
/** People label their sentences with types of their own, such as "quality", and with these. */
const PROSE_TYPES = /^(text|keyword|file|behavior)$/;
const CODE_TYPES = /^(python|py|javascript|js|typescript|bash|shell|script|code|program|exec|sql)$/;

/** A grader that gave nothing is its sentence, if it has one. Returns whether it was left out. */
function addSentence(field: Field, type: string, grader: Grader | undefined, into: Grading): boolean {
  const hasSentence = field.get("text", "description").present;
  const nearest = grader ? undefined : nearestKey(type, OUR_TYPES);
  if (nearest && (!hasSentence || field.has("pattern", "value", "path", "run"))) {
    unsupported(field, `The grader type "${type}"`, `Did you mean "${nearest}"?`);
    return true;
  }
  if (!hasSentence) {
    if (grader === rubric) return false;
    unsupported(field, grader ? `The "${type}" check, which has nothing to test for,` : `The grader type "${type}"`);
    return true;
  }
  addCriteria(field.holding(field.get("text", "description").text()), into);
  if (!grader && field.has("pattern", "value", "path", "run", "min", "max")) {
    unsupported(field, `The grader type "${type}", for which its description stands in,`);
    return true;
  }
  if (grader ? grader !== rubric && !PROSE_TYPES.test(looseKey(type)) : CODE_TYPES.test(looseKey(type))) {
    const message = `The "${type}" check has nothing that can be run, so its description is a criterion for the judge.`;
    field.report("suite-syntax", message, "Give it what it tests, such as run or pattern, or remove its type.");
  }
  return false;
}

/** Adds a typed grader, assertion or check, or names it if it cannot be honoured. Plain text is a criterion. */
function addGrader(field: Field, share: number | undefined, into: Grading, context: GraderContext): void {
  const type = typeof field.get("type").value === "string" ? field.get("type").word() : undefined;
  if (type === undefined) {
    addCriteria(field, into);
    return;
  }
  const grader = context.graders?.get(looseKey(type)) ?? GRADERS.get(looseKey(type));
  const config = field.get("config").present ? field.get("config") : field;
  const weight = weightOf(field) ?? share;
  const own = noGrading();
  let reported = false;
  const watched = config.reportingTo((...problem) => {
    if (weight === 0 && problem[0] !== "suite-unreadable") return;
    reported ||= problem[0] !== "suite-syntax";
    field.origin.report(...problem);
  });
  grader?.(watched, own, context);
  const isEmpty = !reported && !own.routed && own.checks.length + own.criteria.length === 0;
  if (isEmpty && grader === rubric && !field.has("text", "description")) into.rubricWeight ??= weight;
  // A grader of no weight loses nothing by not running.
  if (weight === 0) field.accept();
  else if (isEmpty) reported = addSentence(field, type, grader, own);
  else field.get("text").word();
  into.ungraded ||= reported && !own.routed;
  addWeighted(own, weight, into);
}

/** A grader's weight is shared among its checks and criteria. */
function addWeighted(own: Grading, weight: number | undefined, into: Grading): void {
  const scale = weight === undefined ? 1 : weight / own.weights.reduce((sum, each) => sum + each, own.checks.length);
  if (scale > 0) for (const check of own.checks) into.checks.push(scale === 1 ? check : { ...check, weight: scale });
  for (const [at, text] of own.criteria.entries())
    addCriterion(text, (own.weights[at] ?? 1) * scale, weight !== undefined, into);
  into.activation = own.activation ?? into.activation;
  into.routed ||= own.routed;
}

export function addGraders(field: Field, into: Grading, context: GraderContext): void {
  const items = field.each();
  const typeOf = (item: Field): string => looseKey(String(item.get("type").value));
  const byType = context.typeWeights?.size ? groupBy(items, typeOf) : undefined;
  for (const item of items) {
    if (isFull(field, item, into)) return;
    // The weight of a type is shared among its graders.
    const weight = byType && context.typeWeights?.get(typeOf(item));
    addGrader(item, weight && weight / (byType?.get(typeOf(item))?.length ?? 1), into, context);
  }
}
