import { existsSync } from "node:fs";
import type { Env } from "../core/environment.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { type Ending, runProcess } from "./process.ts";
import { restoreAccess, type Sandbox } from "./sandbox/sandbox.ts";
import { withTemporaryFolders } from "./temporary-folders.ts";

export const MAX_COMMAND_BYTES = 100_000;
/** A command that prints this much is ended. */
const MAX_CHARACTERS = 16 * 2 ** 20;

export interface Command {
  /** For bash. */
  line: string;
  workspace: string;
  /** Where the workspace's set-up ran. */
  alias?: string;
  /** Its HOME and TMPDIR; by default a new folder. */
  scratch?: string;
  /** Gives it the network, with these variables. */
  network?: Env;
  timeoutMs: number;
  signal: AbortSignal;
  /** How many characters of its output to keep: half from the start, and half from the end. */
  kept: number;
}

export interface CommandResult {
  ending: Ending;
  succeeded: boolean;
  /** Both streams, and how it ended unless that was well. */
  output: string;
}

/** Runs one command in the sandbox. What it started ends with it. */
export function runCommand(sandbox: Sandbox, command: Command): Promise<CommandResult> {
  const { scratch } = command;
  return scratch ? run(sandbox, command, scratch) : withTemporaryFolders((it) => run(sandbox, command, it.scratch));
}

async function run(sandbox: Sandbox, command: Command, scratch: string): Promise<CommandResult> {
  const { line, workspace, alias, network, timeoutMs, signal, kept } = command;
  const certificates = Object.entries(network ?? {}).flatMap(([name, path = ""]) =>
    /CERT/i.test(name) && path.startsWith("/") && existsSync(path) ? path : [],
  );
  const access = network && { network: true, variables: Object.keys(network) };
  const script = sandbox.script({ workspace, scratch, alias, readable: certificates, ...access });
  const output = { head: "", tail: "", size: 0 };
  const ending = await runProcess({
    // One pipe keeps the two streams in order, so that the same command gives the same text.
    argv: ["/bin/sh", "-c", `exec 2>&1\n${script}`, "sh", "-c", line],
    cwd: workspace,
    env: network ?? {},
    timeoutMs,
    signal,
    onOutput(text) {
      const room = kept / 2 - output.head.length;
      output.head += text.slice(0, room);
      output.tail = (output.tail + text.slice(room)).slice(-kept / 2);
      output.size += text.length;
      return output.size > MAX_CHARACTERS;
    },
  });
  restoreAccess(workspace);
  const gap = output.size > kept ? "\n[The middle of the output is left out.]\n" : "";
  // The folders' names differ from trial to trial, and a stored reply is found by the text that led to it.
  const shown = (output.head + gap + output.tail)
    .replaceAll(workspace, ".")
    .replaceAll(alias ?? workspace, ".")
    .replaceAll(scratch, "$TMPDIR");
  return {
    ending,
    succeeded: ending.how === "exited" && ending.code === 0,
    output: [shown.trimEnd(), endingNote(ending, timeoutMs)].filter(Boolean).join("\n"),
  };
}

function endingNote(ending: Ending, timeoutMs: number): string {
  switch (ending.how) {
    case "exited":
      return ending.code === 0 ? "" : `[Exit code ${ending.code ?? ending.signal}]`;
    case "timeout":
      return `[Ended after ${timeoutMs / 1000} seconds.]`;
    case "stopped":
      return "[Ended for printing too much.]";
    case "interrupted":
      return "[Interrupted.]";
    case "unstartable":
      throw new SkillgaugeError(
        "no-sandbox",
        `A command could not be started: ${ending.message}`,
        "Lower --concurrency.",
      );
  }
}
