import { isObject, type JsonObject, jsonObjectsIn } from "../../core/json.ts";

/** One call of one tool skill. */
export interface Action {
  skill: string;
  /** An object, unless the model got even that wrong. */
  input: unknown;
}

export interface AgenticResponse {
  actions: Action[];
}

export interface ExpectedAction extends Action {
  input: JsonObject;
  /** Other accepted values, by argument. An argument that is here and not in `input` is optional. */
  accept?: Record<string, unknown[]>;
}

export const COMPARISONS = ["exact", "text", "json", "path", "loose", "any"] as const;

export type Comparison = (typeof COMPARISONS)[number];

export interface AgenticTask {
  task: string;
  available_skills: string[];
  expected_actions: ExpectedAction[];
  /** Other plans that are as good. */
  accepted_plans?: ExpectedAction[][];
  /** Every order of a plan's actions is as good. */
  any_order?: boolean;
  /** How values are compared, by argument. The default is `exact`. */
  compare?: Record<string, Comparison>;
}

export function plansOf(task: AgenticTask): ExpectedAction[][] {
  const plans = [task.expected_actions, ...(task.accepted_plans ?? [])];
  // A task read from JSON may leave out an empty input, as a response may.
  return plans.map((plan) => plan.map((action) => ({ ...action, input: action.input ?? {} })));
}

/** The actions of a response, or of the last plan in a model's text; `null` if there is no plan. */
export function actionsIn(response: unknown): Action[] | null {
  const candidates: unknown[] = typeof response === "string" ? jsonObjectsIn(response) : [response];
  const actions = candidates.map((item) => isObject(item) && item.actions).findLast(Array.isArray);
  if (actions === undefined) return null;
  return actions.map((action: unknown) => {
    const { skill, input = {} } = isObject(action) ? action : ({} as JsonObject);
    return { skill: typeof skill === "string" ? skill : "", input };
  });
}
