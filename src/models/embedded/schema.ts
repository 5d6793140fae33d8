import { isObject, type JsonObject } from "../../core/json.ts";

/** The part of JSON Schema that can be enforced while writing. Children stay lazy, since schemas may be recursive. */
export type Variant =
  | { kind: "literal"; json: string }
  | { kind: "string"; min: number; max: number }
  | { kind: "number"; integer: boolean; min: number; max: number }
  | { kind: "array"; item(index: number): Variant[]; min: number; max: number }
  | { kind: "object"; properties: Property[]; others: (() => Variant[]) | null };

export interface Property {
  name: string;
  required: boolean;
  value(): Variant[];
}

/** Function-calling data sets use Python's and Java's names too. */
const TYPE_ALIASES: Record<string, string> = {
  dict: "object",
  hashmap: "object",
  list: "array",
  tuple: "array",
  arraylist: "array",
  float: "number",
  double: "number",
  int: "integer",
  long: "integer",
  str: "string",
  char: "string",
  bool: "boolean",
};
const TYPES = ["string", "number", "object", "array", "boolean", "null"];
const MAX_HOPS = 8;

/** The alternatives that a schema allows, never none. A keyword that is not known here constrains nothing. */
export function variantsOf(schema: unknown, root: unknown = schema, hops = 0): Variant[] {
  const node = isObject(schema) && hops <= MAX_HOPS ? schema : {};
  const { $ref, allOf, ...own } = node;
  if (typeof $ref === "string") return variantsOf(merge(lookUp($ref, root), { ...own, allOf }), root, hops + 1);
  if (Array.isArray(allOf)) {
    const parts = allOf.map((part) =>
      isObject(part) && typeof part.$ref === "string" ? lookUp(part.$ref, root) : part,
    );
    return variantsOf(parts.reduce(merge, own), root, hops + 1);
  }
  if ("const" in own) return [literal(own.const)];
  if (list(own.enum).length > 0 && own.type !== "array") return list(own.enum).map(literal);
  const { anyOf, oneOf, ...shared } = own;
  const branches = list(anyOf ?? oneOf);
  if (branches.length > 0) return branches.flatMap((branch) => variantsOf(merge(shared, branch), root, hops + 1));
  return typesOf(own).flatMap((type) => variantsOfType(type, own, (child) => variantsOf(child, root)));
}

/** A tool's input is an object, whatever its schema leaves unsaid. */
export function inputVariants(schema: JsonObject): Variant[] {
  const variants = variantsOf(schema).filter(({ kind }) => kind === "object");
  return variants.length > 0 ? variants : variantsOf({ type: "object" });
}

function typesOf(node: JsonObject): string[] {
  const types = [node.type]
    .flat()
    .map((type) => String(type).toLowerCase())
    .map((type) => TYPE_ALIASES[type] ?? type)
    .filter((type) => type === "integer" || TYPES.includes(type));
  if (types.length > 0) return types;
  if (node.properties || node.required) return ["object"];
  return node.items ? ["array"] : TYPES;
}

function variantsOfType(type: string, node: JsonObject, child: (schema: unknown) => Variant[]): Variant[] {
  const bound = (key: string, otherwise: number): number => (typeof node[key] === "number" ? node[key] : otherwise);
  switch (type) {
    case "string":
      return [{ kind: "string", min: bound("minLength", 0), max: bound("maxLength", Infinity) }];
    case "integer":
    case "number": {
      const [above, below] = [bound("exclusiveMinimum", -Infinity), bound("exclusiveMaximum", Infinity)];
      const [min, max] = [bound("minimum", -Infinity), bound("maximum", Infinity)];
      const integer = type === "integer";
      return [
        {
          kind: "number",
          integer,
          min: integer ? Math.max(Math.ceil(min), Math.floor(above) + 1) : Math.max(min, above + 1e-6),
          max: integer ? Math.min(Math.floor(max), Math.ceil(below) - 1) : Math.min(max, below - 1e-6),
        },
      ];
    }
    case "array": {
      const [first, rest] = Array.isArray(node.items)
        ? [node.items, node.additionalItems]
        : [list(node.prefixItems), node.items];
      const max = Math.min(bound("maxItems", Infinity), rest === false ? first.length : Infinity);
      return [{ kind: "array", item: (index) => child(first[index] ?? rest), min: bound("minItems", 0), max }];
    }
    case "object": {
      const declared = isObject(node.properties) ? node.properties : {};
      const required = list(node.required).map(String);
      const properties = [...new Set([...Object.keys(declared), ...required])]
        .filter((name) => declared[name] !== false)
        .map((name) => ({
          name,
          required: required.includes(name),
          value: () => child(declared[name] ?? node.additionalProperties),
        }));
      const open = !isObject(node.properties) && node.additionalProperties !== false;
      return [{ kind: "object", properties, others: open ? () => child(node.additionalProperties) : null }];
    }
    default:
      return type === "boolean" ? [literal(true), literal(false)] : [literal(null)];
  }
}

function literal(value: unknown): Variant {
  return { kind: "literal", json: JSON.stringify(value ?? null) };
}

function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function merge(first: unknown, second: unknown): JsonObject {
  const [a, b] = [isObject(first) ? first : {}, isObject(second) ? second : {}];
  const merged = { ...a, ...b };
  if (isObject(a.properties) && isObject(b.properties)) {
    const shared = a.properties;
    const refined = Object.entries(b.properties).map(([name, schema]) => [name, merge(shared[name], schema)]);
    merged.properties = { ...shared, ...Object.fromEntries(refined) };
  }
  if (a.required && b.required) merged.required = [...list(a.required), ...list(b.required)];
  return merged;
}

/** Only pointers into the same document are followed. */
function lookUp(reference: string, root: unknown): unknown {
  if (!reference.startsWith("#")) return {};
  return reference
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce((node, key) => (typeof node === "object" && node !== null ? (node as JsonObject)[key] : undefined), root);
}
