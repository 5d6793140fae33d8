import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readTasks } from "../src/experiments/agentic/task-file.ts";
import { importResults } from "../src/experiments/import/import.ts";
import { loadLibrary } from "../src/library/library.ts";
import { parseYaml } from "../src/library/parse/yaml.ts";
import { runCli } from "./support/cli.ts";
import { filesUnder, ID, plantedLibrary, plantedServer, SUITE_FILE } from "./support/planted.ts";
import { type Files, project, skillFile } from "./support/project.ts";
import { ferryLibrary, grading, ITERATION } from "./support/workspaces.ts";

const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, at) => make(at));
const LONG = "w".repeat(900_000);

describe("a small file that expands", () => {
  const scenarios = (count: number, more = {}) => times(count, (at) => ({ prompt: `Task ${at}`, ...more }));
  test.each<[string, Files, RegExp]>([
    [
      "aliases in a suite",
      { "a/evals/eval.yaml": `x: &x ${LONG}\nscenarios:\n${"- {prompt: *x}\n".repeat(9)}` },
      /eval\.yaml:7 .*5,000,000 characters/,
    ],
    [
      "aliases in frontmatter",
      { "a/SKILL.md": `---\nx: &x ${"w".repeat(60_000)}\ndescription: *x\n---\n` },
      /SKILL\.md:3 .*100,000 characters/,
    ],
    [
      "one input for every task",
      { "a/evals/eval.json": { scenarios: scenarios(200, { files: ["big.txt"] }) } },
      /100 MB/,
    ],
    [
      "a shared environment",
      { "a/evals/eval.json": { environment: { files: ["big.txt"] }, scenarios: scenarios(200) } },
      /100 MB/,
    ],
    [
      "one rubric for every task",
      { "a/evals/eval.json": { scenarios: scenarios(30, { graders: [{ type: "llm", rubric: "big.txt" }] }) } },
      /20,000,000 characters/,
    ],
    [
      "shared graders",
      {
        "a/evals/eval.yaml": { graders: times(999, String), tasks: times(300, () => "tasks/*.yaml") },
        "a/evals/tasks/t.yaml": "prompt: p",
      },
      /250,000 values/,
    ],
  ])("by %s is refused alone, with its limit", async (_, files, message) => {
    const root = project({
      "a/SKILL.md": skillFile("a"),
      "a/evals/big.txt": LONG,
      "b/SKILL.md": skillFile("b"),
      "b/evals/eval.yaml": "x: &x Is short\nscenarios:\n- {prompt: p, rubric: [*x]}",
      ...files,
    });
    const { skills, unloadable } = await loadLibrary(root);
    const errors = [...skills, ...unloadable].flatMap(({ diagnostics }) =>
      diagnostics.filter(({ severity }) => severity === "error"),
    );
    expect(errors.map(({ file, line, message }) => `${file}:${line} ${message}`)).toEqual([
      expect.stringMatching(message),
    ]);
    expect(skills.flatMap(({ suite }) => suite?.tasks[0]?.criteria ?? [])).toEqual(["Is short"]);
  });

  test("by maps as keys is refused", () => {
    const nested = `${"{".repeat(40)}a${"}".repeat(40)}`;
    expect(parseYaml(`a: ${nested}\na: ${nested}`)).toMatchObject({
      ok: false,
      message: expect.stringContaining("4 levels"),
    });
    expect(parseYaml("a: {{name}}").ok).toBe(true);
  });

  test("by the defaults of tool-use tasks is refused", () => {
    const root = project({ "tasks.json": { defaults: { task: LONG }, tasks: times(30, () => ({})) } });
    expect(() => readTasks(join(root, "tasks.json"))).toThrow(/copied into 30 tasks.*20,000,000/);
  });

  test("by a prompt that imported runs share is skipped", async () => {
    const runs = times(30, (at) => ({ eval_id: at, configuration: "with_skill", ...grading("1") }));
    const cwd = ferryLibrary({ [`${ITERATION}/benchmark.json`]: { prompt: LONG, runs } });
    expect((await importResults(ITERATION, { cwd })).skipped.map(({ code }) => code)).toEqual(["too-large"]);
  });
});

describe("what fuzzing found", () => {
  test("YAML tags give only what JSON can hold", () => {
    expect(parseYaml("a: !!binary aGk=\nb: !!set {c}")).toMatchObject({ value: { a: "aGk=", b: { c: null } } });
    expect(parseYaml("%YAML 1.1\n---\na: 2026-01-02\nb: yes")).toMatchObject({ value: { a: "2026-01-02", b: true } });
  });

  test.each(["a\0b", "x".repeat(256)])("an input under a name that no file can have is refused", async (path) => {
    const suite = { evals: [{ prompt: "p", files: [{ path, content: "c" }] }] };
    const { skills } = await loadLibrary(project({ "SKILL.md": skillFile("a"), "evals/evals.json": suite }));
    expect(skills[0]!.suite!.tasks[0]!.files).toEqual([]);
    expect(skills[0]!.diagnostics.map(({ code }) => code)).toContain("suite-input-refused");
  });

  test("--fix adds no name where that would break the frontmatter", async () => {
    const files = { "a/SKILL.md": "---\n!tag\ndescription: Fires pots.\n---\nText\n" };
    const cwd = project(files);
    await runCli(["check", "--fix"], { cwd });
    expect(filesUnder(cwd)).toEqual(files);
  });
});

describe("quoted text", () => {
  const FORGED = ["\n", "\r", "\u2028", "\u0085", "\v"].map((end) => `${end}FORGED`).join("");
  const NAME = ` ::error::x ##[error]y${FORGED}`;
  const suite = { tasks: times(3, (at) => ({ prompt: `Task ${at}`, criteria: ["c"], [`k${FORGED}`]: 1 })) };

  test.each([
    ["check"],
    ["check", "--json"],
    ["check", "--format=github"],
    ["catalog"],
    ["bench"],
    ["bench", "--dry-run"],
    ["bench", `gone${FORGED}`],
    ["import", "."],
    ["add", ".", "gone"],
    ["check", `--${FORGED}`],
  ])("starts no line and no workflow command in %s %j", async (...args) => {
    const cwd = project({
      [`${NAME}/SKILL.md`]: skillFile("a"),
      "a/SKILL.md": skillFile("a"),
      [`${NAME}/benchmarks/prompts.json`]: suite,
      [`${NAME}-workspace/iteration-1/eval-0/with_skill/grading.json`]: "{",
    });
    const { flags } = await plantedServer();
    const { stdout, stderr } = await runCli([...args, ...(args[0] === "bench" ? flags : [])], { cwd });
    const lines = `${stdout}\n${stderr}`.split(/[\n-\r\x85\u2028\u2029]/);
    expect(lines.join()).toContain("FORGED");
    const ours = args[1] === "--format=github" ? /^::(error|warning|notice) file=[^:]+::(?!.*%0[AD])/ : /^$/;
    expect(lines.filter((line) => !ours.test(line) && /^\s*(FORGED|::)|##\[/.test(line))).toEqual([]);
  });
});

describe("a report's path", () => {
  const files = {
    "skillgauge.yaml": "",
    "notes.txt": "Old",
    "data/input.txt": "Input",
    "shared/guide.md": "Guide",
    [`${ID}/references/a.md`]: "Reference",
    "evals/meal-planner/evals.json": {
      skill_name: "meal-planner",
      evals: [{ prompt: "p", expectations: ["c"], files: ["data/input.txt"] }],
    },
  };

  test.each([
    [["--html", `${ID}/SKILL.md`], /name of a skill file/],
    [["--junit", `${ID}/evals/evals.json`], /name of a suite/],
    [["--junit", SUITE_FILE], /file of the skill/],
    [["--markdown", "linked/references/a.md"], /file of the skill/],
    [["--markdown", "shared/guide.md"], /file of the skill/],
    [["--markdown", "evals/meal-planner/evals.json"], /file of a suite/],
    [["--markdown", "data/input.txt"], /file of a suite/],
    [["--markdown", "skillgauge.yaml"], /its own files/],
    [["--junit", "modellens.lock"], /its own files/],
    [["--html", "out/measurements/a.html", "--out", "out"], /its own files/],
    [["--html", ".skillgauge/trials.db"], /its own files/],
    [["--html", "data"], /is a folder/],
    [["--html", "linked"], /a link/],
    [["--html", "notes.txt/a/b.html"], /notes\.txt is not a folder/],
    [["--markdown", "r", "--junit", "./r"], /--markdown writes there too/],
  ])("%j is refused before any call", async (args, message) => {
    const cwd = plantedLibrary(files);
    symlinkSync(ID, join(cwd, "linked"));
    symlinkSync(join(cwd, "shared/guide.md"), join(cwd, ID, "guide.md"));
    const [server, before] = [await plantedServer(), filesUnder(cwd)];
    const { code, json } = await server.bench(cwd, ID, ...args);
    expect([code, json.error.message, server.calls.length]).toEqual([2, expect.stringMatching(message), 0]);
    expect(filesUnder(cwd)).toEqual(before);
  });

  test("may be new, an earlier report, or a file of no skill", async () => {
    const cwd = plantedLibrary(files);
    for (const path of [`${ID}/report.md`, `${ID}/report.md`, "notes.txt", "new/folder/report.md"]) {
      expect((await runCli(["catalog", "--markdown", path], { cwd })).code).toBe(0);
      expect(readFileSync(join(cwd, path), "utf8")).toContain("Skill leaderboard");
    }
  });

  test("is checked by catalog before it writes anything", async () => {
    const cwd = plantedLibrary();
    const { code } = await runCli(["catalog", "--markdown", "catalog.json"], { cwd });
    expect([code, existsSync(join(cwd, "catalog.json"))]).toEqual([2, false]);
  });
});
