import type { Command } from "commander";
import { plural } from "../../core/text.ts";
import { interruptSignal } from "../exit.ts";
import { addGrantOptions, type GrantOptions, grantsFrom } from "../grant-options.ts";
import { Progress } from "../progress.ts";
import { repeated, wholeNumber } from "../session-options.ts";
import { print, printJson } from "../terminal.ts";

interface Flags extends GrantOptions {
  queue: string;
  concurrency: number;
  allowServer?: string[];
  header?: string[];
  allowShell?: boolean;
  allowSetupNetwork?: boolean;
  allowAgents?: boolean;
  command?: string;
  json?: boolean;
}

export function registerWorker(program: Command): void {
  const command = program
    .command("worker")
    .description("perform trials for `bench --queue`, with this machine's keys, until stopped")
    .requiredOption("--queue <url>", "the Redis server, as redis://HOST:PORT")
    .option("--concurrency <n>", "trials at once", wholeNumber(1, 1024), 8)
    .option(
      "--allow-server <[prefix=]url>",
      "let runs send that prefix's key (default: compat) to this address (repeatable)",
      repeated,
    )
    .option("--header <line>", 'send "Name: value" to the first --allow-server (repeatable)', repeated)
    .option("--allow-shell", "let runs execute commands in the sandbox")
    .option("--allow-setup-network", "let runs give their tasks' set-ups the network")
    .option("--allow-agents", "let runs start the real agents on PATH")
    .option("--command <line>", "the command line for runs with --runner command");
  addGrantOptions(command).option("--json", "print one JSON document on stopping").action(run);
}

async function run(flags: Flags): Promise<void> {
  const { queue, concurrency, allowServer = [], allowShell = false, allowAgents = false, command, header } = flags;
  const { runWorker } = await import("../../engine/queue/worker.ts");
  const progress = new Progress();
  const trials = await runWorker({
    queue,
    concurrency,
    env: process.env,
    signal: interruptSignal(),
    permissions: {
      servers: allowServer,
      header,
      shell: allowShell,
      setupNetwork: flags.allowSetupNetwork,
      agents: allowAgents,
      command,
      grants: grantsFrom(flags),
    },
    emit: (event) => progress.handle(event),
  }).finally(() => progress.stop());
  if (flags.json) printJson({ schema_version: 1, trials });
  else print(`Performed ${plural(trials, "trial")}.`);
}
