import PQueue from "p-queue";
import { digestOf } from "../core/digest.ts";
import type { Env } from "../core/environment.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { Emit } from "../core/events.ts";
import type { Reason } from "../core/measurement.ts";
import { getOrCreate } from "../core/memo.ts";
import {
  type Model,
  type ModelIdentity,
  type ModelRequest,
  type Origin,
  type Service,
  type Spending,
  serviceAs,
  type Usage,
} from "../core/model.ts";
import { shareSignal } from "../core/signal.ts";
import { plural } from "../core/text.ts";
import { type Budget, createBudget, withBudget } from "../models/budget.ts";
import type { Price } from "../models/prices.ts";
import { withRetries } from "../models/retry.ts";
import { SharedContext } from "../models/shared-context.ts";
import { withWholeReplies } from "../models/whole-reply.ts";
import { type Cache, cacheOver, notStored, readOnlyCache, withCache } from "../store/cache.ts";
import { ReplyStore } from "../store/replies.ts";
import { Consent } from "./consent.ts";
import type { Limiter } from "./limiter.ts";
import { Prices } from "./prices.ts";
import { ServedModels } from "./served.ts";
import { type ModelChoice, type ModelSource, resolveSource, type SourceContext } from "./sources.ts";

const DEFAULT_CONCURRENCY = 8;
const DEFAULT_TIMEOUT_SECONDS = 600;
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
  /** A Redis URL. Workers on it perform the trials and make the calls. */
  queue?: string;
  /** The program behind `agent:command` or the runner `command`. */
  command?: string;
  /** Lines of `Name: value`, for the model's server. */
  header?: string[];
  /** What relative paths start from. */
  cwd?: string;
  onEvent?: Emit;
  signal?: AbortSignal;
  /** Where keys are read from; `process.env` by default. */
  env?: Env;
}

/**
 * Runs `work` with a session, and closes it. `job` is plain data that tells this command from others, so that a
 * `--fresh` run of it resumes until a result `isFinished`.
 */
export async function withSession<T>(
  { out, job, isFinished }: { out: string; job: unknown; isFinished(result: T): boolean },
  options: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  if (options.queue !== undefined && options.header?.length)
    throw new SkillgaugeError("bad-option", "--header is never sent over a queue.", "Give it to each worker instead.");
  if (options.queue !== undefined) (await import("./queue/bus.ts")).queueAddress(options.queue);
  const store = await ReplyStore.find(out);
  const session = new Session(out, digestOf(job), options, store);
  let finished = false;
  try {
    const result = await work(session);
    finished = isFinished(result);
    return result;
  } finally {
    await session.close(finished);
  }
}

function hostOf(server: string): string {
  return /^https?:\/\/[^/]+/.exec(server)?.[0] ?? server;
}

/** One command's dealings with models: the store, the limits, the budget and the user's consent to spend. */
export class Session {
  readonly budget: Budget;
  readonly consent: Consent;
  readonly served: ServedModels;
  readonly emit: Emit;
  /** Aborted by the caller's signal, by `abort` and by `close`. */
  readonly signal: AbortSignal;
  /** What models and runners are opened with. */
  readonly context: SourceContext;
  /** Replies stored before this time are not reused. */
  readonly since: number;
  readonly out: string;
  readonly queue: string | undefined;
  readonly #job: string;
  readonly #options: SessionOptions;
  readonly #controller = new AbortController();
  readonly #limiters = new Map<string, PQueue>();
  readonly #contexts = new Map<string, SharedContext>();
  readonly #prices = new Prices();
  readonly #models = new Map<string, Promise<Model>>();
  readonly #closers: (() => unknown)[] = [];
  /** The steps at once that keep a queue's workers busy. */
  #workerSteps = 1;
  #store: ReplyStore | undefined;
  #cache: Promise<Cache> | undefined;
  #reused = 0;

  constructor(
    out: string,
    job: string,
    options: SessionOptions & Pick<SourceContext, "languageModels">,
    store: ReplyStore | undefined,
  ) {
    this.out = out;
    this.queue = options.queue;
    this.#job = job;
    this.#options = options;
    this.#store = store;
    this.since = options.fresh ? (store?.freshSince(job) ?? Date.now()) : 0;
    this.consent = new Consent(options);
    this.budget = createBudget(options);
    this.emit = options.onEvent ?? (() => undefined);
    this.served = new ServedModels(() => this.#store, this.emit);
    this.signal = AbortSignal.any([this.#controller.signal, ...(options.signal ? [options.signal] : [])]);
    const { env = process.env, timeout = DEFAULT_TIMEOUT_SECONDS, command, cwd, header, languageModels } = options;
    const download = !options.dryRun && this.queue === undefined;
    this.context = {
      env,
      emit: this.emit,
      signal: this.signal,
      timeoutMs: 1000 * timeout,
      download,
      command,
      cwd,
      header,
      languageModels,
    };
    shareSignal(this.signal);
  }

  get mayHaveReplies(): boolean {
    return this.#store !== undefined;
  }

  get spending(): Spending {
    const { calls, usage, cost } = this.budget;
    return {
      calls: { made: calls.made, reused: this.#reused, failed: calls.failed },
      tokens: usage,
      cost_usd: cost,
      unmeasured: cost === null ? { cost_usd: UNPRICED } : {},
    };
  }

  notice(message: string): void {
    this.emit({ type: "notice", message });
  }

  /** Settles which model a choice means. It needs no key and makes no call. */
  async resolve(choice: ModelChoice): Promise<ModelSource> {
    const source = await resolveSource(choice, this.context);
    await this.#prices.add(source, choice, this.#options.maxCost !== undefined);
    return source;
  }

  price(source: ModelIdentity): Promise<Price | null> {
    return this.#prices.of(source);
  }

  /** The limit on steps in flight to a server. Two addresses on one host share it. */
  limiter(server: string): Limiter {
    const host = hostOf(server);
    return getOrCreate(this.#limiters, host, () => new PQueue({ concurrency: this.#concurrency(host) }));
  }

  #concurrency(host: string): number {
    if (this.queue !== undefined) return this.#options.concurrency ?? this.#workerSteps;
    return host === "embedded" ? 1 : (this.#options.concurrency ?? DEFAULT_CONCURRENCY);
  }

  /** Follows the workers as they come and go, unless the user set a limit. */
  setWorkerSteps(steps: number): void {
    this.#workerSteps = steps;
    for (const [host, limiter] of this.#limiters) limiter.concurrency = this.#concurrency(host);
  }

  onClose(close: () => unknown): void {
    this.#closers.push(close);
  }

  /** The model behind the store and `metered`. It is opened at the first call that is not stored. */
  model(source: ModelSource): Model {
    const lazy: Model["generate"] = async (request, options) => (await this.open(source)).generate(request, options);
    return withCache(serviceAs(source, lazy), this.cache(source));
  }

  /** Checks the key or loads the weights, once. */
  open(source: ModelSource): Promise<Model> {
    const key = `${source.id} ${source.server}`;
    const model =
      this.#models.get(key) ??
      source.open().then((provider) => {
        if (provider.close) this.onClose(provider.close.bind(provider));
        return this.metered(withWholeReplies(provider));
      });
    this.#models.set(key, model);
    return model;
  }

  /** Adds retries, the circuit breaker, consent and the budget. Each hands a call's options on as they are. */
  async metered<Request extends ModelRequest | { kind: string }, Reply extends Origin & { usage: Usage }>(
    service: Service<Request, Reply>,
  ): Promise<Service<Request, Reply>> {
    const reported = serviceAs<Request, Reply>(service, async (request, options) => {
      const started = performance.now();
      const outcome = await service.generate(request, options);
      const { usage } = outcome.ok ? outcome.value : outcome.failure;
      if (usage) this.emit({ type: "call", usage });
      // An agent's trial has timed itself, without the set-up and the checks.
      const seconds = Math.round(performance.now() - started) / 1000;
      return outcome.ok ? { ...outcome, value: { seconds, ...outcome.value } } : outcome;
    });
    const budgeted = withBudget(reported, this.budget, await this.price(service));
    const onLimit = (calls: number): void =>
      this.notice(`The server's slots filled their shared context. Going on with ${plural(calls, "call")} at a time.`);
    const context = getOrCreate(this.#contexts, hostOf(service.server), () => new SharedContext(onLimit));
    return withRetries(context.guard(this.consent.guard(this.served.watch(budgeted))), { signal: this.signal });
  }

  /** The store, as far as it holds replies of the model that now answers to this name. It is created on first use. */
  cache(model: ModelIdentity): Cache {
    return async (identity, produce, usable) => {
      this.#cache ??= this.#openCache();
      return (await this.#cache)(identity, produce, this.#usableFor(model, usable));
    };
  }

  /** Reads the store and produces nothing: whatever is not there is `NOT_STORED`. */
  readOnlyCache(model: ModelIdentity): Cache {
    const cache = this.#store && readOnlyCache(this.#store, this.since);
    return (identity, produce, usable) => cache?.(identity, produce, this.#usableFor(model, usable)) ?? notStored();
  }

  #usableFor<T extends Origin>(model: ModelIdentity, usable?: (value: T) => boolean): (value: T) => boolean {
    return (value) => usable?.(value) !== false && this.served.accepts(model, value);
  }

  async #openCache(): Promise<Cache> {
    this.#store ??= await ReplyStore.open(this.out);
    if (this.#options.fresh) this.#store.beginFresh(this.#job, this.since);
    return cacheOver(this.#store, { since: this.since, signal: this.signal, onReuse: () => this.countReused(1) });
  }

  countReused(replies: number): void {
    this.#reused += replies;
  }

  /** Runs `work` while no other skillgauge process does the same in this output folder. */
  exclusively<T>(work: () => T): T {
    return this.#store ? this.#store.exclusively(work) : work();
  }

  abort(): void {
    this.#controller.abort();
  }

  /** With `finished`, the next `--fresh` run of this job starts over instead of resuming. */
  async close(finished: boolean): Promise<void> {
    this.abort();
    await Promise.all([...this.#limiters.values()].map((limiter) => limiter.onIdle()));
    for (const close of this.#closers) await close();
    if (finished && !this.#options.dryRun && this.#store?.freshSince(this.#job) !== undefined)
      this.#store.endFresh(this.#job);
    this.#store?.close();
  }
}
