import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "../src/check/check.ts";
import { runCli } from "./support/cli.ts";
import { commitAll, git, project, skillFile, writeFiles } from "./support/project.ts";
import { startScriptedServer } from "./support/scripted-server.ts";

const WORDS = ["ants", "bees", "cats", "dogs", "eels", "foxes"];
const SUITE = {
  should_trigger: WORDS.map((word) => `sort my ${word}`),
  should_not_trigger: WORDS.map((word) => `feed my ${word}`),
  tasks: WORDS.map((word) => ({
    prompt: `List ${word}`,
    criteria: [],
    checks: [{ type: "contains", value: "sorted" }],
  })),
};
const library = (...names) =>
  Object.fromEntries(
    names.flatMap((name) => [
      [`${name}/SKILL.md`, skillFile(name, { body: "Alphabetise." })],
      [`${name}/benchmarks/prompts.json`, SUITE],
    ]),
  );

async function findings(root, options = {}) {
  const { diagnostics } = await check(root, { now: new Date("2026-04-15T12:00:00Z"), ...options });
  return diagnostics
    .filter(({ code }) => !code.startsWith("suite-"))
    .map(({ severity, code, skill }) => `${severity} ${code} ${skill}`);
}

test("an unmeasured tier needs a suite, and Core a known, recent date", async () => {
  const root = project({
    ...library("alpha"),
    "bare/SKILL.md": skillFile("bare"),
    "tiers.yaml": "core: [alpha]\nverified: [bare]",
  });
  expect(await findings(root)).toEqual(["error tier-not-met alpha", "error tier-not-met bare"]);
  writeFiles(root, { "tiers.yaml": "core: [alpha]" });
  commitAll(root, "2026-01-15T12:00:00Z");
  expect(await findings(root)).toEqual([]);
  expect(await findings(root, { now: new Date("2026-04-16T00:00:00Z") })).toEqual(["warning tier-lapsed alpha"]);
  commitAll(root);
  const clone = project();
  git(clone, ["clone", "-q", "--depth=1", `file://${root}`, "."]);
  expect(await findings(clone)).toEqual(["error tier-not-met alpha", "warning shallow-clone null"]);
});

test("a task may name only the library's tool skills", async () => {
  const tasks = [{ prompt: "Go", criteria: [], tools: ["diff", "shout"] }];
  expect(await findings(project({ ...library("alpha"), "alpha/benchmarks/prompts.json": { tasks } }))).toEqual([
    "error tool-unknown alpha",
  ]);
});

test("a real measurement is held against its evidence, its skill and the tiers", async () => {
  const server = await startScriptedServer(({ raw, body }) => {
    if (!raw.includes("activate_skill")) return { text: raw.includes("Alphabetise") ? "sorted" : "jumbled" };
    const prompt = body.messages.at(-1).content;
    const askedFor = body.tools[0].function.parameters.properties.name.enum.find((name) => prompt.includes(name));
    if (prompt.includes("feed my")) return { text: "No." };
    return { toolCalls: [{ name: "activate_skill", input: { name: askedFor ?? "alpha" } }] };
  });
  const root = project({ ...library("alpha", "beta"), "tiers.yaml": "verified: [beta]" });
  const out = project();
  const flags = ["--model", "compat:m", "--base-url", server.baseUrl, "--judge", "none", "--out", out];
  const run = await runCli(["bench", "alpha", ...flags], { cwd: root });
  expect(run.code, run.stderr + run.stdout).toBe(0);
  expect(await findings(root, { out })).toEqual(["note tier-qualifies alpha", "warning tier-unmeasured beta"]);

  writeFiles(root, { "tiers.yaml": "verified: [alpha]" });
  const file = `measurements/alpha/${readdirSync(join(out, "measurements/alpha"))[0]}`;
  const text = readFileSync(join(out, file), "utf8");
  const after = async (edit) => {
    const measurement = JSON.parse(text);
    edit(measurement);
    writeFiles(out, { [file]: measurement });
    return (await check(root, { out })).diagnostics
      .filter(({ code }) => code.startsWith("measurement-"))
      .map(({ message }) => message)
      .join(" ");
  };
  expect(await after(({ uplift }) => Object.assign(uplift.figures, { win_rate: 99 }))).toBe(
    "uplift.win_rate is 99, but the evidence gives 100.",
  );
  expect(await after(({ uplift }) => uplift.tasks.pop())).toContain("evidence for 5 tasks, but the suite has 6");
  expect(await after(({ trigger }) => Object.assign(trigger, { runs: 2 }))).toContain(
    "2 runs, but is not marked partial",
  );
  expect(await after((measurement) => Object.assign(measurement, { uplift: 1 }))).toContain("malformed at uplift");
  expect(await after(() => {})).toBe("");

  writeFiles(root, { "alpha/SKILL.md": skillFile("alpha", { body: "Changed." }) });
  expect(await findings(root, { out })).toEqual(["note measurement-stale alpha", "error tier-not-met alpha"]);
  rmSync(join(root, "alpha"), { recursive: true });
  expect(await findings(root, { out })).toEqual(["warning measurement-orphan null", "error tier-unknown-skill null"]);
});
