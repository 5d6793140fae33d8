import { execFile } from "node:child_process";
import { lstatSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ID, PLANTED, plantedLibrary, plantedServer } from "./support/planted.ts";
import { git, project, writeFiles } from "./support/project.ts";
import { followTutorial, onScriptedModel } from "./support/tutorial.ts";

const CHECKOUT = fileURLToPath(new URL("..", import.meta.url));
const run = promisify(execFile);

function npm(cwd: string, ...args: string[]) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name)),
  );
  return run("npm", [...args, "--prefer-offline", "--no-audit", "--no-fund"], { cwd, env });
}

/** Packs a clone, since packing rebuilds dist/ under the other tests. */
async function tarball() {
  const clone = project();
  git(clone, ["clone", "-q", CHECKOUT, "."]);
  symlinkSync(join(CHECKOUT, "node_modules"), join(clone, "node_modules"));
  await npm(clone, "pack");
  return join(clone, readdirSync(clone).find((name) => name.endsWith(".tgz"))!);
}

const USE = `
import { bench, type BenchReport } from "skillgauge";
import { createRegistry } from "skillgauge/tools";
export const report: Promise<BenchReport> = bench(".", { runs: 1 });
export const names: string[] = (await createRegistry()).listNames();
// @ts-expect-error: an option's type is known.
bench(".", { runs: "1" });
`;

test.for([
  ["a tarball", tarball],
  ["a git URL", async () => `git+${pathToFileURL(CHECKOUT).href}`],
] as const)(
  "the last commit, installed from %s, runs in 45 MB or less",
  { timeout: 600_000 },
  async ([, source], { skip }) => {
    skip(!process.env.SKILLGAUGE_TEST_INSTALL, "it needs the npm registry: set SKILLGAUGE_TEST_INSTALL=1");
    const home = project({ "package.json": { type: "module", private: true } });
    await npm(home, "install", await source());
    const entries = readdirSync(join(home, "node_modules"), { recursive: true, encoding: "utf8" });
    const megabytes =
      entries.reduce((sum, entry) => sum + lstatSync(join(home, "node_modules", entry)).blocks * 512, 0) / 1e6;
    console.log(`Installed size: ${megabytes.toFixed(1)} MB`);
    expect(megabytes).toBeLessThanOrEqual(45);

    const [root, server] = [plantedLibrary(), await plantedServer()];
    const skillgauge = (...args: string[]) =>
      run(join(home, "node_modules/.bin/skillgauge"), args, { cwd: root, env: { PATH: process.env.PATH, HOME: home } });
    expect(JSON.parse((await skillgauge("bench", ID, ...server.flags, "--json")).stdout).skills).toMatchObject([
      PLANTED,
    ]);
    expect((await skillgauge("catalog")).stdout).toMatch(/meal-planner.*69\.0/);
    await skillgauge("site");
    await skillgauge("tools", "verify", "--out", CHECKOUT);
    await expect(skillgauge("bench", ID)).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/npm install .*node-llama-cpp@/),
    });

    const installed = async (args: string[], cwd: string) =>
      (
        await run(join(home, "node_modules/.bin/skillgauge"), args, {
          cwd,
          env: { PATH: process.env.PATH, HOME: home },
        })
      ).stdout;
    const { steps } = await followTutorial(await onScriptedModel(installed));
    expect(steps.at(-1)?.output).toContain("Wrote the cut.");

    writeFiles(home, { "use.ts": USE });
    const types = [
      "--strict",
      "--module",
      "nodenext",
      "--types",
      "node",
      "--typeRoots",
      join(CHECKOUT, "node_modules/@types"),
    ];
    await run(join(CHECKOUT, "node_modules/.bin/tsc"), ["--noEmit", ...types, "use.ts"], { cwd: home });
  },
);
