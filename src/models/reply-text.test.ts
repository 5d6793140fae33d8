import { expect, test } from "vitest";
import { findToolCalls, parseArguments, splitReasoning } from "./reply-text.ts";

test.each([
  ["\n<think>a</think>\n\nb", "b", "a"],
  ["<thinking>a</thinking>b", "b", "a"],
  ["[THINK]a[/THINK]b", "b", "a"],
  ["a</think>b", "b", "a"],
  ["<think>a</think><think>c</think>b", "b", "a\nc"],
  ["<think>never closed", "", "never closed"],
  ["<think>a</think>Close it with </think>.", "Close it with </think>.", "a"],
  ["<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>b", "b", expect.any(String)],
])("splits the reasoning off %j", (whole, text, reasoning) => {
  expect(splitReasoning(whole)).toEqual({ text, reasoning });
});

test.each([" Plain. ", "Wrap it in <think> and </think>.", "End with `</think>`.", "```\n</think>\n```"])(
  "finds no reasoning in %j",
  (text) => expect(splitReasoning(text)).toEqual({ text, reasoning: "" }),
);

test("splits off any number of empty thoughts", () => {
  expect(splitReasoning(`${"<think></think>".repeat(60_000)} b`)).toEqual({ text: "b", reasoning: "" });
});

const TOOLS = [{ name: "read", description: "", inputSchema: { properties: { path: { type: "string" } } } }];
const JSON_CALL = '{"name": "read", "arguments": {"path": "1", "n": 2}}';
const CALL = { name: "read", input: { path: "1", n: 2 } };

test.each([
  [JSON_CALL, "", 1],
  [`\`\`\`json\n${JSON_CALL}\n\`\`\``, "", 1],
  [`Looking.\n<tool_call>${JSON_CALL}</tool_call>\n<tool_call>${JSON_CALL}`, "Looking.", 2],
  [`\`\`\`xml\n<tool_call>${JSON_CALL}</tool_call>\n\`\`\``, "", 1],
  [`[TOOL_CALLS][${JSON_CALL}, ${JSON_CALL}]`, "", 2],
  ['[TOOL_CALLS]read[ARGS]{"path": "1", "n": 2}', "", 1],
  [`[TOOL_REQUEST]${JSON_CALL}[END_TOOL_REQUEST]`, "", 1],
  [`<|python_tag|>${JSON_CALL.replace("arguments", "parameters")}`, "", 1],
  ['<function=read>{"path": "1", "n": 2}</function>', "", 1],
  ["<tool_call>\n<function=read>\n<parameter=path>\n1\n</parameter>\n<parameter=n>2</parameter></function>", "", 1],
])("finds the calls in %j", (whole, text, count) => {
  expect(findToolCalls(whole, TOOLS)).toEqual({ text, calls: Array(count).fill(CALL) });
});

test.each([
  `You could send ${JSON_CALL} to it.`,
  `Like this:\n\`\`\`\n<tool_call>${JSON_CALL}</tool_call>\n\`\`\``,
  JSON_CALL.replace("read", "other"),
  '{"name": "read", "description": "Reads.", "parameters": {}}',
  '{"name": "read"}',
  "<tool_call>{broken",
])("finds no call in %j", (text) => {
  expect(findToolCalls(text, TOOLS)).toEqual({ text, calls: [] });
});

test.each([
  ["", {}],
  ["null", {}],
  [JSON.stringify('{"a":1}'), { a: 1 }],
  ["{a", "{a"],
])("reads the arguments %j", (input, value) => {
  expect(parseArguments(input)).toEqual(value);
});
