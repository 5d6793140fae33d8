// `npm start`: measures one starter skill on the embedded model, cut down to suit a CPU, and shows the leaderboard.
// Arguments go on to `bench`, as in `npm start -- --model ollama:qwen3`.
import { spawnSync } from "node:child_process";

const INCOMPLETE = 3;
const CUT_DOWN = ["--runs", "1", "--max-tasks", "6", "--max-prompts", "6"];

function skillgauge(...args) {
  console.error(`\n$ skillgauge ${args.join(" ")}`);
  return spawnSync(process.execPath, ["dist/cli.js", ...args], { stdio: "inherit" }).status ?? 1;
}

const measured = skillgauge(
  "bench",
  "skills/coding/commit-messages",
  ...CUT_DOWN,
  "--fallback-to-checks",
  ...process.argv.slice(2),
);
// After an incomplete run the leaderboard still shows what was measured, and why the rest was not.
const shown = measured === 0 || measured === INCOMPLETE ? skillgauge("catalog") || skillgauge("site", "--open") : 0;
process.exitCode = measured || shown;
