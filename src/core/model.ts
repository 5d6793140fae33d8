import type { JsonObject } from "./json.ts";
import type { Reason } from "./measurement.ts";
import type { Outcome } from "./outcome.ts";
import type { Usage } from "./usage.ts";

export type { Usage };

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

export interface ToolCall {
  id: string;
  name: string;
  /** The parsed arguments, or their raw text if they are not JSON. */
  input: unknown;
}

export interface Image {
  /** The text that goes before it. */
  label: string;
  mediaType: string;
  /** Base64. */
  data: string;
}

export type Message =
  | { role: "user"; text: string; images?: Image[] }
  | { role: "assistant"; text: string; toolCalls: ToolCall[]; payload?: unknown }
  | { role: "tool"; results: { id: string; name: string; text: string }[] };

export interface ModelRequest {
  system?: string;
  messages: Message[];
  tools?: ToolSpec[];
  /** The JSON Schema that the reply should fit. The embedded model is held to it; servers never see it. */
  replySchema?: JsonObject;
  /** Only tool calls will be read, so the embedded model may stop a text reply early. Servers never see it. */
  brief?: true;
}

/** What a command's calls came to, as its report gives it. */
export interface Spending {
  calls: { made: number; reused: number; failed: number };
  tokens: Usage;
  cost_usd: number | null;
  unmeasured: { cost_usd?: Reason };
}

/** Where a reply, or a trial's result, came from. */
export interface Origin {
  /** The model that the server or the agent says answered, if it says. */
  served?: string;
  /** `YYYY-MM-DD`. The cache sets it. */
  answeredOn?: string;
  /** How long the model or the agent took, without retries. A result stored by format 1 does not say. */
  seconds?: number;
}

export interface ModelReply extends Origin {
  /** Without reasoning. */
  text: string;
  toolCalls: ToolCall[];
  finish: "stop" | "length" | "filtered" | "other";
  rawFinish: string | null;
  usage: Usage;
  /** The model cannot see images, and was asked without them. */
  withoutImages?: true;
  /** What the provider wants back with this turn (thinking blocks, signatures), as plain JSON. */
  payload?: unknown;
}

export interface CallOptions<Reply = ModelReply> {
  /** Which repeat this is, from 1. The same request in another run is an independent draw. */
  run: number;
  /** Whether the caller can use a reply. One that it cannot use is never stored. */
  usable?: (reply: Reply) => boolean;
}

export interface ModelIdentity {
  /** As the user names it and a measurement records it: `anthropic:NAME`, `local:NAME`. */
  readonly id: string;
  /** Where it runs: an address with no credentials, `embedded`, or an agent's name. Calls are limited per server. */
  readonly server: string;
  /** Neither embedded nor on loopback. */
  readonly paid: boolean;
}

/** What takes calls that are counted and paid for: a model, or a real agent, whose call is a whole trial. */
export interface Service<Request, Reply> extends ModelIdentity {
  /** Resolves with a failure rather than rejecting, whatever the service does. */
  generate(request: Request, options: CallOptions<Reply>): Promise<Outcome<Reply>>;
}

export type Model = Service<ModelRequest, ModelReply>;

/** As much of an AI SDK language model as shows that it is one, so that its types need not be installed. */
export interface LanguageModel {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
}

/** `generate` under the name and address of `identity`. */
export function serviceAs<Request, Reply>(
  { id, server, paid }: ModelIdentity,
  generate: Service<Request, Reply>["generate"],
): Service<Request, Reply> {
  return { id, server, paid, generate };
}

export const NO_USAGE: Usage = { input: 0, output: 0, cached: 0 };

export const UNSPENT: Spending = {
  calls: { made: 0, reused: 0, failed: 0 },
  tokens: NO_USAGE,
  cost_usd: 0,
  unmeasured: {},
};

/** A sum with an unknown part is unknown. */
export function addUsage(a: Usage, b: Usage): Usage {
  const add = (x: number | null, y: number | null): number | null => (x === null || y === null ? null : x + y);
  return { input: add(a.input, b.input), output: add(a.output, b.output), cached: add(a.cached, b.cached) };
}

/** A reply as the next request's history. */
export function asMessage({ text, toolCalls, payload }: ModelReply): Message {
  return { role: "assistant", text, toolCalls, payload };
}
