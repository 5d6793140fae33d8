import type { Env } from "../core/environment.ts";
import { SkillgaugeError } from "../core/errors.ts";
import { isObject, type JsonObject, tryParseJson } from "../core/json.ts";
import type { Message, ToolCall } from "../core/model.ts";
import { billed, fail, succeed } from "../core/outcome.ts";
import { plural } from "../core/text.ts";
import type { Endpoint, Post, Wire } from "./endpoint.ts";
import { unusableReply } from "./failures.ts";
import { requestTokens } from "./prompt-size.ts";
import { parseArguments } from "./reply-text.ts";
import { asCount, usageIn } from "./reported-usage.ts";

const FIRST_CONTEXT = 16_384;
const REPLY_TOKENS = 8192;
/** The room after one reply has filled the context. More would let a model that loops exhaust the memory. */
const LONG_REPLY_TOKENS = 24_576;

/** Ollama's native API, which alone can set the context's size and forbid cutting the prompt. */
export function ollamaWire(endpoint: Endpoint, post: Post, env: Env): Wire {
  const headers = {
    "content-type": "application/json",
    ...(endpoint.key && { authorization: `Bearer ${endpoint.key}` }),
  };
  // Ollama reloads the model whenever the size changes, so it grows in large steps and never shrinks.
  let context = Math.max(FIRST_CONTEXT, contextIn(env));
  return async (request) => {
    const prompt = requestTokens(request) * 1.5;
    while (context < prompt + REPLY_TOKENS) context *= 2;
    const asked = context;
    const body = JSON.stringify({
      model: endpoint.name,
      messages: [
        ...(request.system ? [{ role: "system", content: request.system }] : []),
        ...request.messages.flatMap(toOllama),
      ],
      tools: request.tools?.map(({ name, description, inputSchema }) => ({
        type: "function",
        function: { name, description, parameters: inputSchema },
      })),
      stream: false,
      truncate: false,
      shift: false,
      options: { num_ctx: context },
    });
    const outcome = await post(`${endpoint.server}/api/chat`, headers, body);
    if (!outcome.ok) return outcome;
    const reply = tryParseJson(outcome.value);
    if (!isObject(reply) || !isObject(reply.message) || reply.done === false) {
      return billed(unusableReply(endpoint, "it is not a finished message"), usageIn(outcome.value));
    }
    const { content, thinking, tool_calls: calls } = reply.message;
    const rawFinish = asText(reply.done_reason) || null;
    if (rawFinish === "length" && Number(reply.eval_count) >= REPLY_TOKENS / 2 && asked < prompt + LONG_REPLY_TOKENS) {
      while (context < prompt + LONG_REPLY_TOKENS) context *= 2;
      const problem = `A reply of ${endpoint.id} filled its context of ${plural(asked, "token")}.`;
      const failed = fail("context-exceeded", `${problem} Raise OLLAMA_CONTEXT_LENGTH.`, { retry: { afterMs: 0 } });
      return billed(failed, usageIn(outcome.value));
    }
    return succeed({
      text: asText(content),
      reasoning: asText(thinking),
      toolCalls: Array.isArray(calls) ? calls.map(toolCallOf) : [],
      finish: rawFinish === "stop" || rawFinish === "length" ? rawFinish : "other",
      rawFinish,
      ...(asText(reply.model) && { served: asText(reply.model) }),
      usage: {
        input: asCount(reply.prompt_eval_count) || null,
        output: asCount(reply.eval_count),
        cached: asCount(reply.prompt_eval_cached_count),
      },
      payload: asText(thinking) ? { thinking } : undefined,
    });
  };
}

/** A request's size overrides the server's, so the server's variable is read here too. */
function contextIn({ OLLAMA_CONTEXT_LENGTH: text = "" }: Env): number {
  if (/^\s*\d*\s*$/.test(text)) return Number(text);
  throw new SkillgaugeError("bad-option", "OLLAMA_CONTEXT_LENGTH is not a whole number.", "Give tokens, as in 65536.");
}

function toOllama(message: Message): JsonObject[] {
  if (message.role === "user") {
    const { text, images } = message;
    const content = [text, ...(images ?? []).map(({ label }) => label)].join("\n");
    return [{ role: "user", content, images: images?.map(({ data }) => data) }];
  }
  if (message.role === "tool") {
    return message.results.map(({ id, name, text }) => ({
      role: "tool",
      content: text,
      tool_name: name,
      tool_call_id: id,
    }));
  }
  const calls = message.toolCalls.map(({ id, name, input }) => ({
    id,
    function: { name, arguments: isObject(input) ? input : {} },
  }));
  const thinking = isObject(message.payload) ? message.payload.thinking : undefined;
  return [{ role: "assistant", content: message.text, thinking, tool_calls: calls.length > 0 ? calls : undefined }];
}

function toolCallOf(call: unknown): ToolCall {
  if (!isObject(call) || !isObject(call.function)) return { id: "", name: "", input: "[Not a call]" };
  return { id: asText(call.id), name: asText(call.function.name), input: parseArguments(call.function.arguments) };
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : "";
}
