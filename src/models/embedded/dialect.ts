import type { ModelRequest, ToolCall, ToolSpec } from "../../core/model.ts";
import type { Draft } from "./draft.ts";
import { writeJson } from "./json.ts";
import { type Shape, shapesOf } from "./schema.ts";

type Call = Omit<ToolCall, "id">;

export interface Limits {
  /** For the whole reply. */
  total: number;
  /** For a reply that turns out to be text. */
  text: number;
}

/** How tools are shown to a model, and how its choice between text and a call is read. */
export interface Dialect {
  /** The chat template's variables. */
  present(request: ModelRequest): { messages: object[]; tools?: object[] };
  reply(draft: Draft, tools: ToolSpec[], limits: Limits): Promise<{ text: string; calls: Call[] }>;
}

const CALL = { open: "<tool_call>", close: "</tool_call>" };
/** A further call is not begun with fewer tokens left than this. */
const CALL_TOKENS = 48;

export function dialectOf(chatTemplate: string): Dialect {
  return chatTemplate.includes(CALL.open) && !chatTemplate.includes("<function=") ? NATIVE : PLAIN;
}

/** For models trained to write a JSON call between `<tool_call>` tags, as Qwen's are. */
const NATIVE: Dialect = {
  present: ({ system, messages, tools = [] }) => ({
    messages: [
      ...(system ? [{ role: "system", content: system }] : []),
      ...messages.flatMap((message): object[] => {
        if (message.role === "tool")
          return message.results.map(({ name, text }) => ({ role: "tool", name, content: text }));
        const calls = message.role === "assistant" ? message.toolCalls : [];
        const tool_calls = calls.map(({ name, input }) => ({ type: "function", function: { name, arguments: input } }));
        return [{ role: message.role, content: message.text, ...(calls.length > 0 && { tool_calls }) }];
      }),
    ],
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, inputSchema }) => ({
        type: "function",
        function: { name, description, parameters: inputSchema },
      })),
    }),
  }),
  async reply(draft, tools, limits) {
    const { text, stopped } = await draft.prose(limits.text, CALL.open);
    const calls: Call[] = [];
    for (let calling = stopped; calling; ) {
      draft.addMarkup(`${CALL.open}\n{"name": `);
      const tool = tools[await draft.choose(tools.map(({ name }) => JSON.stringify(name)))] as ToolSpec;
      draft.add(`${JSON.stringify(tool.name)}, "arguments":`);
      calls.push({ name: tool.name, input: await writeJson(draft, inputShapes(tool), limits.total - 4, " ") });
      draft.addMarkup(`}\n${CALL.close}`);
      calling = draft.tokens + CALL_TOKENS <= limits.total && (await draft.goesOnWith(`\n${CALL.open}`));
      if (calling) draft.add("\n");
    }
    return { text, calls };
  },
};

/** For every other model: each reply opens by naming a tool, or none. */
const PLAIN: Dialect = {
  present({ system, messages, tools = [] }) {
    const guide = tools.length > 0 ? [toolGuide(tools)] : [];
    const content = [...(system ? [system] : []), ...guide].join("\n\n");
    return {
      messages: [
        ...(content ? [{ role: "system", content }] : []),
        ...messages.map((message) => {
          if (message.role === "user") return { role: "user", content: message.text };
          if (message.role === "tool") {
            return {
              role: "user",
              content: message.results.map(({ name, text }) => `Result of ${name}: ${text}`).join("\n"),
            };
          }
          const calls = message.toolCalls.map(({ name, input }) => `Tool: ${name} ${JSON.stringify(input)}`);
          return {
            role: "assistant",
            content: calls.join("\n") || (guide.length > 0 ? "Tool: none\n" : "") + message.text,
          };
        }),
      ],
    };
  },
  async reply(draft, tools, limits) {
    const tool = tools[await draft.choose([...tools.map(({ name }) => `Tool: ${name} `), "Tool: none\n"])];
    if (!tool) {
      draft.add("Tool: none\n");
      return { text: (await draft.prose(Math.min(limits.text, limits.total - draft.tokens))).text, calls: [] };
    }
    draft.add(`Tool: ${tool.name}`);
    return {
      text: "",
      calls: [{ name: tool.name, input: await writeJson(draft, inputShapes(tool), limits.total, " ") }],
    };
  },
};

function toolGuide(tools: ToolSpec[]): string {
  return `Tools:\n${tools.map(({ name, description }) => `- ${name}: ${description}`).join("\n")}\nBegin with "Tool: " and the tool to call, or "Tool: none".`;
}

/** A tool's input is an object, whatever its schema leaves unsaid. */
function inputShapes({ inputSchema }: ToolSpec): Shape[] {
  const shapes = shapesOf(inputSchema).filter(({ kind }) => kind === "object");
  return shapes.length > 0 ? shapes : shapesOf({ type: "object" });
}
