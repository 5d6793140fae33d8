import type { Env } from "../core/environment.ts";
import { BUILTIN_RUNNER } from "../core/profile.ts";
import type { Registry } from "../tools/registry.ts";
import { openSandbox } from "../workspace/sandbox/sandbox.ts";
import { builtinRunner } from "./builtin.ts";
import type { Runner } from "./runner.ts";
import { shellTool } from "./shell-tool.ts";
import { suiteCommands } from "./suite-commands.ts";

/** A runner as plain data, from which a machine with no checkout builds the same one. */
export interface RunnerSpec {
  runner: string;
  /** For a real agent, unless it takes its own default. */
  model?: string;
  baseUrl?: string;
  /** Whether the arms can run commands. */
  shell?: boolean;
  /** Whether the suite's commands run: its set-ups and its checks. An agent may have a shell without that. */
  suiteCommands?: boolean;
  /** Whether a set-up has the network. */
  setupNetwork?: boolean;
  /** The command line of the runner `command`. */
  command?: string;
}

export interface RunnerContext {
  env: Env;
  signal: AbortSignal;
  /** For one trial of a real agent, or one command. */
  timeoutMs: number;
  registry: Registry;
  /** Takes what must be done after the last trial. */
  onClose(close: () => void): void;
  /** What a relative path in `command` starts from. */
  cwd?: string;
  /** Folders that no command may see, besides the home folder. */
  hidden?: string[];
}

/** A runner with no store and no budget. It throws if its agent, its sign-in or its sandbox is missing. */
export async function openRunner(spec: RunnerSpec, context: RunnerContext): Promise<Runner> {
  if (spec.runner !== BUILTIN_RUNNER) return (await import("./agent.ts")).agentRunner(spec, context);
  if (!spec.shell) return builtinRunner(context.registry);
  const sandbox = await openSandbox(context);
  const commands = suiteCommands(sandbox, { ...context, network: spec.setupNetwork });
  return builtinRunner(context.registry, { tool: shellTool(sandbox, context), commands });
}
