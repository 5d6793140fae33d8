import type { Command } from "commander";
import type { RemoveReport } from "../../install/remove.ts";
import type { Finish } from "../exit.ts";
import {
  addSelectionOptions,
  interruptible,
  reportRefusals,
  type SelectionFlags,
  selectionOf,
} from "../install-options.ts";
import { NEWLINE, print, printJson, warn } from "../terminal.ts";

type Flags = SelectionFlags & { force?: boolean; dryRun?: boolean };

const KINDS = { folder: "", link: "the link ", entry: "the lock's entry for " };

export function registerRemove(program: Command, finish: Finish): void {
  const command = program
    .command("remove")
    .description("delete skills that add installed; of a linked skill, only the link")
    .argument("<name...>", "the skills, by name or path: the project's copies, or else the user's")
    .option("--force", "also delete an edited skill, or a folder that add did not install")
    .option("--dry-run", "show what would be deleted");
  addSelectionOptions(command).action(async (names: string[], flags: Flags) => {
    const { remove } = await import("../../install/remove.ts");
    const report = await interruptible((signal) => remove(names, { ...flags, ...selectionOf(flags), signal, warn }));
    if (flags.json) printJson(report);
    else if (report.ok) print(removeView(report));
    finish(reportRefusals(report, "Nothing was removed."));
  });
}

function removeView({ skills, dry_run: dryRun }: RemoveReport): string {
  const verb = dryRun ? "Would remove" : "Removed";
  return skills
    .map(({ kind, path, link_target: target }) => `${verb} ${KINDS[kind]}${path}${target ? ` (to ${target})` : ""}`)
    .join(NEWLINE);
}
