// Runs bench, add and list in an empty folder against a scripted server, and saves the bytecode that V8 compiled on the way.
import { writeFileSync } from "node:fs";
import { withModelServer } from "../benchmarks/model-server.mjs";
import { writeSkill, writeSuite } from "../benchmarks/support.mjs";
import { cachePath, entries, script } from "../dist/load.js";

await withModelServer({ delayMs: 0 }, async ({ baseUrl }) => {
  writeSuite(writeSkill(".", 1), 1, 3);
  const bench = ["bench", "--model", "compat:m", "--base-url", baseUrl, "--runs", "1"];
  for (const args of [bench, bench, ["add", "."], ["list"]]) {
    if ((await entries.cli().main(args)) !== 0) throw new Error(`skillgauge ${args.join(" ")} failed.`);
  }
});
writeFileSync(cachePath, script.createCachedData());
