import fc from "fast-check";
import { expect, test } from "vitest";
import { proposalsIn } from "./replies.ts";
import { PARTS } from "./wording.ts";

const prompts = (text: string, finish: "stop" | "length" = "stop") =>
  proposalsIn({ text, finish }, "should_trigger").map(({ prompt }) => prompt);

test.each([
  ["the object asked for", '{"should_trigger": ["one", "two"]}'],
  ["a whole suite", '{"should_not_trigger": ["no"], "should_trigger": ["one", "two"], "tasks": [{"prompt": "t"}]}'],
  ["a wrapped suite", '{"suite": {"shouldTrigger": ["one", "two"]}}'],
  ["a general key", '{"prompts": [{"text": "one"}, {"query": "two"}]}'],
  ["a bare list", '["one", "two"]'],
  ["a fence in prose", 'Here [as asked]:\n```json\n[\n "one",\n "two"\n]\n```\nAnything "else"?'],
  ["a trailing comma and a comment", '{"should_trigger": ["one", // casual\n "two",],}'],
  ["a labelled list", '[{"query":"one","should_trigger":true},{"query":"no","should_trigger":false},{"query":"two"}]'],
  ["an object a line", '{"prompt": "one"}\n{"prompt": "two"}'],
  ["a numbered list", 'Sure:\n1. "one"\n2) two\nHope that helps.'],
  ["stray values", '{"should_trigger": [" one ", 3, null, "", ["x"], "2. two"]}'],
])("reads %s", (_, text) => expect(prompts(text)).toEqual(["one", "two"]));

test.each(["", "I cannot help with that.", '{"should_not_trigger": ["no"]}', '{"tasks": [{"prompt": "t"}]}', "{}"])(
  "finds nothing in %j",
  (text) => expect(prompts(text)).toEqual([]),
);

test("keeps what was finished of a reply that was cut short", () => {
  expect(prompts('{"should_trigger": ["one", "two", "thr', "length")).toEqual(["one", "two"]);
  expect(prompts("- one\n- two\n- thr", "length")).toEqual(["one", "two"]);
  const text = '{"tasks": [{"prompt": "a", "criteria": ["b"]}, {"prompt": "c", "criteria": ["d';
  expect(proposalsIn({ text, finish: "length" }, "tasks")).toEqual([{ prompt: "a", criteria: ["b"] }]);
});

test.each([
  '{"tasks": [{"prompt": "a", "criteria": ["b", "b", ""], "files": ["../secret"]}]}',
  '[{"task": "a", "criteria": "b"}]',
  '{"evals": [{"prompt": "a", "assertions": [{"text": "b"}]}]}',
  'One task: {"prompt": "a", "expected_output": "b"}',
])("reads a task's prompt and criteria alone from %s", (text) => {
  expect(proposalsIn({ text, finish: "stop" }, "tasks")).toEqual([{ prompt: "a", criteria: ["b"] }]);
});

test("no reply makes it throw", () => {
  expect(prompts('["a",'.repeat(50_000))).toEqual([]);
  const piece = fc.oneof(fc.json(), fc.constantFrom('{"tasks":', '["', "}", "]", ",", "\n- ", '{"prompt":'));
  const holds = (pieces: string[], part: (typeof PARTS)[number]) =>
    proposalsIn({ text: pieces.join(""), finish: "stop" }, part).every(({ prompt }) => typeof prompt === "string");
  fc.assert(fc.property(fc.array(piece), fc.constantFrom(...PARTS), holds), { seed: 4, numRuns: 300 });
});
