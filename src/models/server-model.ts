import { type Model, type ModelReply, type ModelRequest, serviceAs } from "../core/model.ts";
import { fail, type Outcome, succeed } from "../core/outcome.ts";
import { plural } from "../core/text.ts";
import type { Endpoint, Wire, WireReply } from "./endpoint.ts";
import { CONTEXT_FIX, unusableReply } from "./failures.ts";
import { ollamaWire } from "./ollama.ts";
import { tokensIfCut } from "./prompt-size.ts";
import { findToolCalls, splitReasoning } from "./reply-text.ts";
import { sdkWire } from "./sdk.ts";
import { withPortableNames } from "./tool-names.ts";
import { createPost, type TransportOptions } from "./transport.ts";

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
    return outcome.ok ? readReply(endpoint, request, outcome.value, restore) : outcome;
  });
}

function readReply(
  endpoint: Endpoint,
  request: ModelRequest,
  { reasoning, payload, ...reply }: WireReply,
  restore: (name: string) => string,
): Outcome<ModelReply> {
  // Gateways end a reply this way when the model behind them fails part of the way through.
  if (reply.rawFinish === "error") return unusableReply(endpoint, "it broke off with an error");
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
    // A model may choose to say nothing, but then the server has read the prompt and says why the reply ended.
    else if (reply.finish === "other" || (reply.finish === "stop" && !reply.usage.input)) {
      return unusableReply(endpoint, `it is empty, and its finish reason is ${reply.rawFinish ?? "missing"}`);
    }
  }

  // An id that is made up depends only on its place, so the next request is the same on every run and can be stored.
  // Mistral's templates want exactly nine letters and digits.
  const place = (index: number): string => `call${String(request.messages.length * 100 + index).padStart(5, "0")}`;
  const toolCalls = found.map(({ id, name, input }, index) => ({
    id: id === "" || found.findIndex((call) => call.id === id) < index ? place(index) : id,
    name: restore(name),
    input,
  }));
  const finish = toolCalls.length > 0 && reply.finish === "other" ? "stop" : reply.finish;
  return succeed({
    ...reply,
    text,
    toolCalls,
    finish,
    ...(payload !== undefined && calls.length === 0 && { payload }),
  });
}
