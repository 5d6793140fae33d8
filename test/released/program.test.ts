import { expect, test } from "vitest";
import { expectToTypeCheck } from "../support/declarations.ts";
import { project } from "../support/project.ts";
import { fixture, installProgram, library, ROOT, run } from "./harness.mjs";

test("a program written against the released exports prints what it printed", async () => {
  const home = project();
  const result = await run(installProgram(home, ROOT), ["SERVER/v1"], library(home, "trials.db", "modellens.lock"));
  expect(result).toMatchObject({ code: 0, json: fixture("program-output.json") });
});

test("it still type-checks against the declarations", () => expectToTypeCheck(project(), installProgram));
