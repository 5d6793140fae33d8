// Runs bench, add and list on a throwaway skill and a scripted server, and saves the bytecode that V8 compiled on the way.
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
    Object.assign(process.env, { HOME: root, USERPROFILE: root });
    const cwd = process.cwd();
    process.chdir(root);
    await entries.cli().main(["add", root]);
    await entries.cli().main(["list"]);
    process.chdir(cwd);
  }),
);
writeFileSync(cachePath, script.createCachedData());
