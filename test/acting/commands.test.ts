import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { actingLibrary, ORDER_RESULT, ORDER_TASK, orderScript, RULE } from "../support/acting.ts";
import { measurementIn, NO_SANDBOX } from "../support/agents.ts";
import { runCli } from "../support/cli.ts";
import { project } from "../support/project.ts";
import { type Script, startScriptedServer } from "../support/scripted-server.ts";

const run = (command: string) => ({ name: "run_command", input: { command } });
const ORDER = orderScript(run, () => ({ name: "get_order", input: { id: 7, verbose: true } }));

/** Each arm runs one command, and then says what it printed. */
function commands(withSkill: string, baseline = withSkill): Script {
  return ({ system, messages }) => {
    const last = messages.at(-1)!;
    return last.role === "tool"
      ? { text: last.text }
      : { toolCalls: [run(system.includes(RULE) ? withSkill : baseline)] };
  };
}

async function open(script: Script) {
  const server = await startScriptedServer(script);
  const scratch = project();
  const flags = ["--model", "compat:m", "--base-url", server.baseUrl, "--judge", "none", "--json"];
  const bench = async (cwd: string, ...more: string[]) => {
    const result = await runCli(["bench", ...flags, ...more], { cwd, env: { TMPDIR: scratch } });
    expect(readdirSync(scratch)).toEqual([]);
    return { code: result.code, stderr: result.stderr, json: result.json, skill: result.json.skills?.[0] };
  };
  return { ...server, bench };
}

const command = (line: string) => ({ type: "command", run: line });

describe.skipIf(NO_SANDBOX)("under --shell", () => {
  test("a set-up, a reply, a mock and a hidden test give the planted figure, once", async () => {
    const [root, { bench, calls }] = [actingLibrary([ORDER_TASK]), await open(ORDER)];
    const { code, skill } = await bench(root, "--shell");
    expect([code, skill.caveats, skill.partial]).toEqual([0, [], false]);
    expect(skill.on_suite).toMatchObject(ORDER_RESULT);
    expect(calls.map(({ raw }) => raw).join()).not.toMatch(/SECRET|Nobody can answer/);
    const { with_skill: held, baseline } = measurementIn(root).uplift.tasks[0].runs[0];
    expect(held.files.map(({ path }) => path)).toEqual(["total.txt"]);
    expect([baseline.deleted, baseline.inspected[0].reasoning]).toEqual([["stale.txt"], "got 0\n[Exit code 1]"]);
    expect((await bench(root, "--shell", "--all-runs")).json.calls).toMatchObject({ made: 7, reused: 4 });
    const without = await bench(root);
    expect([without.json.calls.made, without.skill.on_suite.baseline]).toEqual([0, 50]);
    expect((await runCli(["check"], { cwd: root })).code).toBe(0);
  });

  test("a set-up runs once, and its own path leads to each trial's copy", async () => {
    const setup = ["date +%N > stamp; echo $PWD > home"];
    const checks = [command('test -f "$(cat home)/mine"')];
    const root = actingLibrary([1, 2].map((n) => ({ prompt: `Task ${n}`, setup, checks })));
    const { bench } = await open(commands('touch "$(cat home)/mine"; cat stamp', "cat stamp"));
    const { skill } = await bench(root, "--shell");
    const runs = measurementIn(root).uplift.tasks.flatMap((task) => task.runs);
    expect(new Set(runs.flatMap((it) => [it.with_skill.text, it.baseline.text])).size).toBe(1);
    expect(skill.on_suite).toMatchObject({ with_skill: 100, baseline: 0 });
  });

  const hidden_files = [{ path: "t.sh", content: "no-such-tool; exit 1" }];
  test.each([
    [{ setup: ["echo no registry; false"] }, "setup-failed", /no registry.*--setup-network/],
    [{ checks: [command("no-such-tool --test")] }, "missing-program", /needs no-such-tool/],
    [{ checks: [command("sh t.sh")], hidden_files }, "missing-program", /needs no-such-tool/],
    [{ checks: [command("no-such-tool a >/dev/null 2>&1")] }, "missing-program", /needs no-such-tool/],
    [{ checks: [command("/usr/bin/no-such-tool")] }, "missing-program", /needs \/usr/],
    [{ checks: [command("./node_modules/.bin/jest")] }, "missing-program", /jest, which/],
    [{ checks: [command("sleep 60")] }, "timeout", /did not end in 3 s/],
  ])("%j is an error, found before any call", async (task, code, message) => {
    const { bench, calls } = await open(commands("true"));
    const result = await bench(
      actingLibrary([{ prompt: "Go", checks: [{ type: "finished" }], ...task }]),
      "--shell",
      ...(code === "timeout" ? ["--timeout", "3"] : []),
    );
    expect([result.code, result.skill.uplift, calls.length]).toEqual([3, null, 0]);
    expect(result.skill.unmeasured.quality_uplift).toEqual({ code, message: expect.stringMatching(message) });
  });

  test("a missing program that only finished work reaches is an error too", async () => {
    const root = actingLibrary([{ prompt: "Go", checks: [command("test -f out && no-such-tool out")] }]);
    const { skill } = await (await open(commands("touch out", "true"))).bench(root, "--shell");
    expect(skill.unmeasured.quality_uplift.code).toBe("missing-program");
  });

  test.each([
    ["writes no script", "true"],
    ["calls a program of its own choice", "echo no-such-tool > go.sh"],
    ["removes the test runner", "echo true > go.sh; rm bin/runner"],
    ["turns the tests' folder into a link", "ln -s $OUTSIDE tests"],
  ])("an arm that %s loses", async (_, baseline) => {
    const outside = project();
    const task = {
      prompt: "Go",
      files: [{ path: "notes.sh", content: "# no-such-tool is gone" }],
      setup: ["mkdir bin; printf '#!/bin/sh\\nsh $1' > bin/runner; chmod +x bin/runner"],
      hidden_files: [{ path: "tests/all.sh", content: "sh go.sh" }],
      checks: [command("PATH=bin:$PATH runner tests/all.sh")],
    };
    const { bench } = await open(commands("echo true > go.sh", baseline.replace("$OUTSIDE", outside)));
    const { skill } = await bench(actingLibrary([task]), "--shell");
    expect([skill.uplift.wins, readdirSync(outside)]).toEqual([1, []]);
  });

  test.each(["wc -l < out", "source out", "cd out || test -f out"])(
    "%s fails on an arm's missing file",
    async (line) => {
      const { bench } = await open(commands("touch out", "true"));
      expect(
        (await bench(actingLibrary([{ prompt: "Go", checks: [command(line)] }]), "--shell")).skill.uplift.wins,
      ).toBe(1);
    },
  );

  test("an arm that leaves a missing program in the script that it was asked to rewrite loses", async () => {
    const files = [{ path: "count.sh", content: "no-such-tool" }];
    const root = actingLibrary([
      { prompt: "Rewrite count.sh without no-such-tool.", files, checks: [command("bash count.sh")] },
    ]);
    const { skill } = await (await open(commands("echo true > count.sh", "true"))).bench(root, "--shell");
    expect(skill.uplift.wins).toBe(1);
  });

  test("checks and git do not see the skill's own files", async () => {
    const checks = [
      command('test "$(ls -A)" = .git'),
      command('test -z "$(git status --short)"'),
      { type: "file_absent", path: "**/*.md" },
    ];
    const root = actingLibrary([{ prompt: "Go", checks }], { "orders/references/a.md": "A" });
    const { skill } = await (await open(commands("cat .skill/references/a.md; git init -q; git add -A"))).bench(
      root,
      "--shell",
    );
    expect(skill.on_suite).toMatchObject({ with_skill: 100, baseline: 100 });
    expect(measurementIn(root).uplift.tasks[0].runs[0].with_skill.text).toBe("A");
  });

  test("a change past the 200th file still counts", async () => {
    const checks = [
      { type: "file_unchanged", path: "t.js" },
      { type: "file_absent", path: "out" },
    ];
    const root = actingLibrary([{ prompt: "Go", files: [{ path: "t.js", content: "a" }], checks }]);
    const { bench } = await open(commands("mkdir .c; touch .c/{1..600} out; echo changed > t.js", "true"));
    expect((await bench(root, "--shell")).skill.on_suite).toMatchObject({ with_skill: 0, baseline: 100 });
  });

  test("localhost is the sandbox's own, and only a set-up gets the network", async () => {
    const server = await open((seen) => commands(reach)(seen));
    const reach = `node -e "fetch('${server.url}').then(() => console.log('open'), () => console.log('shut'))"`;
    const serve = `node -e "const s = http.createServer((q, r) => r.end()).listen(0, () => fetch('http://localhost:' + s.address().port).then(() => process.exit()))"`;
    const checks = [
      command(serve),
      command(`${reach} | grep shut`),
      { type: "contains", value: "shut" },
      { type: "contains", file: "net", value: "open" },
    ];
    const library = () => actingLibrary([{ prompt: "Go", setup: [`${reach} > net`], checks }]);
    const passed = async (...flags: string[]) =>
      (await server.bench(library(), "--shell", "--runs", "1", ...flags)).skill.on_suite.baseline;
    expect([await passed(), await passed("--setup-network")]).toEqual([75, 100]);
  });
});

describe("without --shell", () => {
  const plain = { prompt: "Say hello", checks: [{ type: "contains", value: "Hello" }, command("touch ran")] };

  test("a set-up's task and a command check are left out, and the figure says so", async () => {
    const root = actingLibrary([ORDER_TASK, plain]);
    const { code, skill } = await (await open(() => ({ text: "Hello" }))).bench(root);
    expect([code, skill.partial, skill.on_suite.tasks, skill.on_suite.baseline]).toEqual([0, true, 1, 100]);
    expect(skill.caveats).toEqual([
      { code: "suite-cut", message: expect.stringMatching(/set-up.*task 1.*commands.*task 2/) },
    ]);
    const catalog = (await runCli(["catalog", "--json"], { cwd: root })).json.skills[0];
    expect([catalog.caveats, catalog.metrics.quality_uplift]).toEqual([skill.caveats, 50]);
    expect(existsSync(join(root, "ran"))).toBe(false);
  });

  test("a suite of which no task can run keeps that caveat beside its triggers", async () => {
    const suite = { should_trigger: ["My order?"], should_not_trigger: ["The weather?"], tasks: [ORDER_TASK] };
    const root = actingLibrary([], { "orders/benchmarks/prompts.json": suite });
    const activate = (name: string) => ({ toolCalls: [{ name: "activate_skill", input: { name } }] });
    const { bench } = await open(({ raw }) => activate(raw.includes("Use the bicycle") ? "bicycle-repair" : "orders"));
    const { code, skill } = await bench(root);
    expect([code, skill.uplift, skill.caveats[0].code]).toEqual([0, null, "suite-cut"]);
    await runCli(["catalog"], { cwd: root });
    expect(JSON.parse(readFileSync(join(root, "catalog.json"), "utf8")).skills[0].caveats).toEqual(skill.caveats);
  });

  test("--setup-network is refused", async () => {
    const { code, stderr } = await (await open(ORDER)).bench(actingLibrary([plain]), "--setup-network");
    expect([code, stderr]).toEqual([2, expect.stringContaining("Add --shell")]);
  });
});
