import { sha256 } from "../core/digest.ts";
import type { Message, ModelRequest } from "../core/model.ts";

// The rule that all the APIs share. Gemini also wants a letter or an underscore first.
const PORTABLE = /^[a-zA-Z_][\w-]{0,63}$/;

/** The request with tool names that every API accepts, and the way back from such a name. */
export function withPortableNames(request: ModelRequest): { request: ModelRequest; restore(name: string): string } {
  const offered = request.tools?.map((tool) => tool.name) ?? [];
  const originals = new Map(offered.filter((name) => PORTABLE.test(name)).map((name) => [name, name]));
  const rename = <T extends { name: string }>(item: T): T => {
    if (PORTABLE.test(item.name)) return item;
    let name = item.name.replace(/[^\w-]/g, "_").replace(/^(?![a-zA-Z_])/, "_");
    if (name.length > 64 || (originals.get(name) ?? item.name) !== item.name) {
      name = `${name.slice(0, 55)}_${sha256(item.name).slice(-8)}`;
    }
    originals.set(name, item.name);
    return { ...item, name };
  };
  const tools = request.tools?.map(rename);
  const messages = request.messages.map((message): Message => {
    if (message.role === "assistant") return { ...message, toolCalls: message.toolCalls.map(rename) };
    return message.role === "tool" ? { ...message, results: message.results.map(rename) } : message;
  });
  return { request: { ...request, tools, messages }, restore: (name) => originals.get(name) ?? name };
}
