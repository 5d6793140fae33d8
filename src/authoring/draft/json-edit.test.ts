import { expect, test } from "vitest";
import { appendItems, removeKey, setKey } from "./json-edit.ts";

test.each([
  ['{\n  "a": []\n}\n', '{\n  "a": [\n    "x"\n  ]\n}\n'],
  ['{\n  "a": ["p",  "q"], "b": [1,2]\n}', '{\n  "a": ["p",  "q",\n    "x"\n  ], "b": [1,2]\n}'],
  ['{\n  "a": [\n    {"p":1} // why, then\n  ]\n}', '{\n  "a": [\n    {"p":1}, // why, then\n    "x"\n  ]\n}'],
  ['{\r\n\t"a": [\r\n\t\t"p",\r\n\t],\r\n}', '{\r\n\t"a": [\r\n\t\t"p",\r\n\t\t"x"\r\n\t],\r\n}'],
  ['{"a": [ // none yet\n]}', '{"a": [ // none yet\n  "x"\n]}'],
  ['```json\n{\n  "a": [\n    "\\u00e9"\n  ]\n}\n```', '```json\n{\n  "a": [\n    "\\u00e9",\n    "x"\n  ]\n}\n```'],
])("adding to the list in %j only inserts", (before, after) => {
  expect(appendItems(before, "a", ["x"])).toBe(after);
});

test.each([
  ["{}\n", '{\n  "k": [\n    1\n  ]\n}\n'],
  ['{\n    "a": [1,2] // mine\n}', '{\n    "a": [1,2], // mine\n    "k": [\n        1\n    ]\n}'],
  ['{\n  "k": null, "a": [1,2]\n}', '{\n  "k": [\n    1\n  ], "a": [1,2]\n}'],
])("setting a key of %j leaves the others as they were", (before, after) => {
  expect(setKey(before, "k", [1])).toBe(after);
});

test.each([
  ['{\r\n\t"k": "v",\r\n\t// Kept\r\n\t"a": [1,2]\r\n}', '{\r\n\t// Kept\r\n\t"a": [1,2]\r\n}'],
  ['{\n  "a": [1,2], // Kept, too\n  "k": "v"\n}\n', '{\n  "a": [1,2] // Kept, too\n}\n'],
  ['{"k": "v", "a": 1}', '{"a": 1}'],
  ['{ // Kept\n  "k": "v" }', "{ // Kept\n  }"],
  ['"k": "v"\n', '"k": "v"\n'],
])("removing a key from %j changes nothing else", (text, edited) => {
  expect(removeKey(text, "k")).toBe(edited);
});
