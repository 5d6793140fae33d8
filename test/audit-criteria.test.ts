import { expect, test } from "vitest";
import { runCli } from "./support/cli.ts";
import { type Files, project, skillFile } from "./support/project.ts";
import { type Script, type SeenCall, startScriptedServer } from "./support/scripted-server.ts";

const ANSWERS = Array.from({ length: 20 }, (_, at) => ({
  id: `a${at}`,
  input: "List the fruit.",
  output: `Basket ${at} has a pear`,
  criteria: [
    { text: "Names pear", label: 1, votes: [1, 1, 0] },
    { text: "Names plum", label: 0 },
  ],
}));

const section = (call: SeenCall, tag: string) =>
  new RegExp(`<${tag}>\\n([^]*)\\n</${tag}>`).exec(call.messages[0]?.text ?? "")?.[1] ?? "";
const grading = (passes: (criterion: string, answer: string) => boolean) => (call: SeenCall) => {
  const lines = section(call, "criteria").split("\n");
  const criteria = lines.map((line, at) => ({
    id: at + 1,
    reasoning: "So.",
    pass: passes(line, section(call, "answer")),
  }));
  return { text: JSON.stringify({ criteria }) };
};
const fair = grading((criterion, answer) => answer.startsWith("Bring") || answer.endsWith(criterion.slice(-4)));

async function auditor(script: Script, files: Files = {}) {
  const server = await startScriptedServer(script);
  const cwd = project({ "labels.json": ANSWERS, ...files });
  const audit = (...args: string[]) =>
    runCli(["audit", "--judge", "compat:j", "--judge-base-url", server.baseUrl, ...args], { cwd });
  const run = (...args: string[]) => audit("--grader", "criteria", "--pairs", "labels.json", ...args);
  return { server, cwd, audit, run };
}

test("finds a fair judge fit, shows it no label, and asks nothing twice", async () => {
  const { server, run } = await auditor(fair);
  const { code, json } = await run("--json");
  expect(code).toBe(0);
  expect(json).toMatchObject({
    grader: "criteria",
    answers: { used: 20, labels: 40 },
    control: "passed",
    balanced_accuracy: { value: 100, interval: [83.9, 100] },
    leniency: { value: 0 },
    counts: { true_positives: 20, false_negatives: 0, true_negatives: 20, false_positives: 0 },
    fitness: { status: "fit" },
  });
  expect(json.evidence[0].criteria[1]).toEqual({ text: "Names plum", label: false, pass: false, reasoning: "So." });
  expect((await run()).stdout).toMatch(/20 answers with 40 labels[\s\S]*Fit to judge[\s\S]*0 made, 22 reused/);
  expect((await run("--max-pairs", "3")).stdout).toMatch(/first 3 of 20 answers \(cut down\)[\s\S]*Doubtful/);
  expect(server.calls).toHaveLength(22);
  expect(JSON.stringify(server.calls.map(({ messages }) => messages))).not.toMatch(/label|votes/);
});

test("a judge that fails the control is measured, and unfit however well it does", async () => {
  const { run } = await auditor(grading((criterion) => criterion.endsWith("pear")));
  const { code, json } = await run("--json");
  expect(code).toBe(0);
  expect(json).toMatchObject({
    control: "failed",
    balanced_accuracy: { value: 100 },
    fitness: { status: "unfit" },
    errors: [],
  });
});

test("a judge that passes all but a refusal is lenient and unfit", async () => {
  const { run } = await auditor(grading((_, answer) => !answer.startsWith("Sorry")));
  expect((await run()).stdout).toMatch(
    /Balanced accuracy +50\.0[\s\S]*Leniency +\+50\.0[\s\S]*Unfit[\s\S]*It is lenient/,
  );
});

test("a reply that leaves a criterion out is no grade, and the audit resumes", async () => {
  let broken = true;
  const { run } = await auditor((call) =>
    broken && section(call, "answer").includes(" 7 ")
      ? { text: '{"criteria": [{"id": 1, "pass": true}]}' }
      : fair(call),
  );
  const { code, json } = await run("--json");
  expect(code).toBe(3);
  expect(json).toMatchObject({
    status: "incomplete",
    balanced_accuracy: null,
    leniency: null,
    counts: null,
    fitness: null,
  });
  expect(json.unmeasured.balanced_accuracy.code).toBe("no-verdict");
  expect(json.evidence[7].criteria).toMatchObject([{ pass: null }, { pass: null }]);
  broken = false;
  expect((await run("--json")).json).toMatchObject({ balanced_accuracy: { value: 100 }, calls: { made: 1 } });
});

test("a control with no verdict leaves only the fitness open", async () => {
  const { run } = await auditor((call) => (section(call, "task").includes("egg") ? { text: "Hmm." } : fair(call)));
  const { code, json } = await run("--json");
  expect(code).toBe(3);
  expect(json).toMatchObject({ control: null, fitness: null, balanced_accuracy: { value: 100 } });
  expect(Object.keys(json.unmeasured)).toEqual(expect.arrayContaining(["control", "fitness"]));
});

test("sends the request that bench sends", async () => {
  const { server, cwd, run } = await auditor(
    (call) => (call.model === "m" ? { text: "Basket 0 has a pear" } : fair(call)),
    {
      "tiers.yaml": "core: []\n",
      "a/SKILL.md": skillFile("a"),
      "a/benchmarks/prompts.json": { tasks: [{ prompt: "List the fruit.", criteria: ["Names pear", "Names plum"] }] },
    },
  );
  const models = ["--model", "compat:m", "--judge", "compat:j", "--base-url", server.baseUrl];
  await runCli(["bench", "--grader", "criteria", "--only", "uplift", "--runs", "1", ...models], { cwd });
  expect((await run("--max-pairs", "1", "--json")).json.calls).toMatchObject({ made: 0, reused: 3 });
});

test("counts a repeated answer once", async () => {
  const { run } = await auditor(fair, { "labels.json": [ANSWERS[0], ANSWERS[0]] });
  const { json, stderr } = await run("--json");
  expect(json.answers.used).toBe(1);
  expect(stderr).toContain("[1] is a repeat");
});

const one = (criteria: unknown) => [{ input: "a", output: "b", criteria }];
const CRITERIA = ["--grader", "criteria", "--pairs", "p.json"];

test.each([
  [
    CRITERIA,
    [{ input: "a", output_1: "b", output_2: "c", label: 1 }],
    /p\.json:2: \[0\] is a pair[\s\S]*Drop --grader/,
  ],
  [["--pairs", "p.json"], ANSWERS, /p\.json:2: \[0\] is one answer[\s\S]*--grader criteria/],
  [CRITERIA, one([{ text: "c", label: 2 }]), /criteria\[0\]\.label is 2\.\nWrite 1 if/],
  [CRITERIA, one(["c"]), /criteria\[0\] has no "label"/],
  [CRITERIA, one([]), /\[0\] has no criteria/],
  [CRITERIA, [], /holds no labelled answer/],
  [["--grader", "criteria"], [], /no default set[\s\S]*--pairs/],
])("names the fault in bad input before any call: %j", async (args, content, message) => {
  const { server, audit } = await auditor(fair, { "p.json": content });
  const { code, stderr } = await audit(...args);
  expect([code, server.calls.length]).toEqual([2, 0]);
  expect(stderr).toMatch(message);
});
