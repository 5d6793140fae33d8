import { isObject } from "../core/json.ts";
import {
  type Model,
  type ModelIdentity,
  type ModelReply,
  type ModelRequest,
  serviceAs,
  type ToolCall,
} from "../core/model.ts";
import { billed, type Failed, fail } from "../core/outcome.ts";
import { excerpt, plural } from "../core/text.ts";
import { hasBrokenCall } from "./reply-text.ts";

export const BROKEN_REPLY = "broken-reply";
const CONTENT_FILTERED = "content-filtered";
const REPLY_TOO_LARGE = "reply-too-large";

/** The failures of one draw, which say nothing about the next request. */
export const BAD_DRAWS = new Set([BROKEN_REPLY, CONTENT_FILTERED, REPLY_TOO_LARGE]);

/** About twice the 128,000 tokens that the largest common output limit allows. */
export const MAX_REPLY_CHARACTERS = 1_000_000;

/** The model ended its turn. Gateways pass on the words of the vendor behind them, and Together says `eos`. */
const ENDED = /^(?:stop|stop_sequence|end_turn|eos|eos_token|completed?)$/i;
const CALLED = /^(?:tool[_-]calls?|tool_use|function_call)$/i;

export function brokenReply({ id }: Pick<ModelIdentity, "id">, what: string): Failed {
  const fix = "Run the same command again; if it lasts, check the server or use another model.";
  return fail(BROKEN_REPLY, `${id} sent no whole reply: ${what}. ${fix}`, { retry: { afterMs: null } });
}

export function filtered({ id }: Pick<ModelIdentity, "id">, cause: string): Failed {
  const fix = "Reword the prompt or the skill, or use another model.";
  return fail(CONTENT_FILTERED, `${id} refused the prompt, or its service withheld the reply ${cause}. ${fix}`);
}

export function tooLarge({ id }: Pick<ModelIdentity, "id">, size: string): Failed {
  const limit = `the limit for one reply is ${plural(MAX_REPLY_CHARACTERS, "character")}`;
  const fix = "The model may be looping: set an output limit on the server, or ask for less.";
  return fail(REPLY_TOO_LARGE, `${id} sent ${size}, and ${limit}. ${fix}`);
}

export function sizeFailure(
  model: Pick<ModelIdentity, "id">,
  { text, toolCalls = [], reasoning = "" }: Pick<ModelReply, "text"> & { toolCalls?: unknown[]; reasoning?: string },
): Failed | null {
  const size = text.length + reasoning.length + (toolCalls.length > 0 ? JSON.stringify(toolCalls).length : 0);
  return size > MAX_REPLY_CHARACTERS ? tooLarge(model, plural(size, "character")) : null;
}

/** Whether a server's finish reason says that the model ended its turn. */
export function isGoodFinish(rawFinish: string): boolean {
  return ENDED.test(rawFinish) || CALLED.test(rawFinish);
}

function endedWell({ finish, rawFinish, toolCalls }: ModelReply): boolean {
  if (finish === "length") return true;
  if (rawFinish === null) return finish === "stop";
  // An SDK vouches for a reason by calling it `stop`. An earlier release did so for any reply with a call.
  return isGoodFinish(rawFinish) || (finish === "stop" && toolCalls.length === 0 && rawFinish !== "pause_turn");
}

/** Why a reply, new or stored, cannot be an outcome. One that reached the output limit is for its caller to weigh. */
export function replyFault(model: ModelIdentity, request: ModelRequest, reply: ModelReply): Failed | null {
  // Its replies are held to a grammar, and it gives no text where none will be read.
  if (model.server === "embedded") return null;
  const { text, toolCalls, finish, rawFinish } = reply;
  const reason = excerpt(rawFinish ?? "", 60) || "missing";
  if (finish === "filtered") return filtered(model, `(finish reason: ${reason})`);
  if (!endedWell(reply)) return brokenReply(model, `its finish reason is ${reason}`);
  const oversized = sizeFailure(model, reply);
  if (oversized) return oversized;
  // In a trigger trial, a call that lost its arguments would read as a miss.
  const isBroken = ({ input }: ToolCall): boolean =>
    !isObject(input) || (request.brief === true && Object.keys(input).length === 0);
  if (toolCalls.length > 0 ? toolCalls.some(isBroken) : hasBrokenCall(text, request.tools ?? []))
    return brokenReply(model, `a tool call ${finish === "length" ? "reached the output limit" : "cannot be parsed"}`);
  if (toolCalls.length > 0 || text.trim() !== "" || finish === "length") return null;
  if (CALLED.test(reason)) return brokenReply(model, "the server lost its tool call");
  // After a tool's result, a model may well have nothing to add.
  return request.brief && request.messages.length === 1 ? brokenReply(model, "it is empty") : null;
}

/** Turns each reply that is not whole into a failure. */
export function withWholeReplies(model: Model): Model {
  return serviceAs(model, async (request, options) => {
    const outcome = await model.generate(request, options);
    if (!outcome.ok) return outcome;
    const fault = replyFault(model, request, outcome.value);
    return fault ? billed(fault, outcome.value.usage) : outcome;
  });
}
