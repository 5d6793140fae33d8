import { type AgentContext, type AgentSpec, findAgent } from "../agents/agent.ts";
import { runAgent } from "../agents/run.ts";
import type { Message, Model, ModelRequest } from "../core/model.ts";
import { succeed } from "../core/outcome.ts";
import { resolveServerModel } from "../models/providers.ts";
import { findToolCalls } from "../models/reply-text.ts";
import { openAgent } from "../runners/agent.ts";

const TOOL_USE =
  "The tools below are the only ones available. To call one, reply with nothing but " +
  '<tool_call>{"name": "TOOL", "arguments": {…}}</tool_call>, and its result comes in the next message.';

/** `agent:NAME[/MODEL]`: a real agent with its own tools taken away, asked one question at a time. */
export async function resolveAgentModel(
  id: string,
  spec: AgentSpec,
  context: AgentContext & { timeoutMs: number },
): Promise<Omit<Model, "generate"> & { open(): Promise<Model> }> {
  const { version, baseUrl } = await findAgent(spec, context);
  const address = baseUrl === null ? null : resolveServerModel("compat:agent", { baseUrl, env: {} });
  const identity = {
    id,
    // The version is part of where a reply comes from, and so of the store's key.
    server: [...(address ? [address.server] : []), `${spec.runner}@${version}`].join("/"),
    paid: address?.paid ?? true,
  };
  async function open(): Promise<Model> {
    const ready = await openAgent(spec, context);
    return {
      ...identity,
      async generate(request) {
        const outcome = await runAgent(ready, { kind: "question", prompt: asPrompt(request) });
        if (!outcome.ok) return outcome;
        const { text, calls } = findToolCalls(outcome.value.text, request.tools ?? []);
        const toolCalls = calls.map((call, index) => ({ ...call, id: `call_${request.messages.length}_${index}` }));
        const { usage, served } = outcome.value;
        return succeed({ text, toolCalls, finish: "stop", rawFinish: null, usage, ...(served && { served }) });
      },
    };
  }
  return { ...identity, open };
}

/** An agent takes one prompt and no tools of ours, so the whole request is written out as text. */
function asPrompt({ system, tools = [], messages }: ModelRequest): string {
  const [only] = messages;
  return [
    ...(system ? [system] : []),
    ...(tools.length > 0 ? [[TOOL_USE, ...tools.map((tool) => JSON.stringify(tool))].join("\n")] : []),
    ...(messages.length === 1 && only?.role === "user" && tools.length === 0
      ? [only.text]
      : ["Write the assistant's next message in this conversation, and nothing else.", ...messages.map(asTurn)]),
  ].join("\n\n");
}

function asTurn(message: Message): string {
  const lines =
    message.role === "tool"
      ? message.results.map(({ name, text }) => `${name}: ${text}`)
      : [
          message.text,
          ...(message.role === "assistant" ? message.toolCalls : []).map(
            ({ name, input }) => `<tool_call>${JSON.stringify({ name, arguments: input })}</tool_call>`,
          ),
        ];
  return `<${message.role}>\n${lines.filter(Boolean).join("\n")}\n</${message.role}>`;
}
