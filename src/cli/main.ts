#!/usr/bin/env node
import { packageVersion } from "../core/package.ts";

const args = process.argv.slice(2);

// `--version` is answered before anything heavy is loaded.
if (args.length === 1 && (args[0] === "--version" || args[0] === "-V")) {
  process.stdout.write(`${packageVersion()}\n`);
} else {
  const { entries } = await import("./bundle.ts");
  process.exitCode = await entries.cli().main(args);
}
