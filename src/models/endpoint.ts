import type { Model, ModelReply, ModelRequest, Usage } from "../core/model.ts";
import type { Outcome } from "../core/outcome.ts";

export type Api = "anthropic" | "responses" | "gemini" | "ollama" | "chat";

/** Where and how one model is reached. */
export interface Endpoint extends Pick<Model, "id" | "server" | "paid"> {
  name: string;
  api: Api;
  /** As given, so with any credentials and query. Only the transport reads it. */
  url: URL;
  key: string | null;
  keyVariable: string;
  /** The user's own, by lower-case name. They replace the API's. Only the transport reads them. */
  headers: Record<string, string>;
}

/** Posts JSON, and gives the body of a successful response. */
export type Post = (url: string, headers: Record<string, string>, body: string) => Promise<Outcome<string>>;

/** `cacheWrites` is the part of `input` that went into a prompt cache, which has a price of its own. */
export type BilledUsage = Usage & { cacheWrites?: number };

/** A reply as its API gave it: the text may still hold reasoning or a tool call, and a call's id may be empty. */
export interface WireReply extends ModelReply {
  reasoning: string;
  usage: BilledUsage;
}

/** One exchange in one API's format. */
export type Wire = (request: ModelRequest) => Promise<Outcome<WireReply>>;
