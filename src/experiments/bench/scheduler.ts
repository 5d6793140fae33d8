import PQueue from "p-queue";
import { type Failed, INTERRUPTED, type Outcome } from "../../core/outcome.ts";
import type { Perform, Trial } from "../../core/trial.ts";
import { hostOf, type Session } from "../../engine/session.ts";
import type { Crew } from "./crew.ts";

/**
 * The trial with the most steps still to follow it goes first, so that a run ends on triggers, which wait for nothing,
 * and the pipe stays full. This also sends requests that share a prefix together, which is what prompt caches need.
 */
const PRIORITY: Record<Trial["kind"], number> = { answer: 2, judge: 1, trigger: 0 };

/** Keeps each server busy with trials, up to its limit. */
export class Scheduler {
  readonly #perform: Perform;
  readonly #session: Session;
  readonly #answering: PQueue;
  readonly #judging: PQueue;
  #judgeDown: Failed | undefined;
  #crash: { error: unknown } | undefined;

  constructor(perform: Perform, { model, judge }: Crew, session: Session) {
    const queueFor = (server: string): PQueue => new PQueue({ concurrency: session.concurrency(server) });
    this.#perform = perform;
    this.#session = session;
    this.#answering = queueFor(model.server);
    this.#judging = judge && hostOf(judge.server) !== hostOf(model.server) ? queueFor(judge.server) : this.#answering;
    session.onCapacity((trials) => {
      for (const queue of [this.#answering, this.#judging]) queue.concurrency = trials;
    });
  }

  /** Never rejects: an exception ends the run, and `rethrow` raises it once every trial has come to rest. */
  readonly perform = ((trial: Trial): Promise<Outcome<unknown>> => {
    const queue = trial.kind === "judge" ? this.#judging : this.#answering;
    return queue.add(() => this.#start(trial), { priority: PRIORITY[trial.kind] });
  }) as Perform;

  async #start(trial: Trial): Promise<Outcome<unknown>> {
    if (this.#session.signal.aborted) return INTERRUPTED;
    // An answer that nobody can judge would be paid for and change no figure.
    if (trial.kind === "answer" && this.#judgeDown) return this.#judgeDown;
    try {
      const outcome = await this.#perform(trial);
      if (trial.kind === "judge" && !outcome.ok && outcome.failure.fatal) this.#judgeDown ??= outcome;
      return outcome;
    } catch (error) {
      this.crash(error);
      return INTERRUPTED;
    }
  }

  /** Resolves when the backlog is short enough to take up another skill. Skills thus finish one after another. */
  async room(): Promise<void> {
    await this.#judging.onSizeLessThan(4 * this.#judging.concurrency);
    await this.#answering.onSizeLessThan(2 * this.#answering.concurrency);
  }

  crash(error: unknown): void {
    this.#crash ??= { error };
    this.#session.abort();
  }

  rethrow(): void {
    if (this.#crash) throw this.#crash.error;
  }
}
