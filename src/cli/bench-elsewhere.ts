import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { badOption } from "../core/errors.ts";
import type { BenchOptions } from "../experiments/bench/options.ts";
import type { BenchReport } from "../experiments/bench/report.ts";
import { type AgentName, agentNamed } from "../install/agents.ts";
import type { ExitCode } from "./exit.ts";
import { agentOption, interruptible, surroundings } from "./install-options.ts";
import { repeated } from "./session-options.ts";
import { note, warn } from "./terminal.ts";

/** `bench` on skills that are in no library of the user's: a source's, or the installed ones. */
export interface ElsewhereFlags extends BenchOptions {
  skill?: string[];
  installed?: boolean;
  agent?: AgentName[];
  draft?: boolean;
  open?: boolean;
  html?: string;
  /** In place of the next steps for a skill's author. */
  steps?: (report: BenchReport) => string;
  /** The replies are deleted at the end. */
  unkept?: boolean;
}

type Run<Flags> = (paths: string[], flags: Flags) => Promise<ExitCode>;

const ADDRESS = /^[a-z+]+:\/\/|^[\w.-]+@[\w.-]+:|\.git\/?(#.*)?$/i;

export function addElsewhereOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--skill <name>", "try this skill of a source, as add takes them, and keep nothing; repeatable")
        .argParser(repeated)
        .conflicts("changed"),
    )
    .addOption(
      new Option("--installed", "measure the triggers of the installed skills, among each other").conflicts([
        "skill",
        "changed",
        "against",
        "task",
      ]),
    )
    .addOption(agentOption("with --installed, whose skills"));
}

export function benchAnywhere<Flags extends ElsewhereFlags>(
  paths: string[],
  flags: Flags,
  run: Run<Flags>,
): Promise<ExitCode> {
  if (flags.installed) return benchInstalled(paths, flags, run);
  if (flags.agent) throw badOption("--agent goes with --installed.", "To measure in a real agent, give --runner.");
  const isAddress = (path: string): boolean =>
    ADDRESS.test(path) && (!existsSync(path) || existsSync(resolve(path, "HEAD")));
  return flags.skill || paths.some(isAddress) ? benchSource(paths, flags, run) : run(paths, flags);
}

async function benchSource<Flags extends ElsewhereFlags>(
  paths: string[],
  flags: Flags,
  run: Run<Flags>,
): Promise<ExitCode> {
  const [address, other] = paths;
  if (address === undefined || other !== undefined)
    throw badOption(
      "A skill is tried from one source.",
      "Write it as: skillgauge bench SOURCE --skill NAME --suite FILE",
    );
  if (flags.open && !flags.html && !flags.out)
    throw badOption("--open needs a page that stays, and trying a skill keeps nothing.", "Add --html FILE.");
  const { withSourceSkills } = await import("../install/try-source.ts");
  const { showReview } = await import("./views/add.ts");
  const { triedSteps } = await import("./views/tried.ts");
  const names = flags.skill ?? [];
  const ownSuite = flags.suite === undefined && !flags.draft;
  return interruptible((signal) =>
    withSourceSkills(address, names, { ...surroundings(), signal, warn, ownSuite, onReview: showReview }, (staged) => {
      const steps = (report: BenchReport): string => triedSteps(report, address, names);
      return run(staged.paths, { ...flags, out: flags.out ?? staged.out, unkept: flags.out === undefined, steps });
    }),
  );
}

async function benchInstalled<Flags extends ElsewhereFlags>(
  names: string[],
  flags: Flags,
  run: Run<Flags>,
): Promise<ExitCode> {
  if (flags.only === "uplift")
    throw badOption(
      "--installed measures triggers only.",
      "For uplift, run: skillgauge bench FOLDER --skill NAME --suite FILE",
    );
  if (flags.suite !== undefined && names.length !== 1)
    throw badOption("A suite is for one skill.", "Name it: skillgauge bench --installed NAME --suite FILE");
  if (flags.agent && flags.agent.length > 1) throw badOption("--installed takes one agent.", "Run it once for each.");
  const { withInstalledSkills } = await import("../install/try-installed.ts");
  const { collisionSteps } = await import("./views/tried.ts");
  const runner = agentNamed(flags.runner ?? "");
  const options = {
    ...surroundings(),
    agents: flags.agent ?? (runner && [runner]),
    out: flags.out && resolve(flags.out),
    prompts: flags.suite !== undefined ? "file" : flags.draft ? "draft" : "own",
  } as const;
  return interruptible((signal) =>
    withInstalledSkills(names, { ...options, signal, warn, notice: note }, ({ paths, out }) =>
      run(paths, { ...flags, only: "trigger", out, steps: collisionSteps }),
    ),
  );
}
