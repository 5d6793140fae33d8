import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { LlamaContextSequence, Token } from "node-llama-cpp";
import type { Env } from "../../core/environment.ts";
import { plural } from "../../core/text.ts";
import type { Sampling } from "./list.ts";
import { loadRuntime } from "./runtime.ts";
import { threadCounter } from "./threads.ts";
import { type Vocabulary, vocabularyOf } from "./vocabulary.ts";

const MAX_CONTEXT = 32_768;
const CONTEXT_STEP = 1024;
/** Idle contexts are dropped, oldest first, beyond either of these. */
const POOL = { contexts: 8, tokens: 16_384 };
/** Tokens read between two looks at the abort signal. */
const BATCH = { cpu: 64, gpu: 512 };
const PENALTY_WINDOW = 64;

export interface Step {
  maxTokens: number;
  /** GBNF that the text is held to. */
  grammar?: string;
  /** Added to the logits of the tokens that spell `text`. */
  bias?: { text: string; logit: number };
  /** Ends the step early. */
  done?: (text: string) => boolean;
}

/** Continues `prompt`, in which special tokens count as such unless the vocabulary has guarded them. */
export type Complete = (prompt: string, step: Step) => Promise<{ text: string; tokens: number; cut: boolean }>;

export interface Engine {
  vocabulary: Vocabulary;
  chatTemplate: string | undefined;
  /** Starts one reply, in the context last used for `key`. `cached` is how much of the prompt it already holds. */
  begin(key: string, prompt: Token[], room: number, seed: number): Promise<{ cached: number; complete: Complete }>;
  close(): Promise<void>;
}

export class ContextExceeded extends Error {}

export async function loadEngine(
  path: string,
  { repeatPenalty, ...sampling }: Sampling,
  { env, signal }: { env: Env; signal: AbortSignal },
): Promise<Engine> {
  const { library, llama } = await loadRuntime();
  const cores = Math.max(1, Math.min(llama.cpuMathCores, availableParallelism()));
  const threads = threadCounter(env.SKILLGAUGE_THREADS, cores);
  const model = await llama.loadModel({ modelPath: path, loadSignal: signal });
  const vocabulary = vocabularyOf(model);
  const contextLimit = Math.min(model.trainContextSize, MAX_CONTEXT);
  const batchSize = model.gpuLayers > 0 ? BATCH.gpu : BATCH.cpu;
  const pool = new Map<string, LlamaContextSequence>();
  const checkpoint = (): void => {
    signal.throwIfAborted();
    llama.maxThreads = threads();
  };

  /** Each key has a context of its own, sized to its need. The pool's order is the order of last use. */
  async function takeSequence(key: string, needed: number): Promise<LlamaContextSequence> {
    let sequence = pool.get(key);
    pool.delete(key);
    if (!sequence || sequence.contextSize < needed) {
      const size = Math.min(contextLimit, (Math.ceil(needed / CONTEXT_STEP) + 1) * CONTEXT_STEP);
      await sequence?.context.dispose();
      for (const [oldest, { context }] of pool) {
        const held = [...pool.values()].reduce((sum, { contextSize }) => sum + contextSize, size);
        if (pool.size < POOL.contexts && held <= POOL.tokens) break;
        pool.delete(oldest);
        await context.dispose();
      }
      // No limit of its own on threads: it takes what `llama.maxThreads` allows at each step.
      const context = await model.createContext({ contextSize: size, batchSize, threads: 0, flashAttention: "auto" });
      sequence = context.getSequence();
    }
    pool.set(key, sequence);
    return sequence;
  }

  /** Leaves all but the last token evaluated: sampling needs that one's logits. */
  async function prefill(sequence: LlamaContextSequence, tokens: Token[]): Promise<void> {
    const head = tokens.slice(0, -1);
    await sequence.adaptStateToTokens(head, false);
    while (head.length - sequence.nextTokenIndex >= batchSize) {
      checkpoint();
      await sequence.evaluateWithoutGeneratingNewTokens(
        head.slice(sequence.nextTokenIndex, sequence.nextTokenIndex + batchSize),
      );
    }
  }

  async function run(sequence: LlamaContextSequence, prompt: string, step: Step, seed: number): ReturnType<Complete> {
    const tokens = vocabulary.tokenize(prompt);
    // The engine would make room by dropping the start of the prompt.
    if (tokens.length + step.maxTokens >= sequence.contextSize)
      throw new ContextExceeded("The reply outgrew the context");
    await prefill(sequence, tokens);
    const grammar = step.grammar && (await llama.createGrammar({ grammar: step.grammar }));
    const written: Token[] = [];
    let text = "";
    checkpoint();
    for await (const token of sequence.evaluate(tokens.slice(sequence.nextTokenIndex), {
      ...sampling,
      seed,
      tokenBias: step.bias && library.TokenBias.for(model).set(step.bias.text, { logit: step.bias.logit }),
      grammarEvaluationState: grammar ? new library.LlamaGrammarEvaluationState({ model, grammar }) : undefined,
      repeatPenalty: repeatPenalty
        ? { penalty: repeatPenalty, punishTokens: () => written.slice(-PENALTY_WINDOW) }
        : undefined,
    })) {
      checkpoint();
      written.push(token);
      // A character may span tokens, and half of one is not text.
      text = model.detokenize(written, true, tokens).replace(/\uFFFD+$/, "");
      if (step.done?.(text)) break;
      if (written.length >= step.maxTokens) return { text, tokens: written.length, cut: true };
    }
    return { text, tokens: written.length, cut: false };
  }

  return {
    vocabulary,
    chatTemplate: model.fileInfo.metadata.tokenizer?.chat_template,
    async begin(key, prompt, room, seed) {
      const needed = prompt.length + room;
      if (needed > contextLimit) {
        const sizes = `A prompt of ${plural(prompt.length, "token")} and its reply do not fit a context of ${plural(contextLimit, "token")}`;
        throw new ContextExceeded(sizes);
      }
      // The last context gives up its share of the threads on a timer. Until then this one would get half.
      await sleep(1);
      const sequence = await takeSequence(key, needed);
      let steps = 0;
      return {
        cached: sequence.compareContextTokens(prompt.slice(0, -1)).firstDifferentIndex,
        complete: (text, step) => run(sequence, text, step, (seed + steps++) % 2 ** 31),
      };
    },
    close: () => model.dispose(),
  };
}
