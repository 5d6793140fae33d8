import { posix } from "node:path";
import { canonicalJson, isObject, type JsonObject, tryParseJson } from "../../core/json.ts";
import { toLf } from "../../core/text.ts";
import type { Action, AgenticTask, Comparison, ExpectedAction } from "./task.ts";

export interface Pairing {
  expected: ExpectedAction;
  /** The action that counts as its call, if there is one. */
  action: Action | undefined;
  /** The expected arguments that this action got right. */
  matched: string[];
}

const NORMAL_FORMS: Record<Exclude<Comparison, "any">, (text: string) => string> = {
  exact: (text) => text,
  text: (text) => toLf(text).trim(),
  json: (text) => canonicalJson(tryParseJson(text)) ?? toLf(text).trim(),
  path: (text) => posix.normalize(text.replaceAll("\\", "/")),
  // As BFCL's own checker compares strings.
  loose: (text) =>
    text
      .replace(/[ ,./\-_*^]/g, "")
      .replaceAll("'", '"')
      .toLowerCase(),
};

export function argumentsOf({ input, accept }: ExpectedAction): string[] {
  return [...new Set([...Object.keys(input), ...Object.keys(accept ?? {})])];
}

/** Pairs each expected action with a call of the same skill, no call twice, so that most arguments match. */
export function pairUp(plan: ExpectedAction[], actions: Action[], compare: AgenticTask["compare"] = {}): Pairing[] {
  const comparisons = new Map(Object.entries(compare));
  const matches = plan.map((expected) =>
    actions.map(({ skill, input }) =>
      skill === expected.skill ? matchedArguments(expected, isObject(input) ? input : {}, comparisons) : null,
    ),
  );
  // A pair is worth one more than its arguments, so that a call with none right still counts as made.
  const chosen = bestAssignment(matches.map((row) => row.map((names) => (names === null ? 0 : names.length + 1))));
  return plan.map((expected, row) => {
    const column = chosen[row] ?? -1;
    const matched = matches[row]?.[column];
    return matched ? { expected, action: actions[column], matched } : { expected, action: undefined, matched: [] };
  });
}

function matchedArguments(expected: ExpectedAction, input: JsonObject, comparisons: Map<string, Comparison>): string[] {
  const others = new Map(Object.entries(expected.accept ?? {}));
  return argumentsOf(expected).filter((name) => {
    const required = Object.hasOwn(expected.input, name);
    if (!Object.hasOwn(input, name)) return !required;
    const comparison = comparisons.get(name) ?? "exact";
    if (comparison === "any") return true;
    const given = normalForm(input[name], NORMAL_FORMS[comparison]);
    const accepted = [...(required ? [expected.input[name]] : []), ...(others.get(name) ?? [])];
    return accepted.some((value) => normalForm(value, NORMAL_FORMS[comparison]) === given);
  });
}

function normalForm(value: unknown, normalise: (text: string) => string): string | symbol {
  const revive = (_key: string, item: unknown): unknown => (typeof item === "string" ? normalise(item) : item);
  try {
    return canonicalJson(JSON.parse(JSON.stringify(value) ?? "null", revive));
  } catch {
    return Symbol("nested too deeply to equal anything");
  }
}

/**
 * The column for each row that gives the greatest total weight, by the Hungarian method. Taking each row's best in
 * turn would make the score depend on the order of parallel calls.
 */
function bestAssignment(weights: number[][]): number[] {
  const width = Math.max(weights.length, weights[0]?.length ?? 0);
  const rows = weights.map((weight) => ({ weight, potential: 0, column: -1 }));
  type Column = { index: number; potential: number; row?: (typeof rows)[number] };
  const columns: Column[] = Array.from({ length: width }, (_, index) => ({ index, potential: 0 }));
  for (const row of rows) {
    const start: Column = { index: -1, potential: 0, row };
    const open = new Map(columns.map((column) => [column, { slack: Number.POSITIVE_INFINITY, from: start }]));
    const reached = new Map<Column, Column | undefined>([[start, undefined]]);
    let current = start;
    while (current.row !== undefined) {
      let [nearest, from, least] = [start, start, Number.POSITIVE_INFINITY];
      for (const [column, route] of open) {
        const slack = -(current.row.weight[column.index] ?? 0) - current.row.potential - column.potential;
        if (slack < route.slack) Object.assign(route, { slack, from: current });
        if (route.slack < least) [nearest, from, least] = [column, route.from, route.slack];
      }
      for (const column of reached.keys()) {
        if (column.row) column.row.potential += least;
        column.potential -= least;
      }
      for (const route of open.values()) route.slack -= least;
      open.delete(nearest);
      reached.set(nearest, from);
      current = nearest;
    }
    for (let from = reached.get(current); from?.row; current = from, from = reached.get(from)) {
      current.row = from.row;
      from.row.column = current.index;
    }
  }
  return rows.map(({ column }) => column);
}
