import fc from "fast-check";
import { expect, test } from "vitest";
import { createRegistry, scoreAgentic } from "../index.ts";

const registry = await createRegistry();
const read = (path) => ({ skill: "read_file", input: { path } });
const write = (path, content) => ({ skill: "write_file", input: { path, content } });
const PLAN = [read("a"), write("b", "x")];

function score(response, more = {}) {
  const task = { task: "Copy.", available_skills: ["read_file", "write_file"], expected_actions: PLAN, ...more };
  return scoreAgentic({ response: Array.isArray(response) ? { actions: response } : response, task, registry });
}

function dimensions(response, more?) {
  const { validity, planning, skillCorrectness, constraintAdherence } = score(response, more);
  return [validity, planning, skillCorrectness, constraintAdherence];
}

test.each([
  ["the expected plan", PLAN, [1, 1, 1, 1]],
  ["the wrong order", PLAN.toReversed(), [1, 1 / 2, 1, 1]],
  ["a wrong value", [read("a"), write("b", "y")], [1, 1, 5 / 6, 1]],
  ["a missing argument", [read("a"), { skill: "write_file", input: { path: "b" } }], [5 / 6, 1, 5 / 6, 1]],
  ["a missing step", [read("a")], [1, 2 / 3, 5 / 12, 1]],
  ["an extra call", [...PLAN, read("a")], [1, 4 / 5, 1, 1]],
  ["a forbidden tool", [...PLAN, { skill: "json_parse", input: { content: "1" } }], [1, 4 / 5, 1, 2 / 3]],
  ["an invented tool", [read("a"), { skill: "constructor", input: {} }], [2 / 3, 1 / 2, 5 / 12, 1 / 2]],
  ["items that are no actions", [null, 5], [1 / 3, 0, 0, 0]],
  ["no action", [], [0, 0, 0, 0]],
])("%s", (_, actions, expected) => {
  expect(dimensions(actions)).toEqual(expected.map((value) => expect.closeTo(value, 10)));
});

test("the weights are 25, 25, 30 and 20", () => {
  const { overall, counts } = score([read("a"), { skill: "fly", input: {} }]);
  expect(overall).toBeCloseTo(0.25 * (2 / 3) + 0.25 / 2 + 0.3 * (5 / 12) + 0.2 / 2, 10);
  expect(counts).toMatchObject({
    actions: 2,
    registered: 1,
    skillsCalled: 1,
    expectedArguments: 3,
    matchedArguments: 1,
  });
  expect(score(PLAN).overall).toBe(1);
});

test("a plan is found in prose or a fence, and the last one counts", () => {
  const json = JSON.stringify({ actions: PLAN });
  for (const text of [
    json,
    `Sure {so}:\n\`\`\`json\n${json}\n\`\`\`\n{"done": true}`,
    `Not {"actions": []} but ${json}`,
  ]) {
    expect(score(text).overall).toBe(1);
  }
});

test.each(["", "No idea.", "{}", '{"actions": "none"}', '{"actions": [{"skill": "read_file"', null])(
  "%j scores 0",
  (text) => {
    expect(dimensions(text)).toEqual([0, 0, 0, 0]);
    expect(score(text, { expected_actions: [] }).overall).toBe(0);
  },
);

test("where no action is expected", () => {
  expect(dimensions([], { expected_actions: [] })).toEqual([1, 1, 1, 1]);
  expect(dimensions([read("a")], { expected_actions: [] })).toEqual([1, 0, 0, 1]);
});

test("an action with no arguments earns nothing unless it is called", () => {
  expect(score([read("a")], { expected_actions: [{ skill: "write_file" }] }).skillCorrectness).toBe(0);
});

test("other plans, orders and values may be accepted", () => {
  expect(score(PLAN.toReversed(), { accepted_plans: [[], PLAN.toReversed()] }).overall).toBe(1);
  expect(score(PLAN.toReversed(), { any_order: true }).overall).toBe(1);
  const expected_actions = [{ ...read("a"), accept: { path: ["b"], mode: ["r"] } }];
  const matched = (input) => score([{ skill: "read_file", input }], { expected_actions }).counts.matchedArguments;
  expect([{ path: "b" }, { path: "a", mode: "r" }, { path: "a", mode: "w" }, {}].map(matched)).toEqual([2, 2, 1, 1]);
});

test.each([
  ["exact", { a: 1, b: [2] }, { b: [2], a: 1 }, { a: "1", b: [2] }],
  ["text", "a\nb", " a\r\nb\n", "a b"],
  ["json", '{"a": 1, "b": 2}', '{"b":2,\n"a":1}', '{"a": 1}'],
  ["path", "a/b", "./a\\b", "/a/b"],
  ["loose", ["New York, NY"], ["new york ny"], ["York"]],
  ["any", "a", 5, undefined],
])("comparing as %s", (comparison, path, same, different) => {
  const task = { expected_actions: [read(path)], compare: { path: comparison } };
  const matched = (value) => score(JSON.stringify({ actions: [read(value)] }), task).counts.matchedArguments;
  expect([matched(same), matched(different)]).toEqual([1, 0]);
});

test("a value nested past the stack is merely wrong", () => {
  const deep = `${"[".repeat(50_000)}${"]".repeat(50_000)}`;
  expect(score(`{"actions": [{"skill": "read_file", "input": {"path": ${deep}}}]}`).counts.matchedArguments).toBe(0);
});

test("actions are paired as well as any pairing could", () => {
  const value = fc.constantFrom("a", "b", "c");
  const actions = fc.array(
    fc.oneof(
      value.map(read),
      fc.tuple(value, value).map(([a, b]) => write(a, b)),
    ),
    { maxLength: 5 },
  );
  const worth = (a, b) =>
    a.skill === b.skill ? Object.keys(a.input).filter((key) => a.input[key] === b.input[key]).length : 0;
  const best = ([first, ...rest], given) =>
    first
      ? Math.max(
          best(rest, given),
          ...given.map((action, at) => worth(first, action) + best(rest, given.toSpliced(at, 1))),
        )
      : 0;
  const property = fc.property(actions, actions, (expected_actions, given) => {
    const { counts } = score(given, { expected_actions });
    const calls = (list, name) => list.filter(({ skill }) => skill === name).length;
    const pairs = (name) => Math.min(calls(given, name), calls(expected_actions, name));
    expect(counts.matchedArguments).toBe(best(expected_actions, given));
    expect(counts.skillsCalled).toBe(pairs("read_file") + pairs("write_file"));
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});
