import type {
  JSONObject,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3Message,
  LanguageModelV3Usage,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { messageOf } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { addUsage, type Message, type ModelReply, type ModelRequest } from "../core/model.ts";
import { billed, type Failed, succeed } from "../core/outcome.ts";
import { excerpt } from "../core/text.ts";
import type { BilledUsage, Endpoint, Post, Wire, WireReply } from "./endpoint.ts";
import { unusableReply } from "./failures.ts";
import { withCacheWarming } from "./prompt-cache.ts";
import { parseArguments } from "./reply-text.ts";
import { asCount, outputByTotal, usageIn } from "./reported-usage.ts";
import { type Dialect, dialectOf, SDK_CLIENTS, type SdkApi, SEND_BACK } from "./sdk-clients.ts";

/**
 * A reply's parts in order, with what the provider attached to each. A tool call stands for the next of `toolCalls`, and
 * `message` holds what is attached to the whole.
 */
type PayloadPart = ({ type: "text" | "reasoning"; text: string } | { type: "tool-call" } | { type: "message" }) & {
  providerOptions?: SharedV3ProviderOptions;
};
type AssistantContent = Extract<LanguageModelV3Message, { role: "assistant" }>["content"];

/** Carries the transport's failure through the SDK, which would classify it in its own way. */
class PostFailed extends Error {
  readonly outcome: Failed;
  constructor(outcome: Failed) {
    super(outcome.failure.message);
    this.outcome = outcome;
  }
}

const FINISHES: Record<string, ModelReply["finish"]> = { stop: "stop", length: "length", "content-filter": "filtered" };
/** Anthropic's and Gemini's word for `length`, which some gateways pass on. */
const MAX_TOKENS = /^max_tokens$/i;

/** An API as its AI SDK provider speaks it. */
export async function sdkWire(endpoint: Endpoint & { api: SdkApi }, post: Post): Promise<Wire> {
  const client = SDK_CLIENTS[endpoint.api];
  // Each call's responses, for their token counts if the SDK throws. Its signal is all that ties a fetch to its call.
  const responses = new WeakMap<AbortSignal, string[]>();
  const model = await client.load(endpoint, {
    baseURL: endpoint.server,
    apiKey: endpoint.key ?? "",
    async fetch(url, init) {
      const body = String(init?.body);
      const outcome = await post(String(url), init?.headers as Record<string, string>, client.amend?.(body) ?? body);
      if (!outcome.ok) throw new PostFailed(outcome);
      if (init?.signal) responses.get(init.signal)?.push(outcome.value);
      return responseOf(client.repair?.(outcome.value) ?? outcome.value);
    },
  });
  const dialect = { ...dialectOf(model), counts: client.counts };
  const wire: Wire = async (request) => {
    const { signal: abortSignal } = new AbortController();
    const received: string[] = [];
    responses.set(abortSignal, received);
    try {
      return succeed(fromSdk(await model.doGenerate({ ...toSdk(request, dialect), abortSignal }), dialect));
    } catch (error) {
      const failed =
        error instanceof PostFailed ? error.outcome : unusableReply(endpoint, excerpt(messageOf(error), 200));
      const counts = [...received.map(usageIn), failed.failure.usage].filter((usage) => usage !== undefined);
      return counts.length > 0 ? billed(failed, counts.reduce(addUsage)) : failed;
    }
  };
  return dialect.hasPromptCache ? withCacheWarming(wire) : wire;
}

/** As much of a `Response` as the bundled providers read. A real one's stream takes a sixth of a call's processor time. */
function responseOf(text: string): Response {
  const chunks = [Buffer.from(text)].values();
  const reader = { read: async () => chunks.next(), cancel: async () => undefined, releaseLock: () => undefined };
  return { ok: true, status: 200, headers: new Headers(), body: { getReader: () => reader } } as unknown as Response;
}

export function toSdk({ system, messages, tools = [] }: ModelRequest, dialect: Dialect): LanguageModelV3CallOptions {
  // Tools come before the system prompt in the cached prefix, so one mark covers both.
  const head: LanguageModelV3Message[] = system
    ? [{ role: "system", content: system, providerOptions: dialect.cacheMark }]
    : [];
  return {
    prompt: [...head, ...messages.flatMap(toSdkMessage)],
    tools: tools.map((tool, index) => ({
      type: "function",
      ...tool,
      strict: dialect.strictTools,
      providerOptions: !system && index === tools.length - 1 ? dialect.cacheMark : undefined,
    })),
    providerOptions: dialect.callOptions,
  };
}

function toSdkMessage(message: Message): LanguageModelV3Message[] {
  if (message.role === "user") {
    const images = (message.images ?? []).flatMap(({ label, mediaType, data }) => [
      { type: "text" as const, text: label },
      { type: "file" as const, mediaType, data },
    ]);
    return [{ role: "user", content: [{ type: "text", text: message.text }, ...images] }];
  }
  if (message.role === "tool") {
    const content = message.results.map(({ id, name, text }) => ({
      type: "tool-result" as const,
      toolCallId: id,
      toolName: name,
      output: { type: "text" as const, value: text },
    }));
    return [{ role: "tool", content }];
  }
  const calls = message.toolCalls.map(({ id, name, input }) => ({
    type: "tool-call" as const,
    toolCallId: id,
    toolName: name,
    // The APIs refuse a history in which arguments are not an object.
    input: isObject(input) ? input : {},
  }));
  const parts: PayloadPart[] = Array.isArray(message.payload)
    ? message.payload
    : [{ type: "text", text: message.text }];
  const content = parts.flatMap((part): AssistantContent => {
    if (part.type === "tool-call") return calls.splice(0, 1).map((call) => ({ ...call, ...part }));
    if (part.type === "message") return [];
    // Anthropic refuses blank text.
    return part.type === "text" && part.text.trim() === "" ? [] : [part];
  });
  content.push(...calls);
  const providerOptions = parts.find(({ type }) => type === "message")?.providerOptions;
  return content.length > 0 ? [{ role: "assistant", content, providerOptions }] : [];
}

export function fromSdk(result: LanguageModelV3GenerateResult, dialect: Dialect): WireReply {
  const { content, finishReason, usage, response } = result;
  const body = isObject(response?.body) ? response.body : {};
  // Gemini's SDK does not read the name.
  const served = body.modelVersion ?? response?.modelId;
  const joined = (type: "text" | "reasoning"): string =>
    content.map((part) => (part.type === type ? part.text : "")).join("");
  const parts = content.flatMap(toPayloadPart);
  if (isObject(body[SEND_BACK]))
    parts.push({ type: "message", providerOptions: { openaiCompatible: body[SEND_BACK] as JSONObject } });
  // The SDK takes a response of OpenAI's that gives no reason for a finished one, whatever its status.
  const unfinished = Array.isArray(body.output) && typeof body.status === "string" && body.status !== "completed";
  const rawFinish = finishReason.raw || (unfinished ? String(body.status) : null);
  const unified = unfinished && !finishReason.raw ? "other" : finishReason.unified;
  return {
    text: joined("text"),
    reasoning: joined("reasoning"),
    toolCalls: content
      .filter((part) => part.type === "tool-call")
      .map((part) => ({ id: part.toolCallId, name: part.toolName, input: parseArguments(part.input) })),
    finish: MAX_TOKENS.test(rawFinish ?? "") ? "length" : (FINISHES[unified] ?? "other"),
    rawFinish: rawFinish ?? (unified === "error" ? unified : null),
    ...(typeof served === "string" && served !== "" && { served }),
    usage: usageOf(usage, dialect),
    payload: parts.some((part) => part.type === "reasoning" || part.providerOptions)
      ? JSON.parse(JSON.stringify(parts))
      : undefined,
  };
}

function toPayloadPart(part: LanguageModelV3Content): PayloadPart[] {
  const providerOptions = part.providerMetadata;
  if (part.type === "tool-call") return [{ type: part.type, providerOptions }];
  return part.type === "text" || part.type === "reasoning"
    ? [{ type: part.type, text: part.text, providerOptions }]
    : [];
}

function usageOf({ inputTokens, outputTokens, raw }: LanguageModelV3Usage, { counts }: Dialect): BilledUsage {
  // No prompt has zero tokens: a server that says so does not count.
  const [input, output] = [asCount(inputTokens.total), asCount(outputTokens.total)];
  if (!input) return { input: null, output: output || null, cached: null };
  const cacheWrites = asCount(inputTokens.cacheWrite);
  return {
    input,
    output:
      output === null || (counts && raw?.[counts.output] == null) ? null : Math.max(output, outputByTotal(raw ?? {})),
    cached: counts && raw?.[counts.cached] == null ? null : asCount(inputTokens.cacheRead),
    ...(cacheWrites ? { cacheWrites } : {}),
  };
}
