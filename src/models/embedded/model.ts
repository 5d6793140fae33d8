import PQueue from "p-queue";
import type { Env } from "../../core/environment.ts";
import { messageOf, SkillgaugeError } from "../../core/errors.ts";
import type { Model } from "../../core/model.ts";
import { fail, INTERRUPTED, succeed } from "../../core/outcome.ts";
import { ContextExceeded, type Engine, loadEngine } from "./engine.ts";
import type { Sampling } from "./list.ts";
import { replier } from "./reply.ts";
import { interrupted, unusableModel } from "./weights.ts";

/** Shared by every open model, since one call already uses all the cores. */
const queue = new PQueue({ concurrency: 1 });

export async function openModel(
  path: string,
  sampling: Sampling,
  options: { env: Env; signal: AbortSignal },
): Promise<Pick<Model, "generate"> & { close(): Promise<void> }> {
  const { signal } = options;
  let engine: Engine | undefined;
  try {
    engine = await loadEngine(path, sampling, options);
    const { close } = engine;
    const reply = replier(engine);
    return {
      generate: (request, { run }) =>
        queue.add(async () => {
          try {
            signal.throwIfAborted();
            return succeed(await reply(request, run));
          } catch (error) {
            if (signal.aborted) return INTERRUPTED;
            return error instanceof ContextExceeded
              ? fail("context-exceeded", `${error.message}. Name a larger model with --model.`)
              : fail("engine-failed", `The embedded model failed: ${messageOf(error)}`);
          }
        }),
      close: () => queue.add(close),
    };
  } catch (error) {
    await engine?.close();
    if (signal.aborted) throw interrupted();
    throw error instanceof SkillgaugeError ? error : unusableModel(path, error);
  }
}
