import { resolve } from "node:path";
import type { Command } from "commander";
import { writeFileAtomic } from "../../core/files.ts";
import type { AgentName } from "../../install/agents.ts";
import { agentOption, interruptible, surroundings } from "../install-options.ts";
import { note, print, printJson, warn } from "../terminal.ts";

interface Flags {
  agent?: AgentName[];
  outdated?: boolean;
  usage?: boolean;
  html?: string;
  json?: boolean;
}

export function registerList(program: Command): void {
  program
    .command("list")
    .description("show the skills that your agents load here, what they cost, and what to remove")
    .addOption(agentOption("only this agent (repeatable)"))
    .option("--usage", "count each skill's uses in 30 days of Claude Code's and Codex's transcripts")
    .option("--outdated", "ask each skill's source for a newer version")
    .option("--html <file>", "also draw cost against use as one web page; implies --usage")
    .option("--json", "print one JSON document")
    .action(run);
}

async function run({ agent: agents, outdated, usage, html, json }: Flags): Promise<void> {
  if (html) await (await import("../report-paths.ts")).checkReportPaths({ html }, []);
  const { list } = await import("../../install/list/list.ts");
  const report = await interruptible((signal) =>
    list({ ...surroundings(), agents, outdated, usage: usage || Boolean(html), signal, warn }),
  );
  if (html) {
    writeFileAtomic(resolve(html), (await import("../views/list-page.ts")).listPage(report));
    note(`Wrote ${resolve(html)}`);
  }
  if (json) printJson(report);
  else print((await import("../views/list.ts")).listView(report));
}
