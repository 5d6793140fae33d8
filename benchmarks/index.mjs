// `npm run benchmark [-- NAME…]`: every speed figure in docs/contributing.md. It exits 1 if a target is missed.
import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { measureCost } from "./cost.mjs";
import { measureEmbedded } from "./embedded.mjs";
import { measureExtremes, measureGrowth, measureHarness } from "./harness.mjs";
import { measureLibrary } from "./library.mjs";
import { measureQueue } from "./queue.mjs";
import { measureResults } from "./results.mjs";
import { measureRivals } from "./rivals.mjs";

/** These give rows of ratios. */
const TABLES = {
  harness: measureHarness,
  rivals: measureRivals,
  extremes: measureExtremes,
  cost: measureCost,
  embedded: measureEmbedded,
  results: measureResults,
  growth: measureGrowth,
  library: measureLibrary,
  queue: measureQueue,
};
/** These run in a process of their own, and print their figures. */
const SCRIPTS = ["tools", "agents", "site", "serve"];

const known = [...Object.keys(TABLES), ...SCRIPTS];
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
if (names.some((name) => !known.includes(name))) {
  console.error(`Name any of: ${known.join(", ")}.`);
  process.exit(2);
}

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, ${process.platform}`);
for (const name of names) {
  console.log(`\n## ${name}\n`);
  if (SCRIPTS.includes(name)) {
    const script = fileURLToPath(new URL(`${name}.mjs`, import.meta.url));
    if (spawnSync(process.execPath, [script], { stdio: "inherit" }).status !== 0) process.exitCode = 1;
    continue;
  }
  const rows = await TABLES[name]().catch((error) => {
    console.error(`Not measured: ${error.message}`);
    process.exitCode = 1;
    return [];
  });
  for (const { work, figure, target, met, detail } of rows) {
    console.log(`| ${work} | ${figure}${met ? "" : " (missed)"} | ${target} | ${detail} |`);
    if (!met) process.exitCode = 1;
  }
}
