import { digestOf } from "../../core/digest.ts";
import { addUsage, type ModelReply, type ModelRequest, NO_USAGE } from "../../core/model.ts";
import { type Answer, type Chat, prefixKey, type ReplyContext, renderer, type ToolFormat } from "./chat.ts";
import { Completion } from "./completion.ts";
import type { Engine } from "./engine.ts";
import { tokensNeeded, writeJson } from "./json.ts";
import { hasNativeTools, NATIVE_TOOLS } from "./native-tools.ts";
import { PROMPTED_TOOLS } from "./prompted-tools.ts";
import { variantsOf } from "./schema.ts";

const OUTPUT_TOKENS = 400;
/** A reply schema that requires more gets more, up to this. */
const MAX_JSON_TOKENS = 2000;
/** Enough for a model to announce a call before it makes it. */
const BRIEF_TOKENS = 24;
/** For closing brackets, and for looking past the end of a reply. */
const SPARE_TOKENS = 96;

/** Has the engine answer requests, one at a time. */
export function replier(engine: Engine): (request: ModelRequest, run: number) => Promise<ModelReply> {
  const { chatTemplate, vocabulary } = engine;
  if (!chatTemplate) throw new Error("it has no chat template.");
  const render = renderer(chatTemplate, vocabulary);
  const toolFormat = hasNativeTools(chatTemplate) ? NATIVE_TOOLS : PROMPTED_TOOLS;

  return async (request, run) => {
    const { messages, replySchema, brief } = request;
    const needed = replySchema ? Math.ceil(1.5 * tokensNeeded(variantsOf(replySchema))) : 0;
    const limit = Math.min(MAX_JSON_TOKENS, Math.max(OUTPUT_TOKENS, needed));
    const started: { completion: Completion; input: number; cached: number }[] = [];
    const start = async (chat: Chat): Promise<Completion> => {
      const prompt = render(chat);
      const tokens = vocabulary.tokenize(prompt);
      const seed = Number.parseInt(digestOf([prompt, run]).slice(-7), 16);
      const { cached, complete } = await engine.begin(prefixKey(chat), tokens, limit + SPARE_TOKENS, seed);
      const completion = new Completion(prompt, complete, vocabulary);
      started.push({ completion, input: tokens.length, cached });
      return completion;
    };
    const { text, calls } = await answer(request, toolFormat, {
      start,
      limit,
      textLimit: brief ? BRIEF_TOKENS : limit,
    });
    const cut = started.some(({ completion }) => completion.cut);
    // Neither whole JSON nor a text as short as the caller wanted it counts as cut short.
    const asAsked = replySchema !== undefined || (brief && calls.length === 0);
    return {
      text: text.trim(),
      toolCalls: calls.map((call, index) => ({ id: `call_${messages.length}_${index}`, ...call })),
      finish: cut && !asAsked ? "length" : "stop",
      rawFinish: cut ? "length" : "stop",
      usage: started
        .map(({ completion, ...read }) => ({ ...read, output: completion.tokens }))
        .reduce(addUsage, NO_USAGE),
    };
  };
}

async function answer(request: ModelRequest, toolFormat: ToolFormat, context: ReplyContext): Promise<Answer> {
  const { tools = [], replySchema } = request;
  if (tools.length > 0 && !replySchema) return toolFormat.answerWithTools(request, context);
  const completion = await context.start(toolFormat.chat(request));
  const text = replySchema
    ? JSON.stringify(await writeJson(completion, variantsOf(replySchema), context.limit))
    : (await completion.prose(context.textLimit)).text;
  return { text, calls: [] };
}
