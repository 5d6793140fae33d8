import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { toolFolder } from "../support/agents.ts";
import { runCli } from "../support/cli.ts";
import { filesUnder, gradedIn } from "../support/planted.ts";
import { project, skillFile } from "../support/project.ts";
import { FILE, ID, library, SECTIONS, server, skillText, verdictsIn } from "./support.ts";

const PLANTED = { Format: "needed", Tone: "harmful", History: "spare", Units: "spare", Reminder: "spare" };

describe("a planted skill", () => {
  test.each(["compat:j", "none"])("has each section named, and keeps one of a pair, under judge %s", async (judge) => {
    const [root, { ablate }] = [library(), await server()];
    const { code, json } = await ablate(root, "--json", "--judge", judge);
    expect([code, verdictsIn(json)]).toEqual([0, PLANTED]);
    expect(json).toMatchObject({ schema_version: 1, skill: ID, status: "complete", written: false });
    expect(json.sections[0]).toMatchObject({ line: 8, tokens: 7, points: 25, interval: [10.3, 39.7] });
    expect(json.sections[1].points).toBe(-25);
    expect(json.trimmed).toMatchObject({ removed: ["Tone", "History", "Reminder"], verdict: "better", points: 25 });
    // Against the full skill, losing Tone makes up exactly for losing the pair.
    expect(json.attempts[0]).toMatchObject({ removed: ["Tone", "History", "Units", "Reminder"], verdict: "worse" });
    expect(json.kept).toMatchObject([{ heading: "Units", code: "joint-worse" }]);
    expect(json.calls.made).toBeLessThanOrEqual(json.plan.calls.most);
    expect(readFileSync(join(root, FILE), "utf8")).toBe(skillText());

    const written = await ablate(root, "--write", "--judge", judge);
    expect(written.stdout).toContain("Calls: 0 made");
    expect(written.stdout).toContain(`--- a/${FILE}\n+++ b/${FILE}`);
    expect(written.stdout).toContain("\n-## Tone\n");
    expect(readFileSync(join(root, FILE), "utf8")).toBe(skillText({ Format: SECTIONS.Format, Units: SECTIONS.Units }));
  });

  test("keeps a spare section that one task needs", async () => {
    const task = (_: unknown, n: number) => ({
      prompt: `Write note ${n}`,
      checks: ["Note", "note", "Write", ...(n === 0 ? ["BETA"] : [])].map((value) => ({ type: "contains", value })),
    });
    const { Format, History, Units } = SECTIONS;
    const root = library({
      [FILE]: skillText({ Format, History, Units }),
      [`${ID}/benchmarks/prompts.json`]: { tasks: Array.from({ length: 10 }, task) },
    });
    const { json } = await (await server()).ablate(root, "--json");
    expect([verdictsIn(json).Units, json.trimmed.removed]).toEqual(["spare", ["Format", "History"]]);
    expect(json.kept).toMatchObject([{ heading: "Units", message: expect.stringMatching(/"BETA".* task 1\./) }]);
  });

  test("keeps a group in which a harmful section cancels a needed one", async () => {
    const filler = Object.fromEntries([..."ABCDEFGHIJ"].map((name) => [name, SECTIONS.History.repeat(2)]));
    const root = library({ [FILE]: skillText({ Format: SECTIONS.Format, Tone: SECTIONS.Tone, ...filler }) });
    const { json } = await (await server()).ablate(root, "--json");
    expect([verdictsIn(json)["Format + Tone"], json.trimmed.removed]).toEqual(["spare", Object.keys(filler)]);
    expect(json.kept.map(({ code }: { code: string }) => code)).toEqual(["criterion-lost", "criterion-lost"]);
  });

  test("is not cut on the word of some tasks", async () => {
    const { ablate, calls } = await server();
    const { code, stderr } = await ablate(library(), "--task", "2", "--write");
    expect([code, calls.length]).toEqual([2, 0]);
    expect(stderr).toContain("--write cannot go with --task");
  });

  test("shares the full skill's trials with bench, and draws both arms again for the cut", async () => {
    const { Format, History } = SECTIONS;
    const [root, { ablate, flags, calls }] = [library({ [FILE]: skillText({ Format, History }) }), await server()];
    await runCli(["bench", ...flags, "--judge", "none", "--grader", "criteria"], { cwd: root });
    const planned = (await ablate(root, "--json", "--dry-run")).json;
    calls.length = 0;
    const { json } = await ablate(root, "--json");
    expect([planned.plan.calls.least, json.calls]).toEqual([36, { made: 72, reused: 18, failed: 0 }]);
    const whole = calls.map(({ system }) => system.includes(Format) && system.includes(History));
    expect([whole.indexOf(true) >= 36, whole.filter(Boolean).length]).toEqual([true, 18]);
    expect(json.trimmed).toMatchObject({
      removed: ["History"],
      tokens_saved: json.sections[1].tokens,
      verdict: "same",
    });
  });

  test("with no headings is split by paragraph, and never cut to nothing", async () => {
    const body = "Write BETA, as the examples show.\n\nFor example:\nBETA";
    const { json } = await (await server()).ablate(library({ [FILE]: skillFile("notes", { body }) }), "--json");
    expect(verdictsIn(json)).toEqual({ "Write BETA, as the examples show.": "spare", "For example: BETA": "spare" });
    expect(json.trimmed.removed).toEqual(["Write BETA, as the examples show."]);
    expect(json.kept).toMatchObject([{ heading: "For example: BETA", code: "whole-body" }]);
  });

  test("is installed in a real agent without the section", async () => {
    const fake = fileURLToPath(new URL("../support/fake-claude.mjs", import.meta.url));
    const log = join(project(), "log");
    const PATH = toolFolder({ claude: `#!/bin/sh\nFAKE_VERSION=1.2.3 exec node '${fake}' "$@"\n` });
    const env = { PATH, ANTHROPIC_API_KEY: "dummy", FAKE_LOG: log, SKILLGAUGE_AGENT_ENV: "FAKE_LOG" };
    const cwd = library({ [FILE]: skillText({ A: "one", B: "two" }) }, 1);
    const args = ["ablate", ID, "--runner", "claude-code", "--judge", "none", "--runs", "1", "--json"];
    const { code, json } = await runCli(args, { cwd, env });
    expect([code, json.sections[0].interval, json.sections[0].unmeasured.interval.code]).toEqual([0, null, "one-run"]);
    const trials = readFileSync(log, "utf8").trim().split("\n");
    const headings = trials.map((line) => JSON.parse(line).texts[0].match(/## \w/g).join());
    expect(headings.sort()).toEqual(["## A", "## A,## B", "## B"]);
  });
});

describe("before spending", () => {
  test("a dry run gives the arms, the calls and the runs that a verdict takes, and writes nothing", async () => {
    const [root, { ablate, calls }] = [library({}, 3), await server()];
    const before = filesUnder(root);
    const { code, stdout, stderr } = await ablate(root, "--dry-run", "--runs", "1");
    expect([code, calls, filesUnder(root)]).toEqual([0, [], before]);
    expect(stdout).toContain("6 arms, with the full skill's: 18 calls, and up to 24 more");
    expect(stderr).toMatch(/can reach no verdict.*"needed" or "harmful" takes --runs 2, and "spare" takes --runs 6/);
  });

  test("a run says which verdicts are out of reach, on the tasks that are chosen", async () => {
    const [root, { ablate }, tasks] = [library(), await server(), ["--task", "2", "--task", "3"]];
    const { json, stderr } = await ablate(root, "--json", ...tasks);
    expect(stderr).toMatch(
      /^warning: --task left.*\nwarning: .*"spare" takes --runs 9.*\nAblating in 6 arms: 36 calls/,
    );
    expect(json).toMatchObject({ tasks: 2, trimmed: { removed: ["Tone"] } });
    expect(json.sections[2]).toMatchObject({ verdict: "inconclusive", runs_needed: 9 });
    expect((await ablate(root, ...tasks)).stdout).toContain("try --runs 9");
    expect(verdictsIn((await ablate(root, "--json", "--runs", "9", ...tasks)).json)).toEqual(PLANTED);
  });

  test.each([
    ["no-sections", { [FILE]: skillFile("notes") }, []],
    ["no-checks", { [`${ID}/benchmarks/prompts.json`]: { tasks: [{ prompt: "Hi", criteria: ["Good"] }] } }, []],
    ["unknown-task", {}, ["--task", "9"]],
    ["cannot-write", {}, ["--html", FILE]],
    ["cannot-edit", { [FILE]: Buffer.from(skillText(), "latin1") }, ["--write"]],
  ])("%s stops it", async (error, files, args) => {
    const { ablate, calls } = await server();
    const { code, json } = await ablate(library(files), "--json", ...args);
    expect([code, json.error.code, calls]).toEqual([2, error, []]);
  });

  test("a judge that fails its control is asked nothing else", async () => {
    const criteria = [1, 2].map((id) => ({ id, pass: true }));
    const { ablate, calls } = await server((call) => gradedIn(call) && { text: JSON.stringify({ criteria }) });
    const { code, json } = await ablate(library(), "--json", "--judge", "compat:j");
    expect([code, calls.length, json.sections[0].unmeasured.verdict.code]).toEqual([3, 2, "control-failed"]);
  });
});

describe("an error is no verdict", () => {
  test("in one arm, it leaves that section and the cut open", async () => {
    const root = library();
    const { ablate } = await server(({ system, raw }) =>
      !system.includes("History") && raw.includes("note 1") ? { status: 400 } : undefined,
    );
    const { code, json } = await ablate(root, "--json", "--write");
    expect([code, verdictsIn(json)]).toEqual([3, { ...PLANTED, History: null }]);
    expect(json.sections[2]).toMatchObject({ points: null, interval: null, unmeasured: { verdict: json.errors[0] } });
    expect(json).toMatchObject({ trimmed: null, unmeasured: { trimmed: json.errors[0] }, written: false });
    expect(readFileSync(join(root, FILE), "utf8")).toBe(skillText());
  });

  test("a cap in the joint removal keeps the sections' verdicts, and the next run goes on", async () => {
    const [root, { ablate }] = [library(), await server()];
    const { code, json } = await ablate(root, "--json", "--write", "--max-calls", "120");
    expect([code, verdictsIn(json), json.trimmed, json.written]).toEqual([3, PLANTED, null, false]);
    const resumed = await ablate(root, "--json");
    expect([resumed.code, resumed.json.plan.calls.least, resumed.json.trimmed.verdict]).toEqual([0, 0, "better"]);
  });

  test("empty answers make nothing spare", async () => {
    const { code, json } = await (await server(() => ({ text: "" }))).ablate(library(), "--json");
    expect([code, json.sections[0].verdict, json.errors[0].code]).toEqual([3, null, "empty-answers"]);
  });
});
