import { Template } from "@huggingface/jinja";
import { digestOf } from "../../core/digest.ts";
import { isObject } from "../../core/json.ts";
import type { ModelReply, ModelRequest } from "../../core/model.ts";
import { fail, type Outcome, succeed } from "../../core/outcome.ts";
import { plural } from "../../core/text.ts";
import { dialectOf } from "./dialect.ts";
import { Draft } from "./draft.ts";
import { ContextExceeded, type Engine } from "./engine.ts";
import { tokensNeeded, writeJson } from "./json.ts";
import { shapesOf } from "./schema.ts";

const OUTPUT_TOKENS = 400;
/** A reply schema that requires more gets more, up to this. */
const MAX_JSON_TOKENS = 2000;
/** Enough for a model to announce a call before it makes it. */
const BRIEF_TOKENS = 12;
/** For closing brackets, and for looking past the end of a reply. */
const SPARE_TOKENS = 64;

/** Turns requests into prompts by the model's own chat template, and has the engine answer them. One at a time. */
export function replier(engine: Engine): (request: ModelRequest, run: number) => Promise<Outcome<ModelReply>> {
  const { chatTemplate, vocabulary, contextLimit } = engine;
  if (!chatTemplate) throw new Error("it has no chat template.");
  const template = new Template(chatTemplate);
  const dialect = dialectOf(chatTemplate);

  return async (request, run) => {
    const { system, messages, tools = [], replySchema, brief } = request;
    const shapes = replySchema && shapesOf(replySchema);
    const prompt = template.render({
      ...(guardAll(dialect.present(request), vocabulary.guard) as object),
      add_generation_prompt: true,
      enable_thinking: false,
      bos_token: vocabulary.bos,
      eos_token: vocabulary.eos,
    });
    const tokens = vocabulary.tokenize(prompt);
    const total = Math.min(MAX_JSON_TOKENS, Math.max(OUTPUT_TOKENS, shapes ? 1.5 * tokensNeeded(shapes) : 0)) | 0;
    const exceeded = fail(
      "context-exceeded",
      `A prompt of ${plural(tokens.length, "token")} and its reply do not fit the embedded model's context of ` +
        `${plural(contextLimit, "token")}. Name a model with a larger one with --model.`,
    );
    if (tokens.length + total + SPARE_TOKENS > contextLimit) return exceeded;

    const seed = Number.parseInt(digestOf([prompt, run]).slice(-7), 16);
    const { cached, complete } = await engine.begin(digestOf([system, tools]), tokens, total + SPARE_TOKENS, seed);
    const draft = new Draft(prompt, complete, vocabulary);
    const limits = { total, text: brief ? BRIEF_TOKENS : total };
    const write = async (): ReturnType<typeof dialect.reply> => {
      if (shapes) return { text: JSON.stringify(await writeJson(draft, shapes, total)), calls: [] };
      if (tools.length > 0) return dialect.reply(draft, tools, limits);
      return { text: (await draft.prose(limits.text)).text, calls: [] };
    };
    try {
      const { text, calls } = await write();
      // A reply that is whole JSON, or as long as the caller wanted it, is not one that was cut short.
      const short = draft.cut && !shapes && !(brief && calls.length === 0);
      return succeed({
        text: text.trim(),
        toolCalls: calls.map((call, index) => ({ id: `call_${messages.length}_${index}`, ...call })),
        finish: short ? "length" : "stop",
        rawFinish: draft.cut ? "length" : "stop",
        usage: { input: tokens.length, output: draft.tokens, cached },
      });
    } catch (error) {
      if (error instanceof ContextExceeded) return exceeded;
      throw error;
    }
  };
}

function guardAll(value: unknown, guard: (text: string) => string): unknown {
  if (typeof value === "string") return guard(value);
  if (Array.isArray(value)) return value.map((item) => guardAll(item, guard));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [guard(key), guardAll(item, guard)]));
}
