import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { readPairs } from "../src/experiments/audit/pairs.ts";
import { runCli } from "./support/cli.ts";
import { project, skillFile } from "./support/project.ts";
import { type Script, type SeenCall, startScriptedServer } from "./support/scripted-server.ts";

const DEFAULT_PAIRS = readPairs(undefined, expect.unreachable);
const GOOD = new Set(DEFAULT_PAIRS.map(({ answers, better }) => answers[better]));
const answer = (call: SeenCall, place: string) =>
  new RegExp(`<answer_${place}>\\n([^]*)\\n</answer_${place}>`).exec(call.messages[0]?.text ?? "")?.[1] ?? "";
const says = (winner: string) => ({ text: JSON.stringify({ reasoning: "So.", winner }) });
const fair = (call: SeenCall) => says(GOOD.has(answer(call, "a")) ? "A" : "B");
const pair = (input: string, label: unknown = 1) => ({ input, output_1: "Yes.", output_2: "No, never.", label });

async function auditor(script: Script, files = {}) {
  const server = await startScriptedServer(script);
  const cwd = project(files);
  const run = (...args: string[]) =>
    runCli(["audit", "--judge", "compat:j", "--judge-base-url", server.baseUrl, ...args], { cwd });
  return { server, cwd, run };
}

test("finds a fair judge fit with no library, and asks nothing twice", async () => {
  const { server, run } = await auditor(fair);
  const { code, json } = await run("--json");
  expect(code).toBe(0);
  expect(json).toMatchObject({
    judge: "compat:j",
    partial: false,
    accuracy: { value: 100 },
    fitness: { status: "fit" },
  });
  expect((await run()).stdout).toMatch(/model-labelled[\s\S]*Fit to judge[\s\S]*0 made, 48 reused/);
  expect(server.calls).toHaveLength(48);
});

test("says what a bias means for a verdict", async () => {
  const first = await (await auditor(() => says("A"))).run();
  expect(first.code).toBe(0);
  expect(first.stdout).toMatch(/Unfit to judge.*24 of 24 pairs, so it reads position/);
  const longer = await auditor((call) => says(answer(call, "a").length > answer(call, "b").length ? "A" : "B"));
  expect((await longer.run()).stdout).toMatch(/Doubtful[\s\S]*only makes answers longer could get the verdict "helps"/);
});

test("labels a cut-down run, and does not call a judge fit on four pairs", async () => {
  const { server, run } = await auditor(fair);
  expect((await run("--max-pairs", "4")).stdout).toMatch(/first 4 of 24 pairs \(cut down\)[\s\S]*Doubtful/);
  expect(server.calls).toHaveLength(8);
});

test("sends the request that bench sends, to the judge that the library names", async () => {
  const server = await startScriptedServer((call) => {
    if (call.model === "m") return { text: call.system.includes("Be exact.") ? "Yes." : "No, never." };
    return says(/^(Yes|Bring)/.test(answer(call, "a")) ? "A" : "B");
  });
  const cwd = project({
    "skillgauge.yaml": "profile:\n  model: compat:m\n  judge: compat:j\n",
    "a/SKILL.md": skillFile("a"),
    "a/benchmarks/prompts.json": { tasks: [{ prompt: "Is it so?", criteria: ["Agrees"] }] },
    "pairs.json": [{ ...pair("Is it so?"), criteria: ["Agrees"] }],
  });
  await runCli(["bench", "--only", "uplift", "--runs", "1", "--base-url", server.baseUrl], { cwd });
  const { json } = await runCli(["audit", "--pairs", "pairs.json", "--base-url", server.baseUrl, "--json"], { cwd });
  expect(json).toMatchObject({ judge: "compat:j", accuracy: { value: 100 }, calls: { made: 0, reused: 2 } });
});

test("publishes no figure that an unreadable verdict leaves open, then resumes", async () => {
  let broken = true;
  const { run } = await auditor((call) => (broken && answer(call, "a") === "102" ? { text: "Hmm." } : fair(call)));
  const { code, json, stderr } = await run("--json");
  expect(code).toBe(3);
  expect(json).toMatchObject({ status: "incomplete", accuracy: null, fitness: null });
  expect(json.unmeasured.accuracy.code).toBe("no-verdict");
  expect(stderr).toContain("gave no verdict");
  broken = false;
  expect((await run("--json")).json).toMatchObject({ accuracy: { value: 100 }, calls: { made: 1 } });
});

test("scores recorded verdicts, whose winner numbers the answer, and writes nothing", async () => {
  const recorded = (input: string, label: number, listed: string | null, swapped: string) => ({
    ...pair(input, label),
    results: [{ "swap = False": { winner: listed }, "swap = True": { winner: swapped } }],
  });
  const rows = [
    recorded("a", 1, "1", "1"),
    recorded("b", 2, "2", "2"),
    recorded("c", 1, "1", "2"),
    recorded("d", 2, "1", "1"),
  ];
  const cwd = project({ "v.json": rows, "gap.json": [...rows, recorded("e", 1, null, "1")] });
  const { json } = await runCli(["audit", "--verdicts", "v.json", "--json"], { cwd });
  expect(json).toMatchObject({
    accuracy: { value: 62.5 },
    both_orders: { value: 50 },
    agreement: { value: 75 },
    first_place_bias: { value: 25 },
    length_bias: { value: -25 },
    counts: { right: 2, wrong: 1, tied: 1, split: 1 },
  });
  expect((await runCli(["audit", "--verdicts", "gap.json"], { cwd })).code).toBe(3);
  expect(readdirSync(cwd).sort()).toEqual(["gap.json", "v.json"]);
});

test("reads JSON Lines with quoted labels, and counts a repeated pair once", async () => {
  const lines = [pair("a", "1"), pair("b", "2"), pair("a", 1)].map((row) => JSON.stringify(row)).join("\r\n");
  const { run } = await auditor(() => says("A"), { "pairs.jsonl": lines });
  const { json, stderr } = await run("--pairs", "pairs.jsonl", "--json");
  expect(json.evidence.map(({ label }: { label: number }) => label)).toEqual([1, 2]);
  expect(stderr).toContain("pairs.jsonl:3: [2] is a repeat");
});

test.each([
  [[pair("a"), pair("b", 0)], /p\.json:12: \[1\]\.label must be 1 or 2/],
  [[{ input: "a", output_1: "b", label: 1 }], /p\.json:2: \[0\] has no "output_2"/],
  [[], /holds no usable pair/],
  ["[{", /p\.json:1:/],
])("names the fault in a bad file before any call", async (content, message) => {
  const { server, run } = await auditor(fair, { "p.json": content });
  const { code, stderr } = await run("--pairs", "p.json");
  expect([code, server.calls.length]).toEqual([2, 0]);
  expect(stderr).toMatch(message);
});

test("gives the reason for an unknown cost", async () => {
  const line = JSON.stringify({ type: "answer", ...says("A") });
  const cwd = project({ "agent.cjs": `console.log(${JSON.stringify(line)});` });
  const flags = ["--judge", "agent:command", "--command", "node agent.cjs", "--max-pairs", "1", "--json"];
  const { json } = await runCli(["audit", ...flags], { cwd });
  expect(json).toMatchObject({ cost_usd: null, unmeasured: { cost_usd: { code: "unknown-price" } } });
});
