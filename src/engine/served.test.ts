import { expect, test } from "vitest";
import { ServedModels } from "./served.ts";

test("a command that makes no call learns the model from the replies that it reads, and takes no other's", () => {
  const served = new ServedModels(
    () => undefined,
    () => {},
  );
  const model = { id: "compat:m", server: "s", paid: false };
  expect(["a", "b"].map((name) => served.accepts(model, { served: name }))).toEqual([true, false]);
  expect(served.of(model)).toBe("a");
});
