import { SkillgaugeError } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { type Ending, runProcess } from "../workspace/process.ts";
import { openSandbox, restoreAccess } from "../workspace/sandbox/sandbox.ts";
import type { ViewContext } from "../workspace/sandbox/view.ts";
import { withTemporaryFolders } from "../workspace/temporary-folders.ts";
import type { AgentTool } from "./answer.ts";

const COMMAND_MS = 120_000;
const MAX_COMMAND_BYTES = 100_000;
const SHOWN_CHARACTERS = 16_000;
/** A command that prints this much is ended. */
const MAX_CHARACTERS = 16 * 2 ** 20;

/** The tool that `--shell` gives both arms. */
export async function openShellTool(context: ViewContext & { timeoutMs: number }): Promise<AgentTool> {
  const sandbox = await openSandbox(context);
  const timeoutMs = Math.min(COMMAND_MS, context.timeoutMs);
  return {
    spec: {
      name: "run_command",
      description: "Run a bash command in the working directory and get its output. There is no network.",
      inputSchema: {
        type: "object",
        properties: { command: { type: "string" } },
        required: ["command"],
        additionalProperties: false,
      },
    },
    async run(input, workspace) {
      const command = isObject(input) ? input.command : undefined;
      if (typeof command !== "string" || command.includes("\0")) return "Error: `command` must be a line of text.";
      if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) return "Error: the command is too long. Put it in a file.";
      const cwd = workspace.directory();
      return withTemporaryFolders(async ({ scratch }) => {
        const output = { head: "", tail: "", size: 0 };
        const ending = await runProcess({
          // One pipe keeps the two streams in order, so that the same command gives the same text.
          argv: [
            "/bin/sh",
            "-c",
            `exec 2>&1\n${sandbox.script({ workspace: cwd, scratch, readable: [] })}`,
            "sh",
            "-c",
            command,
          ],
          cwd,
          env: {},
          timeoutMs,
          signal: context.signal,
          onOutput(text) {
            const room = SHOWN_CHARACTERS / 2 - output.head.length;
            output.head += text.slice(0, room);
            output.tail = (output.tail + text.slice(room)).slice(-SHOWN_CHARACTERS / 2);
            output.size += text.length;
            return output.size > MAX_CHARACTERS;
          },
        });
        restoreAccess(cwd);
        const gap = output.size > SHOWN_CHARACTERS ? "\n[The middle of the output is left out.]\n" : "";
        // The folders' names differ from trial to trial, and a stored reply is found by the text that led to it.
        const shown = (output.head + gap + output.tail).replaceAll(cwd, ".").replaceAll(scratch, "$TMPDIR");
        return [shown.trimEnd(), endingNote(ending, timeoutMs)].filter(Boolean).join("\n") || "(no output)";
      });
    },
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
