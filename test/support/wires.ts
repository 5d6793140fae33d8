import { streamAnthropic, streamChat, streamGemini, streamResponses } from "./wire-streams.ts";

export type Json = ReturnType<typeof JSON.parse>;
export type WireName = "chat" | "responses" | "anthropic" | "gemini" | "ollama";

/** A request, whatever its format. Each tool result is a message of its own. */
export interface Conversation {
  model: string;
  system: string;
  messages: { role: "user" | "assistant" | "tool"; text: string }[];
  tools: { name: string; description: string; schema: Json }[];
}

export interface Turn {
  serial: number;
  model: string;
  text: string;
  reasoning: string;
  toolCalls: { id: string; name: string; input: unknown }[];
  cutOff: boolean;
  input: number;
  cached: number;
  output: number;
}

interface WireFormat {
  route: RegExp;
  read(body: Json, route: string): Conversation;
  write(turn: Turn): Json;
  /** The same reply as server-sent events. */
  stream?(reply: Json): Json[];
}

export const SIGNATURE = "c2lnbmF0dXJl";

const textOf = (content: Json): string =>
  Array.isArray(content)
    ? content.flatMap((part) => (part.text === undefined || part.thought ? [] : part.text)).join("\n")
    : (content ?? "");
const isSystem = (message: Json) => message.role === "system" || message.role === "developer";
const systemOf = (messages: Json[]) => messages.filter(isSystem).map((message) => textOf(message.content));
const argumentsOf = (input: unknown) => (typeof input === "string" ? input : JSON.stringify(input));
const when = (condition: unknown, item: Json) => (condition ? [item] : []);

function toolOf(tool: Json) {
  const schema = tool.parameters ?? tool.input_schema ?? tool.parametersJsonSchema;
  return { name: tool.name ?? tool.type, description: tool.description ?? "", schema };
}

/** A turn of a format that puts tool results inside the user's message. */
function split(role: "user" | "assistant", results: string[], text: string): Conversation["messages"] {
  return [
    ...results.map((result) => ({ role: "tool", text: result })),
    ...when(text || !results.length, { role, text }),
  ];
}

function readChat(body: Json): Conversation {
  return {
    model: body.model,
    system: systemOf(body.messages).join("\n"),
    messages: body.messages.flatMap((m: Json) => when(!isSystem(m), { role: m.role, text: textOf(m.content) })),
    tools: (body.tools ?? []).map((tool: Json) => toolOf(tool.function ?? tool)),
  };
}

const chat: WireFormat = {
  route: /\/chat\/completions$/,
  read: readChat,
  write: ({ serial, model, text, reasoning, toolCalls, cutOff, input, cached, output }) => ({
    id: `chatcmpl-${serial}`,
    object: "chat.completion",
    created: 1,
    model,
    choices: [
      {
        index: 0,
        message: {
          role: "assistant",
          content: text || (toolCalls.length ? null : ""),
          reasoning_content: reasoning || undefined,
          tool_calls: toolCalls.length
            ? toolCalls.map(({ id, name, input }) => ({
                id,
                type: "function",
                function: { name, arguments: argumentsOf(input) },
              }))
            : undefined,
        },
        finish_reason: cutOff ? "length" : toolCalls.length ? "tool_calls" : "stop",
      },
    ],
    usage: {
      prompt_tokens: input,
      completion_tokens: output,
      total_tokens: input + output,
      prompt_tokens_details: { cached_tokens: cached },
    },
  }),
  stream: streamChat,
};

const responses: WireFormat = {
  route: /\/responses$/,
  read(body) {
    const items: Json[] = typeof body.input === "string" ? [{ role: "user", content: body.input }] : body.input;
    const messages: Conversation["messages"] = [];
    for (const item of items) {
      if (item.type?.endsWith("_call_output")) messages.push({ role: "tool", text: textOf(item.output) });
      else if (item.role && !isSystem(item)) messages.push({ role: item.role, text: textOf(item.content) });
      else if (item.type?.endsWith("_call") && messages.at(-1)?.role !== "assistant") {
        messages.push({ role: "assistant", text: "" });
      }
    }
    const system = [...when(body.instructions, body.instructions), ...systemOf(items)].join("\n");
    return { model: body.model, system, messages, tools: (body.tools ?? []).map(toolOf) };
  },
  write: ({ serial, model, text, reasoning, toolCalls, cutOff, input, cached, output }) => ({
    id: `resp_${serial}`,
    object: "response",
    created_at: 1,
    model,
    status: cutOff ? "incomplete" : "completed",
    error: null,
    incomplete_details: cutOff ? { reason: "max_output_tokens" } : null,
    output: [
      ...when(reasoning, {
        type: "reasoning",
        id: `rs_${serial}`,
        summary: [{ type: "summary_text", text: reasoning }],
        encrypted_content: SIGNATURE,
      }),
      ...when(text || !toolCalls.length, {
        type: "message",
        id: `msg_${serial}`,
        role: "assistant",
        status: "completed",
        content: [{ type: "output_text", text, annotations: [] }],
      }),
      ...toolCalls.map(({ id, name, input }) => ({
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: argumentsOf(input),
        status: "completed",
        // Codex's `exec` takes a script, not JSON.
        ...(name === "exec" && { type: "custom_tool_call", namespace: "functions", input }),
        // It holds each MCP server's tools in a namespace.
        ...(name.includes("/") && { namespace: name.split("/")[0], name: name.split("/")[1] }),
      })),
    ],
    usage: {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: input + output,
    },
  }),
  stream: streamResponses,
};

const anthropic: WireFormat = {
  route: /\/messages$/,
  read: (body) => ({
    model: body.model,
    system: [textOf(body.system), ...systemOf(body.messages)].join("\n"),
    messages: body.messages.flatMap((message: Json) => {
      const blocks: Json[] = Array.isArray(message.content) ? message.content : [];
      const results = blocks.filter((block) => block.type === "tool_result").map((block) => textOf(block.content));
      return isSystem(message) ? [] : split(message.role, results, textOf(message.content));
    }),
    tools: (body.tools ?? []).map(toolOf),
  }),
  write: ({ serial, model, text, reasoning, toolCalls, cutOff, input, cached, output }) => ({
    id: `msg_${serial}`,
    type: "message",
    role: "assistant",
    model,
    content: [
      ...when(reasoning, { type: "thinking", thinking: reasoning, signature: SIGNATURE }),
      ...when(text, { type: "text", text }),
      ...toolCalls.map((call) => ({ type: "tool_use", ...call })),
    ],
    stop_reason: cutOff ? "max_tokens" : toolCalls.length ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: {
      input_tokens: input - cached,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: cached,
      output_tokens: output,
    },
  }),
  stream: streamAnthropic,
};

const gemini: WireFormat = {
  route: /:(?:generateContent|streamGenerateContent)$/,
  read: (body, route) => ({
    model: /models\/(.+):/.exec(route)?.[1] ?? "",
    system: textOf(body.systemInstruction?.parts),
    messages: body.contents.flatMap(({ role, parts }: Json) => {
      const results = parts.flatMap(({ functionResponse }: Json) => {
        const result = functionResponse?.response;
        return result ? argumentsOf(result.content ?? result.output ?? result) : [];
      });
      return split(role === "model" ? "assistant" : "user", results, textOf(parts));
    }),
    tools: (body.tools ?? []).flatMap((tool: Json) => tool.functionDeclarations ?? []).map(toolOf),
  }),
  write({ serial, model, text, reasoning, toolCalls, cutOff, input, cached, output }) {
    const parts = [
      ...when(text || !toolCalls.length, { text }),
      ...toolCalls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
    ];
    if (reasoning) (parts.find((part) => part.functionCall) ?? parts[0]).thoughtSignature = SIGNATURE;
    return {
      candidates: [
        {
          index: 0,
          content: { role: "model", parts: [...when(reasoning, { text: reasoning, thought: true }), ...parts] },
          finishReason: cutOff ? "MAX_TOKENS" : "STOP",
        },
      ],
      usageMetadata: {
        promptTokenCount: input,
        cachedContentTokenCount: cached || undefined,
        candidatesTokenCount: output,
        totalTokenCount: input + output,
      },
      modelVersion: model,
      responseId: `response-${serial}`,
    };
  },
  stream: streamGemini,
};

const ollama: WireFormat = {
  route: /\/api\/chat$/,
  read: readChat,
  write: ({ model, text, reasoning, toolCalls, cutOff, input, cached, output }) => ({
    model,
    created_at: "2026-01-01T00:00:00Z",
    message: {
      role: "assistant",
      content: text,
      thinking: reasoning || undefined,
      tool_calls: toolCalls.length
        ? toolCalls.map(({ name, input }) => ({ function: { name, arguments: input } }))
        : undefined,
    },
    done: true,
    done_reason: cutOff ? "length" : "stop",
    prompt_eval_count: input,
    prompt_eval_cached_count: cached,
    eval_count: output,
  }),
};

export const WIRES: Record<WireName, WireFormat> = { chat, responses, anthropic, gemini, ollama };
