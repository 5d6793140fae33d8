import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test, vi } from "vitest";
import { measurementIn, NO_SANDBOX, plantedLibrary, RULE, TARGET, toolFolder } from "./support/agents.ts";
import { runCli, startCli } from "./support/cli.ts";
import { project, skillFile, writeFiles } from "./support/project.ts";

const FAKE = fileURLToPath(new URL("support/fake-claude.mjs", import.meta.url));
const KEY = "dummy-key-for-tests";
const CLAUDE = ["--runner", "claude-code"];
const TRIGGER = [...CLAUDE, "--only", "trigger"];
const UPLIFT = [...CLAUDE, "--only", "uplift"];
const SKILL = `skills/${TARGET}/SKILL.md`;

const launcher = (version: string) => `#!/bin/sh\nFAKE_VERSION=${version} exec node '${FAKE}' "$@"\n`;
const onePrompt = (prompt: string) => plantedLibrary({}, { should_trigger: [prompt], should_not_trigger: ["No"] });

/** A machine on which the only agent is the fake. */
function machine(library: string) {
  const [tools, scratch, log] = [toolFolder({ claude: launcher("1.2.3") }), project(), join(project(), "log")];
  const base = {
    PATH: tools,
    TMPDIR: scratch,
    ANTHROPIC_API_KEY: KEY,
    FAKE_LOG: log,
    SKILLGAUGE_AGENT_ENV: "FAKE_LOG,FAKE_MODE",
  };
  const entries = () =>
    existsSync(log)
      ? readFileSync(log, "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
  const start = (flags: string[], env: Record<string, string | undefined> = {}) =>
    startCli(["bench", "--runs", "1", "--json", ...flags], { cwd: library, env: { ...base, ...env } });
  return {
    tools,
    scratch,
    start,
    bench: (...args: Parameters<typeof start>) => start(...args).done,
    trials: () => entries().filter(({ prompt }) => prompt),
    pids: (): number[] => entries().flatMap(({ pids }) => pids ?? []),
  };
}

function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "latin1"));
  } catch {
    return false;
  }
}

const allEnded = (pids: number[]) => vi.waitFor(() => expect(pids.map(isRunning)).toEqual([false, false]), 10_000);

describe("a run in an agent", () => {
  test("recovers planted figures in isolation, pins the agent, and is stored by its version", async () => {
    const library = plantedLibrary();
    const { bench, trials, tools, scratch } = machine(library);
    const { code, json } = await bench(CLAUDE, { OTHER_SECRET: "x", OPENAI_API_KEY: "y" });
    expect(code).toBe(0);
    expect(json.skills[0]).toMatchObject({ trigger: { f1: 80 }, uplift: { win_rate: 62.5 }, errors: [] });
    expect(json.profile).toEqual({ runner: "claude-code", model: "default", judge: "agent:claude-code" });
    expect([json.calls.made, json.cost_usd]).toEqual([trials().length, null]);
    const { trigger, uplift } = measurementIn(library);
    expect([trigger.runner_version, uplift.runner_version, uplift.shell]).toEqual(["1.2.3", "1.2.3", false]);
    expect(uplift.tasks[2].runs[0]).toMatchObject({ identical: true, with_skill: { text: "Wrote out.txt" } });

    expect(new Set(trials().map(({ env }) => env.HOME)).size).toBe(trials().length);
    expect(JSON.stringify(trials())).not.toMatch(/OTHER_SECRET|OPENAI_API_KEY|--model|Bash/);
    expect(JSON.stringify(trials())).not.toContain(library);
    const arms = trials().filter(({ prompt }) => /^(\/\S+ )?Task \[tie/.test(prompt));
    expect(arms.map(({ texts }) => texts.join().includes(RULE)).sort()).toEqual([false, true]);
    expect(readdirSync(scratch)).toEqual([]);

    const again = [...TRIGGER, "--max-prompts", "1", "--all-runs"];
    expect((await bench(again)).json.calls).toMatchObject({ made: 0, reused: 3 });
    writeFileSync(join(tools, "claude"), launcher("1.2.4"));
    expect((await bench(again)).json.calls).toMatchObject({ made: 3, reused: 0 });
  });

  test("is graded by criterion, with its turns and its time", async () => {
    const { json } = await machine(plantedLibrary()).bench([...UPLIFT, "--grader", "criteria"]);
    expect(json.skills[0]).toMatchObject({
      uplift: { win_rate: 62.5, unopened_files: ["references/ports.md"] },
      on_suite: { with_skill: 50, baseline: 25 },
      effort: { with_skill: { turns: 1, seconds: expect.any(Number) } },
    });
  });

  test.for([
    ["[look first] [fire]", 100],
    ["[rival] [look first] [fire]", 100],
    ["[denied] [fire]", 100],
    ["[late] [fire]", 0],
  ] as const)("the prompt %s has a recall of %d", async ([prompt, recall]) => {
    const { json } = await machine(onePrompt(prompt)).bench(TRIGGER);
    expect(json.skills[0].trigger).toMatchObject({ recall });
  });

  test("ends the agent and its children once the skill has fired", async () => {
    const { bench, pids } = machine(onePrompt("[fire] [lingers]"));
    expect((await bench(TRIGGER)).json.skills[0].trigger.recall).toBe(100);
    await allEnded(pids());
  });

  test("passes the model on, and says when the agent cuts the description", async () => {
    const library = onePrompt("[fire]");
    writeFiles(library, { [SKILL]: skillFile(TARGET, { description: "Tides --- ".repeat(160).trim() }) });
    const { bench, trials } = machine(library);
    const { json } = await bench([...TRIGGER, "--model", "anthropic:m", "--base-url", "http://127.0.0.1:9/v1/"]);
    expect(json.skills[0].warnings).toContain(
      "Claude Code shows the model only 1536 of the description's 1599 characters.",
    );
    expect(trials()[0]).toMatchObject({
      args: expect.arrayContaining(["--model=m"]),
      env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9" },
    });
  });

  test("stands in for a model that holds tools", async () => {
    const { json } = await machine(onePrompt("[fire]")).bench(["--model", "agent:claude-code/m", "--only", "trigger"]);
    expect(json.profile).toMatchObject({ runner: "builtin", model: "agent:claude-code/m" });
    expect(json.skills[0].trigger).toMatchObject({ f1: 100 });
  });
});

test("both arms get a task's input files and are told of them, unless the agent would take one for its settings", async () => {
  const withInput = (path: string) =>
    plantedLibrary(
      { [`skills/${TARGET}/benchmarks/${path}`]: "{}" },
      { tasks: [{ prompt: "Task [tie]", files: [`benchmarks/${path}`], checks: [{ type: "min_length", value: 1 }] }] },
    );
  const { bench, trials } = machine(withInput("files/ports.json"));
  await bench([...UPLIFT, "--judge", "none"]);
  const arm = { prompt: expect.stringContaining("- benchmarks/files/ports.json"), files: ["benchmarks"] };
  expect(trials()).toMatchObject([arm, arm]);
  const refused = await machine(withInput(".claude/settings.json")).bench(UPLIFT);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("as its own settings")]);
});

describe("an agent's failure is never a miss", () => {
  test.for([
    ["[crash]", "", "agent-crashed", /exited with code 7: Out of memory, with \[key\]/],
    ["[denied]", "", "tool-denied", /did not let the model load tide-tables: Permission denied/],
    ["[fire]", "[garbled]", "unknown-format", /\(1\.2\.3\) printed events that skillgauge cannot read/],
    ["[fire]", "[no skills]", "control-failed", /did not activate a skill/],
  ] as const)("%s %s is %s", async ([prompt, FAKE_MODE, code, message]) => {
    const library = onePrompt(prompt);
    const { bench } = machine(library);
    const result = await bench(TRIGGER, { FAKE_MODE });
    expect([result.code, result.json.skills[0].trigger]).toEqual([3, null]);
    expect(result.json.skills[0].unmeasured.trigger_accuracy).toEqual({
      code,
      message: expect.stringMatching(message),
    });
    expect(existsSync(join(library, "measurements"))).toBe(false);
    if (FAKE_MODE) expect((await bench(TRIGGER)).json.skills[0].trigger.f1).toBe(100);
  });

  test("a hang times out, and leaves no process and no folder", async () => {
    const { bench, pids, scratch } = machine(onePrompt("[hang]"));
    const { code, json } = await bench([...TRIGGER, "--timeout", "5"]);
    expect([code, json.skills[0].unmeasured.trigger_accuracy.code]).toEqual([3, "timeout"]);
    await allEnded(pids());
    expect(readdirSync(scratch)).toEqual([]);
  });

  test("Ctrl-C leaves no process and no folder", async () => {
    const { start, pids, scratch } = machine(onePrompt("[hang]"));
    const { child, done } = start(TRIGGER);
    await vi.waitFor(() => expect(pids()).toHaveLength(2), 60_000);
    child.kill("SIGINT");
    expect((await done).code).toBe(130);
    await allEnded(pids());
    expect(readdirSync(scratch)).toEqual([]);
  });

  test("a usage limit stops the run, shows the reset time and resumes", async () => {
    const { bench } = machine(plantedLibrary());
    const flags = [...TRIGGER, "--concurrency", "1"];
    const stopped = await bench(flags, { FAKE_MODE: "[limit]" });
    expect([stopped.code, stopped.json.calls.made]).toEqual([3, 2]);
    expect(stopped.stderr).toContain("resets at 2100-01-01 00:00 UTC");
    const capped = await bench([...flags, "--max-calls", "4"]);
    expect([capped.code, capped.json.calls]).toEqual([3, { made: 4, reused: 1, failed: 0 }]);
    const resumed = await bench(TRIGGER);
    expect([resumed.code, resumed.json.calls]).toEqual([0, { made: 6, reused: 5, failed: 0 }]);
  });

  test.each([
    ["flagged", "content-filtered"],
    ["huge", "reply-too-large"],
    ["cut", "prompt-truncated"],
  ])("a trial that is %s fails alone, and its tokens count", async (mark, code) => {
    const prompt = `Task [${mark}] ${"Give the times of each tide. ".repeat(200)}`.trim();
    const { json } = await machine(plantedLibrary({}, { tasks: [{ prompt, criteria: ["Is right"] }] })).bench(UPLIFT);
    expect(json.skills[0].errors).toMatchObject([{ code, count: 2, prompts: [prompt] }]);
    expect(json.tokens).toMatchObject({ input: 100 * json.calls.made, output: 10 * json.calls.made });
  });

  test.skipIf(NO_SANDBOX)("a command that bypasses the sandbox stops the run", async () => {
    const { json } = await machine(plantedLibrary()).bench([...UPLIFT, "--shell"], { FAKE_MODE: "[unconfined]" });
    expect(json.skills[0].unmeasured.quality_uplift.code).toBe("no-sandbox");
  });
});

describe("nothing is started", () => {
  const profile = (text: string) => ({ "skillgauge.yaml": `profile: { ${text} }` });
  const inSkill = (front: string, body = "Text.") => ({
    [SKILL]: `---\nname: ${TARGET}\ndescription: Tides.\n${front}\n---\n${body}`,
  });

  test.for([
    ["a missing binary", ["--runner", "codex"], {}, /no codex on PATH.*npm install -g @openai\/codex/s],
    ["an unknown runner", ["--runner", "cursor"], {}, /no runner or agent called "cursor"/],
    ["another vendor's model", [...CLAUDE, "--model", "openai:m"], {}, /cannot run the model "openai:m"/],
    ["a bad address", [...CLAUDE, "--base-url", "localhost:80"], {}, /not an http/],
    ["a cap on cost", [...CLAUDE, "--model", "claude-sonnet-4-5", "--max-cost", "1"], {}, /no known price/],
    ["the library's runner", [], profile("runner: claude-code, model: m"), /only a flag.*--runner claude-code/s],
    ["the library's model", [], profile('model: "agent:claude-code"'), /only a flag may start a real agent/],
    ["the library's judge", CLAUDE, profile('runner: claude-code, model: m, judge: "agent:codex"'), /only a flag/],
    ["the library's paid model", CLAUDE, profile("runner: claude-code, model: m"), /a paid model.*--yes/s],
    ["an inline command", UPLIFT, inSkill("", "Today is !`date`"), /Add --shell/],
    ["a hook", UPLIFT, inSkill("hooks: {Stop: [{hooks: [{type: command, command: ls}]}]}"), /Add --shell/],
    [
      "a hook that posts",
      [...UPLIFT, "--shell"],
      inSkill("hooks: {Stop: [{hooks: [{type: http}]}]}"),
      /outside the sandbox/,
    ],
    ["no command line", ["--runner", "command"], {}, /needs a command line/],
    ["a command line with no runner", ["--command", "node"], {}, /Add --runner command/],
    ["an open quote", ["--runner", "command", "--command", "node 'a"], {}, /never closed/],
    ["a missing program", ["--runner", "command", "--command", "./none"], {}, /not a program/],
  ] as const)("for %s", async ([, flags, files, message]) => {
    const { bench, trials } = machine(plantedLibrary(files));
    const { code, stderr } = await bench([...flags]);
    expect(stderr).toMatch(message);
    expect([code, trials()]).toEqual([2, []]);
  });

  test("with no sign-in, though a dry run needs none", async () => {
    const { bench, trials } = machine(plantedLibrary());
    const signedOut = { ANTHROPIC_API_KEY: undefined, FAKE_LOG: undefined };
    const { code, stderr } = await bench(CLAUDE, signedOut);
    expect([code, stderr]).toEqual([2, expect.stringContaining("claude setup-token")]);
    expect((await bench([...TRIGGER, "--dry-run"], signedOut)).json.plan.calls.most).toBe(11);
    expect(trials()).toEqual([]);
  });
});

test("--runner command speaks the protocol that docs/agents.md shows", async () => {
  const page = readFileSync(new URL("../docs/agents.md", import.meta.url), "utf8");
  const myAgent = `
    import { readFileSync, writeFileSync } from "node:fs";
    export async function* myAgent({ kind, prompt, skills, use_skill }) {
      if (prompt.includes("bicycle-repair skill")) yield { skill: "bicycle-repair" };
      if (prompt.includes("[fire]")) yield { skill: "${TARGET}" };
      const held = use_skill !== null && readFileSync(skills[0].path + "/SKILL.md", "utf8").includes("${RULE}");
      if (kind === "answer") writeFileSync("out.txt", held ? "fathoms" : "metres");
      yield { text: "Done." };
    }`;
  const tasks = [{ prompt: "Tides?", checks: [{ type: "contains", value: "fathoms", file: "out.txt" }] }];
  const library = plantedLibrary(
    { "my adapter.mjs": /```js\n(.*?)```/s.exec(page)![1]!, "my-agent.mjs": myAgent },
    { tasks },
  );
  const flags = [
    "bench",
    "--runner",
    "command",
    "--command",
    "node 'my adapter.mjs'",
    "--judge",
    "none",
    "--runs",
    "1",
    "--json",
  ];
  const run = () => runCli(flags, { cwd: library, env: { PATH: toolFolder() } });
  expect((await run()).json.skills[0]).toMatchObject({ trigger: { f1: 80 }, uplift: { wins: 1 }, errors: [] });
  writeFiles(library, { "my adapter.mjs": `console.log('{"type": "answer"}')` });
  expect((await run()).json.skills[0].errors[0]).toMatchObject({
    code: "unknown-format",
    message: expect.stringContaining("text:"),
  });
});
