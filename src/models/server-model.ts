import { type Model, type ModelReply, type ModelRequest, serviceAs } from "../core/model.ts";
import { billed, fail, type Outcome, succeed } from "../core/outcome.ts";
import { plural } from "../core/text.ts";
import type { Endpoint, Wire, WireReply } from "./endpoint.ts";
import { CONTEXT_FIX, unusableReply } from "./failures.ts";
import { ollamaWire } from "./ollama.ts";
import { tokensIfCut } from "./prompt-size.ts";
import { findToolCalls, splitReasoning } from "./reply-text.ts";
import { sdkWire } from "./sdk.ts";
import { withPortableNames } from "./tool-names.ts";
import { createPost, type TransportOptions } from "./transport.ts";
import { isGoodFinish, sizeFailure } from "./whole-reply.ts";

/** A model behind any of the APIs. One call is one request: retries and limits wrap it from outside. */
export async function openServerModel(endpoint: Endpoint, options: TransportOptions): Promise<Model> {
  const { api } = endpoint;
  const post = await createPost(endpoint, options);
  return modelOver(
    endpoint,
    api === "ollama" ? ollamaWire(endpoint, post, options.env) : await sdkWire({ ...endpoint, api }, post),
  );
}

export function modelOver(endpoint: Endpoint, wire: Wire): Model {
  return serviceAs(endpoint, async (original) => {
    const { request, restore } = withPortableNames(original);
    const outcome = await wire(request);
    if (!outcome.ok) return outcome;
    const read = sizeFailure(endpoint, outcome.value) ?? readReply(endpoint, request, outcome.value, restore);
    return read.ok ? read : billed(read, outcome.value.usage);
  });
}

function readReply(
  endpoint: Endpoint,
  request: ModelRequest,
  { reasoning, payload, ...reply }: WireReply,
  restore: (name: string) => string,
): Outcome<ModelReply> {
  const sent = tokensIfCut(request, reply.usage);
  if (sent !== null) {
    const counts = `it read ${plural(reply.usage.input ?? 0, "token")} of about ${plural(sent, "token")} sent`;
    return fail("prompt-truncated", `${endpoint.id} cut the prompt short: ${counts}. ${CONTEXT_FIX}`);
  }
  const spoken = splitReasoning(reply.text).text;
  const parsed = reply.toolCalls.length > 0;
  let { text, calls } = parsed ? { text: spoken, calls: [] } : findToolCalls(spoken, request.tools ?? []);
  const found = parsed ? reply.toolCalls : calls.map((call) => ({ id: "", ...call }));

  if (found.length === 0 && text.trim() === "") {
    // LM Studio can file a whole JSON answer as reasoning.
    if (request.replySchema && reply.finish === "stop" && /^\s*\{.*\}\s*$/s.test(reasoning)) text = reasoning;
    // A model may choose to say nothing, but then the server has read the prompt.
    else if (!reply.usage.input && (reply.finish === "stop" || reply.rawFinish === null)) {
      return unusableReply(endpoint, `it is empty, and its finish reason is ${reply.rawFinish ?? "missing"}`);
    }
  }

  // An id that is made up depends only on its place, so the next request is the same on every run and can be stored.
  // Mistral's templates want exactly nine letters and digits.
  const place = (index: number): string => `call${String(request.messages.length * 100 + index).padStart(5, "0")}`;
  const taken = new Set([""]);
  const toolCalls = found.map(({ id, name, input }, index) => {
    const own = taken.has(id) ? place(index) : id;
    taken.add(id);
    return { id: own, name: restore(name), input };
  });
  // A call that parses shows that the turn ended, even if the server gives no reason.
  const ended = reply.rawFinish === null ? toolCalls.length > 0 : isGoodFinish(reply.rawFinish);
  const finish = ended && reply.finish === "other" ? "stop" : reply.finish;
  return succeed({
    ...reply,
    text,
    toolCalls,
    finish,
    ...(payload !== undefined && calls.length === 0 && { payload }),
  });
}
