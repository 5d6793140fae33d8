import { isObject } from "../../../core/json.ts";
import { groupBy } from "../../../core/lists.ts";
import type { Check } from "../../../core/skill.ts";
import { plural } from "../../../core/text.ts";
import { LIMITS } from "../../limits.ts";
import { type Field, looseKey } from "../../parse/field.ts";
import { unsupported } from "../losses.ts";

/** How a task's answers are assessed. */
export interface Grading {
  criteria: string[];
  /** One for each criterion. */
  weights: number[];
  checks: Check[];
  /** Whether the skill should load, where the case says so. */
  activation?: boolean;
  /** The case says which skill should load, if only of another. */
  routed?: boolean;
  /** A grader of the answer was left out. */
  ungraded?: boolean;
  /** The weight of a model's grader that has no text of its own, and so applies the case's rubric. */
  rubricWeight?: number;
}

export function noGrading(): Grading {
  return { criteria: [], weights: [], checks: [] };
}

export interface GraderContext {
  /** Whether a name, such as `pdf` or `plugin:pdf`, means the suite's skill. */
  isOwnSkill(name: string): boolean;
  /** Our checks are case-sensitive unless they say otherwise; the .NET and Vally harnesses' are the reverse. */
  ignoreCase?: boolean;
  /** The types that only this format has, or that it means otherwise. */
  graders?: Map<string, Grader>;
  /** The weight of each type of grader, where the suite gives them. */
  typeWeights?: Map<string, number | undefined>;
  /** The text of a rubric that is given as a file. */
  readRubric(field: Field, path: string): string | undefined;
}

export type Grader = (config: Field, into: Grading, context: GraderContext) => void;

/** Entries for a table of graders, from type names with spaces between them. */
export function named(names: string, grader: Grader): [string, Grader][] {
  return names.split(" ").map((name) => [looseKey(name), grader]);
}

export function readWeight(field: Field): number | undefined {
  if (!field.present) return undefined;
  const weight = Number(field.word()?.trim() || Number.NaN);
  if (Number.isFinite(weight) && weight >= 0) return weight;
  field
    .accept()
    .report("suite-ignored", `${field.label} is not a number of 0 or more, so it counts as 1.`, "Make it one.");
  return undefined;
}

export function weightOf(item: Field): number | undefined {
  return readWeight(item.get("weight", "max_score", "points"));
}

/** Whether a task can take no more of a list's criteria, which is then reported at `item`. */
export function isFull(list: Field, item: Field, { criteria }: Grading): boolean {
  if (criteria.length < LIMITS.criteria) return false;
  const message = `The task is over the limit of ${plural(LIMITS.criteria, "criterion", "criteria")}.`;
  item.report("suite-unreadable", message, "Keep those that matter.");
  list.accept();
  return true;
}

/** A criterion that is there already gains a weight that was `written`, and is otherwise a mere repeat. */
export function addCriterion(text: string, weight: number, written: boolean, into: Grading): void {
  const at = into.criteria.indexOf(text);
  if (at !== -1) into.weights[at] = (into.weights[at] ?? 1) + (written ? weight : 0);
  else if (weight > 0) {
    into.criteria.push(text);
    into.weights.push(weight);
  }
}

export function addCriteria(field: Field, into: Grading, prefix = ""): void {
  const items = field.each();
  const descriptions = groupBy(items, (item) => (item.has("description") ? item.get("description").value : item));
  for (const item of items) {
    if (isFull(field, item, into)) return;
    const text = criterionOf(item)?.trim();
    const weight = weightOf(item);
    if (!text) continue;
    // The items of a checklist may differ in their names alone.
    const isShared = weight !== undefined && (descriptions.get(text)?.length ?? 0) > 1;
    const name = isShared ? item.get("name").word() : undefined;
    addCriterion(prefix + (name ? `${name}: ${text}` : text), weight ?? 1, weight !== undefined, into);
  }
}

function criterionOf(item: Field): string | undefined {
  if (!isObject(item.value)) return item.text();
  // A grader that is a Markdown file, and has no type.
  if (/\.md$/.test(item.origin.file) && !item.has("type") && item.get("body").value) return item.get("body").text();
  const text = item.get("text", "description", "criterion", "assertion", "expectation", "check", "name");
  if (text.present) return text.text();
  // In YAML, "- Says this: and that" is a map of one.
  const [only, ...more] = item.entries();
  if (typeof only?.value === "string" && more.length === 0) return `${only.key}: ${only.text()}`;
  unsupported(item, `${item.label}, which has no text,`);
  return undefined;
}

/** Adds what several tasks share to one of them. */
export function addShared(shared: Grading, into: Grading): void {
  for (const [at, text] of shared.criteria.entries()) {
    const weight = shared.weights[at] ?? 1;
    addCriterion(text, weight, weight !== 1, into);
  }
  into.checks = into.checks.concat(shared.checks);
  into.activation ??= shared.activation;
  into.routed ||= shared.routed;
  into.ungraded ||= shared.ungraded;
  into.rubricWeight ??= shared.rubricWeight;
}
