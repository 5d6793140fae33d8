import type { Command } from "commander";
import type { CatalogOptions } from "../catalog/catalog.ts";

export type CatalogFlags = Pick<CatalogOptions, "model" | "judge" | "runner" | "out" | "installs">;

/** The flags that say which catalog is meant. */
export function addCatalogOptions(command: Command): Command {
  return command
    .option("--model <model>", "rank on this model's measurements (default: the library's profile)")
    .option("--judge <model>", "rank on this judge's measurements")
    .option("--runner <name>", "rank on this runner's measurements")
    .option("--out <dir>", "read measurements from here, and write here, instead of in the library");
}
