import { describe, expect, test } from "vitest";
import { SKILL as A, loadSuite as load } from "../../../test/support/suites.ts";
import { toOwnFormat } from "./convert.ts";
import { compilePattern } from "./patterns.ts";

const OWN = `${A}/benchmarks/prompts.json`;
const EVALS = `${A}/evals/evals.json`;
const YAML = `${A}/evals/eval.yaml`;
const GOOD = { [OWN]: { tasks: [{ prompt: "T", criteria: ["C"] }] } };
const GOOD_TASKS = [{ prompt: "T", criteria: ["C"] }];

describe("no answer reaches an arm", () => {
  test("from evals/files, unless the prompt names it", async () => {
    const result = await load({
      [EVALS]: [
        { prompt: "T", expected_output: "Like evals/files/model.md" },
        { prompt: "Fix solution.py", expected_output: "evals/files/right.md" },
      ],
      ...Object.fromEntries(
        ["data.csv", "model.md", "right.md", "solution.py"].map((name) => [`${A}/evals/files/${name}`, name]),
      ),
    });
    expect(result.tasks).toEqual([
      { prompt: "T", criteria: ["Like evals/files/model.md"], files: { "evals/files/data.csv": "data.csv" } },
      { prompt: "Fix solution.py", reference: "right.md", files: { "evals/files/solution.py": "solution.py" } },
    ]);
    expect(result.text).toMatch(/model.md looks like an answer.*\n.*solution.py looks like an answer[^\n]*$/);
    expect(result.suite?.cutTasks).toEqual([0]);
  });

  test("from skillgrade's solution, and its grader's script is hidden or named", async () => {
    const result = await load({
      [`${A}/eval.yaml`]: `tasks:
- instruction: T
  workspace: [{src: app, dest: .}]
  solution: app/solve.sh
  graders: [{type: deterministic, run: node check.js}, {type: deterministic, run: ./gone.sh}]`,
      [`${A}/app/a.js`]: "a",
      [`${A}/app/solve.sh`]: "s",
      [`${A}/check.js`]: "c",
    });
    const [{ files, hiddenFiles }] = result.tasks!;
    expect([files, hiddenFiles, result.content]).toEqual([{ "a.js": "a" }, { "check.js": "c" }, []]);
    expect(result.said).toEqual(["eval.yaml:5 suite-input-missing cuts"]);
  });

  test("from a prompt that is the suite's name, and a path of no file is a text, converted too", async () => {
    const result = await load({ [EVALS]: [{ prompt: "evals.json", expected: "docs/setup.md" }] });
    expect(result).toMatchObject({
      tasks: [{ prompt: "evals.json", reference: "docs/setup.md" }],
      said: [expect.stringMatching(/suite-syntax$/)],
    });
    const again = await load({ [OWN]: toOwnFormat(result.suite!), "docs/setup.md": "Other" });
    expect([again.tasks, again.said]).toEqual([result.tasks, []]);
  });
});

test.each(["../references/style.md", "../SKILL.md", "../../glaze-mix/SKILL.md"])(
  "the rubric %s stays in its skill",
  async (rubric) => {
    const result = await load({
      [EVALS]: [{ prompt: "T", assertions: [{ type: "llm", rubric }] }],
      [`${A}/references/style.md`]: "Style",
    });
    expect(result).toMatchObject({ ids: ["skills/glaze-mix", A], content: ["references/style.md"], said: [] });
    expect([result.suite?.files, result.suite?.tasks[0]?.criteria.length]).toEqual([[EVALS], 1]);
  },
);

describe("trigger cases and tasks", () => {
  test.each([
    [{ should_trigger: true, expected: "It loads" }, "+P", ["suite-trigger-only"]],
    [{ should_trigger: true, expected_reason: "Names it" }, "+P", ["suite-trigger-only"]],
    [{ trigger: true }, "+P", []],
    [{ trigger: false, expected_output: "E" }, "-P", []],
    [{ category: "should-not-trigger", expected_output: "E" }, "-P", []],
    [{ tags: ["negative-trigger"] }, "-P", []],
    [{ assertions: [{ type: "skill_loaded", skill: "kiln-log" }] }, "+P", []],
    [{ assertions: [{ type: "skill_not_loaded" }] }, "-P", []],
    [{ expected_skill: "Kiln-Log" }, "+P", []],
  ])("%j is no task", async (item, prompt, codes) => {
    const { tasks, prompts, said } = await load({ [EVALS]: [{ prompt: "P", ...item }] });
    expect([tasks, prompts, said]).toEqual([[], [prompt], codes.map((code) => `evals.json:1 ${code}`)]);
  });

  test.each([
    { type: "not_contains", value: "x" },
    { type: "max_length", value: 9 },
  ])("a label with only %j is a task too, but for Vally's routing", async (check) => {
    const labelled = await load({ [EVALS]: [{ prompt: "P", should_trigger: true, assertions: [check] }] });
    expect(labelled).toMatchObject({ tasks: [{ prompt: "P", checks: [check] }], prompts: ["+P"], said: [] });
    const graders = [check, { type: "skill-invocation", config: { required: ["kiln-log"] } }];
    const routing = await load({ [EVALS]: { stimuli: [{ prompt: "P", graders }] } });
    expect(routing).toMatchObject({ tasks: [], prompts: ["+P"], said: ["evals.json:1 suite-trigger-only"] });
  });

  test("a shared grader that cannot run keeps a task, and an unlisted task cuts the suite", async () => {
    const result = await load({
      "evals/one/eval.yaml": "skill: kiln-log\ntasks: [tasks/*.yaml]\ngraders: [{type: code}]",
      "evals/one/tasks/a.yaml": "inputs: {prompt: T}\nexpected: {should_trigger: true}",
      "evals/one/tasks/b.yml": "inputs: {prompt: U}",
    });
    expect(result.tasks).toEqual([{ prompt: "T" }]);
    expect(result.said).toEqual(["eval.yaml:3 suite-unsupported cuts", "b.yml:1 suite-unrecognised cuts"]);
  });

  test("a case for another skill, or with its label under metadata, is left out", async () => {
    const result = await load({
      [EVALS]: [
        { prompt: "T", skill: "glaze-mix", expected_output: "E" },
        { prompt: "U", expected_output: "E", metadata: { should_trigger: false, files: ["a"], team: "x" } },
      ],
    });
    expect(result).toMatchObject({ tasks: [], suite: { lostTasks: 2 } });
    expect(result.text).toMatch(/another skill.*metadata.should_trigger is ignored.*metadata.files is ignored/s);
    expect(result.text).not.toContain("team");
  });
});

describe("promptfoo", () => {
  const config = (prompt, test, files = {}) =>
    load({
      [YAML]: `prompts: ["${prompt}"]\ntests:\n- ${test}`,
      ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`${A}/evals/${name}`, text])),
    });
  const TEST = "{vars: {q: hi}, assert: [{type: is-json}]}";
  const chat = (...roles) => roles.map((role) => ({ role, content: `${role} {{q}}` }));

  test.each([
    ["p.txt", "Say {{q}}", { prompt: "Say hi" }, ""],
    ["file://p.txt", "A {{q}}\n---\nB {{q}}", { prompt: "A hi" }, "A second prompt template"],
    ["file://p.md", "A {{q}}\n---\nB", { prompt: "A hi\n---\nB" }, ""],
    ["file://p.json", chat("user", "user"), { prompt: "user hi", replies: ["user hi"] }, ""],
    ["file://p.json", chat("system", "user"), { prompt: "user hi" }, "The chat's system message"],
  ])("the prompt %s, %j", async (path, content, task, said) => {
    const { tasks, text } = await config(path, TEST, { [path.replace("file://", "")]: content });
    expect(tasks).toEqual([{ ...task, checks: [{ type: "json" }] }]);
    expect(said ? text.slice(0, said.length) : text).toBe(said);
  });

  test("values are filled in and split, and one of no weight does not count", async () => {
    const asserts = `{type: regex, value: "^{{q}}"}, {type: not-regex, value: "file://r.txt"},
    {type: contains-any, value: "a, b"}, {type: contains-all, value: ["{{q}}", "c,d"]},
    {type: contains, value: z, weight: 0}, {type: javascript, value: x, weight: 0}`;
    const { tasks, said } = await config("{{q}}", `{vars: {q: hi}, assert: [${asserts}]}`, { "r.txt": "x+" });
    expect(tasks?.[0].checks).toEqual([
      { type: "regex", pattern: "^hi" },
      { type: "not_regex", pattern: "x+" },
      { type: "regex", pattern: "a|b" },
      { type: "contains", value: "hi" },
      { type: "contains", value: "c,d" },
    ]);
    expect(said).toEqual([]);
  });

  test("a list variable is named once", async () => {
    const result = await config("{{q}}", "{vars: {q: [a, b]}, assert: []}");
    expect(result).toMatchObject({ tasks: [], said: ["eval.yaml:3 suite-unsupported cuts"] });
    expect(result.text).toContain("vars.q, a list");
  });
});

describe("a case's folder", () => {
  const tessl = (task, checklist: unknown[] = ["C"]) =>
    load({ [`${A}/evals/s/task.md`]: task, [`${A}/evals/s/criteria.json`]: { checklist } });

  test.each([
    ["# T\n## User prompt\nA\n```\n## B\n```\n### C\n## Expected\nE", "A\n```\n## B\n```\n### C", "## Expected\nE", 0],
    ["# T\n### User prompt\nA\n### Expected\nE", "A", "### Expected\nE", 0],
    ["## User Prompt: A\nB\n### Expected\nE", "A\n\nB", "### Expected\nE", 0],
    ["Above\n## User prompt (run 1: new)\nA", "A", "Above", 1],
  ])("Tessl's %j", async (task, prompt, reference, losses) => {
    const { tasks, said } = await tessl(task);
    expect([tasks, said.length]).toEqual([[{ id: "s", prompt, reference, criteria: ["C"] }], losses]);
  });

  test("items with one description keep their weights", async () => {
    const item = (name, max_score, description = "D") => ({ name, description, max_score });
    const { tasks } = await tessl("T", [item("a", 3), item("b", 7), item("b", 1), item("c", 0, "E")]);
    expect(tasks).toEqual([{ id: "s", prompt: "T", criteria: ["a: D", "b: D"], weights: [3, 8] }]);
  });

  test("a plugin's untyped graders are criteria, and what is not read is named", async () => {
    const unread = ["graders/d.yaml", "graders/e.MD", ".env", "release-notes.md", "summary.csv"];
    const files = {
      "prompt.md": "T",
      "README.md": "R",
      "graders/a.md": "---\ntype: regex\nmatch: not_contains\n---\nThe answer must not mention foo",
      "graders/b.md": "Plain",
      "graders/c.md": "---\nweight: 2\n---\nHeavy",
      ...Object.fromEntries(unread.map((name) => [name, "x"])),
    };
    const result = await load(Object.fromEntries(Object.entries(files).map(([k, v]) => [`${A}/evals/c/${k}`, v])));
    expect(result.tasks).toEqual([{ prompt: "T", criteria: ["Plain", "Heavy"], weights: [1, 2] }]);
    expect(result.text.match(/^\S+(?=, in this case)/gm)).toEqual(unread);
    expect(result.text).toContain("a sentence and no pattern");
  });
});

describe("beside a good suite", () => {
  const items = { items: [{ prompt: "U", criteria: ["C"] }] };

  test.each([
    [`${A}/evals/tasks.csv`, "prompt,criteria\nU,C"],
    [`${A}/evals/more/report-writing.json`, items],
    [`${A}/evals/output-format.json`, items],
    [`${A}/benchmarks/extra.json`, items],
    [`${A}/tests/cases.yaml`, "items: [{prompt: U, criteria: [C]}]"],
    [`${A}/evals/more/a.json`, [{ input: "U", expected_output: "E" }]],
    [`${A}/Evals/Evals.json`, items],
    [`${A}/evals/s/Task.md`, "U"],
    ["evals/kiln-log/more.json", items],
    [`${A}/evals/prompts.csv`, "prompt,should_trigger\nP,true\nN,FALSCH"],
    [`${A}/evals/prompts.csv`, 'should_trigger,prompt\n0,"bye\n1,x"y\n1,"last"'],
    [YAML, "prompts: [U]\ntests: file://tests.csv"],
  ])("%s is named, and cuts it", async (path, content) => {
    const { tasks, prompts, said } = await load({ ...GOOD, [path]: content });
    expect([tasks, prompts]).toEqual([GOOD_TASKS, []]);
    expect(said).toEqual([
      expect.stringMatching(`^${path.split("/").at(-1)}:\\d suite-un(recognised|supported) cuts$`),
    ]);
  });

  test.each([
    [`${A}/evals/test_cases.csv`, "a,b\n1,2"],
    [`${A}/evals/more/report.json`, [{ prompt: "U", assertions: [{ text: "C", passed: true }] }]],
    [OWN, { owner: "me", license: "MIT", tasks: [{ prompt: "T", criteria: ["C"], source: "JIRA-1" }] }],
  ])("%s loses nothing", async (path, content) => {
    expect(await load({ ...GOOD, [path]: content })).toMatchObject({ tasks: GOOD_TASKS, said: [] });
  });
});

test.each([
  [{ type: "command", description: "D" }, ["D"], "suite-syntax", "is a criterion"],
  [{ type: "python", description: "D" }, ["D"], "suite-syntax", "is a criterion"],
  [{ type: "file_count", max: 3, description: "D" }, ["D"], "suite-unsupported cuts", "stands in"],
  [{ type: "regx", pattern: "a", description: "D" }, undefined, "suite-unsupported cuts", 'mean "regex"'],
])("the check %j is named", async (check, criteria, code, cause) => {
  const { tasks, said, text } = await load({ [OWN]: { tasks: [{ prompt: "T", checks: [check] }] } });
  expect([tasks, said.map((it) => it.replace(/\S+ /, ""))]).toEqual([[{ prompt: "T", criteria }], [code]]);
  expect(text).toContain(cause);
});

test.each([
  ["tasks", ["Make it so"], ["Make it so"]],
  ["evals", { commands: ["Rake db"] }, ["Rake db"]],
  ["evals", "Rscript make.R", ["Rscript make.R"]],
  ["evals", "create a page first", undefined],
  ["evals", "make a page first", undefined],
])("under %s, the set-up %j", async (key, setup, commands) => {
  const { tasks, said } = await load({ [EVALS]: { [key]: [{ prompt: "T", setup }] } });
  expect([tasks?.[0].setup, said.length]).toEqual([commands, commands ? 0 : 1]);
});

test("Vally's weight for a bare prompt grader goes to the rubric, which a shared grader does not repeat", async () => {
  const result = await load({
    [YAML]: `scoring: {weights: {prompt: 3, bogus: 1}}
stimuli: [{prompt: T, rubric: [A, B], graders: [{type: prompt}]}]`,
    [EVALS]: { graders: [{ type: "prompt", rubric: ["A"] }], stimuli: [{ prompt: "U", rubric: ["A"] }] },
  });
  expect(result.tasks).toEqual([
    { prompt: "T", criteria: ["A", "B"], weights: [1.5, 1.5] },
    { prompt: "U", criteria: ["A"] },
  ]);
  expect(result.said).toEqual(["eval.yaml:1 suite-ignored"]);
});

test("numbers in lists and maps stay as typed, and a one-word criterion that # cuts is named", async () => {
  const result = await load({
    [YAML]: "evals:\n- prompt: T\n  criteria:\n  - Uses # headings\n  expected_ids: [3.10, 2]\n  reference: {zip: 007}",
  });
  expect(result.tasks).toEqual([
    { prompt: "T", criteria: ["Uses", 'Expected ids: ["3.10",2]'], reference: '{\n  "zip": "007"\n}' },
  ]);
  expect(result.said).toEqual(["eval.yaml:4 suite-syntax"]);
});

test.each(["up(?!date)", "up(?![a-z])", "x|up(?!d)"])("%s matches what it does in JavaScript", (pattern) => {
  const texts = ["up", "update", "updat", "upda!", "up\n", "upd", "update up", "upX", "x"];
  const compiled = compilePattern(pattern);
  expect(texts.filter((text) => typeof compiled !== "string" && compiled.test(text))).toEqual(
    texts.filter((text) => new RegExp(pattern).test(text)),
  );
});
