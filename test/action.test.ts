import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CLI } from "./support/cli.ts";
import { startGithub } from "./support/github.ts";
import {
  answersIn,
  BODY,
  checkedLibrary,
  DESCRIPTION,
  ID,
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
async function step(id: string, cwd: string, inputs: Record<string, string>, runner: Record<string, string> = {}) {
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
    ...runner,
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

async function commenting() {
  const github = await startGithub();
  const comment = (
    report: string | null,
    inputs = {},
    event: object = { pull_request: { number: 5, head: { sha: "abc123" } } },
  ) => {
    const cwd = project({ "event.json": event, "report.md": report ?? "" });
    return step(
      "comment",
      cwd,
      { command: "gate", comment: "true", "github-token": "dummy", ...inputs },
      {
        REPORT: report === null ? "" : "report.md",
        GITHUB_API_URL: github.url,
        GITHUB_SERVER_URL: github.url,
        GITHUB_REPOSITORY: "o/r",
        GITHUB_EVENT_PATH: "event.json",
      },
    );
  };
  return { github, comment };
}

test("one comment follows the runs, with verdicts, changed criteria, caveats, cost and what was not measured", async () => {
  const [{ github, comment }, server, root] = [await commenting(), await plantedServer(), checkedLibrary(3)];
  commitAll(root);
  await comment("No skill has changed.\n");
  expect(github.comments).toEqual([]);
  writeFiles(root, {
    [SKILL_FILE]: skillFile("meal-planner", { description: DESCRIPTION, body: "Improvise." }),
    [`${ID}/scripts/plan.sh`]: "true",
  });
  const model = { model: "compat:m", judge: "none", "base-url": server.baseUrl, args: "--price=1,1" };
  const { outputs } = await step("run", root, { command: "gate", base: "main", ...model });
  github.comments.push(
    ...Array.from({ length: 100 }, (_, id) => ({ id, body: "Hello", user: { id: 9, type: "User" } })),
  );
  await comment(readFileSync(outputs.markdown, "utf8"));
  const ours = github.comments[100]!;
  for (const part of [
    /worse on these 3 tasks/,
    /made these worse.*METHOD/s,
    /without-scripts/,
    /Cost: \\\$0\.0/,
    /Trigger F1 was not measured/,
    /abc123/,
  ])
    expect(ours.body).toMatch(part);

  const imitation = ours.body;
  github.comments[0]!.body = imitation;
  await comment(null);
  expect([github.comments.length, github.comments[0]!.body]).toEqual([101, imitation]);
  expect(ours.body).toContain("no result");
  await comment(`## Long${`\n\n### skill\n\n${"x".repeat(999)}`.repeat(99)}`);
  expect(ours.body).toMatch(/x\n\nThe rest is too long/);
  await comment("Another", { comment: "haiku" });
  expect(github.comments).toHaveLength(102);
});

test("the comment is off by default, needs a pull request, and never fails the job", async () => {
  const { github, comment } = await commenting();
  await comment("Report", { comment: ACTION.inputs.comment.default });
  await comment("Report", {}, { ref: "refs/heads/main" });
  expect(github.requests).toEqual([]);
  github.readOnly = true;
  expect(await comment("Report")).toMatchObject({
    code: 0,
    log: expect.stringMatching(/^::warning .*403.*pull-requests: write/),
  });
});
