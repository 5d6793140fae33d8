import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { packagePath } from "../../src/core/package.ts";
import { project, writeFiles } from "./project.ts";

function tsc(cwd: string, ...args: string[]) {
  const command = [packagePath("node_modules/typescript/bin/tsc"), ...args];
  const { status, stdout } = spawnSync(process.execPath, command, { cwd, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
}

/** Type-checks the `.mts` files in `home`, once `install` has put a package with today's declarations there. */
export function expectToTypeCheck(home: string, install: (home: string, declared: string) => unknown) {
  // The tests' build leaves the declarations out, so they are made here.
  const declared = project({ "package.json": readFileSync(packagePath("package.json")) });
  symlinkSync(packagePath("node_modules"), join(declared, "node_modules"));
  tsc(packagePath("."), "-p", "tsconfig.build.json", "--outDir", join(declared, "dist/types"));

  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
    typeRoots: [packagePath("node_modules/@types")],
  };
  writeFiles(home, { "tsconfig.json": { compilerOptions, include: ["*.mts"] } });
  install(home, declared);
  tsc(home, "-p", ".");
}
