import { type Command, Option } from "commander";
import type { TuneOptions } from "../../authoring/tune/tune.ts";
import { EXIT, type Finish } from "../exit.ts";
import {
  addModelOptions,
  addSessionOptions,
  type SessionFlags,
  tokenPrice,
  wholeNumber,
  withTerminal,
} from "../session-options.ts";
import { noteFailure, print, printJson } from "../terminal.ts";
import { reportEnding } from "../views/ending.ts";

export function registerTune(program: Command, finish: Finish): void {
  const command = program
    .command("tune")
    .description("improve a description's trigger accuracy")
    .argument("<skill>", "a skill's folder, id or name");
  addModelOptions(command)
    .option("--runner <name>", "what performs the trials (default: builtin)")
    .option("--writer <model>", "the model that writes the candidates (default: the model)")
    .option("--writer-base-url <url>", "the writer's server")
    .option("--writer-price <in,out>", "the writer's price, in dollars per million tokens", tokenPrice)
    .option("--train <file>", "practice prompts, in any suite format (default: the model drafts them)")
    .addOption(
      new Option("--prompts <n>", "practice prompts to draft on each side (default: 20)")
        .argParser(wholeNumber(2, 500))
        .conflicts("train"),
    )
    .option("--rounds <n>", "rounds of rewriting (default: 2)", wholeNumber(1, 20))
    .option("--candidates <n>", "descriptions written in each round (default: 3)", wholeNumber(1, 20))
    .option("--runs <n>", "runs of each prompt (default: 3)", wholeNumber(1, 99))
    .option("--write", "put the winner in the skill file")
    .option("--dry-run", "print the most calls that the run would make; call nothing");
  addSessionOptions(command).action(async (target: string, flags: TuneOptions & SessionFlags) => {
    const { tune } = await import("../../authoring/tune/tune.ts");
    const report = await withTerminal(flags, (options) => tune(target, options));
    if (flags.json) printJson(report);
    else print((await import("../views/tune.ts")).tuneView(report));
    const refusal = report.status === "complete" && report.not_written?.code !== "worse-on-suite" && report.not_written;
    if (refusal) noteFailure("error", refusal.message);
    finish(refusal ? EXIT.usage : reportEnding(report));
  });
}
