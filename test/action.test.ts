import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CLI } from "./support/cli.ts";
import {
  answersIn,
  BODY,
  DESCRIPTION,
  isControl,
  kindOf,
  plantedLibrary,
  plantedServer,
  SKILL_FILE,
  verdict,
} from "./support/planted.ts";
import { commitAll, git, project, skillFile, writeFiles } from "./support/project.ts";

const yaml = (path: string) => parse(readFileSync(path, "utf8"));
const ACTION = yaml("action.yml");

/** Runs one step of action.yml as a runner would, with this checkout's build standing in for the build step's. */
async function step(id: string, cwd: string, inputs: Record<string, string>) {
  const { run, env } = ACTION.runs.steps.find((item) => item.id === id);
  const resolved = (expression: unknown) => {
    const [, name] = /^\$\{\{ inputs\.([\w-]+) \}\}$/.exec(String(expression)) ?? [];
    return name ? (inputs[name] ?? ACTION.inputs[name].default.replace(/^\$\{\{.*/, "")) : CLI;
  };
  const temporary = project({ output: "", summary: "" });
  const variables = {
    ...Object.fromEntries(Object.entries(env).map(([name, expression]) => [name, resolved(expression)])),
    PATH: process.env.PATH,
    HOME: temporary,
    RUNNER_TEMP: temporary,
    GITHUB_ACTION_PATH: resolve("."),
    GITHUB_OUTPUT: join(temporary, "output"),
    GITHUB_STEP_SUMMARY: join(temporary, "summary"),
    GITHUB_RUN_ID: "7",
    GITHUB_RUN_ATTEMPT: "1",
  };
  const { code, log } = await new Promise<{ code: unknown; log: string }>((done) =>
    execFile("bash", ["-c", run], { cwd, env: variables }, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, log: stdout + stderr }),
    ),
  );
  const read = (name: string) => readFileSync(join(temporary, name), "utf8");
  const outputs = Object.fromEntries(
    read("output")
      .split("\n")
      .map((line) => line.split(/=(.*)/)),
  );
  return { code, log, outputs, summary: read("summary") };
}

test("no expression is in a script's text, and the examples use only inputs and outputs that exist", () => {
  for (const { run = "" } of ACTION.runs.steps) expect(run).not.toContain("${{");
  const examples = readdirSync("examples/workflows").map((name) => `examples/workflows/${name}`);
  expect(examples).toHaveLength(3);
  for (const file of examples) {
    const steps = Object.values<{ steps: { id?: string; uses?: string; with: object }[] }>(yaml(file).jobs)
      .flatMap((job) => job.steps)
      .filter(({ uses }) => uses?.startsWith("OWNER/skillgauge@"));
    expect(steps).not.toEqual([]);
    for (const { id, with: inputs } of steps) {
      const used = readFileSync(file, "utf8").match(new RegExp(`(?<=steps\\.${id}\\.outputs\\.)[\\w-]+`, "g")) ?? [];
      expect(Object.keys(ACTION.inputs)).toEqual(expect.arrayContaining(Object.keys(inputs)));
      expect(Object.keys(ACTION.outputs)).toEqual(expect.arrayContaining(used));
    }
  }
});

test("the plan caches the trial store alone, where skillgauge keeps it, and refuses a committed one", async () => {
  const root = plantedLibrary();
  const plan = (inputs: Record<string, string>) => step("plan", root, inputs);
  expect((await plan({ command: "gate", path: "skills/kitchen" })).outputs).toMatchObject({
    "needs-node": "false",
    edition: "full",
    store: `${root}/.skillgauge/trials.db*`,
  });
  expect((await plan({ command: "bench", model: "compat:m", args: "--out\n results \n" })).outputs).toMatchObject({
    edition: "lean",
    store: "results/.skillgauge/trials.db*",
  });
  expect((await plan({ command: "check" })).outputs.store).toBeUndefined();
  expect((await plan({ command: "deploy" })).code).toBe(2);
  writeFiles(root, { ".skillgauge/trials.db": "forged" });
  commitAll(root);
  expect(await plan({ command: "gate" })).toMatchObject({ code: 2, log: expect.stringContaining("is committed") });
});

test("check annotates and sums up, and a path is never read as shell", async () => {
  const path = "-my $(touch ran) skills";
  const root = project({ [`${path}/a/SKILL.md`]: skillFile("b") });
  const { code, log, summary, outputs } = await step("run", root, { path });
  expect([code, outputs["exit-code"]]).toEqual([1, "1"]);
  expect(log).toMatch(/^::error file=a\/SKILL.md,line=2,title=name-mismatch::/m);
  expect(summary).toMatch(/^## skillgauge: check failed\n.*differs from its folder/s);
  expect(readdirSync(root)).toEqual([path]);
});

test("the gate fails a regression with 1, passes a harmless edit, and tells an outage apart", async () => {
  let outage = false;
  const server = await plantedServer((call) => {
    if (outage) return { status: 401 };
    if (kindOf(call) !== "judge" || isControl(call)) return undefined;
    return verdict(answersIn(call)[0].startsWith("METHOD-1") ? "A" : "B");
  });
  const root = plantedLibrary();
  commitAll(root);
  git(root, ["checkout", "-q", "-b", "change"]);
  const gate = (body: string, inputs = {}) => {
    writeFiles(root, { [SKILL_FILE]: skillFile("meal-planner", { description: DESCRIPTION, body }) });
    commitAll(root);
    const model = { model: "compat:m", "base-url": server.baseUrl };
    return step("run", root, { command: "gate", base: "main", ...model, ...inputs });
  };

  const failed = await gate(BODY.replace("METHOD-1", "METHOD-2"));
  expect(failed).toMatchObject({ code: 1, summary: expect.stringContaining("gate failed") });
  expect(readFileSync(failed.outputs.junit, "utf8")).toContain("<failure");
  expect(failed.log).toMatch(/^::stop-commands::([\w-]{36})\n.*hurts.*\n::\1::\n$/s);
  const small = { args: "--max-tasks=4", "fail-on": "worse", margin: "10" };
  expect(await gate(BODY.replace("METHOD-1", "METHOD-3"), small)).toMatchObject({
    code: 1,
    summary: expect.stringContaining("Worse on these 4 tasks"),
  });
  expect(await gate(`${BODY} Enjoy.`)).toMatchObject({ code: 0, summary: expect.stringContaining("regression") });

  outage = true;
  expect(await gate(`${BODY} Again.`)).toMatchObject({ code: 3, log: expect.stringContaining("::error title") });
  expect(await gate(`${BODY} Again.`, { "fail-on-incomplete": "false" })).toMatchObject({
    code: 0,
    outputs: { "exit-code": "3" },
  });
  expect(await gate(BODY, { base: "--all" })).toMatchObject({ code: 2, log: expect.stringContaining("fetch-depth") });
});

test("bench measures, and site publishes the result with its table", async () => {
  const root = plantedLibrary();
  const server = await plantedServer();
  const inputs = { model: "compat:m", "base-url": server.baseUrl, "max-calls": "500" };
  expect((await step("run", root, { command: "bench", ...inputs })).code).toBe(0);
  const { code, outputs, summary } = await step("run", root, { command: "site", "site-url": "https://o.example/r" });
  expect(code).toBe(0);
  expect(summary).toMatch(/\| meal-planner \|.*\| 69\.0 \|/);
  expect(existsSync(join(outputs.site, ".well-known/agent-skills/meal-planner.tar.gz"))).toBe(true);
});
