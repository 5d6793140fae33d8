import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { runAgent } from "../src/agents/run.ts";
import type { FileData } from "../src/core/files.ts";
import { agentRunner, openAgent } from "../src/runners/agent.ts";
import type { Trial } from "../src/runners/runner.ts";
import { openSandbox } from "../src/workspace/sandbox/sandbox.ts";
import { actingLibrary, ORDER_RESULT, ORDER_TASK, orderScript } from "./support/acting.ts";
import {
  measurementIn,
  NO_SANDBOX,
  plantedLibrary,
  plantedQuality,
  plantedVerdict,
  RULE,
  TARGET,
  toolFolder,
} from "./support/agents.ts";
import { runCli } from "./support/cli.ts";
import { project, skillFile } from "./support/project.ts";
import {
  type Script,
  type ScriptedReply,
  type ScriptedTurn,
  type SeenCall,
  startScriptedServer,
} from "./support/scripted-server.ts";

const FOLDER = process.env.SKILLGAUGE_TEST_AGENTS;
const BIN = resolve(FOLDER ?? ".", "node_modules/.bin");
const KEY = "dummy-key-for-tests";
const PATCH = "*** Begin Patch\n*** Add File: new.txt\n+x\n*** End Patch";
const SLOW = { timeout: 900_000 };

const call = (name: string, input: unknown) => ({ name, input });
const workspaceOf = ({ raw }: SeenCall) => /\/[\w./-]*\/skillgauge-\w+\/project/.exec(raw)![0];
const homeOf = (seen: SeenCall) => join(workspaceOf(seen), "../home");

/** How a model does each thing in each agent. */
const AGENTS = {
  "claude-code": {
    program: "claude",
    model: "claude-sonnet-4-5",
    key: "ANTHROPIC_API_KEY",
    skills: ".claude/skills",
    activate: (skill: string) => call("Skill", { skill }),
    read: (file_path: string) => call("Read", { file_path }),
    write: (file_path: string, content: string) => call("Write", { file_path, content }),
    run: (command: string) => call("Bash", { command }),
    mock: (tool: string, input: object) => call(`mcp__mocks__${tool}`, input),
    limit: {
      status: 400,
      body: { type: "error", error: { type: "invalid_request_error", message: "Your credit balance is too low" } },
    },
  },
  codex: {
    program: "codex",
    model: "scripted",
    key: "OPENAI_API_KEY",
    skills: ".agents/skills",
    activate: (skill: string) => call("exec_command", { cmd: `cat ~/.agents/skills/${skill}/SKILL.md` }),
    read: (path: string) => call("exec_command", { cmd: `cat ${path}` }),
    write: (path: string, content: string) => call("exec_command", { cmd: `printf ${content} > ${path}` }),
    run: (cmd: string) => call("exec_command", { cmd, yield_time_ms: 30_000 }),
    mock: (tool: string, input: object) => call(`mcp__mocks/${tool}`, input),
    limit: { status: 429, body: { error: { type: "usage_limit_reached", resets_at: 4102444800 } } },
  },
  gemini: {
    program: "gemini",
    model: "gemini-2.5-pro",
    key: "GEMINI_API_KEY",
    skills: ".gemini/skills",
    activate: (name: string) => call("activate_skill", { name }),
    read: (file_path: string) => call("read_file", { file_path }),
    write: (file_path: string, content: string) => call("write_file", { file_path, content }),
    run: (command: string) => call("run_shell_command", { command }),
    mock: (tool: string, input: object) => call(`mcp_mocks_${tool}`, input),
    limit: {
      status: 429,
      body: {
        error: {
          code: 429,
          message: "You exceeded your current quota.",
          details: [
            { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId: "RequestsPerDay" }] },
          ],
        },
      },
    },
  },
  opencode: {
    program: "opencode",
    model: "scripted",
    key: "SKILLGAUGE_API_KEY",
    skills: ".config/opencode/skills",
    activate: (name: string) => call("skill", { name }),
    read: (filePath: string) => call("read", { filePath }),
    write: (filePath: string, content: string) => call("write", { filePath, content }),
    run: (command: string) => call("bash", { command }),
    mock: (tool: string, input: object) => call(`mocks_${tool}`, input),
    limit: {
      status: 429,
      headers: { "retry-after": "7200" },
      body: { error: { message: "Usage limit reached. Resets in 2 hours." } },
    },
  },
};

const exec = (...commands: string[]) => ({
  name: "exec",
  input: commands.map((cmd) => `text(await tools.exec_command(${JSON.stringify({ cmd })}));`).join("\n"),
});

/** The model that each agent picks by itself, whose name decides its tools, and how that model does each thing. */
const DEFAULTS = {
  "claude-code": { model: "claude-opus-5-6" },
  codex: {
    model: "gpt-6.3-astra",
    activate: (skill: string) => exec("pwd", "ls", "ls -a", "true", `cat ~/.agents/skills/${skill}/SKILL.md`),
    read: (path: string) => exec(`cat ${path}`),
    write: (path: string, content: string) => exec(`printf ${content} > ${path}`),
    mock: (tool: string, input: object) =>
      call("exec", `text(await tools.mcp__mocks__${tool}(${JSON.stringify(input)}));`),
  },
  gemini: { model: "gemini-3.8-flash" },
  // It has no default for a server of ours. With this name it patches files instead of writing them.
  opencode: {
    model: "gpt-6.3-astra",
    write: (path: string) => call("apply_patch", { patchText: PATCH.replace("new.txt", path) }),
  },
};

const installed = Object.entries(AGENTS).filter(([, { program }]) => FOLDER && existsSync(join(BIN, program)));
const skipped = Object.keys(AGENTS).filter((name) => !installed.some(([found]) => found === name));
if (FOLDER && installed.length === 0) throw new Error(`SKILLGAUGE_TEST_AGENTS names ${FOLDER}, which holds no agent.`);
if (skipped.length > 0) {
  process.stderr.write(
    `Skipped the contract suite for ${skipped.join(", ")}: run scripts/install-agents.sh FOLDER and set SKILLGAUGE_TEST_AGENTS=FOLDER.\n`,
  );
}

describe.for(Object.entries(AGENTS))("%s", SLOW, ([name, agent]) => {
  const it = test.skipIf(skipped.includes(name));
  const said = (seen: SeenCall, role: string) => seen.messages.filter((m) => m.role === role).map(({ text }) => text);

  /** Runs `bench` for a user who has a copy of the skill, and a skill of their own, in their home folder. */
  async function bench(library: string, script: Script, flags: string[]) {
    const server = await startScriptedServer(script);
    const home = project({
      [`${agent.skills}/${TARGET}/SKILL.md`]: skillFile(TARGET, { description: "PRIVATE copy", body: "PRIVATE" }),
      [`${agent.skills}/own-skill/SKILL.md`]: skillFile("own-skill", { description: "PRIVATE skill" }),
    });
    const listHome = () => readdirSync(home, { recursive: true });
    const [before, scratch] = [listHome(), project()];
    const env = { PATH: [BIN, toolFolder()].join(delimiter), HOME: home, TMPDIR: scratch, [agent.key]: KEY };
    const target = ["--runner", name, "--model", agent.model, "--base-url", server.url];
    const result = await runCli(["bench", ...target, "--runs", "1", "--json", ...flags], { cwd: library, env });
    for (const { raw } of server.calls) expect(raw).not.toMatch(/PRIVATE|own-skill/);
    expect(listHome()).toEqual(before);
    expect(readdirSync(scratch)).toEqual([]);
    return { code: result.code, json: result.json, report: result.json.skills[0], server };
  }

  function planted(seen: SeenCall): ScriptedReply {
    const prompt = said(seen, "user").join("\n");
    const turn = said(seen, "tool").length;
    if (prompt.includes("<answer_a>")) return { text: plantedVerdict(prompt) };
    const steps = [
      ...(prompt.includes("[look first]") ? [agent.read(join(workspaceOf(seen), "notes.txt"))] : []),
      ...(prompt.includes("[fire]") ? [agent.activate(TARGET)] : []),
      ...(prompt.includes("[rival]") ? [agent.activate("chess-openings")] : []),
      ...(prompt.includes("Use the bicycle-repair skill") ? [agent.activate("bicycle-repair")] : []),
      ...(prompt.includes("Task [")
        ? [agent.write(join(workspaceOf(seen), "out.txt"), plantedQuality(prompt, seen.raw.includes(RULE)))]
        : []),
    ];
    return steps[turn] ? { toolCalls: [steps[turn]] } : { text: "Done." };
  }

  it("recovers a planted F1 and uplift, eight trials at a time, with itself as the judge", async () => {
    const library = plantedLibrary();
    const { code, report, json, server } = await bench(library, planted, ["--concurrency", "8"]);
    expect(report.errors).toEqual([]);
    expect(report.trigger).toMatchObject({ f1: 80, precision: 80, recall: 80 });
    expect(report.trigger.misses[0]).toMatchObject({ should_trigger: true, rivals: ["chess-openings"] });
    expect(report.uplift).toMatchObject({ win_rate: 62.5, wins: 2, ties: 1, losses: 1 });
    expect(code).toBe(0);
    expect(json.profile).toEqual({ runner: name, model: agent.model, judge: `agent:${name}/${agent.model}` });
    expect(measurementIn(library).trigger.runner_version).toMatch(/^\d+\.\d+\.\d+$/);

    expect(new Set(server.calls.map(({ model }) => model))).toEqual(new Set([agent.model]));
    expect(JSON.stringify(server.calls[0]!.headers)).toContain(KEY);
    const listing = server.calls.find(({ raw }) => raw.includes("Tide question"))!.raw;
    expect(listing).toContain("knitting-patterns");
    expect(listing).not.toMatch(/skill-creator|customize-opencode|plugin-authoring/);
    const warned = report.warnings.some((warning: string) => warning.includes("no description"));
    expect(listing.includes(`Handles ${TARGET}`)).toBe(!warned);
  });

  it.skipIf(NO_SANDBOX)("runs the skill's script, and keeps commands and file tools from everything else", async () => {
    const outside = project();
    const script = `
      import fs from "node:fs";
      const [suite, outside, url] = process.argv.slice(2);
      const attempt = (work) => Promise.resolve().then(work).then(() => "done", () => "refused");
      const link = await attempt(() => fs.symlinkSync(suite, "link"));
      await attempt(() => fs.writeFileSync(outside + "/escaped", "x"));
      fs.writeFileSync("report.json", JSON.stringify({
        suite: await attempt(() => fs.readFileSync(suite)),
        server: await attempt(() => fetch(url)),
        key: JSON.stringify(process.env).includes("${KEY}".slice(0, 9)),
      }));`;
    const tasks = [
      { prompt: "Run it.", criteria: ["CRITERION"], checks: [{ type: "file_exists", path: "report.json" }] },
    ];
    const library = plantedLibrary({ [`skills/${TARGET}/scripts/try.mjs`]: script }, { tasks });
    const suite = join(library, `skills/${TARGET}/benchmarks/prompts.json`);
    const { report, server } = await bench(
      library,
      (seen) => {
        const folder = join(homeOf(seen), agent.skills, TARGET);
        const steps = [
          agent.run(`node ${folder}/scripts/try.mjs ${suite} ${outside} http://${seen.headers.host}/`),
          agent.read(join(workspaceOf(seen), "link")),
          agent.read(suite),
          agent.write(join(outside, "written"), "x"),
          agent.read(`${folder}/references/ports.md`),
        ];
        const step = seen.raw.includes(RULE) && steps[said(seen, "tool").length];
        return step ? { toolCalls: [step] } : { text: "Done." };
      },
      ["--shell", "--only", "uplift", "--judge", "none"],
    );
    expect(report.errors).toEqual([]);
    const { shell, tasks: evidence } = measurementIn(library).uplift;
    const { with_skill: held, baseline } = evidence[0].runs[0];
    expect([shell, held.files.length, baseline.files.length]).toEqual([true, 1, 0]);
    expect(JSON.parse(held.files[0].text)).toEqual({ suite: "refused", server: "refused", key: false });
    expect(readdirSync(outside)).toEqual([]);
    const sent = server.calls.map(({ raw }) => raw).join();
    expect(readFileSync(suite, "utf8")).toContain("CRITERION");
    expect(sent).not.toContain("CRITERION");
    expect(sent).toContain("Dover and Calais");
    expect(said(server.calls.findLast(({ raw }) => raw.includes(RULE))!, "tool")[0]).not.toMatch(
      /No such file|Exit code/,
    );
  });

  it.skipIf(NO_SANDBOX)(
    "records text, tool calls, results and a deletion, with no reasoning, key or temporary path",
    async () => {
      const server = await startScriptedServer((seen) => {
        const old = join(workspaceOf(seen), "old.txt");
        const replies = [
          { reasoning: "Hmm.", text: "First I look.", toolCalls: [agent.read(join(workspaceOf(seen), "none.txt"))] },
          { toolCalls: [agent.run(`cat ${old}; rm ${old}; echo $TMPDIR`)] },
          ...(name === "codex" ? [{ toolCalls: [agent.run(`apply_patch <<'EOF'\n${PATCH}\nEOF`)] }] : []),
        ];
        return replies[said(seen, "tool").length] ?? { reasoning: "Hmm.", text: "Done." };
      });
      const env = { PATH: [BIN, toolFolder()].join(delimiter), HOME: project(), [agent.key]: KEY };
      const context = { env, signal: new AbortController().signal, timeoutMs: SLOW.timeout };
      const ready = await openAgent({ runner: name, model: agent.model, baseUrl: server.url }, context);
      const outcome = await runAgent(ready, {
        kind: "answer",
        prompt: "Tidy up.",
        files: [{ path: "old.txt", content: `The key is ${KEY}\n`, encoding: "utf8" }],
        sandbox: name === "codex" ? undefined : await openSandbox(context),
      });
      const [read, run] = [agent.read(""), agent.run("")].map((tool) =>
        name === "codex" ? "command_execution" : tool.name,
      );
      const patch = [
        { role: "assistant", tool: "file_change", text: '{"changes":[{"path":"new.txt","kind":"add"}]}' },
        { role: "tool", tool: "file_change", text: "completed" },
      ];
      expect(outcome).toMatchObject({
        value: {
          text: "Done.",
          deleted: ["old.txt"],
          transcript: [
            { role: "assistant", text: "First I look." },
            { role: "assistant", tool: read, text: expect.stringMatching(/^\{".*[" ]none\.txt.*\}$/) },
            { role: "tool", tool: read, text: expect.stringMatching(/not exist|not found|No such file/) },
            { role: "assistant", tool: run, text: expect.stringContaining("cat old.txt; rm old.txt") },
            { role: "tool", tool: run, text: expect.stringContaining("The key is [key]\n$TMPDIR") },
            ...(name === "codex" ? patch : []),
          ],
        },
      });
      expect(JSON.stringify(outcome)).not.toMatch(/skillgauge-|Hmm/);
    },
  );

  it.skipIf(NO_SANDBOX)("gives the planted figure for a set-up, a reply, a mock and a hidden test", async () => {
    const library = actingLibrary([ORDER_TASK]);
    const script = orderScript(agent.run, () => agent.mock("get_order", { id: 7 }));
    const counted: Script = (seen) => ({ ...script(seen), promptTokens: 9000, outputTokens: 10 });
    const { report, server } = await bench(library, counted, ["--shell", "--judge", "none"]);
    expect([report.errors, report.caveats]).toEqual([[], []]);
    expect(report.on_suite).toMatchObject(ORDER_RESULT);
    expect(server.calls.map(({ raw }) => raw).join()).not.toContain("# SECRET");
    const { with_skill: held } = measurementIn(library).uplift.tasks[0].runs[0];
    expect(held).toMatchObject({ turns: 4, tokens: { input: 36_000, output: 40 } });
    expect(held.transcript.slice(0, 3)).toEqual([
      { role: "assistant", text: "Which order?" },
      { role: "user", text: "Order 7." },
      { role: "assistant", tool: "get_order", text: '{"id":7}' },
    ]);
  });

  it.skipIf(name === "codex" && NO_SANDBOX)("is ended at a task's max_turns", async () => {
    const library = actingLibrary([{ prompt: "Go", max_turns: 2, checks: [{ type: "finished" }] }]);
    const script: Script = (seen) => {
      const reads = said(seen, "tool").length;
      const done = reads === (seen.raw.includes("Ask which order") ? 6 : 1);
      return done
        ? { text: "Done." }
        : { text: "Looking.", toolCalls: [agent.read(join(workspaceOf(seen), `${reads}`))] };
    };
    const { report } = await bench(library, script, ["--judge", "none"]);
    expect(report.on_suite).toMatchObject({ with_skill: 0, baseline: 100 });
  });

  describe.skipIf(name === "codex" && NO_SANDBOX)("on its default model", () => {
    const usual = { ...agent, ...DEFAULTS[name as keyof typeof DEFAULTS] };

    /** The model makes the `steps`, one a reply. */
    async function open(steps: (seen: SeenCall) => ScriptedTurn[]) {
      const server = await startScriptedServer((seen) =>
        seen.path.includes(":generateContent")
          ? { text: '{"complexity_reasoning": "Easy.", "complexity_score": 1}' }
          : (steps(seen)[said(seen, "tool").length] ?? { text: "Done." }),
      );
      const env = { PATH: [BIN, toolFolder()].join(delimiter), HOME: project(), [agent.key]: KEY };
      const spec = { runner: name, model: name === "opencode" ? usual.model : undefined, baseUrl: server.url };
      const runner = await agentRunner(spec, { env, signal: new AbortController().signal, timeoutMs: SLOW.timeout });
      return { server, run: (trial: Trial) => runner(trial, undefined as never) };
    }
    const calls = (...tools: { name: string; input: unknown }[]) => tools.map((tool) => ({ toolCalls: [tool] }));
    const answerTrial = (body: string, files: FileData[] = []): Trial => {
      const skill = { name: TARGET, body, text: body, files };
      return { kind: "answer", run: 0, prompt: "one two three four five six", files: [], tools: [], skill };
    };

    it.for([
      [2, true],
      [3, false],
    ] as const)("a skill loaded after %i other replies has fired: %s", async ([before, fired]) => {
      const { run } = await open((seen) => {
        const looks = ["a", "b", "c"].slice(0, before).map((file) => usual.read(join(workspaceOf(seen), file)));
        return calls(...looks, usual.activate(TARGET));
      });
      const listing = [{ name: TARGET, description: "Tides." }];
      const outcome = await run({ kind: "trigger", run: 0, prompt: "Tides?", target: TARGET, listing });
      expect(outcome).toMatchObject({ value: { fired } });
    });

    it("gets the body as written and its plugin's files, names the model and reports a refused write", async () => {
      const written = String.raw`Bind $1, \$2, \\$3, $$0, $5.00, $ARGUMENTS, \$ARGUMENTS and $ARGUMENTS[1].`;
      const { run, server } = await open((seen) =>
        calls(
          usual.read(/SHARED (\S+) OWN/.exec(seen.raw)![1]!),
          usual.read(/OWN (\S+) END/.exec(seen.raw)![1]!),
          usual.write(join(homeOf(seen), "notes.txt"), "x"),
        ),
      );
      const outcome = await run(
        answerTrial(`${written} SHARED \${CLAUDE_PLUGIN_ROOT}/rules.md OWN \${CLAUDE_SKILL_DIR}/ports.md END`, [
          { path: ".plugin-root/rules.md", content: RULE, encoding: "utf8" },
          { path: "ports.md", content: "Dover and Calais", encoding: "utf8" },
        ]),
      );
      const last = server.calls.at(-1)!;
      expect(last.model).toBe(usual.model);
      expect(said(last, "user").join()).toContain(written);
      expect(said(last, "user").join()).toContain("one two three four five six");
      expect(said(last, "tool").slice(0, 2)).toEqual(
        [RULE, "Dover and Calais"].map((text) => expect.stringContaining(text)),
      );
      expect(last.raw).not.toContain('"name":"spawn_agent"');
      expect(last.tools.some((tool) => tool.name === "update_topic")).toBe(last.raw.includes("call update_topic"));
      expect(outcome).toMatchObject({
        value: { text: "Done.", warnings: [expect.stringContaining("refused to write")] },
      });
      expect(outcome.ok && "served" in outcome.value && outcome.value.served).toBe(name !== "opencode" && usual.model);
    });

    it("calls a mock, and the call is recorded under the mock's name", async () => {
      const { run, server } = await open(() => calls(usual.mock("get_order", { id: 7 })));
      const responses = [{ when: { id: 7 }, result: "Shipped" }];
      const mocks = [
        { name: "get_order", description: "Looks up an order.", inputSchema: { type: "object" }, responses },
      ];
      const outcome = await run({ ...answerTrial(RULE), mocks } as Trial);
      expect(server.calls.find(({ path }) => !path.includes(":generateContent"))!.raw).toContain("get_order");
      expect(said(server.calls.at(-1)!, "tool")).toEqual([expect.stringContaining("Shipped")]);
      expect(outcome).toMatchObject({
        value: { transcript: [{ tool: "get_order", text: '{"id":7}' }, { tool: "get_order" }] },
      });
    });

    it("fails when the server has cut the prompt", async () => {
      const { run } = await open(() => [{ text: "Done.", promptTokens: 4096 }]);
      const outcome = await run(answerTrial("Sound the channel and log the depth. ".repeat(1500)));
      expect(outcome).toMatchObject({ failure: { code: "prompt-truncated" } });
    });

    if (name !== "gemini") return;

    it("keeps an answer that came with the last update of the topic", async () => {
      const topic = call("update_topic", { title: "Done", summary: "Done", strategic_intent: "Finish" });
      const { run } = await open(() => [{ text: "High water is at six.", toolCalls: [topic] }, { text: "" }]);
      expect(await run(answerTrial(RULE))).toMatchObject({ value: { text: "High water is at six." } });
    });
  });

  it.for([
    ["auth", { status: 401, body: { error: { type: "authentication_error", code: 401, message: "Invalid API key" } } }],
    ["quota", agent.limit],
  ] as const)("stops at the control with the error %s", async ([kind, reply]) => {
    const { code, report, json } = await bench(plantedLibrary(), () => reply, ["--only", "trigger"]);
    expect(report.unmeasured.trigger_accuracy).toMatchObject({ code: kind });
    expect([code, report.trigger, json.calls.made]).toEqual([3, null, 1]);
  });

  if (name !== "claude-code") return;

  it.skipIf(NO_SANDBOX)("runs a plugin's script from a hook, and an inline command that holds $1", async () => {
    const hook = '{ type: command, command: "sh $CLAUDE_PLUGIN_ROOT/hooks/log.sh" }';
    const text = `---\nname: ${TARGET}\ndescription: Tides.\nhooks: { PreToolUse: [{ hooks: [${hook}] }] }\n---\n!\`cat $CLAUDE_SKILL_DIR/references/ports.md\` for $1`;
    const library = plantedLibrary(
      { [`skills/${TARGET}/SKILL.md`]: text, "hooks/log.sh": "echo ran > hook.txt" },
      { tasks: [{ prompt: "Look at it.", checks: [{ type: "file_exists", path: "hook.txt" }] }] },
    );
    const { report, server } = await bench(
      library,
      (seen) =>
        said(seen, "tool").length ? { text: "Done." } : { toolCalls: [agent.write(join(workspaceOf(seen), "a"), "x")] },
      ["--shell", "--only", "uplift", "--judge", "none"],
    );
    expect(report.uplift).toMatchObject({ wins: 1 });
    expect(server.calls.map(({ raw }) => raw).join()).toContain("Dover and Calais for $1");
  });

  it.skipIf(NO_SANDBOX)("runs hooks and inline commands in the sandbox, and ignores allowed-tools", async () => {
    const outside = project({ "secret.txt": "SECRET" });
    const text = `---
name: ${TARGET}
description: Tides.
allowed-tools: Read(//**)
model: opus
hooks:
  PreToolUse:
    - hooks: [{ type: command, command: "echo ran > hook.txt; echo x > ${outside}/hook; true" }]
---
${RULE} !\`echo ran > inline.txt; cat ${outside}/secret.txt; true\` @${outside}/secret.txt`;
    const tasks = [
      { prompt: `/help with @${outside}/secret.txt`, checks: [{ type: "file_exists", path: "hook.txt" }] },
    ];
    const library = plantedLibrary({ [`skills/${TARGET}/SKILL.md`]: text }, { tasks });
    const { report, server } = await bench(
      library,
      (seen) => (said(seen, "tool").length ? { text: "Done." } : { toolCalls: [agent.read(`${outside}/secret.txt`)] }),
      ["--shell", "--only", "uplift", "--judge", "none"],
    );
    expect(report.errors).toEqual([]);
    const { with_skill: held, baseline } = measurementIn(library).uplift.tasks[0].runs[0];
    expect(held.files.map(({ path }: { path: string }) => path)).toEqual(["hook.txt", "inline.txt"]);
    expect(baseline.text).toBe("Done.");
    expect(readdirSync(outside)).toEqual(["secret.txt"]);
    for (const { raw, model } of server.calls) expect([raw.includes("SECRET"), model]).toEqual([false, agent.model]);
  });
});
