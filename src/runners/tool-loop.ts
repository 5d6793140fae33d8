import {
  addUsage,
  asMessage,
  type Message,
  type Model,
  type ModelReply,
  type ModelRequest,
  NO_USAGE,
  type Usage,
} from "../core/model.ts";
import { type Failed, fail, type Outcome, succeed } from "../core/outcome.ts";

/** What differs between the kinds of trial. */
interface LoopRules {
  run: number;
  maxTurns: number;
  /** Why a reply cannot be scored. By default, as for an answer. */
  reject?(reply: ModelReply): Failed | null;
  /** Whether a reply that is not rejected may be stored. */
  keep?(reply: ModelReply): boolean;
  /** Acts on a reply, and gives what the model reads next, or `null` to end. Turns count from 1. */
  respond(reply: ModelReply, turn: number): Promise<Message | null>;
}

export interface Conversation {
  /** Those between the request and the last reply. */
  messages: Message[];
  replies: ModelReply[];
  last: ModelReply;
  usage: Usage;
}

export async function toolLoop(model: Model, request: ModelRequest, rules: LoopRules): Promise<Outcome<Conversation>> {
  const { run, maxTurns, respond, reject = (reply) => replyFailure(model, reply), keep = () => true } = rules;
  const usable = (reply: ModelReply): boolean => !reject(reply) && keep(reply);
  const messages: Message[] = [];
  const replies: ModelReply[] = [];
  for (;;) {
    const outcome = await model.generate({ ...request, messages: [...request.messages, ...messages] }, { run, usable });
    if (!outcome.ok) return outcome;
    const last = outcome.value;
    const failure = reject(last);
    if (failure) return failure;
    const response = await respond(last, replies.push(last));
    if (!response || replies.length === maxTurns)
      return succeed({ messages, replies, last, usage: replies.map(({ usage }) => usage).reduce(addUsage, NO_USAGE) });
    messages.push(asMessage(last), response);
  }
}

/** The message that answers each of a reply's calls with the text at its index. */
export function toolResults({ toolCalls }: ModelReply, texts: string[]): Message {
  return { role: "tool", results: toolCalls.map(({ id, name }, index) => ({ id, name, text: texts[index] ?? "" })) };
}

/**
 * A reply that arrived but says nothing of what the model would do, so that scoring it would invent an outcome. An
 * answer can be judged by its start; that a skill was not activated is known only from the whole reply.
 */
export function replyFailure(model: Model, reply: ModelReply, needed: "start" | "whole" = "start"): Failed | null {
  if (reply.finish === "length" && (needed === "whole" || (reply.text.trim() === "" && reply.toolCalls.length === 0))) {
    return fail(
      "output-exhausted",
      `${model.id} reached its output limit before it answered. Raise the limit on the server.`,
    );
  }
  return null;
}
