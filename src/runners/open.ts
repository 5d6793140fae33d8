import type { Env } from "../core/environment.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { BUILTIN_RUNNER } from "../core/profile.ts";
import type { Runner } from "../core/trial.ts";
import type { Registry } from "../tools/registry.ts";
import { builtinRunner } from "./builtin.ts";

/** A runner as plain data, from which a machine with no checkout builds the same one. */
export interface RunnerSpec {
  runner: string;
  /** Absent for a real agent's own default. */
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
  /** `spec.model`, opened. Only the built-in runner needs it. */
  model?: Model;
  /** What a relative path in `command` starts from. */
  cwd?: string;
  /** Folders that no command may see, besides the home folder. */
  hidden?: string[];
}

/** A runner with no store and no budget. It throws if its agent, its sign-in or its sandbox is missing. */
export async function openRunner(spec: RunnerSpec, context: RunnerContext): Promise<Runner> {
  if (spec.runner !== BUILTIN_RUNNER) return (await import("./agent.ts")).agentRunner(spec, context);
  if (!context.model) throw new SkillgaugeError("unknown-model", "The builtin runner has no model.", "Name one.");
  const extra = spec.shell ? [await (await import("./shell-tool.ts")).openShellTool(context)] : [];
  return builtinRunner(context.model, context.registry, extra);
}
