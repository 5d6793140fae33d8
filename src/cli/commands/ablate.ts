import { type Command, Option } from "commander";
import { writeFileAtomic } from "../../core/files.ts";
import type { AblateOptions } from "../../experiments/ablation/ablate.ts";
import { EXIT, type ExitCode, type Finish } from "../exit.ts";
import { addGrantOptions, type GrantOptions, grantsFrom } from "../grant-options.ts";
import {
  addProfileOptions,
  addSessionOptions,
  decimal,
  repeated,
  type SessionFlags,
  wholeNumber,
  withTerminal,
} from "../session-options.ts";
import { note, noteFailure, print, printJson } from "../terminal.ts";
import { reportEnding } from "../views/ending.ts";

type Flags = AblateOptions & SessionFlags & GrantOptions & { html?: string };

export function registerAblate(program: Command, finish: Finish): void {
  const command = program
    .command("ablate")
    .description("find which sections of a skill do the work")
    .argument("<skill>", "a skill's folder, id or name");
  addProfileOptions(command)
    .option("--runs <n>", "runs of each task in each arm (default: 3)", wholeNumber(1, 99))
    .option("--task <id>", "run only this task, by id or number; repeatable", repeated)
    .option("--margin <points>", "the largest difference that counts as spare (default: 15)", decimal(0.1, 100))
    .addOption(new Option("--write", "apply the cut that passed its test, and print its diff").conflicts("dryRun"))
    .addOption(new Option("--html <file>", "also write the skill's text, coloured by verdict").conflicts("dryRun"))
    .option("--dry-run", "print the arms, the calls and the price; call nothing");
  addGrantOptions(addSessionOptions(command)).action(async (target: string, flags: Flags) =>
    finish(await run(target, flags)),
  );
}

async function run(target: string, flags: Flags): Promise<ExitCode> {
  const { html, out } = flags;
  if (html) await (await import("../report-paths.ts")).checkReportPaths({ html }, [target], out);
  const { ablate } = await import("../../experiments/ablation/ablate.ts");
  const ablation = await withTerminal(flags, (options) => ablate(target, { ...options, grants: grantsFrom(flags) }));
  const { report } = ablation;
  if (html) {
    writeFileAtomic(html, (await import("../views/ablate-page.ts")).ablationPage(ablation));
    note(`Wrote ${html}.`);
  }
  if (flags.json) printJson(report);
  else print((await import("../views/ablate.ts")).ablationView(report));
  if (!report.not_written) return reportEnding(report);
  noteFailure("error", report.not_written.message);
  return report.not_written.code === "disk-full" ? EXIT.incomplete : EXIT.usage;
}
