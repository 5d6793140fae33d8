import { expect, test } from "vitest";
import { runCli } from "./support/cli.ts";
import { plantedLibrary, plantedServer } from "./support/planted.ts";
import { project, skillFile } from "./support/project.ts";

const SUITE = `scenarios:
  - { prompt: A, rubric: [C] }
  - { prompt: B, setup: { commands: [make] } }
  - { prompt: C, setup: { commands: [make] }, assertions: [{ type: code }] }
  - { rubric: [C] }
  - { prompt: N, expect_activation: false }
`;
const library = (more = {}) =>
  project({
    "skillgauge.yaml": "",
    "a/SKILL.md": skillFile("a"),
    "a/evals/eval.yaml": SUITE,
    "b/SKILL.md": skillFile("b"),
    ...more,
  });

test("check counts the tasks that run as written", async () => {
  const cwd = library();
  const { json } = await runCli(["check", "--json"], { cwd });
  expect(json.tasks).toEqual({ total: 4, as_written: 1, need_shell: 1, cut: 2 });
  expect(json.diagnostics.filter(({ cuts }) => cuts).map(({ line }) => line)).toEqual([4, 5]);
  expect((await runCli(["check"], { cwd })).stdout).toContain(
    "1 of 4 tasks run as written; 1 needs `--shell`; 2 are cut or left out.\nChecked 2 skills",
  );
  expect((await runCli(["check", "b"], { cwd })).stdout).not.toContain("as written");
});

test("--convert prints a skill's suite, and names on stderr what it lost", async () => {
  const { code, stdout, stderr } = await runCli(["check", "--convert", "a"], { cwd: library() });
  expect([code, JSON.parse(stdout)]).toEqual([
    0,
    {
      schema_version: 1,
      should_trigger: [],
      should_not_trigger: ["N"],
      tasks: [
        { prompt: "A", criteria: ["C"] },
        { prompt: "B", criteria: [], setup: ["make"] },
        { prompt: "C", criteria: [], setup: ["make"] },
      ],
    },
  ]);
  expect(stderr).toMatch(/eval\.yaml:4: The grader type "code"/);
});

test("--convert takes a file that has no owner, and refuses several suites or none", async () => {
  const cwd = library({
    "evals/x.csv": "prompt;should_trigger\nP;1",
    "c/SKILL.md": skillFile("c"),
    "c/eval.yaml": SUITE,
  });
  const convert = (...paths: string[]) => runCli(["check", "--convert", ...paths], { cwd });
  expect(JSON.parse((await convert("evals/x.csv")).stdout).should_trigger).toEqual(["P"]);
  expect(await convert()).toMatchObject({ code: 2, stderr: expect.stringContaining("2 skills: a, c") });
  expect(await convert("b")).toMatchObject({ code: 2, stderr: expect.stringContaining("no suite to convert") });
});

test("bench names a suite that has no owner", async () => {
  const root = plantedLibrary({ "evals/eval.yaml": `skill: gone\n${SUITE}` });
  const { code, stderr } = await (await plantedServer()).bench(root);
  expect([code, stderr]).toEqual([0, expect.stringContaining("evals/eval.yaml:1: This suite does not name")]);
});
