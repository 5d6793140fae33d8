#!/usr/bin/env node
import { packageVersion } from "../core/package.ts";

const args = process.argv.slice(2);

// `--version` is answered before anything heavy is loaded.
if (args.length === 1 && (args[0] === "--version" || args[0] === "-V")) {
  process.stdout.write(`${packageVersion()}\n`);
} else {
  const { main } = await import("./program.ts");
  process.exitCode = await main(args);
}
