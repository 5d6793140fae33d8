import { homedir } from "node:os";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { SkillgaugeError } from "../../core/errors.ts";
import type { AddOptions } from "../../install/add.ts";
import { AGENTS, type AgentName, agentNamed, skillsFolder } from "../../install/agents.ts";
import { EXIT, type ExitCode, type Finish, interruptSignal } from "../exit.ts";
import { confirm, note, noteFailure, print, printJson, warn } from "../terminal.ts";

interface Flags extends Pick<AddOptions, "all" | "minTier" | "force"> {
  dest?: string;
  agent?: AgentName[];
  global?: boolean;
  json?: boolean;
}

const AGENT_LIST = Object.keys(AGENTS).join(", ");

export function registerAdd(program: Command, finish: Finish): void {
  program
    .command("add")
    .description("install skills exactly as they were measured; runs nothing")
    .argument("<source>", "a site's address, a git URL (with #REF if you like) or a folder")
    .argument("[name...]", "the skills, by id or name (default: the source's only one)")
    .option("--agent <name>", `install for ${AGENT_LIST} (repeatable; default: claude-code)`, addAgent)
    .option("-g, --global", "install for the user, not in this project")
    .addOption(new Option("--dest <dir>", "install into DIR/name instead").conflicts(["agent", "global"]))
    .option("--all", "install every skill of the source")
    .addOption(
      new Option("--min-tier <tier>", "refuse a skill below this tier").choices(["community", "verified", "core"]),
    )
    .option("--force", "replace local edits, or anything else that is in the skill's folder")
    .option("--json", "print one JSON document")
    .action(async (source: string, names: string[], flags: Flags) => finish(await run(source, names, flags)));
}

function addAgent(text: string, earlier: AgentName[] = []): AgentName[] {
  const agent = agentNamed(text);
  if (!agent) throw new InvalidArgumentError(`Give one of ${AGENT_LIST}.`);
  return [...earlier, agent];
}

async function run(source: string, names: string[], flags: Flags): Promise<ExitCode> {
  if (flags.all && names.length > 0)
    throw new SkillgaugeError("bad-option", "--all takes no names.", "Give either names or --all.");
  const { add } = await import("../../install/add.ts");
  const place = { cwd: process.cwd(), home: homedir(), env: process.env };
  const agents = flags.agent ?? ["claude-code"];
  const folders =
    flags.dest === undefined
      ? [...new Set(agents.map((agent) => skillsFolder(agent, flags.global ? "user" : "project", place)))]
      : [resolve(flags.dest)];
  const signal = interruptSignal();
  const report = await add(source, names, { ...flags, ...place, folders, signal, warn, confirm }).catch((error) => {
    throw signal.aborted ? new SkillgaugeError("interrupted", "Interrupted.", "Nothing was installed.") : error;
  });
  if (flags.json) printJson(report);
  else print((await import("../views/add.ts")).addView(report));
  for (const { refused } of report.skills) if (refused) noteFailure("refused", refused.message, refused.hint);
  if (!report.ok) note("Nothing was installed.");
  else if (!flags.agent && flags.dest === undefined) note("That is Claude Code's folder; --agent NAME picks another.");
  return report.ok ? EXIT.done : EXIT.failed;
}
