import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commitAll, project, skillFile } from "../../../test/support/project.ts";
import { readContent } from "../content.ts";
import { loadLibrary } from "../library.ts";
import { describeCheck, runChecks } from "./checks.ts";
import { suiteSchema } from "./schema.ts";

const A = "plugins/p/skills/a";

async function load(files, prepare = (_root: string) => {}) {
  const root = project({
    "skillgauge.yaml": "",
    [`${A}/SKILL.md`]: skillFile("a"),
    "plugins/q/skills/b/SKILL.md": skillFile("b"),
    ...files,
  });
  prepare(root);
  const library = await loadLibrary(root);
  const skill = library.skills.find(({ id }) => id === A)!;
  return {
    suite: skill.suite,
    prompts: skill.suite?.prompts.map(({ prompt, shouldTrigger }) => `${shouldTrigger ? "+" : "-"}${prompt}`),
    tasks: skill.suite?.tasks.map(({ prompt, criteria, checks, files }) => [
      prompt,
      ...criteria,
      ...checks.map(describeCheck),
      ...files.map(({ path }) => `@${path}`),
    ]),
    codes: [...library.diagnostics, ...skill.diagnostics].map(({ code }) => code),
    content: readContent(library, skill).files,
    ids: library.skills.map(({ id }) => id),
  };
}

describe("formats", () => {
  test("ours, with every key of its schema", async () => {
    const checks = [
      { type: "contains", value: "x", ignore_case: true },
      { type: "not_contains", value: "y", file: "o.txt" },
      { type: "regex", pattern: "(?i)z" },
      { type: "not_regex", pattern: "w" },
      { type: "min_length", value: 0 },
      { type: "max_length", value: 9 },
      { type: "json", file: "o.json" },
      { type: "file_exists", path: "o.txt" },
      { type: "file_absent", path: "p.txt" },
    ];
    const task = { prompt: "Do", criteria: ["Done"], checks, tools: ["diff"] };
    const file = suiteSchema.parse({
      $schema: "x",
      schema_version: 1,
      drafted_by: "compat:m",
      should_trigger: ["yes"],
      should_not_trigger: ["no"],
      tasks: [{ ...task, files: ["in.csv", { path: "d/x.txt", content: "a\r\n" }] }],
    });
    const result = await load({ [`${A}/benchmarks/prompts.json`]: file, [`${A}/benchmarks/in.csv`]: "1" });
    expect(result).toMatchObject({
      prompts: ["+yes", "-no"],
      codes: [],
      content: [],
      suite: { draftedBy: "compat:m" },
    });
    expect(result.suite?.tasks).toEqual([
      {
        ...task,
        files: [
          { path: "d/x.txt", content: "a\n", encoding: "utf8" },
          { path: "in.csv", content: "1", encoding: "utf8" },
        ],
        source: { file: `${A}/benchmarks/prompts.json`, line: 12 },
      },
    ]);
  });

  test.each([
    [
      "evals.json and a trigger set, merged",
      {
        [`${A}/evals/evals.json`]: {
          evals: [
            {
              prompt: "T1",
              expected_output: "E",
              assertions: ["S", { text: "X" }, { name: "n", description: "D" }],
              files: ["evals/files"],
            },
            { prompt: "T2", expectations: ["S"], should_trigger: true },
            { prompt: "N", expected_output: "E", should_trigger: false },
          ],
        },
        [`${A}/evals/files/in.json`]: [{ prompt: "data", should_trigger: true }],
        [`${A}/eval_queries.json`]: {
          queries: [
            { query: "P", should_trigger: "true" },
            { input: "N", should_trigger: false },
          ],
        },
      },
      {
        prompts: ["+P", "-N", "+T2"],
        tasks: [
          ["T1", "E", "S", "X", "D", "@evals/files/in.json"],
          ["T2", "S"],
        ],
        codes: ["suite-syntax"],
      },
    ],
    [
      "a bare list, and OpenAI's evaluations",
      {
        [`${A}/evals/evals.json`]: [{ prompt: "T1", expected_output: "E" }],
        [`${A}/evaluations/one.json`]: {
          name: "n",
          skills: ["a"],
          query: "T2",
          expected_behavior: ["B"],
          success_criteria: ["C"],
        },
      },
      {
        prompts: [],
        tasks: [
          ["T1", "E"],
          ["T2", "B", "C"],
        ],
        codes: [],
      },
    ],
    [
      "waza",
      {
        "evals/first/trigger_tests.yaml":
          "skill: a\nshould_trigger_prompts: [{prompt: P}]\nshould_not_trigger_prompts: [{prompt: N}]",
        "evals/first/eval.yaml": "skill: a\ngraders: [{type: code, config: {assertions: [x]}}]\ntasks: [tasks/*.yaml]",
        "evals/first/tasks/t.yaml":
          "id: t\ninputs: {prompt: T, files: [{path: in.py}]}\nexpected: {output_contains: [x]}\ngraders: [{type: regex, config: {must_match: [y+]}}]",
        "evals/first/fixtures/in.py": "",
      },
      {
        prompts: ["+P", "-N"],
        tasks: [["T", "The answer matches /y+/", 'The answer contains "x", in any case', "@in.py"]],
        codes: ["suite-unsupported"],
      },
    ],
    [
      "the .NET harness",
      {
        "tests/p/a/eval.yaml":
          "scenarios:\n- prompt: T\n  rubric:\n  - Says: why\n  assertions: [{type: output_matches, pattern: x}, {type: exit_success}]\n  setup: {copy_test_files: true, commands: [make]}\n- {prompt: N, expect_activation: false}",
        "tests/p/a/App/app.cs": "",
        "tests/p/a/App/SKILL.md": skillFile("fixture"),
      },
      {
        prompts: ["-N"],
        tasks: [
          [
            "T",
            "Says: why",
            "The answer matches /(?i)x/",
            "Finishes within its limits",
            "@App/SKILL.md",
            "@App/app.cs",
          ],
        ],
        codes: [],
      },
    ],
    [
      "Vally",
      {
        "tests/a/eval.yaml":
          "stimuli:\n- prompt: T\n  environment: {files: [{src: fixtures/x.txt, dest: y.txt}]}\n  graders:\n  - {type: output-contains, config: {substring: s, case_sensitive: true}}\n  - {type: prompt, config: {prompt: Good}}\n  - {type: skill-invocation, config: {required: [a]}}",
        "tests/a/fixtures/x.txt": "",
      },
      { prompts: ["+T"], tasks: [["T", "Good", 'The answer contains "s"', "@y.txt"]], codes: [] },
    ],
    [
      "claude plugin eval",
      {
        "plugins/p/evals/one/prompt.md": "---\nmax_turns: 3\n---\nT1\n",
        "plugins/p/evals/one/graders/a.md": "---\ntype: llm\n---\nGood\n",
        "plugins/p/evals/one/graders/b.md": "---\ntype: regex\npattern: x\nflags: i\nmatch: not_contains\n---\n",
        "plugins/p/evals/one/graders/c.md": "---\ntype: tool_used\ntool: Skill\n---\n",
        "plugins/p/evals/two/case.yaml":
          "execution: {prompt: T2}\ngraders: [{type: file_exists, path: '*.md'}, {type: tool_used, tool: Bash}]",
      },
      {
        prompts: ["+T1"],
        tasks: [
          ["T1", "Good", "The answer does not match /(?i)x/"],
          ["T2", "Writes the file *.md", "Calls Bash"],
        ],
        codes: [],
      },
    ],
  ])("%s", async (_, files, expected) => {
    expect(await load(files)).toMatchObject({ ...expected, content: [], ids: [A, "plugins/q/skills/b"] });
  });

  test("other data in a test folder is no suite, and another skill stays whole when a task reads it", async () => {
    const result = await load({
      [`${A}/tests/cases.json`]: {
        cases: [
          { input: { n: 1 }, expected_output: 2 },
          { input: "x", output: "y" },
        ],
      },
      "plugins/q/skills/b/evals/evals.json": [{ prompt: "T", files: [`${A}/SKILL.md`, `${A}/tests/cases.json`] }],
    });
    expect(result).toMatchObject({ suite: null, codes: [], content: [{ path: "tests/cases.json" }] });
  });

  test("a name that two skills have goes to the one in the same plugin", async () => {
    const result = await load({
      "plugins/q/skills/a/SKILL.md": skillFile("a"),
      "tests/p/a/eval.yaml": "scenarios: [{prompt: T}]",
    });
    expect(result.tasks).toEqual([["T"]]);
  });

  test.each([
    [{ tasks: [{ prompt: ["a", "b"] }] }, null, ["suite-unreadable"]],
    [{ schema_version: 2, tasks: [] }, null, ["suite-unreadable"]],
    [["just", "text"], null, ["suite-unreadable"]],
    [{ tasks: [{ prompt: "T", criteria: "C", critera: [] }] }, [["T", "C"]], ["suite-syntax", "suite-ignored"]],
    [{ tasks: { prompt: "T", criteria: ["C"] } }, [["T", "C"]], ["suite-syntax"]],
    [{ tasks: [{ criteria: ["C"] }, "T"] }, [["T"]], ["suite-ignored"]],
    [
      { tasks: [{ prompt: "T", checks: [{ type: "regex", pattern: "(?=a)" }, { type: "contains" }] }] },
      [["T"]],
      ["suite-pattern", "suite-unsupported"],
    ],
  ])("%j", async (file, tasks, codes) => {
    const result = await load({ [`${A}/benchmarks/prompts.json`]: file });
    expect([result.tasks ?? null, result.codes, result.content]).toEqual([tasks, codes, []]);
  });
});

test("no input comes from outside the library, the skill, the suite or what git ignores", async () => {
  const outside = project({ "x.txt": "private" });
  const refused = [
    "SKILL.md",
    "..",
    "references",
    "guide.md",
    "evals/alias.md",
    "evals/evals.json",
    "evals/far",
    "evals/far/x.txt",
    join(outside, "x.txt"),
    "../../../../../../x.txt",
    ".env",
    ".git/config",
    { path: "../up.txt", content: "" },
  ];
  const result = await load(
    {
      ".gitignore": ".env",
      ".env": "KEY",
      [`${A}/SKILL.md`]: skillFile("a", { body: "Read guide.md." }),
      [`${A}/guide.md`]: "",
      [`${A}/references/r.md`]: "",
      [`${A}/evals/evals.json`]: { evals: [{ prompt: "T", files: [...refused, "gone.txt"] }] },
    },
    (root) => {
      symlinkSync(outside, join(root, A, "evals/far"));
      symlinkSync("../SKILL.md", join(root, A, "evals/alias.md"));
      commitAll(root);
    },
  );
  expect(result.tasks).toEqual([["T"]]);
  expect(result.codes).toEqual([...refused.map(() => "suite-input-refused"), "suite-input-missing"]);
});

test.each([
  [{ type: "contains", value: "hello" }, false],
  [{ type: "contains", value: "hello", ignore_case: true }, true],
  [{ type: "not_contains", value: "x", file: "missing.txt" }, false],
  [{ type: "regex", pattern: "(?i)^HELLO \\u00e9" }, true],
  [{ type: "regex", pattern: "(a+)+$" }, false],
  [{ type: "not_regex", pattern: "(?=never)" }, false],
  [{ type: "max_length", value: 2, file: "out/a.json" }, true],
  [{ type: "min_length", value: 3, file: "out/a.json" }, false],
  [{ type: "json" }, false],
  [{ type: "json", file: "./out/a.json" }, true],
  [{ type: "file_exists", path: "**/*.json" }, true],
  [{ type: "file_absent", path: "*.json" }, true],
])("the check %j gives %s", async (check, passes) => {
  const answer = {
    text: `Hello é ${"a".repeat(5000)}!`,
    files: [{ path: "out/a.json", content: "{}\n", encoding: "utf8" }],
  };
  expect(await runChecks([check], answer)).toEqual([passes]);
});
