import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { filesUnder, ID, PLANTED, plantedLibrary, plantedServer, SUITE_FILE } from "../support/planted.ts";
import { type Files, project, writeFiles } from "../support/project.ts";

const NOWHERE = ["--model", "compat:m", "--base-url", "http://127.0.0.1:9/v1", "--dry-run"];

describe("exit 2, with the cause and the next step", () => {
  test.each<[string, Files, string[], RegExp]>([
    ["a missing path", {}, ["nowhere/else", ...NOWHERE], /nowhere\/else/],
    ["no skills", { "empty/a.txt": "" }, ["empty", ...NOWHERE], /No skill was found.*\n.*SKILL\.md/],
    ["no suite", {}, ["grocery-list", ...NOWHERE], /has no suite.*draft/],
    ["an unreadable suite", { [SUITE_FILE]: '{\n"tasks": [}' }, [ID, ...NOWHERE], /prompts\.json:2/],
    ["a skill that does not load", { "bad/SKILL.md": "No frontmatter." }, ["bad", ...NOWHERE], /bad\/SKILL\.md:1/],
    ["an unknown prefix", {}, ["--model", "acme:x"], /acme:x.*\n.*anthropic:/],
    ["an unknown embedded model", {}, ["--model", "local:nothing"], /local:nothing/],
    ["compat: with no address", {}, ["--model", "compat:m"], /--base-url/],
    ["an address with no model", {}, ["--base-url", "http://127.0.0.1:9"], /--model compat:/],
    ["a missing key", {}, ["--model", "anthropic:claude-x"], /ANTHROPIC_API_KEY/],
    ["a bad number", {}, ["--runs", "0"], /--runs/],
    ["no judge and no checks", {}, [ID, "--only", "uplift", "--judge", "none", ...NOWHERE], /no task has `checks`/],
    ["a cost cap with no price", {}, ["--max-cost", "1", ...NOWHERE], /no known price.*\n.*--max-calls/],
    ["a lock that is not strict", { "modellens.lock": { skills: {}, mode: "warn" } }, NOWHERE, /strict/],
    [
      "a tool that is not there",
      { [SUITE_FILE]: { tasks: [{ prompt: "p", criteria: ["c"], tools: ["shout"] }] } },
      [ID, ...NOWHERE],
      /shout.*skillgauge\.yaml/s,
    ],
    ["a baseline that is not there", {}, ["--against", "gone", ...NOWHERE], /--against gone/],
    ["a ref that looks like an option", {}, ["--against", "git:--output=x", ...NOWHERE], /is not a commit/],
  ])("for %s", async (_, files, args, message) => {
    const { code, stderr, stdout } = await runCli(["bench", ...args], { cwd: plantedLibrary(files) });
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\n\s+at /);
  });

  test("for a model that the server does not have", async () => {
    const server = await plantedServer(() => ({
      status: 404,
      body: { error: { code: "model_not_found", message: "The model m does not exist." } },
    }));
    const { code, json } = await server.bench(plantedLibrary(), ID);
    expect([code, json.skills[0].unmeasured.quality_uplift.code]).toEqual([2, "unknown-model"]);
  });

  test("for a measurement that cannot be read, which is not written over", async () => {
    const root = plantedLibrary();
    const server = await plantedServer();
    await server.bench(root, ID, "--only", "trigger");
    const file = `measurements/${Object.keys(filesUnder(join(root, "measurements")))[0]}`;
    writeFiles(root, { [file]: "<<<<<<< HEAD" });
    const { code, stderr } = await server.bench(root, ID);
    expect([code, filesUnder(root)[file]]).toEqual([2, "<<<<<<< HEAD"]);
    expect(stderr).toContain(file);
    const catalog = await runCli(["catalog", "--json"], { cwd: root });
    expect([catalog.code, catalog.json.count]).toEqual([0, 2]);
    expect(catalog.stderr).toContain(file);
  });
});

test("a broken skill or suite does not stop the others", async () => {
  const root = plantedLibrary({
    "skills/bad/SKILL.md": "No frontmatter.",
    "skills/kitchen/grocery-list/evals/evals.json": "{",
  });
  const { code, json, stderr } = await (await plantedServer()).bench(root);
  expect(code).toBe(0);
  expect(json.skills).toMatchObject([
    { id: "skills/bad", unmeasured: { skill_score: { code: "unloadable" } } },
    { id: "skills/kitchen/grocery-list", unmeasured: { quality_uplift: { code: "suite-unreadable" } } },
    PLANTED,
  ]);
  expect(stderr).toMatch(/skills\/bad\/SKILL\.md:1.*evals\.json:1/s);
});

describe("a stranger's library", () => {
  test.each([
    ["profile: anthropic:claude-x", /names anthropic:claude-x, a paid model.*\n.*--yes/],
    ["profile: { model: compat:m, judge: openai:gpt-x }", /--base-url/],
    ["profile: local:./weights.gguf", /only a flag may load a file/],
    ["profile: { runner: claude-code }", /only a flag may start a real agent/],
    ["profile: agent:claude-code", /only a flag may start a real agent/],
  ])("cannot spend or start anything with %s", async (config, message) => {
    const { code, stderr } = await runCli(["bench", ID], { cwd: plantedLibrary({ "skillgauge.yaml": config }) });
    expect(code).toBe(2);
    expect(stderr).toMatch(message);
  });

  test("may name a model on loopback, and its judge", async () => {
    const server = await plantedServer();
    const root = plantedLibrary({ "skillgauge.yaml": "profile: { model: compat:m, judge: compat:j }" });
    const { json } = await runCli(["bench", ID, "--base-url", server.baseUrl, "--json"], { cwd: root });
    expect(json).toMatchObject({ profile: { model: "compat:m", judge: "compat:j" }, skills: [PLANTED] });
  });

  test.each(["measurements", ".skillgauge"])("cannot redirect %s with a link", async (name) => {
    const [root, elsewhere] = [plantedLibrary(), project()];
    symlinkSync(elsewhere, join(root, name));
    const server = await plantedServer();
    const { code, json } = await server.bench(root, ID);
    expect([code, json.error.code, server.calls.length, readdirSync(elsewhere)]).toEqual([2, "output-is-link", 0, []]);
  });
});

describe("spending", () => {
  test("over 1,000 paid calls need a yes", async () => {
    const { code, stderr } = await runCli(["bench", ID, "--model", "anthropic:claude-x", "--runs", "25"], {
      cwd: plantedLibrary(),
    });
    expect(code).toBe(2);
    expect(stderr).toMatch(/may make 1,253 paid calls.*\n.*--yes/);
  });

  test("a dry run needs no key, writes nothing, and gives the calls, the price and what the suite can show", async () => {
    const root = plantedLibrary();
    const before = filesUnder(root);
    const { code, json } = await runCli(
      ["bench", ID, "--model", "openai:gpt-4o", "--dry-run", "--effect", "75", "--json"],
      { cwd: root },
    );
    expect([code, json.calls.made, json.plan.calls]).toEqual([0, 0, { least: 103, most: 153 }]);
    const { input_tokens: input, output_tokens: output, cost_usd: cost } = json.plan;
    expect(cost.least).toBeCloseTo((2.5 * input.least + 10 * output.least) / 1e6, 2);
    expect(json.plan.skills[0].power).toMatchObject({
      tasks: 10,
      detectable_uplift: 84.3,
      effect: 75,
      tasks_needed: 23,
    });
    expect(filesUnder(root)).toEqual(before);
    expect(existsSync(join(root, ".skillgauge"))).toBe(false);
    const unpriced = await runCli(["bench", ID, ...NOWHERE, "--json"], { cwd: root });
    expect(unpriced.json.plan).toMatchObject({ cost_usd: null, unmeasured: { cost_usd: { code: "unknown-price" } } });
  });

  test("--max-cost stops with exit 3 before the cap, and the run resumes", async () => {
    const root = plantedLibrary();
    const server = await plantedServer();
    const run = (...args: string[]) =>
      runCli(["bench", ID, "--model", "openai:gpt-4o", "--base-url", server.baseUrl, "--json", ...args], {
        cwd: root,
        env: { OPENAI_API_KEY: "dummy-key" },
      });
    const capped = await run("--max-cost", "0.1");
    expect([capped.code, capped.json.skills[0].unmeasured.quality_uplift.code]).toEqual([3, "max-cost"]);
    expect(capped.json.cost_usd).toBeGreaterThan(0.08);
    expect(capped.json.cost_usd).toBeLessThanOrEqual(0.1);
    const rest = (await run("--max-cost", "5")).json;
    expect(rest).toMatchObject({ skills: [PLANTED], calls: { made: 101 - capped.json.calls.made } });
    expect(rest.skills[0].uplift.with_skill.cost_usd).toBeGreaterThan(rest.skills[0].uplift.baseline.cost_usd);
  });

  test("a judge under another prefix does not inherit the model's address", async () => {
    const server = await plantedServer();
    const args = ["bench", ID, "--model", "openai:x", "--base-url", server.baseUrl, "--judge", "compat:j"];
    const { code, stderr } = await runCli(args, { cwd: plantedLibrary(), env: { OPENAI_API_KEY: "dummy-key" } });
    expect([code, server.calls.length]).toEqual([2, 0]);
    expect(stderr).toContain("base-url");
  });
});
