// `npm start`: shows the starter library's leaderboard, then measures one of its skills live on the embedded model.
// Arguments go on to `bench`, as in `npm start -- --against self`.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

function skillgauge(shown, ...more) {
  console.error(`\n$ skillgauge ${shown.join(" ")}`);
  return spawnSync(process.execPath, ["dist/cli.js", ...shown, ...more], { stdio: "inherit" }).status ?? 1;
}

// An empty output folder has no measurement and no stored reply, so the run is live, and it replaces nothing in the clone.
const out = mkdtempSync(join(tmpdir(), "skillgauge-demo-"));
const bench = ["bench", "skills/writing/shift-log", "--model", "local:smollm2-360m", "--judge", "none"];
process.exitCode = skillgauge(["catalog"]) || skillgauge([...bench, ...process.argv.slice(2)], "--out", out);
rmSync(out, { recursive: true, force: true });
