import { expect, test } from "vitest";
import { globMatcher, ignoreMatcher } from "./glob.ts";

test.each([
  [`${"*a".repeat(20)}*b`, "a".repeat(60)],
  [`${"a/**/".repeat(20)}b`, "a/".repeat(60)],
])("%s, which hangs a backtracking matcher, is decided", (glob, start) => {
  for (const matches of [globMatcher(glob), ignoreMatcher([glob])])
    expect([matches(`${start}b`), matches(`${start}c`)]).toEqual([true, false]);
});

test("ignore rules take braces, anchors and exceptions", () => {
  const paths = ["x/old", "x/wip", "top", "x/top", "kept/old", "Old"];
  expect(paths.filter(ignoreMatcher(["{old,wip}/", "./top", "!kept/old"]))).toEqual(["x/old", "x/wip", "top"]);
});
