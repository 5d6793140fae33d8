import { inputViolations, type Registry } from "../registry.ts";
import { argumentsOf, pairUp } from "./match.ts";
import {
  type Action,
  type AgenticResponse,
  type AgenticTask,
  actionsIn,
  type ExpectedAction,
  plansOf,
} from "./task.ts";

/** Each dimension runs from 0 to 1. */
export interface AgenticScore {
  validity: number;
  planning: number;
  skillCorrectness: number;
  constraintAdherence: number;
  overall: number;
  counts: {
    parsed: boolean;
    actions: number;
    /** Actions that name a registered skill. */
    registered: number;
    /** Actions whose input fits their skill's schema. */
    validInputs: number;
    /** Actions that name a registered skill in `available_skills`. */
    allowed: number;
    /** This and the rest refer to the accepted plan that scored best. */
    expectedActions: number;
    commonSubsequence: number;
    skillsCalled: number;
    expectedArguments: number;
    matchedArguments: number;
  };
}

type Counts = AgenticScore["counts"];

/** Scores a model's plan for a task. Nothing is executed, and no response makes it throw. */
export function scoreAgentic(scored: {
  response: AgenticResponse | string;
  task: AgenticTask;
  registry: Registry;
}): AgenticScore {
  const { response, task, registry } = scored;
  const parsed = actionsIn(response);
  const actions = parsed ?? [];
  const registered = actions.filter(({ skill }) => registry.has(skill));
  const fits = ({ skill, input }: Action): boolean =>
    inputViolations(registry.get(skill).manifest.inputSchema, input).length === 0;
  const shared = {
    parsed: parsed !== null,
    actions: actions.length,
    registered: registered.length,
    validInputs: registered.filter(fits).length,
    allowed: registered.filter(({ skill }) => task.available_skills.includes(skill)).length,
  };
  return plansOf(task)
    .map((plan) => scoreOf({ ...shared, ...againstPlan(plan, actions, task) }))
    .reduce((best, score) => (score.overall > best.overall ? score : best));
}

function againstPlan(
  plan: ExpectedAction[],
  actions: Action[],
  task: AgenticTask,
): Omit<Counts, "parsed" | "actions" | "registered" | "validInputs" | "allowed"> {
  const pairings = pairUp(plan, actions, task.compare);
  const skillsCalled = pairings.filter(({ action }) => action !== undefined).length;
  return {
    expectedActions: plan.length,
    commonSubsequence: task.any_order ? skillsCalled : longestCommonSubsequence(plan, actions),
    skillsCalled,
    expectedArguments: plan.flatMap(argumentsOf).length,
    matchedArguments: pairings.flatMap(({ matched }) => matched).length,
  };
}

function scoreOf(counts: Counts): AgenticScore {
  const { parsed, actions, expectedActions, expectedArguments } = counts;
  if (actions === 0) {
    const all = parsed && expectedActions === 0 ? 1 : 0;
    return { validity: all, planning: all, skillCorrectness: all, constraintAdherence: all, overall: all, counts };
  }
  const validity = (1 + counts.registered / actions + counts.validInputs / actions) / 3;
  const planning = (2 * counts.commonSubsequence) / (actions + expectedActions);
  const called = expectedActions === 0 ? 0 : counts.skillsCalled / expectedActions;
  // With no argument to match, the second half follows the first: a wrong call earns nothing.
  const skillCorrectness =
    (called + (expectedArguments === 0 ? called : counts.matchedArguments / expectedArguments)) / 2;
  const constraintAdherence = counts.allowed / actions;
  const overall = (25 * validity + 25 * planning + 30 * skillCorrectness + 20 * constraintAdherence) / 100;
  return { validity, planning, skillCorrectness, constraintAdherence, overall, counts };
}

function longestCommonSubsequence(plan: Action[], actions: Action[]): number {
  let lengths: number[] = [];
  for (const { skill } of actions) {
    const next: number[] = [];
    plan.forEach((expected, at) => {
      next.push(expected.skill === skill ? (lengths[at - 1] ?? 0) + 1 : Math.max(lengths[at] ?? 0, next[at - 1] ?? 0));
    });
    lengths = next;
  }
  return lengths.at(-1) ?? 0;
}
