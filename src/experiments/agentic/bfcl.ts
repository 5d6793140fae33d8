import { z } from "zod";
import { isObject, type JsonObject } from "../../core/json.ts";
import type { ExpectedAction } from "../../tools/scoring/task.ts";

/** A row of the Berkeley Function Calling Leaderboard. Its multi-turn categories need its own simulators. */
export const bfclRowSchema = z.object({
  id: z.string(),
  question: z.tuple([z.array(z.object({ content: z.string() }))], "only single-turn BFCL categories can be scored"),
  function: z.array(
    z.object({ name: z.string(), description: z.string(), parameters: z.record(z.string(), z.unknown()) }),
  ),
});

/** A row of `possible_answer/`: for each call, the accepted values of each argument. */
export const bfclAnswerSchema = z.object({
  id: z.string(),
  ground_truth: z.array(z.record(z.string(), z.record(z.string(), z.array(z.unknown())))),
});

type Row = z.infer<typeof bfclRowSchema>;
type Calls = z.infer<typeof bfclAnswerSchema>["ground_truth"];

/** Among accepted values, marks an argument that may be left out. */
const OMITTED = "";
const MAX_VARIANTS = 10_000;

/** BFCL writes the type names of Python, Java and JavaScript. Any other, such as `any`, constrains nothing. */
const TYPES = new Map(
  Object.entries({
    object: ["object", "dict", "hashmap", "hashtable"],
    array: ["array", "tuple", "list", "arraylist", "queue", "stack"],
    number: ["number", "float", "double"],
    integer: ["integer", "long", "short", "byte", "bigint"],
    string: ["string", "char"],
    boolean: ["boolean", "bool"],
  }).flatMap(([type, names]) => names.map((name) => [name, type] as const)),
);

/** The row as a task in our own format. */
export function fromBfcl(row: Row, calls: Calls): JsonObject {
  const functions = row.function.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: asJsonSchema(parameters),
  }));
  const actions = calls.flatMap(Object.entries<Record<string, unknown[]>>).map(([name, accepted]) => {
    const required = functions.find((candidate) => candidate.name === name)?.input_schema.required;
    return expectedAction(name, accepted, Array.isArray(required) ? required : []);
  });
  return {
    id: row.id,
    task: row.question[0].map(({ content }) => content).join("\n\n"),
    functions,
    available_skills: functions.map(({ name }) => name),
    expected_actions: actions,
    any_order: true,
    compare: Object.fromEntries(
      actions.flatMap(({ accept = {} }) => Object.keys(accept)).map((name) => [name, "loose"]),
    ),
  };
}

function expectedAction(skill: string, accepted: Record<string, unknown[]>, required: unknown[]): ExpectedAction {
  const entries = Object.entries(accepted).map(([name, values]) => ({
    name,
    optional: values.includes(OMITTED) && !required.includes(name),
    // As a value, the marker goes last, so that it is the expected one only when there is no other.
    values: [...values.filter((value) => value !== OMITTED).flatMap(variants), ...values.filter((v) => v === OMITTED)],
  }));
  return {
    skill,
    input: Object.fromEntries(entries.filter(({ optional }) => !optional).map(({ name, values }) => [name, values[0]])),
    accept: Object.fromEntries(entries.map(({ name, values }) => [name, values])),
  };
}

/** Inside an accepted object, each key again lists its accepted values. These are all the combinations. */
function variants(value: unknown): unknown[] {
  if (Array.isArray(value)) return combinations(value.map(variants));
  if (!isObject(value)) return [value];
  const choices = Object.entries(value).map(([key, values]) =>
    (Array.isArray(values) ? values : [values]).flatMap((item: unknown) =>
      item === OMITTED ? [{}] : variants(item).map((variant) => ({ [key]: variant })),
    ),
  );
  return combinations(choices).map((parts) => Object.assign({}, ...parts));
}

function combinations<T>(choices: T[][]): T[][] {
  if (choices.reduce((count, { length }) => count * length, 1) > MAX_VARIANTS) {
    throw new Error(`its answer accepts over ${MAX_VARIANTS} values for one argument`);
  }
  return choices.reduce<T[][]>((heads, choice) => heads.flatMap((head) => choice.map((item) => [...head, item])), [[]]);
}

function asJsonSchema({ type, properties, items, optional: _, ...rest }: JsonObject): JsonObject {
  const known = TYPES.get(String(type).toLowerCase());
  const nested = (schema: unknown): unknown => (isObject(schema) ? asJsonSchema(schema) : schema);
  return {
    ...(known && { type: known }),
    ...(isObject(properties) && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, schema]) => [name, nested(schema)])),
    }),
    ...(items !== undefined && { items: nested(items) }),
    ...rest,
  };
}
