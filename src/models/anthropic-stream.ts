import { isObject, type JsonObject, tryParseJson } from "../core/json.ts";

/** Anthropic's SDKs require a stream where a reply may take ten minutes, at 128,000 tokens an hour. */
const MOST_UNSTREAMED_TOKENS = 21_333;

export function streamIfLong(body: string): string {
  const request = JSON.parse(body) as { max_tokens: number };
  return request.max_tokens > MOST_UNSTREAMED_TOKENS ? JSON.stringify({ ...request, stream: true }) : body;
}

/** The body that an unstreamed request would have had: the message, or an error beside the tokens counted so far. */
export function joinStream(stream: string): string {
  const blocks = new Map<unknown, JsonObject>();
  let message: JsonObject = {};
  let usage: JsonObject = {};
  let error: unknown = { message: "The stream ended before the reply did." };
  for (const [, data = ""] of stream.matchAll(/^data:([^\r\n]*)/gm)) {
    const event = fieldsOf(tryParseJson(data));
    if (event.type === "message_start") message = fieldsOf(event.message);
    else if (event.type === "message_delta") message = { ...message, ...fieldsOf(event.delta) };
    else if (event.type === "content_block_start") blocks.set(event.index, fieldsOf(event.content_block));
    else if (event.type === "content_block_delta") append(blocks.get(event.index) ?? {}, fieldsOf(event.delta));
    else if (event.type === "message_stop") error = undefined;
    else if (event.type === "error") return JSON.stringify({ error: event.error ?? error, usage });
    usage = { ...usage, ...fieldsOf(event.usage ?? fieldsOf(event.message).usage) };
  }
  const content = [...blocks.values()].map(({ partial_json: json, ...block }) =>
    json ? { ...block, input: tryParseJson(String(json)) ?? json } : block,
  );
  return JSON.stringify(error ? { error, usage } : { ...message, content, usage });
}

function append(block: JsonObject, delta: JsonObject): void {
  for (const field of ["text", "thinking", "signature", "partial_json"])
    if (field in delta) block[field] = `${block[field] ?? ""}${delta[field]}`;
}

/** Without nulls: a later event gives `null` for a count that it does not repeat. */
function fieldsOf(value: unknown): JsonObject {
  return isObject(value) ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)) : {};
}
