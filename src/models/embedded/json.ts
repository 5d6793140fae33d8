// node-llama-cpp's JSON grammar takes about 1.7 times the processor time, since it samples keys and indentation too.
// It also writes every optional property, ignores ranges, and leaves JSON unclosed at the output limit.
import type { Draft } from "./draft.ts";
import { ContextExceeded } from "./engine.ts";
import type { Property, Shape } from "./schema.ts";

/** Tokens set aside for a value that has yet to be written. */
const SHARE = { string: 32, other: 8 };
const MIN_STRING_TOKENS = 8;
/** Only a schema that requires more than any reply can hold gets this far. */
const RUNAWAY_TOKENS = 4000;
/** Deeper than this nothing optional is begun, and at twice this a schema is taken to have no finite value. */
const MAX_DEPTH = 6;

interface Place {
  /** Goes before the value: a space after a colon or a comma. */
  before: string;
  /** The length that the draft should not pass by the end of this value. */
  limit: number;
  depth: number;
}

/** About how many tokens the required parts of a value take. */
export function tokensNeeded(shapes: Shape[], depth = 0): number {
  const [shape] = shapes;
  if (!shape || depth > MAX_DEPTH) return SHARE.other;
  if (shape.kind === "string") return Math.min(SHARE.string, shape.max + 2);
  if (shape.kind === "array") return 2 + (shape.min && shape.min * tokensNeeded(shape.item(0), depth + 1));
  return shape.kind === "object" ? 2 + propertiesNeed(shape.properties, depth) : SHARE.other;
}

function propertiesNeed(properties: Property[], depth: number): number {
  return properties.reduce(
    (sum, { required, value }) => sum + (required ? 4 + tokensNeeded(value(), depth + 1) : 0),
    0,
  );
}

/** Has the model write a value of one of the shapes. Near `limit`, strings close and nothing optional begins. */
export function writeJson(draft: Draft, shapes: Shape[], limit: number, before = ""): Promise<unknown> {
  return writeValue(draft, shapes, { before, limit: limit - SHARE.string, depth: 0 });
}

async function writeValue(draft: Draft, shapes: Shape[], place: Place): Promise<unknown> {
  const { before, limit, depth } = place;
  const put = (value: unknown): unknown => {
    draft.add(before + JSON.stringify(value));
    return value;
  };
  if (draft.tokens > RUNAWAY_TOKENS) throw new ContextExceeded("The schema requires too long a reply");
  if (depth > 2 * MAX_DEPTH) return put(null);
  const options = shapes.flatMap((shape) => openings(shape, 0).map((text) => ({ shape, text: before + text })));
  const shape = shapes.length === 1 ? shapes[0] : options[await draft.choose(options.map(({ text }) => text))]?.shape;
  switch (shape?.kind) {
    case "string":
      return put(await draft.string(before, shape.min, shape.max, Math.max(MIN_STRING_TOKENS, limit - draft.tokens)));
    case "number":
      return put(Math.min(shape.max, Math.max(shape.min, await draft.number(before, shape.integer))));
    case "array":
      return writeArray(draft, shape, place);
    case "object":
      return writeObject(draft, shape, place);
    default:
      return put(JSON.parse(shape?.json ?? "null"));
  }
}

/** How a value may begin. An object's goes as far as its first value, which is what tells a union's branches apart. */
function openings(shape: Shape, depth: number): string[] {
  switch (shape.kind) {
    case "literal":
      return [shape.json];
    case "string":
      return ['"'];
    case "number":
      return [..."-0123456789"];
    case "array":
      return ["["];
    case "object": {
      const first = shape.properties.find(({ required }) => required);
      if (!first || depth > 1) return ["{"];
      const values = first.value().flatMap((value) => openings(value, depth + 1));
      return values.map((value) => `{${JSON.stringify(first.name)}: ${value}`);
    }
  }
}

function hasRoom(draft: Draft, { limit, depth }: Place, tokens: number): boolean {
  return depth < MAX_DEPTH && draft.tokens + tokens <= limit;
}

async function writeArray(draft: Draft, shape: Shape & { kind: "array" }, place: Place): Promise<unknown[]> {
  const items: unknown[] = [];
  draft.add(`${place.before}[`);
  while (items.length < shape.max) {
    const item = shape.item(items.length);
    const need = tokensNeeded(item);
    if (items.length >= shape.min) {
      const more = items.length > 0 ? [","] : item.flatMap((each) => openings(each, 2));
      if (!hasRoom(draft, place, need) || (await draft.choose(["]", ...more])) === 0) break;
    }
    if (items.length > 0) draft.add(",");
    const limit = place.limit - 1 - need * Math.max(0, shape.min - items.length - 1);
    items.push(await writeValue(draft, item, { before: items.length > 0 ? " " : "", limit, depth: place.depth + 1 }));
  }
  draft.add("]");
  return items;
}

/** Required properties come in the schema's order, so that a verdict's reasoning precedes its winner. */
async function writeObject(draft: Draft, shape: Shape & { kind: "object" }, place: Place): Promise<unknown> {
  const entries = new Map<string, unknown>();
  let left = shape.properties;
  draft.add(`${place.before}{`);
  for (;;) {
    const comma = entries.size > 0 ? ", " : "";
    const due = left.find(({ required }) => required);
    const room = hasRoom(draft, place, propertiesNeed(left, 0) + SHARE.string);
    const candidates = left.filter((property) => property === due || (room && !property.required));
    const others = room && !due ? shape.others : null;
    const keys = candidates.map(({ name }) => `${comma}${JSON.stringify(name)}:`);
    const index = await draft.choose([...keys, ...(others ? [`${comma}"`] : []), ...(due ? [] : ["}"])]);
    const property =
      others && index === keys.length
        ? { name: await draft.string(comma, 1, 64, SHARE.string), value: others }
        : candidates[index];
    if (!property || entries.has(property.name)) break;
    left = left.filter((each) => each !== property);
    draft.add(`${comma}${JSON.stringify(property.name)}:`);
    const limit = place.limit - 2 - propertiesNeed(left, 0);
    entries.set(
      property.name,
      await writeValue(draft, property.value(), { before: " ", limit, depth: place.depth + 1 }),
    );
  }
  draft.add("}");
  return Object.fromEntries(entries);
}
