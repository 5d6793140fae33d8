import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { importResults } from "../../src/experiments/import/import.ts";
import { check } from "../../src/index.ts";
import { loadLibrary } from "../../src/library/library.ts";
import { parseJson } from "../../src/library/parse/json.ts";
import { parseYaml } from "../../src/library/parse/yaml.ts";
import { project, skillFile, writeFiles } from "../support/project.ts";
import { ferryLibrary, grading, ITERATION } from "../support/workspaces.ts";
import { budget, damagedFile, damagedFiles, damagedText } from "./damage.ts";

const words = z.string().min(1);
const line = z.int().min(1);
const problem = z.object({ line, message: words, fix: words });
const source = z.object({ file: words, line });
const path = words.refine((text) => !/^\/|(^|\/)\.{0,2}(\/|$)|\0/.test(text), "not a plain relative path");
const suiteShape = z.object({
  prompts: z.array(z.object({ prompt: words, shouldTrigger: z.boolean(), source })),
  tasks: z.array(
    z.object({
      prompt: words,
      criteria: z.array(words),
      files: z.array(z.object({ path, content: z.string() })),
      checks: z.array(z.object({ type: words, value: z.union([words, z.int().min(0)]).optional() })),
      tools: z.array(z.string()).nullable(),
      source,
    }),
  ),
});

const YAML = `name: kiln\nbase: &a {heat: 900, cones: [4, 6]}\nuse: Fire: slowly\nglaze:\n  <<: *a\n  note: |\n    Dip twice.\nsteps:\n  - "dry"\n  - load: *a\n`;
const JSONC = `{\n// Kiln\n"heat": 900, "cones": [4, {"a": "b\\n"}],\n"glaze": null,\n}\n`;
const JSON_LINES = `{"prompt": "Fire it"}\n{"prompt": "Cool it", "n": [1]}\n`;

test.each([
  ["YAML", parseYaml, [YAML, YAML.replace("Fire: ", "")]],
  ["JSON", parseJson, [JSONC, JSON_LINES]],
])("damaged %s gives plain data, or a refusal with a line and a fix", (_, parse, texts) => {
  const property = fc.property(damagedText(fc.constantFrom(...texts)), (damaged) => {
    const text = damaged.replaceAll("\r", "\n");
    const parsed = parse(text);
    const lines = text.split("\n").length;
    for (const found of parsed.ok ? parsed.repairs : [parsed])
      expect(problem.parse(found).line).toBeLessThanOrEqual(lines);
    if (!parsed.ok) return;
    expect(isPlain(parsed.value)).toBe(true);
    expect(parsed.lineOf(["glaze", "note", 0])).toBeLessThanOrEqual(lines);
  });
  fc.assert(property, budget(400));
});

function isPlain(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "symbol";
  return (
    [Object.prototype, Array.prototype].includes(Object.getPrototypeOf(value)) && Object.values(value).every(isPlain)
  );
}

test("damaged frontmatter loads or has an error, and --fix never changes what it loads as", async () => {
  const root = project();
  const start = {
    name: "kiln",
    description: "Fires pots. Use when asked.",
    metadata: { category: "art" },
    "allowed-tools": ["Read"],
    "disable-model-invocation": false,
  };
  const property = fc.asyncProperty(damagedFile("SKILL.md", start), async (text) => {
    writeFiles(root, { "kiln/SKILL.md": text });
    const { skills, unloadable } = await loadLibrary(root);
    const [skill] = skills;
    if (!skill) return void expect(unloadable[0]!.diagnostics.map(({ severity }) => severity)).toContain("error");
    z.object({ name: words, description: words, manualOnly: z.boolean(), diagnostics: z.array(problem) }).parse(skill);
    await check(root, { fix: true });
    expect((await loadLibrary(root)).skills[0]?.description).toBe(skill.description);
  });
  await fc.assert(property, budget(60));
});

const graders = [
  { type: "contains", value: "cone", ignore_case: true },
  { type: "regex", pattern: "\\d+", flags: "i", target: { path: "log.txt" } },
  { type: "max_length", value: 900 },
  { type: "file", config: { must_exist: ["log.txt"], content_patterns: [{ path: "log.txt", must_match: ["a"] }] } },
  { type: "llm", rubric: "rubric.md" },
  { type: "tool_used", tool: "Skill", max: 1 },
];
const files = ["clay.txt", { path: "a/b.txt", content: "b" }, { source: "clay.txt", dest: "c.txt" }];
const task = { prompt: "Fire the pot", criteria: ["Names a cone"], checks: graders, files, tools: ["diff"] };

test.each<[string, Record<string, unknown>]>([
  [
    "prompts.json",
    { "benchmarks/prompts.json": { should_trigger: ["Fire"], should_not_trigger: ["Row"], tasks: [task] } },
  ],
  [
    "evals.json",
    { "evals/evals.json": { skill_name: "kiln", evals: [{ prompt: "Fire", assertions: graders, files }] } },
  ],
  [
    "trigger set",
    {
      "evals/trigger_evals.json": [
        { query: "Fire", should_trigger: true },
        { query: "Row", should_trigger: false },
      ],
    },
  ],
  ["single case", { "evals/eval.json": { query: "Fire", expected_behavior: ["Names a cone"], files } }],
  [
    "scenarios",
    { "evals/eval.yaml": { environment: { files }, scenarios: [{ ...task, setup: { copy_test_files: true } }] } },
  ],
  [
    "waza",
    {
      "evals/eval.yaml": { graders, tasks: ["tasks/*.yaml"] },
      "evals/tasks/a.yaml": {
        inputs: { prompt: "Fire", files },
        expected: { output_contains: ["cone"], should_trigger: true },
      },
    },
  ],
  [
    "plugin case",
    {
      "evals/fire/case.yaml": { execution: { prompt: "Fire" }, context: { add_dirs: ["../../clay"] }, graders },
      "evals/fire/prompt.md": { name: "fire" },
      "evals/fire/graders/a.md": { type: "llm" },
    },
  ],
])("a damaged suite (%s) is well formed, or is named in a diagnostic", async (_, start) => {
  const beside = ["evals", "benchmarks"].flatMap((folder) => [
    [`${folder}/clay.txt`, "Clay"],
    [`${folder}/rubric.md`, "Is safe"],
  ]);
  const root = project({ "SKILL.md": skillFile("kiln"), "clay/a.txt": "Clay", ...Object.fromEntries(beside) });
  const property = fc.asyncProperty(damagedFiles(start), async (damaged) => {
    writeFiles(root, damaged);
    const { suite, diagnostics } = (await loadLibrary(root)).skills[0]!;
    z.array(problem).parse(diagnostics);
    if (suite) suiteShape.parse(suite);
    else expect(diagnostics.map(({ code }) => code).join()).toMatch(/suite-/);
  });
  await fc.assert(property, budget(40));
});

const run = (configuration: string, marks: string) => ({
  eval_id: 1,
  prompt: "Cross",
  configuration,
  response: marks,
  ...grading(marks),
});
const metadata = { skill_name: "ferries", executor_model: "m", timestamp: "2026-01-02T03:04:05Z" };

test.each<[string, Record<string, unknown>]>([
  ["benchmark.json", { "benchmark.json": { metadata, runs: [run("with_skill", "11"), run("without_skill", "10")] } }],
  [
    "run folders",
    {
      "evals.json": { skill_name: "ferries", evals: [{ id: 1, prompt: "Cross", expectations: ["Names the ferry"] }] },
      "eval-1/eval_metadata.json": { eval_id: 1, eval_name: "cross", ...metadata },
      "eval-1/with_skill/grading.json": grading("11"),
      "eval-1/with_skill/timing.json": { input_tokens: 5, output_tokens: 7, start_time: "2026-01-02" },
      "eval-1/without_skill/grading.json": grading("10"),
    },
  ],
])("a damaged import (%s) gives a measurement that check reads, or says what it skipped", async (_, start) => {
  const root = ferryLibrary({});
  const property = fc.asyncProperty(damagedFiles(start), async (damaged) => {
    writeFiles(`${root}/${ITERATION}`, damaged);
    const out = project();
    const report = await importResults(ITERATION, { cwd: root, out }).catch((error) => {
      expect(error).toMatchObject({ name: "SkillgaugeError", code: "no-results" });
    });
    if (!report) return;
    expect(report.skills.length + report.skipped.length).toBeGreaterThan(0);
    z.array(z.object({ file: words, code: words, message: words })).parse(report.skipped);
    expect((await check(root, { out })).diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  });
  await fc.assert(property, budget(25));
});
