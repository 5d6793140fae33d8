import { isObject } from "../core/json.ts";
import {
  addUsage,
  asMessage,
  type Message,
  type Model,
  type ModelReply,
  type ModelRequest,
  NO_USAGE,
  type ToolCall,
} from "../core/model.ts";
import { type Outcome, succeed } from "../core/outcome.ts";
import { TRIGGER_TURNS, WORDING } from "../core/protocol.ts";
import type { TriggerResult, TriggerTrial } from "../core/trial.ts";
import { replyFailure } from "./reply.ts";

const TOOL = "activate_skill";

function triggerRequest({ listing, prompt }: TriggerTrial): ModelRequest {
  const lines = listing.map(({ name, description }) => `- ${name}: ${description.replace(/\s+/g, " ")}`);
  const name = { type: "string", enum: listing.map((skill) => skill.name) };
  return {
    system: `${WORDING.trigger.system}\n\n${lines.join("\n")}`,
    messages: [{ role: "user", text: prompt }],
    tools: [
      {
        name: TOOL,
        description: WORDING.trigger.tool,
        inputSchema: { type: "object", properties: { name }, required: ["name"], additionalProperties: false },
      },
    ],
    brief: true,
  };
}

export async function performTrigger(model: Model, trial: TriggerTrial): Promise<Outcome<TriggerResult>> {
  const request = triggerRequest(trial);
  const activated = ({ name, input }: ToolCall): string | undefined =>
    trial.listing.find((skill) => name === TOOL && isObject(input) && input.name === skill.name)?.name;
  const fires = (reply: ModelReply): boolean => reply.toolCalls.some((call) => activated(call) === trial.target);
  const usable = (reply: ModelReply): boolean =>
    fires(reply) || !(trial.control || replyFailure(model, reply, "whole"));
  const rivals = new Set<string>();
  let messages: Message[] = request.messages;
  let usage = NO_USAGE;
  for (let turn = 1; turn <= TRIGGER_TURNS; turn++) {
    const outcome = await model.generate({ ...request, messages }, { run: trial.run, usable });
    if (!outcome.ok) return outcome;
    const reply = outcome.value;
    usage = addUsage(usage, reply.usage);
    for (const name of reply.toolCalls.map(activated)) if (name && name !== trial.target) rivals.add(name);
    if (fires(reply)) return succeed({ fired: true, rivals: [...rivals], usage });
    const failure = replyFailure(model, reply, "whole");
    if (failure) return failure;
    if (reply.toolCalls.length === 0) break;
    const results = reply.toolCalls.map((call) => ({
      id: call.id,
      name: call.name,
      text: activated(call) ? WORDING.trigger.activated : WORDING.trigger.noSuchTool,
    }));
    messages = [...messages, asMessage(reply), { role: "tool", results }];
  }
  return succeed({ fired: false, rivals: [...rivals], usage });
}
