import type { Command } from "commander";
import type { CatalogOptions } from "../catalog/catalog.ts";
import { graderOption } from "./session-options.ts";

export type CatalogFlags = Pick<CatalogOptions, "model" | "judge" | "grader" | "runner" | "out" | "installs">;

/** A command that works on a catalog, with the argument and the flags that say which is meant. */
export function catalogCommand(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument("[path]", "the library, or a part of it", ".")
    .option("--model <model>", "rank on this model's measurements (default: the library's profile)")
    .option("--judge <model>", "rank on this judge's measurements")
    .addOption(graderOption("rank on this grader's measurements"))
    .option("--runner <name>", "rank on this runner's measurements")
    .option("--out <dir>", "read measurements from here, and write here, instead of in the library");
}
