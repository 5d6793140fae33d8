import { expect, test } from "vitest";
import { soundChecks } from "./checks.ts";
import type { Dropped } from "./wording.ts";

const SAMPLES = { good: "The total is 42 euros.", poor: "The total is 24 dollars." };

async function sort(offered: unknown[], samples = SAMPLES) {
  const dropped: Dropped[] = [];
  return { kept: await soundChecks(offered, samples, (it) => dropped.push(it)), dropped };
}

test("keeps, once, each check that tells a good answer from a poor one", async () => {
  const checks = [
    { type: "contains", value: "EUROS", ignore_case: true },
    { type: "not_contains", value: "pounds" },
    { type: "regex", pattern: "\\b42\\b" },
    { type: "not_regex", pattern: "dollars?" },
    { type: "max_length", value: 280 },
  ];
  expect(await sort([...checks, checks[0]])).toEqual({ kept: checks, dropped: [] });
});

test("reads a slip as a suite's reader does", async () => {
  expect((await sort([{ type: "output_contains", value: 42 }])).kept).toEqual([{ type: "contains", value: "42" }]);
});

test.each([
  [{ type: "regex", pattern: ".*" }, /cannot fail/],
  [{ type: "regex", pattern: "\\w+" }, /cannot fail/],
  [{ type: "contains", value: " " }, /cannot fail/],
  [{ type: "not_regex", pattern: "a\\bb" }, /cannot fail/],
  [{ type: "min_length", value: 1 }, /cannot fail/],
  [{ type: "max_length", value: 1_000_000 }, /cannot fail/],
  [{ type: "not_regex", pattern: ".*" }, /cannot pass/],
  [{ type: "contains", value: "43" }, /cannot pass/],
  [{ type: "max_length", value: 0 }, /cannot pass/],
  [{ type: "json" }, /cannot pass/],
  [{ type: "regex", pattern: "(?=42)" }, /look-around/],
  [{ type: "min_length", value: "long" }, /must be a whole number/],
  [{ type: "contains" }, /nothing to test for/],
  [{ type: "sentiment" }, /cannot be honoured/],
  [{ type: "file_exists", path: "a.txt" }, /no mechanical test/],
  [{ type: "contains", value: "42", file: "a.txt" }, /no mechanical test/],
  ["Is polite", /no mechanical test/],
  [null, /no mechanical test/],
])("drops %j, and says why", async (check, reason) => {
  expect(await sort([check])).toMatchObject({ kept: [], dropped: [{ reason: expect.stringMatching(reason) }] });
});

test("drops a check that comes with no good answer", async () => {
  const { dropped } = await sort([{ type: "not_contains", value: "24" }], { ...SAMPLES, good: "" });
  expect(dropped).toMatchObject([{ reason: "No answer was shown to pass it." }]);
});
