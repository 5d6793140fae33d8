import { Command, CommanderError } from "commander";
import { codeOf, linesOf, messageOf, SkillgaugeError } from "../core/errors.ts";
import { packageVersion } from "../core/package.ts";
import { registerAblate } from "./commands/ablate.ts";
import { registerAdd } from "./commands/add.ts";
import { registerAgentic } from "./commands/agentic.ts";
import { registerAudit } from "./commands/audit.ts";
import { registerBench } from "./commands/bench.ts";
import { registerCatalog } from "./commands/catalog.ts";
import { registerCheck } from "./commands/check.ts";
import { registerDraft } from "./commands/draft.ts";
import { registerImport } from "./commands/import.ts";
import { registerList } from "./commands/list.ts";
import { registerRemove } from "./commands/remove.ts";
import { registerServe } from "./commands/serve.ts";
import { registerSite } from "./commands/site.ts";
import { registerTools } from "./commands/tools.ts";
import { registerTune } from "./commands/tune.ts";
import { registerUpdate } from "./commands/update.ts";
import { registerVerify } from "./commands/verify.ts";
import { registerWorker } from "./commands/worker.ts";
import { EXIT, type ExitCode, type Finish } from "./exit.ts";
import { addHelp } from "./help.ts";
import { NEWLINE, note, noteFailure, printJson } from "./terminal.ts";

/** Each declares its flags at once, and imports what does the work only when it runs. */
const COMMANDS: ((program: Command, finish: Finish) => void)[] = [
  registerCheck,
  registerDraft,
  registerBench,
  registerAblate,
  registerTune,
  registerImport,
  registerCatalog,
  registerSite,
  registerServe,
  registerWorker,
  registerList,
  registerAdd,
  registerUpdate,
  registerRemove,
  registerVerify,
  registerAudit,
  registerAgentic,
  registerTools,
];

const ERROR_EXITS: Record<string, ExitCode> = {
  interrupted: EXIT.interrupted,
  "disk-full": EXIT.incomplete,
  incomplete: EXIT.incomplete,
};

export function createProgram(finish: Finish): Command {
  const program = new Command("skillgauge")
    .description("Measure whether an Agent Skill helps, rank a library on the result, and install what was measured.")
    .version(packageVersion())
    .showHelpAfterError("Add --help to see the usage.")
    .configureOutput({ outputError: (text) => note(text.trimEnd().replace(/\n(?=\(Did you mean)/, NEWLINE)) })
    .exitOverride();
  for (const register of COMMANDS) register(program, finish);
  addHelp(program);
  return program;
}

export async function main(args: string[]): Promise<ExitCode> {
  // A reader such as `head` may close the pipe early.
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") throw error;
  });
  let exitCode: ExitCode = EXIT.done;
  const program = createProgram((code) => {
    exitCode = code;
  });
  try {
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
    return report(error, args.includes("--json"));
  }
}

function report(error: unknown, json: boolean): ExitCode {
  const bug = "If this looks like a bug, rerun with SKILLGAUGE_DEBUG=1 and report the trace.";
  const known = error instanceof SkillgaugeError ? error : new SkillgaugeError("unexpected", messageOf(error), bug);
  const { code, message, hint } = known;
  noteFailure("error", ...linesOf(known));
  if (process.env.SKILLGAUGE_DEBUG && error instanceof Error)
    note((error.stack ?? "").replace(/\n(?= {4}at )/g, NEWLINE));
  if (json) printJson({ schema_version: 1, error: { code, message, hint } });
  return ERROR_EXITS[code] ?? EXIT.usage;
}
