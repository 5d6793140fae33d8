import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.ts";
import { jsonAt } from "./expected.ts";
import { fixture, installProgram, library, ROOT, run } from "./harness.mjs";

function tsc(cwd: string, ...args: string[]) {
  const command = [join(ROOT, "node_modules/typescript/bin/tsc"), ...args];
  const { status, stdout } = spawnSync(process.execPath, command, { cwd, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
}

test("a program written against the released exports prints what it printed", async () => {
  const home = project();
  const result = await run(installProgram(home, ROOT), ["SERVER/v1"], library(home, "trials.db", "modellens.lock"));
  expect(result).toMatchObject({ code: 0, json: fixture("program-output.json") });
});

test("it still type-checks against the declarations", () => {
  // The tests' build leaves the declarations out, so they are made here.
  const declared = project({ "package.json": jsonAt(ROOT, "package.json") });
  symlinkSync(join(ROOT, "node_modules"), join(declared, "node_modules"));
  tsc(ROOT, "-p", "tsconfig.build.json", "--outDir", join(declared, "dist/types"));

  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
    typeRoots: [join(ROOT, "node_modules/@types")],
  };
  const home = project({ "tsconfig.json": { compilerOptions, files: ["program.mts"] } });
  installProgram(home, declared);
  tsc(home, "-p", ".");
});
