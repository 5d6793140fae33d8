import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "./support/cli.ts";
import { followTutorial, onScriptedModel, TUTORIAL_SKILL } from "./support/tutorial.ts";

const { SKILLGAUGE_TEST_MODELS } = process.env;

async function skillgauge(args: string[], cwd: string) {
  const env = { SKILLGAUGE_CACHE_DIR: SKILLGAUGE_TEST_MODELS, SKILLGAUGE_THREADS: "1" };
  const { code, stdout, stderr } = await runCli(args, { cwd, env });
  expect(code, stderr).toBe(0);
  return stdout;
}

test("the tutorial's commands lead to a verdict, a better edit and a trim", async () => {
  const { root, steps } = await followTutorial(await onScriptedModel(skillgauge));
  expect(steps.map(({ output }) => output)).toEqual([
    expect.stringContaining(steps[0].shown[0]),
    expect.stringMatching(/better on these 3 tasks.*Still failing with the skill:\n.*#triage/s),
    expect.stringMatching(/Better on these 3 tasks: \+33 points.*Calls: 18 made/s),
    expect.stringMatching(/Format .* needed\nHistory .* spare/),
  ]);
  expect(readFileSync(join(root, TUTORIAL_SKILL), "utf8")).toMatch(/shows no results #triage\n$/);
});

test("the embedded model prints what the tutorial shows", { timeout: 900_000 }, async ({ skip }) => {
  skip(!SKILLGAUGE_TEST_MODELS, "it takes minutes: set SKILLGAUGE_TEST_MODELS to a cache that holds SmolLM2-360M");
  for (const { output, shown } of (await followTutorial(skillgauge)).steps)
    expect(output.split("\n")).toEqual(expect.arrayContaining(shown));
});
