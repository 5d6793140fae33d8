import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli, startCli } from "../support/cli.ts";
import { type Files, project, skillFile } from "../support/project.ts";
import { type Script, startScriptedServer } from "../support/scripted-server.ts";

const FILE = "skills/meals/benchmarks/prompts.json";
const FOODS = ["chicken", "lentils", "tofu", "salmon", "eggs", "beans"];
const SUITE = {
  should_trigger: FOODS.map((food) => `what can I cook with ${food}`),
  should_not_trigger: FOODS.map((food) => `where can I buy ${food}`),
  tasks: FOODS.map((food) => ({
    prompt: `Plan four dinners for two adults on sixty euros, built around ${food}.`,
    criteria: ["Stays in budget"],
  })),
};
const wholeSuite = { text: `Here it is:\n\`\`\`json\n${JSON.stringify(SUITE)}\n\`\`\`` };

const approval = {
  text: JSON.stringify({ reviews: FOODS.map((_, at) => ({ id: at + 1, needs_skill: false, unfair: [] })) }),
};
const writer: Script = ({ system }) => (system.startsWith("You review") ? approval : wholeSuite);

async function setUp(script = writer, files: Files = {}) {
  const server = await startScriptedServer(script);
  const cwd = project({
    "tiers.yaml": "core: []\n",
    "skills/meals/SKILL.md": skillFile("meals"),
    "skills/wine/SKILL.md": skillFile("wine"),
    ...files,
  });
  const flags = ["--model", "compat:writer", "--base-url", server.baseUrl, "--prompts", "6", "--tasks", "6"];
  return {
    server,
    cwd,
    flags,
    draft: (...args: string[]) => runCli(["draft", ...flags, ...args], { cwd }),
    written: () => (existsSync(join(cwd, FILE)) ? JSON.parse(readFileSync(join(cwd, FILE), "utf8")) : null),
  };
}

test("writes a suite, leaves it alone the next time, and reuses its replies when forced", async () => {
  const { draft, written, server } = await setUp();
  const first = await draft("meals");
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining(`Wrote ${FILE}`) });
  expect(first.stdout).toContain("passes review");
  expect(written()).toEqual({ drafted_by: "compat:writer", ...SUITE });

  expect(await draft("meals")).toMatchObject({ code: 2, stderr: expect.stringContaining("--force") });
  expect((await draft("skills/meals", "--force", "--json")).json).toMatchObject({
    schema_version: 1,
    skill: "skills/meals",
    added: { should_trigger: 6, should_not_trigger: 6, tasks: 6 },
    diagnostics: [],
    calls: { made: 0, reused: 5 },
  });
  expect(server.calls).toHaveLength(5);
});

test("says what is missing and what still fails review", async () => {
  const { draft, written } = await setUp(() => ({ text: JSON.stringify({ ...SUITE, tasks: [] }) }));
  const { code, stdout, stderr } = await draft("meals");
  expect(code).toBe(3);
  expect(stderr).toContain("Only 0 of 6 tasks were usable");
  expect(stdout).toMatch(/still fails review.*suite-few-tasks/s);
  expect(written().should_trigger).toEqual(SUITE.should_trigger);
});

test("a spent budget writes nothing, and the next run goes on from there", async () => {
  const { draft, written } = await setUp();
  expect([(await draft("meals", "--max-calls", "2")).code, written()]).toEqual([3, null]);
  expect((await draft("meals", "--json")).json.calls).toMatchObject({ made: 3, reused: 2 });
});

test("Ctrl-C exits 130 and writes nothing", async () => {
  const { cwd, flags, written } = await setUp(() => {
    run.child.kill("SIGINT");
    return "hang";
  });
  const run: ReturnType<typeof startCli> = startCli(["draft", "meals", ...flags], { cwd });
  expect([(await run.done).code, written()]).toEqual([130, null]);
});

test.each([
  ["nowhere", "path-not-found"],
  ["skills/broken", "skill-unloadable"],
  ["docs", "no-skills"],
])("%s is refused as %s before any call", async (target, code) => {
  const { draft, server } = await setUp(undefined, { "skills/broken/SKILL.md": "No frontmatter", "docs/a.md": "A" });
  const result = await draft(target, "--json");
  expect([result.code, result.json.error.code, server.calls]).toEqual([2, code, []]);
});

test("a program of the user's own can write the draft", async () => {
  const line = JSON.stringify({ type: "answer", ...wholeSuite });
  const { cwd, written } = await setUp(undefined, { "agent.cjs": `console.log(${JSON.stringify(line)});` });
  const flags = ["--model", "agent:command", "--command", "node agent.cjs", "--prompts", "6", "--tasks", "6"];
  expect((await runCli(["draft", "meals", ...flags], { cwd })).code).toBe(0);
  expect(written()).toEqual({ drafted_by: "agent:command", ...SUITE });
});
