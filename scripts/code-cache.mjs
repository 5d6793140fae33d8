// Runs bench twice on a throwaway skill and a scripted server, and saves the bytecode that V8 compiled on the way.
import { writeFileSync } from "node:fs";
import { withModelServer } from "../benchmarks/model-server.mjs";
import { withScratch, writeSkill, writeSuite } from "../benchmarks/support.mjs";
import { cachePath, entries, script } from "../dist/load.js";

await withScratch((root) =>
  withModelServer({ delayMs: 0 }, async ({ baseUrl }) => {
    writeSuite(writeSkill(root, 1), 1, 3);
    const args = ["bench", root, "--out", root, "--model", "compat:m", "--base-url", baseUrl, "--runs", "1"];
    await entries.cli().main(args);
    await entries.cli().main(args);
  }),
);
writeFileSync(cachePath, script.createCachedData());
