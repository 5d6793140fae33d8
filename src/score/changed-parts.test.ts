import { expect, test } from "vitest";
import { changedParts } from "./changed-parts.ts";
import { sizeShortfall } from "./metrics.ts";

const BEFORE = { body: "1", "file:a.md": "1", tasks: "1" };

test.each([
  [BEFORE, null],
  [{ ...BEFORE, body: "2" }, "The body"],
  [{ ...BEFORE, tasks: "2", "file:a.md": "2" }, "The tasks and the file a.md"],
  [{ body: "1", "file:b.md": "1", tasks: "1" }, "The file b.md (added) and the file a.md (removed)"],
  [
    { ...BEFORE, "file:b": "", "file:c": "", "file:d": "", "file:e": "" },
    "The file b (added), the file c (added), the file d (added) and 1 more file",
  ],
])("what changed %#", (now, words) => {
  expect(changedParts(BEFORE, now)).toBe(words);
});

test("a small suite is told only what it lacks", () => {
  expect(sizeShortfall({ should_trigger: 5, should_not_trigger: 9, tasks: 3 })).toBeNull();
  expect(sizeShortfall({ should_trigger: 2, should_not_trigger: 5, tasks: 2 })).toBe(
    "3 more prompts that should trigger the skill and 1 more task",
  );
});
