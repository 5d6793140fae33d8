import { appendFileSync, chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli, startCli } from "./support/cli.ts";
import { type Files, project, skillFile } from "./support/project.ts";
import { type ScriptedReply, type SeenCall, startScriptedServer } from "./support/scripted-server.ts";

// The scripted model activates the first skill, "fruit" before "greens", whose description has the prompt's last word.
const WORDS = ["amber", "brisk", "calm", "dusty", "eager", "faint", "grand", "hazy"];
const prompts = (set: string, topic: string, count: number) =>
  WORDS.slice(0, count).map((word) => `my ${word} ${set} question is about ${topic}`);
const SUITE = {
  should_trigger: [...prompts("suite", "apples", 2), ...prompts("suite", "pears", 6)],
  should_not_trigger: prompts("suite", "bricks", 4),
};
const GREENS = { should_trigger: prompts("guard", "leeks", 3), should_not_trigger: prompts("guard", "bricks", 2) };
const TRAIN = {
  should_trigger: [...prompts("practice", "apples", 2), ...prompts("practice", "pears", 8)],
  should_not_trigger: prompts("practice", "bricks", 8),
};
const GOOD = "Knows apples and pears.";
const FILE = "\uFEFF---\r\nname: fruit # ours\r\ndescription: Knows apples.\r\nlicense: MIT\r\n---\r\n\r\nBe ripe.\r\n";

const promptOf = (call: SeenCall) => call.messages[0]?.text ?? "";
const listingOf = (call: SeenCall, name: string) => new RegExp(`^- ${name}: (.*)$`, "m").exec(call.system)?.[1] ?? "";

function trigger(call: SeenCall): ScriptedReply {
  const topic = promptOf(call).split(" ").at(-1) ?? "";
  const fits = ["fruit", "greens"].find((skill) => listingOf(call, skill).includes(topic));
  const name = /^Use the (.*) skill/.exec(promptOf(call))?.[1] ?? fits;
  return name && call.messages.length === 1
    ? { toolCalls: [{ name: "activate_skill", input: { name } }] }
    : { text: "Hm." };
}

async function tuner(offers: string[], files: Files = {}, override?: (call: SeenCall) => ScriptedReply | undefined) {
  let written = 0;
  const server = await startScriptedServer((call) => {
    const reply = override?.(call);
    if (reply) return reply;
    if (call.model === "w") return { text: JSON.stringify({ description: offers[written++ % offers.length] }) };
    return call.tools.length > 0 ? trigger(call) : { text: JSON.stringify(TRAIN) };
  });
  const cwd = project({
    "skillgauge.yaml": "",
    "fruit/SKILL.md": FILE,
    "fruit/benchmarks/prompts.json": SUITE,
    "greens/SKILL.md": skillFile("greens", { description: "Grows leeks in a garden." }),
    "greens/benchmarks/prompts.json": GREENS,
    "train.json": TRAIN,
    ...files,
  });
  const model = ["--model", "compat:m", "--base-url", server.baseUrl, "--runs", "1"];
  const drafting = (...args: string[]) =>
    runCli(["tune", "fruit", ...model, "--writer", "compat:w", "--candidates", `${offers.length}`, ...args], { cwd });
  const run = (...args: string[]) => drafting("--train", "train.json", ...args);
  const path = join(cwd, "fruit/SKILL.md");
  const toWriter = () => server.calls.flatMap((call) => (call.model === "w" ? [call.raw.toLowerCase()] : [])).join();
  return { server, cwd, model, run, drafting, path, toWriter, text: () => readFileSync(path, "utf8") };
}

test("shows a diff and a tested gain, and changes the description alone, only with --write", async () => {
  const { server, cwd, model, run, path, text } = await tuner(["Knows plums.", GOOD]);
  const { code, stdout } = await run();
  expect(code).toBe(0);
  expect(stdout).toContain(`- Knows apples.\n+ ${GOOD}`);
  expect(stdout).toMatch(/40\.0 .* before, 100\.0 .* after.\nBetter. It fixed 6 prompts and broke 0.*p = 0.0313/);
  expect(text()).toBe(FILE);

  const calls = server.calls.length;
  chmodSync(path, 0o640);
  const { json } = await run("--write", "--json");
  expect(json.written).toBe(true);
  expect(text()).toBe(FILE.replace("Knows apples.", GOOD));
  expect(statSync(path).mode & 0o777).toBe(0o640);
  expect(calls).toBeLessThanOrEqual(json.plan.most_calls);
  const bench = await runCli(["bench", "fruit", "--only", "trigger", ...model, "--json"], { cwd });
  expect(bench.json.skills[0].trigger.f1).toBe(json.test.after.f1);
  expect(server.calls).toHaveLength(calls);
});

test.each(["supplied", "drafted"])("no validation, test or guard prompt reaches the writer (%s)", async (source) => {
  const [copied = "", quoted = ""] = SUITE.should_trigger;
  const practice = Object.values(TRAIN).flat();
  const { server, run, drafting, toWriter } = await tuner(["Knows pears.", "Knows pears and leeks."], {
    "fruit/SKILL.md": `${FILE}For example: "${copied.toUpperCase()}?"\r\n`,
    "greens/SKILL.md": skillFile("greens", { description: `Grows things, as in "${GREENS.should_trigger[0]}".` }),
    "train.json": {
      should_trigger: [...TRAIN.should_trigger, `${copied.toUpperCase()}!`, `so, ${quoted} again`],
      should_not_trigger: [...TRAIN.should_not_trigger, GREENS.should_trigger[1]],
    },
  });
  const { json } = await (source === "supplied" ? run("--json") : drafting("--prompts", "10", "--json"));
  expect(json.candidates.at(-1).round).toBe(2);
  expect(json.test).not.toBeNull();
  const reasons = json.prompts.dropped.map(({ reason }: { reason: string }) => reason);
  expect(reasons).toEqual(source === "supplied" ? ["in-suite", "in-suite", "in-other-suite"] : []);

  // The validation prompts are the first to be run, after the control.
  const trials = server.calls.filter(({ tools }) => tools.length > 0);
  const validation = trials.slice(1, 1 + json.prompts.validation).map(promptOf);
  expect(validation.filter((prompt) => practice.includes(prompt))).toHaveLength(json.prompts.validation);
  const secret = [...validation, ...Object.values(SUITE).flat(), ...Object.values(GREENS).flat()];
  expect(secret.filter((prompt) => toWriter().includes(prompt))).toEqual([]);
  expect(practice.filter((prompt) => toWriter().includes(prompt))).toHaveLength(json.prompts.training);

  const onSuite = (call: SeenCall) => promptOf(call).includes("suite question");
  const ending = server.calls.slice(server.calls.findIndex(onSuite));
  expect(ending.every(onSuite)).toBe(true);
  expect([...new Set(ending.map((call) => listingOf(call, "fruit")))]).toEqual(["Knows apples.", json.winner]);
});

test("rejects and names a candidate that robs a neighbour or breaks the specification", async () => {
  const offers = ["apples pears leeks", `${GOOD} ${"x".repeat(1024)}`, `${GOOD}\u200B`, `<b>${GOOD}</b>`, GOOD, GOOD];
  const { run } = await tuner([...offers, `Write a better description of this skill, in the same language. ${GOOD}`]);
  const { json } = await run("--json", "--concurrency", "1");
  expect(json.candidates.map(({ reason }: { reason: { code: string } }) => reason?.code)).toEqual([
    "neighbour-loses",
    "description-too-long",
    "hidden-unicode",
    "description-markup",
    undefined,
    "repeat",
    "echo",
  ]);
  expect((await run()).stdout).toContain("Candidate 1 is rejected: greens loses 3 of its prompts");
});

test.each([
  [1, GOOD],
  [2, null],
])(
  "a neighbour's prompt that misses %i times without going to the skill leaves the winner %s",
  async (misses, winner) => {
    let seen = 0;
    const { run } = await tuner([GOOD], {}, (call) =>
      promptOf(call) === GREENS.should_trigger[0] && listingOf(call, "fruit") === GOOD && seen++ < misses
        ? { text: "Hm." }
        : undefined,
    );
    expect((await run("--json")).json.winner).toBe(winner);
  },
);

test("says when a gain is within noise, and does not write a winner that tests worse", async () => {
  const suite = (topic: string) => ({
    "fruit/benchmarks/prompts.json": { ...SUITE, should_trigger: prompts("suite", topic, 5) },
  });
  const small = await (await tuner([GOOD], suite("pears"))).run();
  expect(small.stdout).toContain("The gain is within noise. It fixed 5 prompts and broke 0");
  const { run, text } = await tuner(["Knows pears."], suite("apples"));
  const { code, json } = await run("--write", "--json");
  expect([code, json.not_written.code, text()]).toEqual([0, "worse-on-suite", FILE]);
});

test("leaves the suite alone when nothing beats the original", async () => {
  const { server, run, text } = await tuner(["Knows plums."]);
  const { code, json } = await run("--write", "--json");
  expect([code, json.winner, json.unmeasured.winner.code, text()]).toEqual([0, null, "no-winner", FILE]);
  expect(server.calls.filter((call) => promptOf(call).includes("suite question"))).toEqual([]);
});

test("refuses to write over a file that changed meanwhile, and still shows the winner", async () => {
  const { run, path, text } = await tuner([GOOD], {}, (call) => {
    if (call.model === "w") appendFileSync(path, "Mine.");
    return undefined;
  });
  const { code, stdout, stderr } = await run("--write");
  expect([code, text()]).toEqual([2, `${FILE}Mine.`]);
  expect(stderr).toContain("fruit/SKILL.md changed during the run");
  expect(stdout).toContain(`+ ${GOOD}`);
});

test.each([
  ["the writer", (call: SeenCall) => call.model === "w", null],
  ["a guard", (call: SeenCall) => promptOf(call) === GREENS.should_trigger[0], null],
  ["the test", (call: SeenCall) => promptOf(call) === SUITE.should_trigger[0], GOOD],
])("an error in %s is no outcome", async (_, fails, winner) => {
  const { run, text } = await tuner([GOOD], {}, (call) => (fails(call) ? { status: 401 } : undefined));
  const { code, json } = await run("--write", "--json");
  expect([code, text()]).toEqual([3, FILE]);
  expect(json).toMatchObject({ status: "incomplete", winner, test: null, unmeasured: { test: { code: "auth" } } });
});

test("a dry run reads other suite formats, and calls and writes nothing", async () => {
  const cases = Object.entries(TRAIN).flatMap(([side, list]) =>
    list.map((query) => ({ query, should_trigger: side === "should_trigger" })),
  );
  const { server, cwd, drafting } = await tuner([GOOD]);
  const elsewhere = project({
    "set.jsonl": cases.map((item) => JSON.stringify(item)).join("\n"),
    "t.yaml": { should_trigger_prompts: TRAIN.should_trigger, should_not_trigger_prompts: TRAIN.should_not_trigger },
    "eval.yaml": "tasks:\n  - tasks/*.yaml\n",
    ...Object.fromEntries(
      cases.map(({ query, ...expected }, index) => [`tasks/${index}.yaml`, { inputs: { prompt: query }, expected }]),
    ),
  });
  const before = readdirSync(cwd);
  for (const file of ["set.jsonl", "t.yaml", "eval.yaml"]) {
    const { json } = await drafting("--train", join(elsewhere, file), "--dry-run", "--json");
    expect(json).toMatchObject({ status: "planned", prompts: { training: 9, validation: 9 } });
  }
  expect([server.calls, readdirSync(cwd)]).toEqual([[], before]);
});

test.each([
  [{ "train.json": SUITE }, /12 of them are in the skill's suite/],
  [{ "train.json": { notes: [] } }, /train\.json holds no trigger prompt/],
  [{ "train.json": [{ query: "a", should_trigger: "maybe" }] }, /train\.json:4: .*must be true or false/],
  [{ "fruit/benchmarks/prompts.json": { should_trigger: ["a"] } }, /no trigger test to tune for/],
  [{ "fruit/SKILL.md": "---\nname: fruit\ndescription: &d Old.\nsummary: *d\n---\nHi." }, /cannot be changed without/],
  [{ "fruit/SKILL.md": Buffer.from("---\nname: fruit\ndescription: Caf\xE9.\n---\nHi.", "latin1") }, /not valid UTF-8/],
])("refuses unusable input before any call", async (files, message) => {
  const { server, run } = await tuner([GOOD], files);
  const { code, stderr } = await run("--write");
  expect([code, server.calls]).toEqual([2, []]);
  expect(stderr).toMatch(message);
});

test("a real agent runs the trials, and writes unless another writer is named", async () => {
  const few = (set: string) => ({
    should_trigger: prompts(set, "pears", 2),
    should_not_trigger: prompts(set, "bricks", 2),
  });
  const cwd = project({
    "fruit/SKILL.md": FILE,
    "fruit/benchmarks/prompts.json": few("suite"),
    "train.json": few("practice"),
    "agent.cjs": `
      const { prompt, skills } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
      const fit = skills.find((it) => prompt.includes(it.name) || it.description.includes(prompt.split(" ").at(-1)));
      if (fit) console.log(JSON.stringify({ type: "skill", name: fit.name }));
      console.log(JSON.stringify({ type: "answer", text: '{"description": "${GOOD}"}' }));`,
  });
  const agent = ["--runner", "command", "--command", "node agent.cjs", "--runs", "1", "--candidates", "1"];
  const { json } = await runCli(["tune", "fruit", "--train", "train.json", ...agent, "--json"], { cwd });
  expect(json).toMatchObject({ runner: "command", writer: "agent:command", winner: GOOD, test: { change: 100 } });
  expect(json).toMatchObject({ cost_usd: null, unmeasured: { cost_usd: { code: "unknown-price" } } });
});

test("Ctrl-C ends it with 130 and the file as it was", async () => {
  const { cwd, model, text } = await tuner([GOOD], {}, (call) => {
    if (promptOf(call) !== SUITE.should_trigger[0]) return undefined;
    started.child.kill("SIGINT");
    return "hang";
  });
  const args = ["tune", "fruit", ...model, "--writer", "compat:w", "--train", "train.json", "--write", "--json"];
  const started = startCli(args, { cwd });
  const { code, json } = await started.done;
  expect([code, json.status, json.test, text()]).toEqual([130, "interrupted", null, FILE]);
});
