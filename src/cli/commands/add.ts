import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { SkillgaugeError } from "../../core/errors.ts";
import type { AddOptions, AddReport, InstallOptions } from "../../install/add.ts";
import { skillsFolder } from "../../install/agents.ts";
import type { ExitCode, Finish } from "../exit.ts";
import {
  agentOption,
  interruptible,
  minTierOption,
  reportRefusals,
  type SelectionFlags,
  selectionOf,
  surroundings,
} from "../install-options.ts";
import { confirm, note, print, printJson, warn } from "../terminal.ts";

type Flags = Pick<AddOptions, "all" | "minTier" | "force" | "dryRun"> & SelectionFlags;

export function registerAdd(program: Command, finish: Finish): void {
  program
    .command("add")
    .description("install skills exactly as they were measured, or restore those in the lock; runs nothing")
    .argument(
      "[source]",
      "a site's address, a git URL (with an optional #REF) or a folder (default: what the lock names)",
    )
    .argument("[name...]", "the skills, by id or name (default: the source's only one)")
    .addOption(agentOption("install for this agent (repeatable; default: claude-code)"))
    .option("-g, --global", "install for the user, not in this project")
    .addOption(new Option("--dest <dir>", "install into DIR/name instead").conflicts(["agent", "global"]))
    .option("--all", "install every skill of the source that is not marked internal")
    .addOption(minTierOption())
    .option("--force", "replace local edits, or anything else that is in the skill's folder")
    .option("--dry-run", "show the figures and the hints, and install nothing")
    .option("--json", "print one JSON document")
    .action(async (source: string | undefined, names: string[], flags: Flags) =>
      finish(await run(source, names, flags)),
    );
}

async function run(source: string | undefined, names: string[], flags: Flags): Promise<ExitCode> {
  if (flags.all && (names.length > 0 || source === undefined))
    throw new SkillgaugeError("bad-option", "--all takes a source and no names.", "Give either names or --all.");
  const { addView, restoreView, showReview } = await import("../views/add.ts");
  const report = await interruptible(async (signal) => {
    const options = { ...flags, ...surroundings(), signal, warn, confirm, onReview: showReview };
    if (source !== undefined) return install(source, names, flags, options);
    return (await import("../../install/restore.ts")).restore({ ...options, ...selectionOf(flags) });
  }, "Nothing was installed.");
  if (flags.json) printJson(report);
  else if (source !== undefined) print(addView(report));
  else if (report.ok) print(restoreView(report));
  if (report.ok && source !== undefined && !flags.agent && flags.dest === undefined)
    note("That is Claude Code's folder; --agent NAME picks another.");
  return reportRefusals(report, "Nothing was installed.");
}

async function install(source: string, names: string[], flags: Flags, options: InstallOptions): Promise<AddReport> {
  const { add } = await import("../../install/add.ts");
  const scope = flags.global ? "user" : "project";
  const agents = flags.agent ?? ["claude-code"];
  const folders =
    flags.dest === undefined
      ? [...new Set(agents.map((agent) => skillsFolder(agent, scope, options)))]
      : [resolve(flags.dest)];
  return add(source, names, { ...options, all: flags.all, scope, folders });
}
