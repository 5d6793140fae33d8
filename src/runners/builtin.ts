import { mockResponse } from "../core/mocks.ts";
import { fail } from "../core/outcome.ts";
import type { Mock } from "../core/skill.ts";
import type { Registry } from "../tools/registry.ts";
import { performAgentic } from "./agentic.ts";
import { type AgentTool, performAnswer } from "./answer.ts";
import { readingDocuments } from "./read-document.ts";
import type { Runner } from "./runner.ts";
import { NO_COMMANDS, type SuiteCommands } from "./suite-commands.ts";
import { performTrigger } from "./trigger.ts";

/** A tool skill as the tool loop holds it. The run id is fixed, because it must not vary a stored request. */
function agentTool(registry: Registry, name: string): AgentTool {
  const { description, inputSchema } = registry.get(name).manifest;
  return {
    spec: { name, description, inputSchema },
    async run(input, workspace) {
      const output = await registry.run(name, input, { workingDirectory: workspace.directory(), runId: "bench" });
      if (!output.success) return `Error: ${output.error}`;
      return typeof output.data === "string" ? output.data : JSON.stringify(output.data ?? null);
    },
  };
}

function mockTool(mock: Mock): AgentTool {
  const { name, description, inputSchema } = mock;
  return { spec: { name, description, inputSchema }, run: async (input) => mockResponse(mock, input).text };
}

/** The common yardstick: one small tool loop, the same for every model. */
export function builtinRunner(registry: Registry, shell?: { tool: AgentTool; commands: SuiteCommands }): Runner {
  return async (trial, model, player) => {
    if (trial.kind === "trigger") return performTrigger(model, trial);
    if (trial.kind === "agentic") return performAgentic(model, registry, trial);
    const missing = trial.tools.find((name) => !registry.has(name));
    if (missing)
      return fail(
        "unknown-tool",
        `A task asks for the tool skill ${missing}, which is not registered. Add its file to \`tools\` in skillgauge.yaml.`,
      );
    const own = trial.tools.map((name) => agentTool(registry, name));
    const tools = [
      ...own.map((tool) => (tool.spec.name === "read_file" ? readingDocuments(tool) : tool)),
      ...(shell ? [shell.tool] : []),
      ...(trial.mocks ?? []).map(mockTool),
    ];
    return performAnswer(trial, { model, player, tools, commands: shell?.commands ?? NO_COMMANDS });
  };
}
