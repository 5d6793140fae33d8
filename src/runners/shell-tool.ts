import { isObject } from "../core/json.ts";
import { MAX_COMMAND_BYTES, runCommand } from "../workspace/commands.ts";
import type { Sandbox } from "../workspace/sandbox/sandbox.ts";
import type { AgentTool } from "./answer.ts";

const COMMAND_MS = 120_000;
const SHOWN_CHARACTERS = 16_000;

/** The tool that `--shell` gives both arms. */
export function shellTool(sandbox: Sandbox, context: { signal: AbortSignal; timeoutMs: number }): AgentTool {
  const limits = { signal: context.signal, timeoutMs: Math.min(COMMAND_MS, context.timeoutMs), kept: SHOWN_CHARACTERS };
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
    async run(input, { directory, alias }) {
      const line = isObject(input) ? input.command : undefined;
      if (typeof line !== "string" || line.includes("\0")) return "Error: `command` must be a line of text.";
      if (Buffer.byteLength(line) > MAX_COMMAND_BYTES) return "Error: the command is too long. Put it in a file.";
      return (await runCommand(sandbox, { line, workspace: directory(), alias, ...limits })).output || "(no output)";
    },
  };
}
