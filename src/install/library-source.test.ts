import { expect, test } from "vitest";
import { gitAddress } from "./library-source.ts";

test.each([
  ["https://github.com/o/r", { url: "https://github.com/o/r" }],
  [
    "https://github.com/o/r/tree/v1/skills/a%20b",
    { url: "https://github.com/o/r", ref: "v1", path: "skills/a b", fromPage: true },
  ],
  [
    "https://gitlab.com/g/s/r/-/tree/main/x?ref_type=heads",
    { url: "https://gitlab.com/g/s/r", ref: "main", path: "x", fromPage: true },
  ],
  ["git+https://example.com/r#fix/a", { url: "https://example.com/r", ref: "fix/a" }],
  ["https://example.com/r.git", { url: "https://example.com/r.git" }],
  ["git@example.com:o/r", { url: "git@example.com:o/r" }],
  ["https://o.github.io/r/#/skill/a", null],
  ["https://github.com.example.com/o/r", null],
  ["o/r", null],
])("%s", (text, expected) => {
  expect(gitAddress(text)).toEqual(expected);
});
