import { expect, test } from "vitest";
import { canonicalJson, jsonObjectsIn } from "./json.ts";

test.each([
  ['{"a": 1}', [{ a: 1 }]],
  ['Sure {thing}:\n```json\n{"a": "} \\" {"}\n```\nand {"b": {"c": 2}}', [{ a: '} " {' }, { b: { c: 2 } }]],
  ['{"broken": , then {"a": 1}', [{ a: 1 }]],
  ["No object.", []],
  ['{"'.repeat(20_000), []],
])("finds the objects in reply %#", (text, objects) => {
  expect(jsonObjectsIn(text)).toEqual(objects);
});

test("the order of keys does not matter, and that of items does", () => {
  expect(canonicalJson({ b: [{ z: 1, y: 2 }, 0], a: undefined })).toBe('{"b":[{"y":2,"z":1},0]}');
});
