import fc from "fast-check";
import { expect, test } from "vitest";
import { findSecrets } from "./text.ts";

test("the shortest kind of key is found wherever it stands", () => {
  const words = fc.array(fc.stringMatching(/^[a-z/]{0,30}[ \n]$/)).map((list) => list.join(""));
  fc.assert(
    fc.property(words, fc.constantFrom("", "key="), words, (before, prefix, after) => {
      const found: string[] = [];
      findSecrets(
        `${before}${prefix}${"AKIA"}${"Q7".repeat(8)}${after && ` ${after}`}`,
        (code) => void found.push(code),
      );
      expect(found).toEqual(["secret"]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
