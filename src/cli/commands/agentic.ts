import { type Command, Option } from "commander";
import type { AgenticOptions } from "../../experiments/agentic/agentic.ts";
import { EXIT, type ExitCode, type Finish } from "../exit.ts";
import { addGrantOptions, type GrantOptions, grantsFrom } from "../grant-options.ts";
import {
  addModelOptions,
  addSessionOptions,
  type SessionFlags,
  wholeNumber,
  withTerminal,
} from "../session-options.ts";

type Flags = AgenticOptions & SessionFlags & GrantOptions;

export function registerAgentic(program: Command, finish: Finish): void {
  const command = program
    .command("agentic")
    .description("score models on tool use")
    .argument("[path]", "the library whose tool skills and lock are used", ".");
  addModelOptions(command, {
    model: "a model to score, named as for bench (repeatable)",
    baseUrl: "the server of compat: models",
    parse: addModels,
  })
    .addOption(
      new Option("--mode <mode>", "JSON plans or native tool calls").choices(["plan", "native"]).default("plan"),
    )
    .option("--tasks <file>", "your own tasks, or a BFCL file (default: the shipped tasks)")
    .option("--limit <n>", "use only the first n tasks", wholeNumber(1))
    .option("--runs <n>", "runs of each task", wholeNumber(1, 100), 1)
    .option("--dry-run", "print the most calls that the run would make; call nothing");
  addGrantOptions(addSessionOptions(command)).action(async (path: string, flags: Flags) => {
    const { agentic } = await import("../../experiments/agentic/agentic.ts");
    const { printAgentic } = await import("../views/agentic.ts");
    const report = await withTerminal(flags, (options) => agentic(path, { ...options, grants: grantsFrom(flags) }));
    printAgentic(report, flags);
    finish(exitCode(report.models.flatMap(({ errors }) => errors.map(({ code }) => code))));
  });
}

function exitCode(errors: string[]): ExitCode {
  if (errors.includes("interrupted")) return EXIT.interrupted;
  if (errors.includes("unknown-model")) return EXIT.usage;
  return errors.length > 0 ? EXIT.incomplete : EXIT.done;
}

function addModels(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(/,\s*(?=[a-z]+:)/)];
}
