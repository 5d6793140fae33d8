// node-llama-cpp's JSON grammar takes about 1.7 times the processor time, since it samples keys and indentation too.
// It also writes every optional property, ignores ranges, and leaves JSON unclosed at the output limit.
import type { Completion } from "./completion.ts";
import { ContextExceeded } from "./engine.ts";
import type { Property, Variant } from "./schema.ts";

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
  /** The length that the completion should not pass by the end of this value. */
  limit: number;
  depth: number;
}

/** About how many tokens the required parts of a value take. */
export function tokensNeeded(variants: Variant[], depth = 0): number {
  const [variant] = variants;
  if (!variant || depth > MAX_DEPTH) return SHARE.other;
  if (variant.kind === "string") return Math.min(SHARE.string, variant.max + 2);
  if (variant.kind === "array") return 2 + (variant.min && variant.min * tokensNeeded(variant.item(0), depth + 1));
  return variant.kind === "object" ? 2 + propertiesNeed(variant.properties, depth) : SHARE.other;
}

function propertiesNeed(properties: Property[], depth: number): number {
  return properties.reduce(
    (sum, { required, value }) => sum + (required ? 4 + tokensNeeded(value(), depth + 1) : 0),
    0,
  );
}

/** Has the model write a value of one of the variants. Near `limit`, strings close and nothing optional begins. */
export function writeJson(completion: Completion, variants: Variant[], limit: number, before = ""): Promise<unknown> {
  return writeValue(completion, variants, { before, limit: limit - SHARE.string, depth: 0 });
}

async function writeValue(completion: Completion, variants: Variant[], place: Place): Promise<unknown> {
  const { before, limit, depth } = place;
  const put = (value: unknown): unknown => {
    completion.add(before + JSON.stringify(value));
    return value;
  };
  if (completion.tokens > RUNAWAY_TOKENS) throw new ContextExceeded("The schema requires too long a reply");
  if (depth > 2 * MAX_DEPTH) return put(null);
  const options = variants.flatMap((variant) => openings(variant, 0).map((text) => ({ variant, text: before + text })));
  const variant =
    variants.length === 1 ? variants[0] : options[await completion.choose(options.map(({ text }) => text))]?.variant;
  switch (variant?.kind) {
    case "string":
      return put(
        await completion.string(
          before,
          variant.min,
          variant.max,
          Math.max(MIN_STRING_TOKENS, limit - completion.tokens),
        ),
      );
    case "number":
      return put(Math.min(variant.max, Math.max(variant.min, await completion.number(before, variant.integer))));
    case "array":
      return writeArray(completion, variant, place);
    case "object":
      return writeObject(completion, variant, place);
    default:
      return put(JSON.parse(variant?.json ?? "null"));
  }
}

/** How a value may begin. An object's goes as far as its first value, which is what tells a union's branches apart. */
function openings(variant: Variant, depth: number): string[] {
  switch (variant.kind) {
    case "literal":
      return [variant.json];
    case "string":
      return ['"'];
    case "number":
      return [..."-0123456789"];
    case "array":
      return ["["];
    case "object": {
      const first = variant.properties.find(({ required }) => required);
      if (!first || depth > 1) return ["{"];
      const values = first.value().flatMap((value) => openings(value, depth + 1));
      return values.map((value) => `{${JSON.stringify(first.name)}: ${value}`);
    }
  }
}

function hasRoom(completion: Completion, { limit, depth }: Place, tokens: number): boolean {
  return depth < MAX_DEPTH && completion.tokens + tokens <= limit;
}

async function writeArray(
  completion: Completion,
  variant: Variant & { kind: "array" },
  place: Place,
): Promise<unknown[]> {
  const items: unknown[] = [];
  completion.add(`${place.before}[`);
  while (items.length < variant.max) {
    const item = variant.item(items.length);
    const need = tokensNeeded(item);
    if (items.length >= variant.min) {
      const more = items.length > 0 ? [","] : item.flatMap((each) => openings(each, 2));
      if (!hasRoom(completion, place, need) || (await completion.choose(["]", ...more])) === 0) break;
    }
    if (items.length > 0) completion.add(",");
    const limit = place.limit - 1 - need * Math.max(0, variant.min - items.length - 1);
    items.push(
      await writeValue(completion, item, { before: items.length > 0 ? " " : "", limit, depth: place.depth + 1 }),
    );
  }
  completion.add("]");
  return items;
}

/** Required properties come in the schema's order, so that a verdict's reasoning precedes its winner. */
async function writeObject(
  completion: Completion,
  variant: Variant & { kind: "object" },
  place: Place,
): Promise<unknown> {
  const entries = new Map<string, unknown>();
  let left = variant.properties;
  completion.add(`${place.before}{`);
  for (;;) {
    const comma = entries.size > 0 ? ", " : "";
    const due = left.find(({ required }) => required);
    const room = hasRoom(completion, place, propertiesNeed(left, 0) + SHARE.string);
    const candidates = left.filter((property) => property === due || (room && !property.required));
    const others = room && !due ? variant.others : null;
    const keys = candidates.map(({ name }) => `${comma}${JSON.stringify(name)}:`);
    const index = await completion.choose([...keys, ...(others ? [`${comma}"`] : []), ...(due ? [] : ["}"])]);
    const property =
      others && index === keys.length
        ? { name: await completion.string(comma, 1, 64, SHARE.string), value: others }
        : candidates[index];
    if (!property || entries.has(property.name)) break;
    left = left.filter((each) => each !== property);
    completion.add(`${comma}${JSON.stringify(property.name)}:`);
    const limit = place.limit - 2 - propertiesNeed(left, 0);
    entries.set(
      property.name,
      await writeValue(completion, property.value(), { before: " ", limit, depth: place.depth + 1 }),
    );
  }
  completion.add("}");
  return Object.fromEntries(entries);
}
