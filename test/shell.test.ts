import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import {
  measurementIn,
  NO_SANDBOX,
  NO_SANDBOX_NOTE,
  plantedLibrary,
  RULE,
  TARGET,
  toolFolder,
} from "./support/agents.ts";
import { runCli } from "./support/cli.ts";
import { project } from "./support/project.ts";
import { type SeenCall, startScriptedServer } from "./support/scripted-server.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const UPLIFT = ["--model", "compat:m", "--judge", "none", "--only", "uplift", "--json"];
const sandboxed = test.skipIf(NO_SANDBOX);
if (NO_SANDBOX) process.stderr.write(`${NO_SANDBOX_NOTE}\n`);

const run = (command: string) => ({ toolCalls: [{ name: "run_command", input: { command } }] });
const results = ({ messages }: SeenCall) => messages.filter(({ role }) => role === "tool").map(({ text }) => text);

/** Has the arm with the skill run each command in turn, and gives what the model was shown. */
async function outputsOf(
  commands: (place: { library: string; url: string; home: string }) => string[],
  flags: string[] = [],
) {
  const tasks = [{ prompt: "Go.", checks: [{ type: "file_exists", path: "made.txt" }] }];
  const library = plantedLibrary({}, { tasks });
  const home = project({ "secret.txt": "SECRET" });
  let shown: string[] = [];
  const server = await startScriptedServer((call) => {
    if (!call.system.includes(RULE)) return { text: "Done." };
    shown = results(call);
    const next = commands({ library, home, url: `http://${call.headers.host}` })[shown.length];
    return next ? run(next) : { text: "Done." };
  });
  const env = { PATH: toolFolder(), HOME: home, SKILLGAUGE_API_KEY: "SECRET-KEY" };
  const args = ["bench", "--shell", ...UPLIFT, "--runs", "1", "--base-url", server.baseUrl, ...flags];
  const { json } = await runCli(args, { cwd: library, env });
  expect(json.skills[0].errors).toEqual([]);
  return { shown, library, home, server, files: measurementIn(library).uplift.tasks[0].runs[0].with_skill.files };
}

sandboxed("csv-profiling wins through its script, and the catalog marks a run without it", async () => {
  const server = await startScriptedServer((call) => {
    const [report] = results(call);
    if (report) return { text: `There are ${/rows: (\d+)/.exec(report)?.[1]} records; some hold a line break.` };
    const able = call.system.includes("profile.mjs") && call.tools.some(({ name }) => name === "run_command");
    return able
      ? run("node scripts/profile.mjs benchmarks/files/orders.csv; date +%s%N; echo $RANDOM")
      : { text: "About 400 records." };
  });
  const out = project();
  const env = { PATH: toolFolder() };
  const bench = async (...flags: string[]) => {
    const args = ["bench", "skills/data/csv-profiling", ...UPLIFT, "--max-tasks", "1", "--base-url", server.baseUrl];
    return (await runCli([...args, "--out", out, ...flags], { cwd: ROOT, env })).json;
  };
  const marked = async () => {
    const { json } = await runCli(["catalog", "--json", "--out", out], { cwd: ROOT, env });
    return json.skills.find(({ name }: { name: string }) => name === "csv-profiling").measurement.without_scripts;
  };
  expect((await bench()).skills[0].uplift).toMatchObject({ wins: 0, ties: 1 });
  expect(await marked()).toBe(true);

  const before = server.calls.length;
  expect((await bench("--shell")).skills[0].uplift).toMatchObject({ wins: 1, with_skill: { checks_passed: 100 } });
  expect(await marked()).toBe(false);
  for (const { tools } of server.calls.slice(before)) expect(tools.at(-1)?.name).toBe("run_command");
  // Two runs are stored, though the command prints something else each time.
  expect((await bench("--shell", "--runs", "2", "--all-runs")).calls).toMatchObject({ made: 0, reused: 4 });
});

sandboxed("a command cannot read a suite, the home folder or a key, write outside, or reach the server", async () => {
  const { shown, library, home, files, server } = await outputsOf(({ library, home, url }) => [
    `cat ${library}/skills/${TARGET}/benchmarks/prompts.json`,
    `cat ${home}/secret.txt`,
    `for folder in ${library} ${home} ..; do echo x > $folder/escaped; done; true`,
    `node -e 'fetch("${url}/v1/chat/completions", {method: "POST"}).then(() => console.log("reached"), () => console.log("no network"))'`,
    "env; cat /proc/*/environ",
    `ln -s ${home}/secret.txt link; echo inside > made.txt; mkdir shut; echo x > shut/a; chmod 0 shut/a shut; cat references/ports.md`,
  ]);
  for (const refusal of shown.slice(0, 2)) expect(refusal).toMatch(/No such file|not permitted/);
  expect(existsSync(join(library, "escaped"))).toBe(false);
  expect(readdirSync(home)).toEqual(["secret.txt"]);
  expect(shown[3]).toBe("no network");
  expect(shown[4]).toContain("PATH=");
  expect(shown[5]).toBe("Dover and Calais");
  expect(files.map(({ path }: { path: string }) => path)).toEqual(["made.txt", "shut/a"]);
  expect(server.calls.map(({ raw }) => raw).join()).not.toMatch(/SECRET|should_trigger/);
});

sandboxed("a command's time is limited", async () => {
  const { shown } = await outputsOf(() => ["sleep 600"], ["--timeout", "3"]);
  expect(shown).toEqual(["[Ended after 3 seconds.]"]);
});

sandboxed("a command's output is limited, and names no folder of the trial's", async () => {
  const { shown } = await outputsOf(() => ["yes", "seq 100000", "pwd; exit 3"]);
  expect(shown[0]).toMatch(/\[Ended for printing too much\.\]$/);
  expect(shown[1]).toMatch(/^1\n2\n.*left out.*\n100000$/s);
  expect(Math.max(...shown.map(({ length }) => length))).toBeLessThan(16_200);
  expect(shown[2]).toBe(".\n[Exit code 3]");
});

test.skipIf(process.platform !== "linux").for([
  [{}, /bwrap is not on PATH/],
  [{ bwrap: "#!/bin/sh\necho 'No permissions to create a namespace' >&2; exit 1" }, /No permissions to create/],
] as const)("with no working sandbox, --shell refuses and says what to install (%#)", async ([programs, cause]) => {
  const server = await startScriptedServer(() => ({ text: "Done." }));
  const { code, stderr } = await runCli(["bench", "--shell", "--model", "compat:m", "--base-url", server.baseUrl], {
    cwd: plantedLibrary(),
    env: { PATH: toolFolder(programs, []) },
  });
  expect(stderr).toMatch(cause);
  expect(stderr).toContain("apt install bubblewrap");
  expect([code, server.calls.length]).toEqual([2, 0]);
});
