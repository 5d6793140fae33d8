import type { Env } from "../core/environment.ts";
import { BUILTIN_RUNNER } from "../core/profile.ts";
import type { Registry } from "../tools/registry.ts";
import { builtinRunner } from "./builtin.ts";
import type { Runner } from "./runner.ts";

/** A runner as plain data, from which a machine with no checkout builds the same one. */
export interface RunnerSpec {
  runner: string;
  /** For a real agent, unless it takes its own default. */
  model?: string;
  baseUrl?: string;
  /** Whether the arms can run commands. */
  shell?: boolean;
  /** The command line of the runner `command`. */
  command?: string;
}

export interface RunnerContext {
  env: Env;
  signal: AbortSignal;
  /** For one trial of a real agent, or one command. */
  timeoutMs: number;
  registry: Registry;
  /** What a relative path in `command` starts from. */
  cwd?: string;
  /** Folders that no command may see, besides the home folder. */
  hidden?: string[];
}

/** A runner with no store and no budget. It throws if its agent, its sign-in or its sandbox is missing. */
export async function openRunner(spec: RunnerSpec, context: RunnerContext): Promise<Runner> {
  if (spec.runner !== BUILTIN_RUNNER) return (await import("./agent.ts")).agentRunner(spec, context);
  const extra = spec.shell ? [await (await import("./shell-tool.ts")).openShellTool(context)] : [];
  return builtinRunner(context.registry, extra);
}
