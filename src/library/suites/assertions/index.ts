import { groupBy } from "../../../core/lists.ts";
import { type Field, looseKey } from "../../parse/field.ts";
import { unsupported } from "../losses.ts";
import { ACTION_GRADERS } from "./actions.ts";
import {
  addCriteria,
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

/** Adds a typed grader, assertion or check, or names it if it cannot be honoured. Plain text is a criterion. */
function addGrader(field: Field, weight: number | undefined, into: Grading, context: GraderContext): void {
  const type = typeof field.get("type").value === "string" ? field.get("type").word() : undefined;
  if (type === undefined) {
    addCriteria(field, into);
    return;
  }
  const grader = context.graders?.get(looseKey(type)) ?? GRADERS.get(looseKey(type));
  const config = field.get("config").present ? field.get("config") : field;
  const own = noGrading();
  let reported = false;
  const watched = config.reportingTo((...problem) => {
    reported ||= problem[0] !== "suite-syntax";
    field.origin.report(...problem);
  });
  grader?.(watched, own, context);
  if (reported || own.routed || own.checks.length + own.criteria.length > 0) field.get("text").word();
  // People label their sentences with types of their own, such as "quality".
  else if (field.get("text", "description").present) addCriteria(field, own);
  else if (grader !== rubric) {
    unsupported(field, grader ? `The "${type}" check, which has nothing to test for,` : `The grader type "${type}"`);
    reported = true;
  }
  into.ungraded ||= reported && !own.routed;
  addWeighted(own, weightOf(field) ?? weight, into);
}

/** A grader's weight is shared among its checks and criteria. */
function addWeighted(own: Grading, weight: number | undefined, into: Grading): void {
  const scale = weight === undefined ? 1 : weight / own.weights.reduce((sum, each) => sum + each, own.checks.length);
  for (const check of own.checks) into.checks.push(scale === 1 ? check : { ...check, weight: scale });
  for (const [at, text] of own.criteria.entries()) {
    if (into.criteria.includes(text)) continue;
    into.criteria.push(text);
    into.weights.push((own.weights[at] ?? 1) * scale);
  }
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
    const share = byType && (context.typeWeights?.get(typeOf(item)) ?? 0) / (byType.get(typeOf(item))?.length ?? 1);
    addGrader(item, share || undefined, into, context);
  }
}
