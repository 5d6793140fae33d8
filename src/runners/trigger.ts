import { isObject } from "../core/json.ts";
import type { Model, ModelReply, ModelRequest, ToolCall } from "../core/model.ts";
import { type Outcome, succeed } from "../core/outcome.ts";
import { TRIGGER_TURNS } from "../core/protocol.ts";
import type { TriggerResult, TriggerTrial } from "../core/trial.ts";
import { replyFailure, toolLoop, toolResults } from "./tool-loop.ts";

const TOOL = "activate_skill";

const WORDING = {
  system:
    "You are a helpful assistant. The skills below hold instructions for particular kinds of work. " +
    "If one of them fits the user's request, call activate_skill with its name before you answer. " +
    "If none fits, answer without one.",
  tool: "Load the instructions of one of the available skills.",
  activated: "The skill is loaded. It has no further instructions.",
  noSuchTool: "No such tool or skill is available.",
};

function triggerRequest({ listing, prompt }: TriggerTrial): ModelRequest {
  const lines = listing.map(({ name, description }) => `- ${name}: ${description.replace(/\s+/g, " ")}`);
  const name = { type: "string", enum: listing.map((skill) => skill.name) };
  return {
    system: `${WORDING.system}\n\n${lines.join("\n")}`,
    messages: [{ role: "user", text: prompt }],
    tools: [
      {
        name: TOOL,
        description: WORDING.tool,
        inputSchema: { type: "object", properties: { name }, required: ["name"], additionalProperties: false },
      },
    ],
    brief: true,
  };
}

export async function performTrigger(model: Model, trial: TriggerTrial): Promise<Outcome<TriggerResult>> {
  const activated = ({ name, input }: ToolCall): string | undefined =>
    trial.listing.find((skill) => name === TOOL && isObject(input) && input.name === skill.name)?.name;
  const fires = (reply: ModelReply): boolean => reply.toolCalls.some((call) => activated(call) === trial.target);
  const outcome = await toolLoop(model, triggerRequest(trial), {
    run: trial.run,
    maxTurns: TRIGGER_TURNS,
    reject: (reply) => (fires(reply) ? null : replyFailure(model, reply, "whole")),
    keep: (reply) => fires(reply) || !trial.control,
    async respond(reply) {
      const texts = reply.toolCalls.map((call) => (activated(call) ? WORDING.activated : WORDING.noSuchTool));
      return fires(reply) || texts.length === 0 ? null : toolResults(reply, texts);
    },
  });
  if (!outcome.ok) return outcome;
  const { replies, last, usage } = outcome.value;
  const names = new Set(replies.flatMap(({ toolCalls }) => toolCalls.flatMap((call) => activated(call) ?? [])));
  return succeed({ fired: names.delete(trial.target), rivals: [...names], served: last.served, usage });
}
