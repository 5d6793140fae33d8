// For models trained to write a JSON call between `<tool_call>` tags, as Qwen's are.
import type { Message, ModelRequest, ToolSpec } from "../../core/model.ts";
import type { Answer, Chat, ReplyContext, ToolFormat, Turn } from "./chat.ts";
import { writeJson } from "./json.ts";
import { inputVariants } from "./schema.ts";

const OPEN = "<tool_call>";
const CLOSE = "</tool_call>";
/** A further call is not begun with fewer tokens left than this. */
const CALL_TOKENS = 96;

export const NATIVE_TOOLS: ToolFormat = { chat, answerWithTools };

/** Some templates put XML between the same tags. */
export function hasNativeTools(chatTemplate: string): boolean {
  return chatTemplate.includes(OPEN) && !/<function=|<arg_key>/.test(chatTemplate);
}

function chat({ system, messages, tools = [] }: ModelRequest): Chat {
  const functions = tools.map(({ name, description, inputSchema }) => ({
    type: "function",
    function: { name, description, parameters: inputSchema },
  }));
  return {
    messages: [...(system ? [{ role: "system", content: system } as const] : []), ...messages.flatMap(turnsOf)],
    ...(tools.length > 0 && { tools: functions }),
  };
}

function turnsOf(message: Message): Turn[] {
  if (message.role === "tool") return message.results.map(({ name, text }) => ({ role: "tool", name, content: text }));
  const calls = message.role === "assistant" ? message.toolCalls : [];
  const tool_calls = calls.map(({ name, input }) => ({ type: "function", function: { name, arguments: input } }));
  return [{ role: message.role, content: message.text, ...(calls.length > 0 && { tool_calls }) }];
}

async function answerWithTools(request: ModelRequest, { start, limit, textLimit }: ReplyContext): Promise<Answer> {
  const { tools = [] } = request;
  const completion = await start(chat(request));
  const { text, stopped } = await completion.prose(textLimit, OPEN);
  const calls: Answer["calls"] = [];
  for (let calling = stopped; calling; ) {
    completion.addMarkup(`${OPEN}\n{"name": `);
    const tool = tools[await completion.choose(tools.map(({ name }) => JSON.stringify(name)))] as ToolSpec;
    completion.add(`${JSON.stringify(tool.name)}, "arguments":`);
    calls.push({ name: tool.name, input: await writeJson(completion, inputVariants(tool.inputSchema), limit, " ") });
    completion.addMarkup(`}\n${CLOSE}`);
    calling = completion.tokens + CALL_TOKENS <= limit && (await completion.goesOnWith(`\n${OPEN}`));
    if (calling) completion.add("\n");
  }
  return { text, calls };
}
