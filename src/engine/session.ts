import PQueue from "p-queue";
import { digestOf } from "../core/digest.ts";
import type { Env } from "../core/environment.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import type { Reason } from "../core/measurement.ts";
import type { CallOptions, Model, Spending } from "../core/model.ts";
import { type Failed, INTERRUPTED } from "../core/outcome.ts";
import { shareSignal } from "../core/signal.ts";
import { type Budget, createBudget, withBudget } from "../models/budget.ts";
import { type Price, priceOf } from "../models/prices.ts";
import { withHalt, withRetries } from "../models/retry.ts";
import { NOT_STORED, type Recall, recallFrom, replayFrom, withRecall } from "../store/cache.ts";
import { ReplyStore } from "../store/replies.ts";
import { Consent, type PlannedUse } from "./consent.ts";
import { type ModelChoice, type ModelSource, resolveSource } from "./sources.ts";

const DEFAULT_CONCURRENCY = 8;
const DEFAULT_TIMEOUT_SECONDS = 600;
const FREE: Price = { input: 0, output: 0, cached: 0, cacheWrite: 0 };
const UNPRICED: Reason = {
  code: "unknown-price",
  message: "A model has no known price, or a reply had no token count.",
};

/** The limits and hooks shared by everything that calls a model. */
export interface SessionOptions {
  /** Calls in flight to one server. */
  concurrency?: number;
  /** Retries count. */
  maxCalls?: number;
  /** In US dollars. */
  maxCost?: number;
  /** Seconds to wait for one reply. */
  timeout?: number;
  /** Ask again instead of reusing stored replies. */
  fresh?: boolean;
  /** Plan only: call nothing, download nothing, write nothing. */
  dryRun?: boolean;
  /** Agree to spend without being asked. */
  yes?: boolean;
  /** Asks the user before money is spent. Without it, the answer is no. */
  confirm?: (question: string) => Promise<boolean>;
  onEvent?: Emit;
  signal?: AbortSignal;
  /** Where keys are read from; `process.env` by default. */
  env?: Env;
}

/** A call whose caller may go away while it waits its turn. It is then neither made nor counted. */
export interface WithdrawableCall extends CallOptions {
  withdrawn?: () => Failed | undefined;
}

/** Two addresses on one host share its limit on calls in flight. */
export function hostOf(server: string): string {
  return /^https?:\/\/[^/]+/.exec(server)?.[0] ?? server;
}

/** `job` is plain data that tells this command from others, so that an unfinished `--fresh` run of it can resume. */
export async function openSession(out: string, job: unknown, options: SessionOptions): Promise<Session> {
  return new Session(out, digestOf(job), options, ReplyStore.exists(out) ? await ReplyStore.open(out) : undefined);
}

/** One command's dealings with models: the store, the limits, the budget and the user's consent to spend. */
export class Session {
  readonly budget: Budget;
  readonly emit: Emit;
  readonly env: Env;
  /** Aborted by the caller's signal, by `abort` and by `close`. */
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  /** Replies stored before this time are not reused. */
  readonly since: number;
  readonly #out: string;
  readonly #job: string;
  readonly #options: SessionOptions;
  readonly #consent: Consent;
  readonly #controller = new AbortController();
  readonly #queues = new Map<string, PQueue>();
  readonly #models = new Map<string, Promise<Model>>();
  readonly #closers: (() => Promise<void>)[] = [];
  /** Set once workers make the calls. */
  #workers: { trials: number; resize?: (trials: number) => void } | undefined;
  #store: ReplyStore | undefined;
  #recall: Promise<Recall> | undefined;
  #reused = 0;

  constructor(out: string, job: string, options: SessionOptions, store: ReplyStore | undefined) {
    this.#out = out;
    this.#job = job;
    this.#options = options;
    this.#store = store;
    this.since = options.fresh ? (store?.freshSince(job) ?? Date.now()) : 0;
    this.#consent = new Consent(options);
    this.budget = createBudget(options);
    this.emit = options.onEvent ?? (() => undefined);
    this.env = options.env ?? process.env;
    this.signal = AbortSignal.any([this.#controller.signal, ...(options.signal ? [options.signal] : [])]);
    this.timeoutMs = 1000 * (options.timeout ?? DEFAULT_TIMEOUT_SECONDS);
    shareSignal(this.signal);
  }

  get calls(): Spending["calls"] {
    return { made: this.budget.calls.made, reused: this.#reused, failed: this.budget.calls.failed };
  }

  get spending(): Spending {
    const { usage, cost } = this.budget;
    return {
      calls: this.calls,
      tokens: usage,
      cost_usd: cost,
      unmeasured: cost === null ? { cost_usd: UNPRICED } : {},
    };
  }

  /** Settles which model a choice means. It needs no key and makes no call. */
  async resolve(choice: ModelChoice): Promise<ModelSource> {
    const { env, emit, signal, timeoutMs } = this;
    const download = !this.#options.dryRun && !this.#workers;
    const source = await resolveSource(choice, { env, emit, signal, timeoutMs, download });
    if (this.#options.maxCost !== undefined) await this.price(source);
    return source;
  }

  /** `null` when it is not known, which a cost cap does not accept. */
  async price(source: Pick<ModelSource, "id">): Promise<Price | null> {
    const price = source.id.startsWith("local:") ? FREE : await priceOf(source.id);
    if (price || this.#options.maxCost === undefined) return price;
    throw new SkillgaugeError(
      "unknown-price",
      `${source.id} has no known price, so --max-cost could not hold.`,
      "Use --max-calls instead.",
    );
  }

  /** Throws unless the user has agreed to what these calls may cost. Call it before `connect`. */
  approve(uses: PlannedUse[]): Promise<void> {
    return this.#consent.approve(uses);
  }

  concurrency(server: string): number {
    if (this.#workers) return this.#options.concurrency ?? this.#workers.trials;
    return server === "embedded" ? 1 : (this.#options.concurrency ?? DEFAULT_CONCURRENCY);
  }

  /** From now on workers make the calls. Unless the user set a limit, `trials` at once keep them busy. */
  handOver(trials: number): void {
    this.#workers = { ...this.#workers, trials };
    for (const [host, queue] of this.#queues) queue.concurrency = this.concurrency(host);
    if (this.#options.concurrency === undefined) this.#workers.resize?.(trials);
  }

  /** Tells the current scheduler when workers come and go. */
  onCapacity(resize: (trials: number) => void): void {
    if (this.#workers) this.#workers.resize = resize;
  }

  onClose(close: () => Promise<void>): void {
    this.#closers.push(close);
  }

  /** The model behind the store, retries, the server's limit and the budget. */
  connect(source: ModelSource): Promise<Model> {
    const key = `${source.id} ${source.server}`;
    const model = this.#models.get(key) ?? this.#connect(source);
    this.#models.set(key, model);
    return model;
  }

  async #connect(source: ModelSource): Promise<Model> {
    const provider = await source.open();
    if (provider.close) this.onClose(provider.close.bind(provider));
    return this.govern(provider);
  }

  /** The same for a model that is open already. Each layer hands a call's options on as they are. */
  async govern(provider: Model): Promise<Model> {
    const budgeted = withBudget(provider, this.budget, await this.price(provider));
    const limited = this.#limit(withHalt(this.#consent.guard(budgeted)));
    return withRecall(withRetries(limited, { signal: this.signal }), await this.recall());
  }

  #limit(model: Model): Model {
    const { id, server, paid } = model;
    const queue = this.#queues.get(hostOf(server)) ?? new PQueue({ concurrency: this.concurrency(server) });
    this.#queues.set(hostOf(server), queue);
    const generate: Model["generate"] = (request, options: WithdrawableCall) =>
      queue.add(async () => {
        const unwanted = this.signal.aborted ? INTERRUPTED : options.withdrawn?.();
        if (unwanted) return unwanted;
        const outcome = await model.generate(request, options);
        if (outcome.ok) this.emit({ type: "call", usage: outcome.value.usage });
        return outcome;
      });
    return { id, server, paid, generate };
  }

  /** The store, for work that is not a single model call. It is created on first use. */
  recall(): Promise<Recall> {
    this.#recall ??= (async () => {
      this.#store ??= await ReplyStore.open(this.#out);
      if (this.#options.fresh) this.#store.beginFresh(this.#job, this.since);
      return recallFrom(this.#store, { since: this.since, now: Date.now, onReuse: () => this.#reused++ });
    })();
    return this.#recall;
  }

  /** Reads the store and produces nothing: whatever is not there is `NOT_STORED`. */
  replayRecall(): Recall {
    return this.#store && !this.#store.isEmpty() ? replayFrom(this.#store, this.since) : async () => NOT_STORED;
  }

  /** The model as far as its stored replies go, for counting the calls that a run still needs. */
  replay({ id, server, paid }: ModelSource): Model {
    return withRecall({ id, server, paid, generate: async () => NOT_STORED }, this.replayRecall());
  }

  /** Runs `work` while no other skillgauge process does the same in this output folder. */
  exclusively<T>(work: () => T): T {
    return this.#store ? this.#store.exclusively(work) : work();
  }

  abort(): void {
    this.#controller.abort();
  }

  /** With `finished`, the next `--fresh` run of this job starts over instead of resuming. */
  async close({ finished }: { finished: boolean }): Promise<void> {
    this.abort();
    await Promise.all([...this.#queues.values()].map((queue) => queue.onIdle()));
    for (const close of this.#closers) await close();
    if (finished && !this.#options.dryRun && this.#store?.freshSince(this.#job) !== undefined)
      this.#store.endFresh(this.#job);
    this.#store?.close();
  }
}
