// @ts-check
// Uses jsonc-parser@3.3.1.
import { compileSchema } from "./schema-1.js";

export const manifest = {
  name: "json_parse",
  version: "1.0.0",
  description:
    "Parse JSON text and return its value. Given a JSON Schema, also check the value and list each violation.",
  tags: ["data"],
  inputSchema: {
    type: "object",
    required: ["content"],
    properties: {
      content: { type: "string", description: "The JSON text itself, not a file name." },
      schema: { type: "object", description: "A JSON Schema that the value must fit." },
    },
    additionalProperties: false,
  },
};

const MAX_LENGTH = 1024 * 1024;
const MAX_SCHEMA_LENGTH = 64 * 1024;

/** @param {{ content: string, schema?: object }} input */
export async function run({ content, schema }) {
  if (content.length > MAX_LENGTH) return { success: false, error: "The content is over the limit of 1 MiB." };
  const text = content.replace(/^\uFEFF/, "");
  let data;
  try {
    data = JSON.parse(text);
  } catch {
    return { success: false, error: `The content is not JSON: ${await firstFault(text)}.` };
  }
  if (schema === undefined) return { success: true, data };
  let validate;
  try {
    if (JSON.stringify(schema).length > MAX_SCHEMA_LENGTH) throw new Error("it is over the limit of 64 KiB");
    validate = compileSchema(schema);
  } catch (error) {
    return { success: false, error: `The schema is not valid: ${/** @type {Error} */ (error).message}.` };
  }
  const violations = validate(data);
  return violations.length === 0
    ? { success: true, data }
    : { success: false, error: `The value does not fit the schema: ${violations.join("; ")}.` };
}

/**
 * The engine's own message differs between versions of Node.
 * @param {string} text
 */
async function firstFault(text) {
  const { printParseErrorCode, visit } = await import("jsonc-parser");
  /** @type {string | undefined} */
  let fault;
  /** @type {import("jsonc-parser").JSONVisitor["onError"]} */
  const onError = (code, _offset, _length, line, column) => {
    const words = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
    fault ??= `${words.toLowerCase()} at line ${line + 1}, column ${column + 1}`;
  };
  visit(text, { onError }, { disallowComments: true });
  return fault ?? "invalid symbol";
}
