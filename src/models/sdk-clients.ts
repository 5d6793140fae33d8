import type { JSONObject, LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import { isObject, type JsonObject, tryParseJson } from "../core/json.ts";
import { streamIfLong } from "./anthropic-stream.ts";
import type { Api, Endpoint } from "./endpoint.ts";

export type SdkApi = Exclude<Api, "ollama">;

/** The address and the key are always given, so that no SDK looks for them in `process.env`. */
interface Settings {
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

/** What sets one API's requests and counts apart. */
export interface Dialect {
  callOptions?: SharedV3ProviderOptions;
  /** The server charges less for a prefix that it has read before. */
  hasPromptCache?: boolean;
  /** Marks the end of the prefix that the server should cache. */
  cacheMark?: SharedV3ProviderOptions;
  strictTools?: false;
  /** The SDKs turn a missing count into 0. These are the fields whose presence shows that it was given. */
  counts?: { output: string; cached: string };
}

interface SdkClient extends Pick<Dialect, "counts"> {
  load(endpoint: Endpoint, settings: Settings): Promise<LanguageModelV3>;
  /** Amends a request that the SDK has written. */
  amend?(body: string): string;
  /** Mends a response that the SDK would refuse or misread. */
  repair?(body: string): string;
}

/** Where `repair` leaves the fields of a message that go back with it on later turns. */
export const SEND_BACK = "skillgauge_send_back";

export const SDK_CLIENTS: Record<SdkApi, SdkClient> = {
  anthropic: {
    async load({ name, keyVariable }, { apiKey, ...settings }) {
      const credential = keyVariable === "ANTHROPIC_AUTH_TOKEN" ? { authToken: apiKey } : { apiKey };
      return (await import("@ai-sdk/anthropic")).createAnthropic({ ...settings, ...credential })(name);
    },
    amend: streamIfLong,
    counts: { output: "output_tokens", cached: "cache_read_input_tokens" },
  },
  responses: {
    async load({ name }, settings) {
      return (await import("@ai-sdk/openai")).createOpenAI(settings).responses(name);
    },
    counts: { output: "output_tokens", cached: "input_tokens_details" },
  },
  gemini: {
    async load({ name }, settings) {
      return (await import("@ai-sdk/google")).createGoogleGenerativeAI({ ...settings, generateId: () => "" })(name);
    },
    // Gemini leaves out a count that is zero.
    counts: { output: "promptTokenCount", cached: "promptTokenCount" },
  },
  chat: {
    async load({ name }, settings) {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      // Under this name, the thought signatures of Gemini's compatible route are read and sent back alike.
      return createOpenAICompatible({ ...settings, name: "google", transformRequestBody: withoutNullContent })(name);
    },
    repair: repairChat,
    counts: { output: "completion_tokens", cached: "prompt_tokens_details" },
  },
};

/** By the SDK's name for a provider, so that it also holds for Claude on Vertex and for OpenAI on Azure. */
export function dialectOf({ provider, modelId }: Pick<LanguageModelV3, "provider" | "modelId">): Dialect {
  if (provider.includes("anthropic"))
    return { hasPromptCache: true, cacheMark: { anthropic: { cacheControl: { type: "ephemeral" } } } };
  if (!/^(?:openai|azure)\.responses$/.test(provider)) return {};
  const [, major = 0, minor = 0] = /^gpt-(\d)(?:\.(\d+))?(?:-|$)/.exec(modelId) ?? [];
  // From GPT-5.6 the cache matches only at a mark, which earlier models refuse.
  const marked = Number(major) * 100 + Number(minor) >= 506;
  const underName = (options: JSONObject): SharedV3ProviderOptions => ({ [provider.replace(/\..*/, "")]: options });
  return {
    // A stored reply must stand alone, not point to an item that OpenAI keeps for a while.
    callOptions: underName({ store: false }),
    hasPromptCache: true,
    cacheMark: marked ? underName({ promptCacheBreakpoint: { mode: "explicit" } }) : undefined,
    // Left unsaid, this API rewrites a tool's schema so that every optional argument is required.
    strictTools: false,
  };
}

/** LM Studio has refused `null` as the content of a turn that only calls tools. */
function withoutNullContent(body: JsonObject): JsonObject {
  const messages = body.messages as JsonObject[];
  return { ...body, messages: messages.map((message) => ({ ...message, content: message.content ?? "" })) };
}

function repairChat(body: string): string {
  const reply = /"tool_calls"\s*:\s*\[\s*\{|"reasoning"/.test(body) ? tryParseJson(body) : null;
  const choice: unknown = isObject(reply) && Array.isArray(reply.choices) ? reply.choices[0] : null;
  if (!isObject(choice) || !isObject(choice.message)) return body;
  // After a tool call, OpenRouter requires its details back. vLLM, which alone gives `stop_reason`, reads `reasoning`.
  const { reasoning, reasoning_details } = choice.message;
  const sendBack = reasoning_details ? { reasoning_details } : reasoning && "stop_reason" in choice && { reasoning };
  // The SDK would send this back as `reasoning_content`, which Groq and Cerebras refuse.
  choice.message.reasoning = undefined;
  // Local servers send arguments as an object, or none, and calls with no id, for which the SDK would draw one.
  for (const call of [choice.message.tool_calls].flat()) {
    if (!isObject(call) || !isObject(call.function)) continue;
    call.id = String(call.id ?? "");
    const input = call.function.arguments;
    if (typeof input !== "string") call.function.arguments = JSON.stringify(input ?? {});
  }
  return JSON.stringify({ ...(reply as JsonObject), [SEND_BACK]: sendBack });
}
