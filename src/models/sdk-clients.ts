import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import { isObject, type JsonObject, tryParseJson } from "../core/json.ts";
import type { Api } from "./endpoint.ts";

export type SdkApi = Exclude<Api, "ollama">;

/** The address and the key are always given, so that no SDK looks for them in `process.env`. */
interface Settings {
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

/** What sets one API apart. */
export interface SdkClient {
  load(name: string, settings: Settings): Promise<LanguageModelV3>;
  callOptions?: SharedV3ProviderOptions;
  /** Marks the end of the prefix that the server should cache. */
  cacheMark?: SharedV3ProviderOptions;
  strictTools?: false;
  /** Mends a response that the SDK would refuse. */
  repair?(body: string): string;
  /** The SDKs turn a missing count into 0. These are the fields whose presence shows that it was given. */
  counts: { output: string; cached: string };
}

export const SDK_CLIENTS: Record<SdkApi, SdkClient> = {
  anthropic: {
    async load(name, settings) {
      return (await import("@ai-sdk/anthropic")).createAnthropic(settings)(name);
    },
    cacheMark: { anthropic: { cacheControl: { type: "ephemeral" } } },
    counts: { output: "output_tokens", cached: "cache_read_input_tokens" },
  },
  responses: {
    async load(name, settings) {
      return (await import("@ai-sdk/openai")).createOpenAI(settings).responses(name);
    },
    // A stored reply must stand alone, not point to an item that OpenAI keeps for a while.
    callOptions: { openai: { store: false } },
    // Left unsaid, this API rewrites a tool's schema so that every optional argument is required.
    strictTools: false,
    counts: { output: "output_tokens", cached: "input_tokens_details" },
  },
  gemini: {
    async load(name, settings) {
      return (await import("@ai-sdk/google")).createGoogleGenerativeAI({ ...settings, generateId: () => "" })(name);
    },
    // Gemini leaves out a count that is zero.
    counts: { output: "promptTokenCount", cached: "promptTokenCount" },
  },
  chat: {
    async load(name, settings) {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      // Under this name, the thought signatures of Gemini's compatible route are read and sent back alike.
      return createOpenAICompatible({ ...settings, name: "google", transformRequestBody: withoutNullContent })(name);
    },
    repair: repairChat,
    counts: { output: "completion_tokens", cached: "prompt_tokens_details" },
  },
};

/** LM Studio has refused `null` as the content of a turn that only calls tools. */
function withoutNullContent(body: JsonObject): JsonObject {
  const messages = body.messages as JsonObject[];
  return { ...body, messages: messages.map((message) => ({ ...message, content: message.content ?? "" })) };
}

function repairChat(body: string): string {
  const reply = /"tool_calls"\s*:\s*\[\s*\{|"reasoning"/.test(body) ? tryParseJson(body) : null;
  const choice: unknown = isObject(reply) && Array.isArray(reply.choices) ? reply.choices[0] : null;
  if (!isObject(choice) || !isObject(choice.message)) return body;
  // The SDK would send this back as `reasoning_content`, which Groq and Cerebras refuse.
  choice.message.reasoning = undefined;
  // Local servers send arguments as an object, or none, and calls with no id, for which the SDK would draw one.
  for (const call of [choice.message.tool_calls].flat()) {
    if (!isObject(call) || !isObject(call.function)) continue;
    call.id = String(call.id ?? "");
    const input = call.function.arguments;
    if (typeof input !== "string") call.function.arguments = JSON.stringify(input ?? {});
  }
  return JSON.stringify(reply);
}
