import { digestOf } from "../core/digest.ts";
import type { Env } from "../core/environment.ts";
import type { FileData } from "../core/files.ts";
import type { CriterionGrade } from "../core/measurement.ts";
import { getOrCreate } from "../core/memo.ts";
import { fail, INTERRUPTED, type Outcome, succeed } from "../core/outcome.ts";
import { excerpt } from "../core/text.ts";
import type { Scenario } from "../core/trial.ts";
import { runCommand } from "../workspace/commands.ts";
import { fillWorkspace, placeFiles, type Start } from "../workspace/files.ts";
import type { Sandbox } from "../workspace/sandbox/sandbox.ts";
import { ambientEnv, openTemporaryFolders, withTemporaryFolders } from "../workspace/temporary-folders.ts";
import { inspect } from "./inspect.ts";

const SETUP_OUTPUT = 600;

/** Runs the commands that a suite brings: its set-ups and its checks. */
export interface SuiteCommands {
  /** What a trial's workspace starts with. It fails, before anything is spent, if a command cannot run here. */
  start(scenario: Scenario): Promise<Outcome<Start>>;
  /** Runs the checks that need the finished workspace, and leaves it as they leave it. */
  inspect(scenario: Scenario, workspace: string, start: Start, written: FileData[]): Promise<Outcome<CriterionGrade[]>>;
}

interface CommandOptions {
  env: Env;
  signal: AbortSignal;
  /** Takes what removes a set-up's folder, to run after the last trial. */
  onClose(close: () => void): void;
  timeoutMs: number;
  /** Whether a set-up has the network. */
  network?: boolean;
  /** Makes a set-up's folder fit for the runner, or says why it cannot be. */
  adapt?(folder: string): Outcome<null>;
}

const NEEDS_SHELL = fail("needs-shell", "The task has commands, which run only under --shell.");

export const NO_COMMANDS: SuiteCommands = {
  start: async ({ files, setup, inspection }) => (setup || inspection ? NEEDS_SHELL : succeed({ files })),
  inspect: async () => NEEDS_SHELL,
};

export function suiteCommands(sandbox: Sandbox, options: CommandOptions): SuiteCommands {
  const { env, signal, timeoutMs, network, adapt } = options;
  const limits = { signal, timeoutMs };
  const setups = new Map<string, Promise<Outcome<Start>>>();
  const trials = new Map<string, Promise<Outcome<unknown>>>();

  async function setUp({ files, setup = [] }: Scenario): Promise<Outcome<Start>> {
    const { folders, close } = openTemporaryFolders();
    const { workspace, scratch } = folders;
    placeFiles(workspace, files);
    const command = { workspace, scratch, ...limits, kept: SETUP_OUTPUT, ...(network && { network: ambientEnv(env) }) };
    for (const line of setup) {
      const { succeeded, output } = await runCommand(sandbox, { line, ...command });
      if (succeeded) continue;
      close();
      if (signal.aborted) return INTERRUPTED;
      const said = output.replace(/(?<=:\/\/)[^/\s]+@/g, "").replace(/\s+/g, " ");
      const fix = network ? "Correct it." : "Correct it or, if it downloads anything, add --setup-network.";
      return fail("setup-failed", `The set-up command \`${excerpt(line, 100)}\` failed: ${said} ${fix}`);
    }
    options.onClose(close);
    const adapted = adapt?.(workspace) ?? succeed(null);
    return adapted.ok ? succeed({ folder: workspace, files: [] }) : adapted;
  }

  return {
    async start(scenario) {
      const { prompt, files, setup, inspection } = scenario;
      if (!setup && !inspection) return succeed({ files });
      const key = digestOf([files, setup]);
      const start = setup ? await getOrCreate(setups, key, () => setUp(scenario)) : succeed({ files });
      if (!start.ok || !inspection) return start;
      // The checks are tried once on the untouched workspace, where a missing program cannot be an arm's doing.
      const tried = await getOrCreate(trials, digestOf([key, prompt, inspection]), () =>
        withTemporaryFolders(({ workspace }) => {
          fillWorkspace(workspace, start.value);
          return inspect(scenario, { sandbox, workspace, start: start.value, written: null, ...limits });
        }),
      );
      return tried.ok ? start : tried;
    },
    inspect: (scenario, workspace, start, written) =>
      inspect(scenario, { sandbox, workspace, start, written: written.map(({ path }) => path), ...limits }),
  };
}
