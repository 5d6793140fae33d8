import { isObject, type JsonObject, jsonObjectsIn, tryParseJson } from "../core/json.ts";
import type { ToolCall, ToolSpec } from "../core/model.ts";

const OPENS = /^\s*(?:<think(?:ing)?>|\[THINK\]|<\|channel\|>analysis)/;
const CLOSES = /<\/think(?:ing)?>|\[\/THINK\]|<\|channel\|>final<\|message\|>/;

/** Splits off the reasoning that precedes an answer. An answer that merely writes about the tags keeps them. */
export function splitReasoning(whole: string): { text: string; reasoning: string } {
  const open = OPENS.exec(whole);
  const close = CLOSES.exec(whole);
  if (!open && !close) return { text: whole, reasoning: "" };
  const reasoning = whole.slice(open?.[0].length ?? 0, close?.index);
  const rest = close ? whole.slice(close.index + close[0].length) : "";
  // Some chat templates put the opening tag in the prompt, so the reply has only the closing one.
  const quoted = /<think|\[THINK\]|[`"']$/.test(reasoning) || reasoning.split("```").length % 2 === 0;
  if (!open && quoted) return { text: whole, reasoning: "" };
  const next = OPENS.test(rest) ? splitReasoning(rest) : { text: rest.trimStart(), reasoning: "" };
  return { text: next.text, reasoning: `${reasoning}\n${next.reasoning}`.trim() };
}

type Call = Omit<ToolCall, "id">;

const MARKED = /(?<!`)(?:<tool_call>|\[TOOL_CALLS\]|\[TOOL_REQUEST\]|<\|python_tag\|>|(?=<function=))/;
const CALL_END = /<\/tool_call>|\[END_TOOL_REQUEST\]/;
const ONLY_JSON = /^(?:```\w*\s*)?[[{].*[\]}](?:\s*```)?$/s;

/**
 * Finds the calls that a server failed to parse, and gives the text without them. A call counts when it names one of
 * `tools` and either follows a chat template's marker or is the whole reply: one shown within prose is an example.
 */
export function findToolCalls(whole: string, tools: ToolSpec[]): { text: string; calls: Call[] } {
  const marked = MARKED.test(whole);
  const start = marked ? whole.search(MARKED) : 0;
  const none = { text: whole, calls: [] };
  if (tools.length === 0 || !(marked || ONLY_JSON.test(whole.trim()))) return none;
  if (whole.slice(0, start).split("```").length % 2 === 0 && !/^\s*```\w*\s*$/.test(whole.slice(0, start))) return none;
  const calls = whole
    .slice(start)
    .split(MARKED)
    .flatMap((block) => callsIn(block.split(CALL_END)[0] ?? "", tools))
    .filter((call) => tools.some((tool) => tool.name === call.name));
  return calls.length === 0
    ? none
    : {
        text: whole
          .slice(0, start)
          .replace(/```\w*\s*$/, "")
          .trim(),
        calls,
      };
}

function callsIn(block: string, tools: ToolSpec[]): Call[] {
  const named = /^\s*(?:<function=([^>\s]+)>|([\w.-]+)\[ARGS\])/.exec(block);
  if (!named) return jsonObjectsIn(block).flatMap(callOf);
  const name = named[1] ?? named[2] ?? "";
  const parameters = [...block.matchAll(/<parameter=([^>\s]+)>\n?(.*?)\n?<\/parameter>/gs)];
  if (parameters.length === 0) return [{ name, input: jsonObjectsIn(block)[0] ?? {} }];
  // This form writes every value as bare text, so only the schema can tell the string "1" from the number.
  const properties = tools.find((tool) => tool.name === name)?.inputSchema.properties;
  const entries = parameters.map(([, key = "", value = ""]) => {
    const schema = isObject(properties) ? properties[key] : null;
    return [key, isObject(schema) && schema.type === "string" ? value : (tryParseJson(value) ?? value)];
  });
  return [{ name, input: Object.fromEntries(entries) }];
}

function callOf(object: JsonObject): Call[] {
  const call = isObject(object.function) ? object.function : object;
  const input = call.arguments ?? call.parameters;
  // With a description it is a tool's definition, not a call.
  if (typeof call.name !== "string" || input === undefined || "description" in call) return [];
  return [{ name: call.name, input: parseArguments(input) }];
}

/** A call's arguments as a value, whether they came as one or as JSON text. Text that is not JSON stays text. */
export function parseArguments(input: unknown): unknown {
  if (typeof input !== "string") return input ?? {};
  if (input.trim() === "") return {};
  const value = tryParseJson(input);
  // Some servers encode the arguments twice.
  const inner = typeof value === "string" ? tryParseJson(value) : undefined;
  return isObject(inner) ? inner : value === undefined ? input : (value ?? {});
}
