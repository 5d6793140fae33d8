import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { SkillgaugeError } from "../core/errors.ts";
import { AGENT_NAMES, type AgentName, agentNamed, skillsFolder } from "../install/agents.ts";
import type { Refusal } from "../install/figures.ts";
import type { Selection } from "../install/locks.ts";
import type { Surroundings } from "../install/paths.ts";
import { EXIT, type ExitCode, interruptSignal } from "./exit.ts";
import { note, noteFailure } from "./terminal.ts";

export interface SelectionFlags {
  dest?: string;
  agent?: AgentName[];
  global?: boolean;
  project?: boolean;
  json?: boolean;
}

const AGENT_LIST = AGENT_NAMES.join(", ");

export function agentOption(description: string): Option {
  return new Option("--agent <name>", `${description}: ${AGENT_LIST}`).argParser(
    (text: string, earlier: AgentName[] = []): AgentName[] => {
      const agent = agentNamed(text);
      if (!agent) throw new InvalidArgumentError(`Give one of ${AGENT_LIST}.`);
      return [...new Set([...earlier, agent])];
    },
  );
}

export function minTierOption(): Option {
  return new Option("--min-tier <tier>", "refuse a skill below this tier").choices(["community", "verified", "core"]);
}

export function addSelectionOptions(command: Command): Command {
  return command
    .option("-g, --global", "only the user's skills")
    .addOption(new Option("--project", "only this project's skills").conflicts("global"))
    .addOption(agentOption("only the folder of this agent (repeatable)"))
    .addOption(new Option("--dest <dir>", "only the skills in this folder").conflicts(["agent", "global"]))
    .option("--json", "print one JSON document");
}

export function surroundings(): Surroundings {
  return { cwd: process.cwd(), home: homedir(), env: process.env };
}

export function selectionOf({ global, project, agent, dest }: SelectionFlags): Surroundings & Selection {
  const here = surroundings();
  const folders = agent?.flatMap((name) => [skillsFolder(name, "project", here), skillsFolder(name, "user", here)]);
  const scope = global ? "user" : project ? "project" : undefined;
  return { ...here, scope, folders: dest === undefined ? folders : [resolve(dest)] };
}

/** Runs a command that changes nothing until its last step, which Ctrl-C cannot cut. */
export async function interruptible<T>(
  work: (signal: AbortSignal) => Promise<T>,
  hint = "Nothing was changed.",
): Promise<T> {
  const signal = interruptSignal();
  return work(signal).catch((error: unknown) => {
    throw signal.aborted ? new SkillgaugeError("interrupted", "Interrupted.", hint) : error;
  });
}

/** Says why a command was refused, and gives its exit code. */
export function reportRefusals(
  { ok, skills }: { ok: boolean; skills: { refused: Refusal | null }[] },
  ending: string,
): ExitCode {
  for (const { refused } of skills) if (refused) noteFailure("refused", refused.message, refused.hint);
  if (!ok) note(ending);
  return ok ? EXIT.done : EXIT.failed;
}
