import { isDeeperThan, isObject, type JsonObject, jsonObjectsIn, tryParseJson } from "../core/json.ts";
import type { ToolCall, ToolSpec } from "../core/model.ts";

const OPENS = /^\s*(?:<think(?:ing)?>|\[THINK\]|<\|channel\|>analysis)/;
const CLOSES = /<\/think(?:ing)?>|\[\/THINK\]|<\|channel\|>final<\|message\|>/;

/** Splits off the reasoning that precedes an answer. An answer that merely writes about the tags keeps them. */
export function splitReasoning(whole: string): { text: string; reasoning: string } {
  const thoughts: string[] = [];
  let rest = whole;
  do {
    const open = OPENS.exec(rest);
    const close = CLOSES.exec(rest);
    const thought = rest.slice(open?.[0].length ?? 0, close?.index);
    // Some chat templates put the opening tag in the prompt, so the reply has only the closing one.
    if (!open && (!close || /<think|\[THINK\]|[`"']$/.test(thought) || endsInFence(thought)))
      return { text: whole, reasoning: "" };
    thoughts.push(thought);
    rest = close ? rest.slice(close.index + close[0].length) : "";
  } while (OPENS.test(rest));
  return { text: rest.trimStart(), reasoning: thoughts.join("\n").trim() };
}

function endsInFence(text: string): boolean {
  return text.split("```").length % 2 === 0;
}

type Call = Omit<ToolCall, "id">;

const MARKED = /(?<!`)(?:<tool_call>|\[TOOL_CALLS\]|\[TOOL_REQUEST\]|<\|python_tag\|>|(?=<function=))/;
const CALL_END = /<\/tool_call>|\[END_TOOL_REQUEST\]/;
const ONLY_JSON = /^(?:```\w*\s*)?[[{].*[\]}](?:\s*```)?$/s;

const MAX_ARGUMENT_DEPTH = 64;
/** A call's name comes within this many characters of its marker. */
const CALL_HEAD = 200;

/** Whether what follows `before` is an example in a code block. A block that opens the reply is not. */
function isExample(before: string): boolean {
  return endsInFence(before) && !/^\s*```\w*\s*$/.test(before);
}

/**
 * Finds the calls that a server failed to parse, and gives the text without them. A call counts when it names one of
 * `tools` and either follows a chat template's marker or is the whole reply: one shown within prose is an example.
 */
export function findToolCalls(whole: string, tools: ToolSpec[]): { text: string; calls: Call[] } {
  const marked = MARKED.test(whole);
  const start = marked ? whole.search(MARKED) : 0;
  const none = { text: whole, calls: [] };
  if (tools.length === 0 || !(marked || ONLY_JSON.test(whole.trim()))) return none;
  if (isExample(whole.slice(0, start))) return none;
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

/** For a text in which `findToolCalls` found none: whether a call of one of `tools` begins in it all the same. */
export function hasBrokenCall(text: string, tools: ToolSpec[]): boolean {
  const marker = MARKED.exec(text);
  if (!marker) {
    const [, named] = /^\s*(?:```\w*\s*)?(?:\[\s*)?\{\s*"name"\s*:\s*"([^"]+)"/.exec(text) ?? [];
    return tools.some(({ name }) => name === named) && !jsonObjectsIn(text).some(({ name }) => name === named);
  }
  if (isExample(text.slice(0, marker.index))) return false;
  const head = text.slice(marker.index + marker[0].length, marker.index + CALL_HEAD).trimStart();
  return tools.some(({ name }) => head.startsWith(name) || (/^[[{<]/.test(head) && head.includes(name)));
}

function callsIn(block: string, tools: ToolSpec[]): Call[] {
  const named = /^\s*(?:<function=([^>\s]+)>|([\w.-]+)\[ARGS\])/.exec(block);
  if (!named) return jsonObjectsIn(block).flatMap(callOf);
  const name = named[1] ?? named[2] ?? "";
  const parts = block.split("</parameter>");
  const rest = parts.pop() ?? "";
  if (parts.length === 0) {
    const body = rest.slice(named[0].length).split("</function>")[0]?.trim() ?? "";
    return [{ name, input: parseArguments(jsonObjectsIn(rest)[0] ?? body) }];
  }
  if (rest.includes("<parameter=")) return [{ name, input: block }];
  const parameters = parts.map((part) => /<parameter=([^<>\s]+)>\n?(.*?)\n?$/s.exec(part)).filter((it) => it !== null);
  // This form writes every value as bare text, so only the schema can tell the string "1" from the number.
  const properties = tools.find((tool) => tool.name === name)?.inputSchema.properties;
  const entries = parameters.map(([, key = "", value = ""]) => {
    const schema = isObject(properties) ? properties[key] : null;
    return [key, isObject(schema) && schema.type === "string" ? value : (tryParseJson(value) ?? value)];
  });
  return [{ name, input: parseArguments(Object.fromEntries(entries)) }];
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
  const value = decoded(input);
  return isDeeperThan(MAX_ARGUMENT_DEPTH, value) ? "[Nested too deeply]" : value;
}

function decoded(input: unknown): unknown {
  if (typeof input !== "string") return input ?? {};
  if (input.trim() === "") return {};
  const value = tryParseJson(input);
  // Some servers encode the arguments twice.
  const inner = typeof value === "string" ? tryParseJson(value) : undefined;
  return isObject(inner) ? inner : value === undefined ? input : (value ?? {});
}
