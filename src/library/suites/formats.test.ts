import { describe, expect, test } from "vitest";
import { SKILL as A, loadSuite as load } from "../../../test/support/suites.ts";
import { toOwnFormat } from "./convert.ts";
import { suiteSchema } from "./schema.ts";

const OWN = `${A}/benchmarks/prompts.json`;
const EVALS = `${A}/evals/evals.json`;
const YAML = `${A}/evals/eval.yaml`;

const MOCK = { name: "get_kiln", responses: [{ when: { id: 7 }, result: { peak: 1222 } }, { result: "none" }] };
const CHECKS = [
  { type: "command", run: "npm test", weight: 3 },
  { type: "tool_called", tool: "get_kiln", pattern: "7" },
  { type: "tool_not_called", tool: "Bash" },
  { type: "file_unchanged", path: "repo/a.js" },
  { type: "finished" },
];

const FORMATS: [name: string, files: object, tasks: object[], prompts?: string[]][] = [
  [
    "ours",
    {
      [OWN]: {
        tasks: [
          {
            prompt: "T",
            criteria: ["A", { text: "B", weight: 2 }],
            reference: "repo/answer.md",
            files: ["repo"],
            hidden_files: ["repo/hidden.js"],
            setup: ["git init -q"],
            replies: ["Yes"],
            user: "A potter",
            max_turns: 30,
            mocks: [MOCK],
            checks: CHECKS,
          },
          { prompt: "U", criteria: [{ text: "A", weight: 1 }], setup: [], checks: [{ type: "json", weight: 1 }] },
        ],
      },
      [`${A}/benchmarks/repo/a.js`]: "a",
      [`${A}/benchmarks/repo/hidden.js`]: "h",
      [`${A}/benchmarks/repo/answer.md`]: "1222\n",
    },
    [
      {
        prompt: "T",
        criteria: ["A", "B"],
        weights: [1, 2],
        reference: "1222",
        files: { "repo/a.js": "a" },
        hiddenFiles: { "repo/hidden.js": "h" },
        setup: ["git init -q"],
        replies: ["Yes"],
        user: "A potter",
        maxTurns: 30,
        mocks: [{ ...MOCK, description: "get_kiln", inputSchema: { type: "object" } }],
        checks: CHECKS,
      },
      { prompt: "U", criteria: ["A"], checks: [{ type: "json" }] },
    ],
  ],
  [
    "evals.json with labels, references and implied files",
    {
      [EVALS]: [
        {
          question: "Read a.tsv",
          expected_skill: "kiln-log",
          expected_script: "scripts/peak.py",
          ground_truth: "peak.json",
          must_not: ["invent a cone"],
          expected_cone: 6,
        },
        { question: "T", expected: "files/answer.txt", expected_script: "None", expected_test: "check.sh" },
        { question: "N1", expected_skill: null, expected_behavior: ["Does not load it"] },
        { question: "N2", expected_skill: "glaze-mix", ground_truth: "G" },
      ],
      [`${A}/evals/check.sh`]: "true",
      [`${A}/evals/files/a.tsv`]: "a",
      [`${A}/evals/files/b.tsv`]: "b",
      [`${A}/evals/files/answer.txt`]: "1222",
    },
    [
      {
        prompt: "Read a.tsv",
        criteria: ["Must not: invent a cone", "Expected cone: 6"],
        reference: "peak.json",
        files: { "evals/files/a.tsv": "a" },
        checks: [{ type: "tool_called", pattern: "peak\\.py" }],
      },
      {
        prompt: "T",
        reference: "1222",
        files: { "evals/files/a.tsv": "a", "evals/files/b.tsv": "b" },
        hiddenFiles: { "check.sh": "true" },
        checks: [{ type: "command", run: "bash './check.sh'" }],
      },
    ],
    ["+Read a.tsv", "-N1", "-N2"],
  ],
  [
    "typed assertions, a prompt in a file and another skill's scaffold",
    {
      [EVALS]: {
        evals: [
          {
            prompt: "prompts/one.md",
            scaffold: "studio",
            assertions: [
              { type: "output_contains", pattern: "12\\d+", description: "Peak" },
              { type: "not_contains", phrase: "cone", text: "No cone" },
              { type: "file_matches_glob", glob: "src/*.js", content_pattern: "x" },
              { type: "dir_not_exists", path: "web" },
              { type: "command_succeeds", command: "make" },
            ],
          },
        ],
      },
      [`${A}/evals/prompts/one.md`]: "T\n",
      "skills/glaze-mix/templates/studio/a.txt": "a",
    },
    [
      {
        prompt: "T",
        files: { "a.txt": "a" },
        checks: [
          { type: "regex", pattern: "12\\d+" },
          { type: "not_contains", value: "cone" },
          { type: "regex", pattern: "x", file: "src/*.js" },
          { type: "file_absent", path: "web/**/*" },
          { type: "command", run: "make" },
        ],
      },
    ],
  ],
  [
    "Vally",
    {
      "evals/kiln-log/e2e-eval.yaml": `
scoring: {threshold: 0.8, weights: {tool-calls: 4, completed: 0.5}}
environment: {commands: [git init]}
graders: [{type: skill-invocation, config: {required: [kiln-log]}}]
stimuli:
- turns: [T, Yes]
  constraints: {max_turns: 40}
  graders:
  - type: completed
  - {type: tool-calls, config: {required: [{name: "(?i)^(bash|pwsh)$", command: make}], disallowed: [{name: view}]}}
- prompt: R
  tags: {earlyTerminate: x}`,
    },
    [
      {
        prompt: "T",
        replies: ["Yes"],
        setup: ["git init"],
        maxTurns: 40,
        checks: [
          { type: "finished", weight: 0.5 },
          { type: "tool_called", tool: "run_command", pattern: "make", weight: 2 },
          { type: "tool_not_called", tool: "read_file", weight: 2 },
        ],
      },
    ],
    ["+T", "+R"],
  ],
  [
    "waza, with its tasks in place",
    {
      [YAML]: `
executor: mock
tasks:
- {prompt: T, expected: Right, validators: [{type: text, config: {contains_any: [a.b, c]}}]}
- {inputs: {prompt: U, follow_up_prompts: [More]}, expected: {behavior: {forbidden_tools: [bash]}}}`,
    },
    [
      { prompt: "T", reference: "Right", checks: [{ type: "regex", pattern: "(?i)a\\.b|c" }] },
      { prompt: "U", replies: ["More"], checks: [{ type: "tool_not_called", tool: "bash" }] },
    ],
  ],
  [
    "claude plugin eval",
    {
      [`${A}/evals/one/case.yaml`]: "context: {scaffold_script: make.sh}\nexecution: {prompt: T, max_turns: 5}",
      [`${A}/evals/one/make.sh`]: "#!/bin/bash\nmkdir src\n",
      [`${A}/evals/one/graders/a.md`]: "---\ntype: regex\nweight: 0.5\n---\n\\b12\\d\\d\n",
      [`${A}/evals/one/rubric.md`]: "Good",
      [`${A}/evals/one/input/a.txt`]: "a",
    },
    [
      {
        prompt: "T",
        criteria: ["Good"],
        maxTurns: 5,
        setup: ["#!/bin/bash\nmkdir src"],
        files: { "a.txt": "a" },
        checks: [{ type: "regex", pattern: "\\b12\\d\\d", weight: 0.5 }],
      },
    ],
  ],
  [
    "Tessl",
    {
      "evals/kiln-log-one/task.md": '# Eval\n\n## User prompt\n\n"T"\n\n## Expected\n\n1222',
      "evals/kiln-log-one/criteria.json": { criteria: [{ id: "a", description: "A", weight: 5 }] },
      "evals/kiln-log-one/answers.md": "A potter",
      "evals/two/task.md": "Use the kiln-log skill",
      "evals/two/criteria.json": {
        type: "weighted_checklist",
        checklist: [{ name: "b", description: "B", max_score: 70 }],
      },
    },
    [
      {
        id: "kiln-log-one",
        prompt: "T",
        criteria: ["A"],
        weights: [5],
        reference: "## Expected\n\n1222",
        user: "A potter",
      },
      { id: "two", prompt: "Use the kiln-log skill", criteria: ["B"], weights: [70] },
    ],
  ],
  [
    "promptfoo",
    {
      "evals/promptfooconfig.yaml": `
providers: [{id: m, config: {temperature: 0}}]
prompts: ["<skill>{{skill}}</skill> Do {{ ask }}"]
defaultTest: {vars: {skill: file://../skills/kiln-log/SKILL.md}, assert: [{type: not-icontains, value: sorry}]}
tests:
- vars: {ask: T, peak: 1222.50}
  assert: [{type: llm-rubric, value: "Gives {{peak}}", weight: 2}, {type: starts-with, value: a.}]`,
    },
    [
      {
        prompt: "Do T",
        criteria: ["Gives 1222.50"],
        weights: [2],
        checks: [
          { type: "regex", pattern: "^\\s*a\\." },
          { type: "not_contains", value: "sorry", ignore_case: true },
        ],
      },
    ],
  ],
  [
    "skill-up",
    {
      [YAML]:
        "schema_version: v1alpha1\ncases: {files: [evals/cases/a.yaml], defaults: {max_turns: 9, expect: {exit_code: 0}}}",
      [`${A}/evals/cases/a.yaml`]: `
input: {turns: [{role: user, content: T}, {role: user, content: Yes}]}
context: {files: {a.txt: a}}
judge: {type: rule_based, success: [{output_contains: {any: [x, y], not: [z]}}]}`,
    },
    [
      {
        prompt: "T",
        replies: ["Yes"],
        maxTurns: 9,
        files: { "a.txt": "a" },
        checks: [{ type: "finished" }, { type: "regex", pattern: "x|y" }, { type: "not_contains", value: "z" }],
      },
    ],
  ],
  [
    "skillgrade",
    {
      [`${A}/eval.yaml`]: `
defaults: {agent: gemini, provider: local}
tasks:
- instruction: T
  workspace: [{src: fixtures/a.js, dest: a.js}]
  graders: [{type: deterministic, run: node graders/g.js, weight: 0.7}, {type: llm_rubric, rubric: R, weight: 0.3}]`,
      [`${A}/fixtures/a.js`]: "a",
      [`${A}/graders/g.js`]: "g",
    },
    [
      {
        prompt: "T",
        criteria: ["R"],
        weights: [0.3],
        files: { "a.js": "a" },
        hiddenFiles: { "graders/g.js": "g" },
        checks: [
          { type: "command", run: `(\nnode graders/g.js\n) | grep -E '"score" *: *1(\\.0*)? *([,}]|$)'`, weight: 0.7 },
        ],
      },
    ],
  ],
  [
    "Harbor, with no container",
    {
      [`${A}/tasks/one/task.toml`]: 'version = "1.0"\n[agent]\ntimeout_sec = 60.0\n[verifier.env]\n',
      [`${A}/tasks/one/instruction.md`]: "T",
      [`${A}/tasks/one/environment/a.txt`]: "a",
      [`${A}/tasks/one/tests/test.sh`]: "test -f b",
      [`${A}/tasks/one/solution/solve.sh`]: "touch b",
    },
    [
      {
        id: "one",
        prompt: "T",
        files: { "a.txt": "a" },
        hiddenFiles: { "tests/test.sh": "test -f b" },
        checks: [{ type: "command", run: "bash tests/test.sh" }],
      },
    ],
  ],
  [
    "agent-eval-harness",
    {
      "evals/a.yaml":
        'skill: p:kiln-log\nexecution: {prompt: "Do {ask}"}\ndataset: {path: cases}\njudges: [{name: j, prompt: Good}]',
      "evals/cases/one/input.yaml": "ask: T",
      "evals/cases/one/annotations.yaml": "peak: 1222",
    },
    [{ id: "one", prompt: "Do T", criteria: ["Good"], reference: "peak: 1222" }],
  ],
];

describe.each(FORMATS)("%s", (_, files, tasks, prompts = []) => {
  test("is read whole, and is no part of the skill", async () => {
    const result = await load(files);
    expect(result.tasks).toEqual(tasks);
    expect([result.prompts, result.text, result.content]).toEqual([prompts, "", []]);
  });

  test("gives the same tasks once converted", async () => {
    const { suite } = await load(files);
    const converted = suiteSchema.parse(JSON.parse(JSON.stringify(toOwnFormat(suite!))));
    const rest = Object.entries(files).filter(([path]) => !/\.(json|yaml|toml)$|task\.md$/.test(path));
    const result = await load({ ...Object.fromEntries(rest), [OWN]: converted });
    expect([result.tasks, result.prompts, result.text]).toEqual([tasks, prompts, ""]);
  });
});

describe("a table of trigger prompts", () => {
  const table = (text) => load({ [`${A}/evals/prompts.csv`]: text });

  test.each([
    'id,should_trigger,prompt\n1,true,"Log it; now, please"\n2,false,No\n',
    '\uFEFFKiln prompts;;\r\n;;\r\nID;Should Trigger;Prompt\r\n1;TRUE;"Log it; now, please"\r\n;;\r\n2;no;No',
    "query\tshould_not_trigger\nLog it; now, please\t0\n\nNo\t1\n",
  ])("%j", async (text) => {
    expect(await table(text)).toMatchObject({ prompts: ["+Log it; now, please", "-No"], tasks: [], said: [] });
  });

  test.each([
    ['should_trigger,prompt\ntrue,"a\nb"\ntrue,Log it, now', "prompts.csv:4 suite-unreadable", "outside the 2 columns"],
    ["should_trigger,prompt\nmaybe,P", "prompts.csv:2 suite-unreadable", "true or false"],
    ['should_trigger,prompt\ntrue,"P', "prompts.csv:2 suite-unreadable", "not valid CSV"],
    ["should_trigger,prompt\n,P", "prompts.csv:2 suite-ignored", "does not say whether"],
    ["should_trigger,prompt,lang\n1,P,en\n0,N,en", "prompts.csv:2 suite-ignored", "lang is not a key"],
    ["fires,prompt\n1,P", "prompts.csv:1 suite-unrecognised cuts", "no header"],
  ])("%j is named", async (text, said, cause) => {
    expect(await table(text)).toMatchObject({ said: [said], text: expect.stringContaining(cause) });
  });
});

describe("nothing is lost in silence", () => {
  test.each([
    [
      "scenarios:\n- prompt: T\n  assertions:\n  - type: contains\n    value: x\n    flie: a",
      "6 suite-ignored cuts",
      'mean "file"',
    ],
    ["scenarios:\n- prompt: T\n  environment: docker", "3 suite-ignored cuts", "its value is not one"],
    ["scenarios:\n- prompt: T\n  query: U", "3 suite-ignored cuts", "repeats another key"],
    ["defaults:\n  system_prompt: S\nstimuli: [{prompt: T}]", "2 suite-unsupported cuts", "system prompt"],
    ["evals:\n- prompt: T\n  expected_ouput: E", "3 suite-ignored cuts", 'mean "expected_output"'],
    ["evals:\n- prompt: T\n  setup: Create a repository", "3 suite-unsupported cuts", "described in words"],
    ["evals:\n- prompt: T\n  scaffold: gone", "3 suite-input-missing cuts", "templates/gone"],
    ["evals:\n- prompt: prompts/gone.md", "2 suite-input-missing cuts", "does not exist"],
    ["evals:\n- prompt: T\n  criteria: [{text: C, weight: -1}]", "3 suite-ignored cuts", "0 or more"],
    ["evals:\n- prompt: T\n  expected_skill: gone", "3 suite-ignored", "no skill of this library"],
    ["evals:\n- prompt: N\n  should_trigger: false\n  colour: red", "4 suite-ignored", "colour"],
    ["should_trigger: [P]\ntaks: [{prompt: T}]", "2 suite-ignored cuts", 'mean "tasks"'],
    ["scenarios:\n- prompt: Close issue #12 today", "2 suite-syntax", '"#12 today"'],
    ["prompts: [T]\ntests:\n- assert: [{type: javascript, value: x}]", "3 suite-unsupported cuts", "javascript"],
    ["tasks:\n- prompt: T\n  mocks: [{name: Bash, responses: [{result: 1}]}]", "3 suite-unreadable", "no other tool"],
    ["tasks:\n- prompt: T\n  mocks: [{name: a b, responses: [{result: 1}]}]", "3 suite-unreadable", "a letter"],
    ["tasks:\n- prompt: T\n  mocks: [{name: a}]", "3 suite-unreadable", "one or more"],
  ])("%j", async (text, said, cause) => {
    const result = await load({ [YAML]: text });
    expect(result).toMatchObject({ said: [`eval.yaml:${said}`], text: expect.stringContaining(cause) });
  });

  test("numbers stay as they were typed, through an alias too, and a comment that is one is not named", async () => {
    const text = "evals:\n- id: 007\n  prompt: T  # why\n  rubric: [&v 3.10]\n  checks: [{type: contains, value: *v}]";
    const { tasks, text: said } = await load({ [YAML]: text });
    expect(tasks).toEqual([
      { id: "007", prompt: "T", criteria: ["3.10"], checks: [{ type: "contains", value: "3.10" }] },
    ]);
    expect(said).not.toContain("comment");
  });

  test("a trigger case is no task, whatever is wrong with its label", async () => {
    const result = await load({
      [EVALS]: [
        { query: "N", should_not_trigger: true },
        { query: "X", should_triger: false, expected_output: "E" },
      ],
      [`${A}/evals/triggers.json`]: [{ query: "P", expected: true }, { query: "Y" }],
    });
    expect(result).toMatchObject({ prompts: ["-N", "+P"], tasks: [], suite: { lostTasks: 1 } });
    expect(result.text).toMatch(/mean "should_trigger".*\[1\] does not say.*\[1\] does not say/s);
  });

  test("a Harbor task that needs a container says so, and is not run", async () => {
    const result = await load({
      "tasks/kiln-log/task.toml": "[environment]\ncpus = 2",
      "tasks/kiln-log/instruction.md": "T",
      "tasks/kiln-log/environment/Dockerfile": "FROM scratch",
    });
    expect(result).toMatchObject({ tasks: [], suite: { lostTasks: 1 }, said: ["task.toml:1 suite-unsupported cuts"] });
    expect(result.text).toContain("needs a container (environment/Dockerfile)");
  });

  test("files that look like suites are named, unless they are inputs or results", async () => {
    const result = await load({
      [EVALS]: [{ prompt: "T", files: ["data.json"] }],
      [`${A}/evals/data.json`]: [{ question: "Q" }],
      [`${A}/evals/results.json`]: [{ prompt: "T", passed: true }],
      [`${A}/evals/more.json`]: { items: [{ prompt: "U" }] },
      [`${A}/evals/cases/one.yaml`]: "prompt: V",
      "evals/other/eval.yaml": "scenarios: [",
      "evals/plugin/task.md": "T",
      "evals/plugin/criteria.json": { checklist: ["C"] },
      ".github/workflows/eval.yml": "on: push",
    });
    expect(result.said).toEqual([
      "criteria.json:1 suite-unmatched",
      "eval.yaml:1 suite-unrecognised",
      "more.json:1 suite-unrecognised cuts",
      "one.yaml:1 suite-unrecognised cuts",
    ]);
  });

  test("a hidden file reaches an arm only where its task names that very file", async () => {
    const { tasks } = await load({
      [OWN]: {
        tasks: [
          { prompt: "T", files: ["repo"] },
          { prompt: "U", files: ["repo/test.js", "repo"], hidden_files: ["repo/test.js"] },
        ],
      },
      [`${A}/benchmarks/repo/a.js`]: "a",
      [`${A}/benchmarks/repo/test.js`]: "t",
    });
    expect(tasks?.map(({ files }) => Object.keys(files))).toEqual([["repo/a.js"], ["repo/a.js", "repo/test.js"]]);
  });
});
