import { Template } from "@huggingface/jinja";
import { digestOf } from "../../core/digest.ts";
import { isObject } from "../../core/json.ts";
import type { ModelRequest, ToolCall } from "../../core/model.ts";
import type { Completion } from "./completion.ts";
import type { Vocabulary } from "./vocabulary.ts";

export interface Turn {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  name?: string;
  tool_calls?: object[];
}

/** What a chat template is given. */
export interface Chat {
  messages: Turn[];
  tools?: object[];
}

/** What it takes to answer one request, which may need more than one prompt. */
export interface ReplyContext {
  start(chat: Chat): Promise<Completion>;
  /** Output tokens for the whole reply. */
  limit: number;
  /** Output tokens for a reply that turns out to be text. */
  textLimit: number;
}

export interface Answer {
  text: string;
  calls: Omit<ToolCall, "id">[];
}

/** How tools are shown to a model, and how its choice between text and a call is read. */
export interface ToolFormat {
  chat(request: ModelRequest): Chat;
  answerWithTools(request: ModelRequest, context: ReplyContext): Promise<Answer>;
}

/** Renders chats by the model's own template. Nothing in a chat can become a special token. */
export function renderer(source: string, { guard, bos, eos }: Vocabulary): (chat: Chat) => string {
  const template = new Template(source);
  const render = (chat: Chat): string =>
    template.render({
      ...(guardAll(chat, guard) as object),
      add_generation_prompt: true,
      enable_thinking: false,
      bos_token: bos,
      eos_token: eos,
    });
  return (chat) => {
    try {
      return render(chat);
    } catch {
      // Gemma's and Mistral's templates refuse system turns, or any roles that do not alternate.
      return render({ ...chat, messages: alternate(chat.messages) });
    }
  };
}

/** Chats with the same key share a long prefix, and so a context. */
export function prefixKey({ messages, tools }: Chat): string {
  return digestOf([messages.filter(({ role }) => role === "system"), tools]);
}

function alternate(messages: Turn[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const role = message.role === "system" ? "user" : message.role;
    const last = turns.at(-1);
    if (role === "user" && last?.role === role) last.content += `\n\n${message.content}`;
    else turns.push({ ...message, role });
  }
  return turns;
}

function guardAll(value: unknown, guard: (text: string) => string): unknown {
  if (typeof value === "string") return guard(value);
  if (Array.isArray(value)) return value.map((item) => guardAll(item, guard));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [guard(key), guardAll(item, guard)]));
}
