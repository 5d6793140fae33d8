import { type Command, Option } from "commander";
import type { Finish } from "../exit.ts";
import { addGrantOptions } from "../grant-options.ts";

export function registerTools(program: Command, finish: Finish): void {
  const tools = program.command("tools").description("list, run, lock, verify and serve tool skills");
  const work = (): Promise<typeof import("../tools-actions.ts")> => import("../tools-actions.ts");
  const subcommand = (usage: string, description: string): Command =>
    tools
      .command(usage)
      .description(description)
      .option("--out <dir>", "the folder of modellens.lock (default: the current one)");
  const executing = (command: Command): Command =>
    addGrantOptions(command.option("--dir <dir>", "the only folder that the tools may touch", "."));
  const json = (command: Command): Command => command.option("--json", "print one JSON document");

  json(subcommand("list", "show each tool skill with its version")).action(async (flags) => (await work()).list(flags));

  json(executing(subcommand("run", "call one tool skill")))
    .argument("<name>", "the tool skill")
    .argument("[input]", "the input as a JSON object, or - to read it from stdin")
    .option("--input <json>", "the same, as a flag")
    .action(async (name, input, flags) => finish(await (await work()).run(name, input ?? flags.input ?? "{}", flags)));

  json(subcommand("lock", "write modellens.lock"))
    .addOption(new Option("--mode <mode>", "what a mismatch does").choices(["strict", "warn", "ignore"]))
    .action(async (flags) => finish(await (await work()).lock(flags)));

  json(subcommand("verify", "compare the tool skills with modellens.lock")).action(async (flags) =>
    finish(await (await work()).verify(flags)),
  );

  executing(subcommand("mcp", "serve the tool skills over MCP on stdio")).action(async (flags) =>
    (await work()).mcp(flags),
  );
}
