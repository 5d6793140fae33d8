// Anthropic's Messages API and OpenAI's Responses API, with a prompt cache that follows each vendor's documented rules:
// a prefix needs 1,024 tokens, and can be read only once the reply to the call that wrote it has begun. Anthropic, and
// OpenAI from GPT-5.6, match only at a mark. Earlier OpenAI models match any shared prefix, in steps of 128 tokens.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { withListening } from "./support.mjs";

const SHORTEST = 1024;
const STEP = 128;
const tokensIn = (text) => Math.floor(text.length / 4);

/** The whole prompt as text, and each prefix of it that the server may cache. */
function prefixesOf({ model, tools = [], system = [], messages, input }) {
  const blocks = [...tools, ...system, ...(messages ?? input)].map((block) => JSON.stringify(block));
  const prompt = blocks.join("");
  const prefixes = /^gpt-5$/.test(model)
    ? Array.from({ length: Math.floor(tokensIn(prompt) / STEP) }, (_, at) => prompt.slice(0, 4 * STEP * (at + 1)))
    : blocks.flatMap((block, at) =>
        /cache_control|prompt_cache_breakpoint/.test(block) ? blocks.slice(0, at + 1).join("") : [],
      );
  return { prompt, prefixes: prefixes.filter((prefix) => tokensIn(prefix) >= SHORTEST) };
}

function replyTo({ model, messages }, text, tokens, cached) {
  if (messages) {
    const usage = { input_tokens: tokens - cached, cache_read_input_tokens: cached, output_tokens: 5 };
    return { type: "message", id: "m", model, content: [{ type: "text", text }], stop_reason: "end_turn", usage };
  }
  const content = [{ type: "output_text", text, annotations: [] }];
  const usage = { input_tokens: tokens, input_tokens_details: { cached_tokens: cached }, output_tokens: 5 };
  const output = [{ type: "message", role: "assistant", id: "m", content }];
  return { id: "r", created_at: 1, model, status: "completed", output, usage };
}

/** `calls` holds each call's prompt, its tokens, and how many of those came from the cache. */
export async function withVendorServer(delayMs, work) {
  const [cache, calls] = [new Set(), []];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const { prompt, prefixes } = prefixesOf(body);
    const [tokens, cached] = [tokensIn(prompt), tokensIn(prefixes.findLast((prefix) => cache.has(prefix)) ?? "")];
    const serial = calls.push({ prompt, tokens, cached });
    await setTimeout(delayMs);
    for (const prefix of prefixes) cache.add(prefix);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(replyTo(body, `Answer ${serial}.`, tokens, cached)));
  });
  return withListening(server, (baseUrl) => work({ baseUrl, calls }));
}
