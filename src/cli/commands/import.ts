import type { Command } from "commander";
import type { ImportOptions } from "../../experiments/import/import.ts";
import { EXIT, type ExitCode, type Finish } from "../exit.ts";
import {
  addSessionOptions,
  decimal,
  graderOption,
  type SessionFlags,
  tokenPrice,
  wholeNumber,
  withTerminal,
} from "../session-options.ts";
import { noteFailure, print, printJson, warn } from "../terminal.ts";
import { reportEnding } from "../views/ending.ts";

type Flags = ImportOptions & SessionFlags;

export function registerImport(program: Command, finish: Finish): void {
  const command = program
    .command("import")
    .description("turn results that skill-creator or a tool like it recorded into measurements")
    .argument("<path>", "a workspace, or a folder above one")
    .option("--skill <skill>", "the skill that the results are for, by path, id or name")
    .option("--iteration <n>", "the iteration to import (default: the latest)", wholeNumber(0))
    .option(
      "--margin <points>",
      "the largest difference on the suite that counts as the same (default: 15)",
      decimal(0.1, 100),
    )
    .option("--judge <model>", "have this model grade the recorded answers, instead of using their grades")
    .addOption(graderOption("with --judge: compare answers in pairs (default), or grade each on every criterion"))
    .option("--judge-base-url <url>", "the judge's server")
    .option("--judge-price <in,out>", "the judge's price, in dollars per million tokens", tokenPrice)
    .option("--base-url <url>", "the same as --judge-base-url")
    .option("--price <in,out>", "the same as --judge-price", tokenPrice)
    .option("--command <line>", "the program behind agent:command");
  addSessionOptions(command).action(async (path: string, flags: Flags) => finish(await run(path, flags)));
}

async function run(path: string, flags: Flags): Promise<ExitCode> {
  const { importResults } = await import("../../experiments/import/import.ts");
  const { importView, skippedLines } = await import("../views/import.ts");
  const report = await withTerminal(flags, (session) => importResults(path, { ...flags, ...session }));
  if (flags.json) {
    printJson(report);
    for (const line of skippedLines(report.skipped)) warn(`Skipped ${line}`);
    for (const { id, warnings } of report.skills) for (const warning of warnings) warn(`${id}: ${warning}`);
  } else print(importView(report));
  if (report.status !== "empty")
    return reportEnding({ ...report, errors: report.skills.flatMap(({ errors }) => errors) });
  const hint = report.skipped.some(({ code }) => code === "no-skill")
    ? "Name the skill that the results are for with --skill PATH."
    : "A task needs a graded answer with the skill and one without it.";
  noteFailure("error", `Nothing in ${path} could be imported.`, hint);
  return EXIT.usage;
}
