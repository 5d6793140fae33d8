import PQueue from "p-queue";
import { type Service, serviceAs } from "../core/model.ts";
import { fail } from "../core/outcome.ts";

/** The context filled up while the server was working, as opposed to a prompt that it refused at sight. */
export const CONTEXT_FULL = "context-full";

/**
 * The slots of llama.cpp and LM Studio share one context, and when they fill it together, all their calls fail. Each is
 * then made again with half as many in flight. Only one that fails alone is too long.
 */
export class SharedContext {
  readonly #queue = new PQueue();
  /** For each call in flight, the most that were in flight during it. */
  readonly #inFlight = new Set<{ peak: number }>();
  readonly #onLimit: (calls: number) => void;

  constructor(onLimit: (calls: number) => void) {
    this.#onLimit = onLimit;
  }

  guard<Request, Reply>(service: Service<Request, Reply>): Service<Request, Reply> {
    return serviceAs(service, async (request, options) => {
      for (;;) {
        const call = { peak: 0 };
        const outcome = await this.#queue.add(async () => {
          this.#inFlight.add(call);
          for (const other of this.#inFlight) other.peak = Math.max(other.peak, this.#inFlight.size);
          const ended = await service.generate(request, options).finally(() => this.#inFlight.delete(call));
          if (!ended.ok && ended.failure.code === CONTEXT_FULL) this.#limit(Math.floor(call.peak / 2));
          return ended;
        });
        if (outcome.ok || outcome.failure.code !== CONTEXT_FULL) return outcome;
        if (call.peak === 1) return fail("context-exceeded", outcome.failure.message);
      }
    });
  }

  #limit(calls: number): void {
    if (calls === 0 || calls >= this.#queue.concurrency) return;
    this.#queue.concurrency = calls;
    this.#onLimit(calls);
  }
}
