// What a trial in a real agent costs beyond the agent's own time. Run `npm run build` first.
// The agent is a shell script that prints Claude Code's events at once. Its own time is measured by starting it
// directly; all else that `bench` takes, one trial at a time, is overhead: planning, folders, the store, the kill.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { bench } from "../dist/index.js";

const TRIALS = 100;
const ROUNDS = 3;
const LIMIT_MS = 100;

const root = mkdtempSync(join(tmpdir(), "skillgauge-benchmark-"));
function write(path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content, { mode: 0o755 });
}

const print = (event) => `echo '${JSON.stringify(event)}'`;
const activate = (skill) => [
  print({
    type: "assistant",
    message: { id: skill, content: [{ type: "tool_use", id: skill, name: "Skill", input: { skill } }] },
  }),
  print({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: skill }] } }),
];
const agent = [
  "#!/bin/sh",
  '[ "$1" = --version ] && echo 1.0.0 && exit',
  ...activate("bicycle-repair"),
  ...activate("subject"),
  "echo done > out.txt",
  print({ type: "result", subtype: "success", result: "Done." }),
];
const numbered = (word) => Array.from({ length: TRIALS / 2 }, (_, index) => `${word} ${index}`);
write("bin/claude", `${agent.join("\n")}\n`);
write("subject/SKILL.md", "---\nname: subject\ndescription: A skill to time.\n---\n\nBe exact.\n");
for (let index = 0; index < 20; index++) write(`subject/references/${index}.md`, "Some text.\n".repeat(500));
write(
  "subject/benchmarks/prompts.json",
  JSON.stringify({
    should_trigger: numbered("Yes"),
    should_not_trigger: numbered("No"),
    tasks: numbered("Task").map((prompt) => ({ prompt, checks: [{ type: "file_exists", path: "out.txt" }] })),
  }),
);
const bwrap = spawnSync("sh", ["-c", "command -v bwrap"], { encoding: "utf8" }).stdout.trim();
if (bwrap) symlinkSync(bwrap, join(root, "bin/bwrap"));
const env = { PATH: join(root, "bin"), ANTHROPIC_API_KEY: "none" };

async function overhead(options) {
  let start = performance.now();
  for (let index = 0; index < TRIALS; index++) spawnSync(join(root, "bin/claude"), { cwd: root, env });
  const own = (performance.now() - start) / TRIALS;
  start = performance.now();
  const { status, calls } = await bench(join(root, "subject"), {
    ...{ runner: "claude-code", judge: "none", runs: 1, concurrency: 1, env, out: mkdtempSync(join(root, "out-")) },
    ...options,
  });
  if (status !== "complete" || calls.made < TRIALS)
    throw new Error(`The run was ${status} after ${calls.made} trials.`);
  return (performance.now() - start) / calls.made - own;
}

const cases = {
  "trigger, 11 skills": { only: "trigger" },
  "answer, a skill of 21 files": { only: "uplift" },
  ...((bwrap || process.platform === "darwin") && { "answer, with --shell": { only: "uplift", shell: true } }),
};
try {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`);
  for (const [name, options] of Object.entries(cases)) {
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push(await overhead(options));
    const median = rounds.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)];
    console.log(`${name.padEnd(30)} ${median.toFixed(1)} ms a trial (median of ${ROUNDS} runs of ${TRIALS})`);
    if (median >= LIMIT_MS) process.exitCode = 1;
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
