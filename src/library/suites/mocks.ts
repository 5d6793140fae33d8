import { isObject } from "../../core/json.ts";
import type { Mock } from "../../core/skill.ts";
import { isCommonTool } from "../../core/tool-names.ts";
import type { Field } from "../parse/field.ts";

export const MOCK_NAME = /^[A-Za-z][\w-]{0,47}$/;
/** The built-in tool skills that are not among the tools that every agent has. */
const BUILT_IN = ["diff", "json_parse"];

/** `tools` are the task's tool skills, or `null` for the built-in ones. */
export function readMocks(list: Field, tools: string[] | null): Mock[] {
  const taken = new Set(tools ?? BUILT_IN);
  return list.list().flatMap((item) => {
    if (!isObject(item.value)) return item.reject("a map with a name and responses") ?? [];
    const field = item.get("name");
    const name = field.text() ?? "";
    if (!MOCK_NAME.test(name)) field.reject('a letter, then up to 47 letters, digits, "_" or "-"');
    else if (taken.has(name) || isCommonTool(name)) field.reject("a name that no other tool of the task has");
    taken.add(name);
    const schema = item.get("input_schema").accept();
    const inputSchema = { type: "object", ...(isObject(schema.value) && schema.value) };
    if (schema.present && (!isObject(schema.value) || inputSchema.type !== "object"))
      schema.reject('a JSON Schema with "type": "object"');
    const description = item.get("description").text()?.trim() || name;
    return { name, description, inputSchema, responses: readResponses(item.get("responses")) };
  });
}

function readResponses(list: Field): Mock["responses"] {
  const items = list.list();
  if (items.length === 0) list.reject("a list of one or more {when, result}");
  return items.map((item) => {
    const [when, result] = [item.get("when").accept(), item.get("result").accept()];
    if (when.present && !isObject(when.value)) when.reject("a map of the input's keys and values");
    if (!item.has("result")) result.reject("what the tool returns");
    return { ...(isObject(when.value) && { when: when.value }), result: result.value };
  });
}
