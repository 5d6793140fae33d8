import type { Command } from "commander";
import type { InstallOptions } from "../../install/add.ts";
import type { Finish } from "../exit.ts";
import {
  addSelectionOptions,
  interruptible,
  minTierOption,
  reportRefusals,
  type SelectionFlags,
  selectionOf,
} from "../install-options.ts";
import { confirm, print, printJson, warn } from "../terminal.ts";

type Flags = Pick<InstallOptions, "minTier" | "force" | "dryRun"> & SelectionFlags;

export function registerUpdate(program: Command, finish: Finish): void {
  const command = program
    .command("update")
    .description("bring installed skills up to date, and show what changed in their files and figures")
    .argument("[name...]", "the skills, by name or path (default: all that add installed)")
    .option("--dry-run", "show every changed line, and change nothing")
    .addOption(minTierOption())
    .option("--force", "replace local edits");
  addSelectionOptions(command).action(async (names: string[], flags: Flags) => {
    const { update } = await import("../../install/update.ts");
    const { showReview } = await import("../views/add.ts");
    const { updateView, updateEnding } = await import("../views/update.ts");
    const report = await interruptible((signal) =>
      update(names, { ...flags, ...selectionOf(flags), signal, warn, confirm, onReview: showReview }),
    );
    if (flags.json) printJson(report);
    else print(updateView(report));
    finish(reportRefusals(report, updateEnding(report)));
  });
}
