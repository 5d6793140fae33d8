import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Processor, Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Env } from "../../core/environment.ts";
import { codeOf, messageOf, SkillgaugeError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { tryParseJson } from "../../core/json.ts";
import { getOrCreate } from "../../core/memo.ts";
import { installCommand } from "../../core/package.ts";
import { type Job, type Message, messageSchema, TICK_MS } from "./protocol.ts";

export const PASSWORD_VARIABLE = "SKILLGAUGE_QUEUE_PASSWORD";

const PEERS = "bullmq@6 ioredis@6";
const PREFIX = "skillgauge";
const RUNS = `${PREFIX}:runs`;
const FILES = `${PREFIX}:files`;
const CONNECT_MS = 10_000;
const RECONNECT_MS = 250;
const KEEP_SECONDS = 7 * 24 * 3600;

interface BusOptions {
  env: Env;
  emit: Emit;
}

/** One process's connection to Redis: messages, queues and kept replies. Only this file knows the keys. */
export class Bus {
  readonly id = randomUUID();
  /** The server's address with no credentials, for messages. */
  readonly address: string;
  readonly #bullmq: typeof import("bullmq");
  readonly #redis: Redis;
  readonly #listener: Redis;
  /** Channels are shared by all of a server's databases, and queues are not. */
  readonly #channels: string;
  readonly #putting = new Map<string, Promise<void>>();
  #closed = false;

  private constructor(address: string, bullmq: typeof import("bullmq"), redis: Redis, listener: Redis) {
    this.address = address;
    this.#bullmq = bullmq;
    this.#redis = redis;
    this.#listener = listener;
    this.#channels = `${PREFIX}:${redis.options.db ?? 0}`;
  }

  /** The first connection must succeed. A later loss is waited out, and commands wait with it. */
  static async open(url: string, { env, emit }: BusOptions): Promise<Bus> {
    const address = queueAddress(url);
    const [bullmq, { Redis }] = await loadPeers();
    // As an option, the password would lose to the empty one in a URL that names only a user.
    const login = new URL(url);
    login.password ||= encodeURIComponent(env[PASSWORD_VARIABLE] ?? "");
    const options = {
      lazyConnect: true,
      maxRetriesPerRequest: null,
      retryStrategy: () => RECONNECT_MS,
      disconnectTimeout: RECONNECT_MS,
    };
    const bus = new Bus(address, bullmq, new Redis(login.href, options), new Redis(login.href, options));
    try {
      await Promise.all([connect(bus.#redis), connect(bus.#listener)]);
    } catch (error) {
      bus.close();
      throw unreachable(address, error);
    }
    let lost = false;
    bus.#redis.on("reconnecting", () => {
      if (!lost) emit({ type: "warning", message: `Lost Redis at ${address}. Waiting for it to come back.` });
      lost = true;
    });
    bus.#redis.on("ready", () => {
      lost = false;
      emit({ type: "notice", message: "Redis is back." });
    });
    return bus;
  }

  get connected(): boolean {
    return this.#redis.status === "ready" && this.#listener.status === "ready";
  }

  /** Delivers what is sent to this process's id, or to `group`. Anything that is not a message is dropped. */
  async listen(group: "workers" | null, receive: (message: Message) => void): Promise<void> {
    this.#listener.on("message", (_channel: string, text: string) => {
      const { data } = messageSchema.safeParse(tryParseJson(text));
      if (data && !this.#closed) receive(data);
    });
    const channels = [this.id, ...(group ? [group] : [])].map((name) => `${this.#channels}:${name}`);
    await this.#listener.subscribe(...channels).catch((error: unknown) => {
      throw unreachable(this.address, error);
    });
  }

  /** A message may be lost, so every sender repeats what matters. */
  send(to: string, message: Message): void {
    if (this.connected) this.#forget(this.#redis.publish(`${this.#channels}:${to}`, JSON.stringify(message)));
  }

  keep(key: string, reply: unknown): void {
    this.#forget(this.#redis.set(`${PREFIX}:reply:${key}`, JSON.stringify(reply), "EX", KEEP_SECONDS));
  }

  async kept(key: string): Promise<unknown> {
    return tryParseJson((await this.#redis.get(`${PREFIX}:reply:${key}`).catch(() => null)) ?? "");
  }

  release(key: string): void {
    this.#forget(this.#redis.del(`${PREFIX}:reply:${key}`));
  }

  /** Holds a list of files for this process's run, until that is discarded. */
  putFiles(digest: string, text: () => string): Promise<void> {
    const key = `${FILES}:${this.id}`;
    const put = async (): Promise<void> => {
      if (!(await this.#redis.hexists(key, digest))) await this.#redis.hset(key, digest, text());
    };
    return getOrCreate(this.#putting, digest, () => put().finally(() => this.#putting.delete(digest)));
  }

  getFiles(run: string, digest: string): Promise<string | null> {
    return this.#redis.hget(`${FILES}:${run}`, digest);
  }

  /** Each run has a queue of its own, so that only the workers that accept it take its trials. */
  queue(run: string): Queue<Job> {
    const queue = new this.#bullmq.Queue<Job>(run, {
      connection: this.#redis,
      prefix: PREFIX,
      skipVersionCheck: true,
      // Opening a queue would otherwise write a key, which may land just after another process has removed the queue.
      skipMetasUpdate: true,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
    });
    return queue.on("error", ignore);
  }

  hasJob(queue: Queue<Job>, id: string): Promise<boolean> {
    return this.#redis.exists(queue.toKey(id)).then(Boolean);
  }

  /** BullMQ's errors are lost connections and lost locks. The coordinator resubmits whatever they cost. */
  consume(run: string, concurrency: number, perform: Processor<Job, void>): Worker<Job, void> {
    const worker = new this.#bullmq.Worker<Job, void>(run, perform, {
      connection: this.#redis,
      prefix: PREFIX,
      concurrency,
      lockDuration: 4 * TICK_MS,
      stalledInterval: TICK_MS,
      runRetryDelay: RECONNECT_MS,
    });
    return worker.on("error", ignore);
  }

  /** Lists this process as a coordinator, so that its queue can be found and removed if it is killed. */
  register(): void {
    if (this.connected) this.#forget(this.#redis.sadd(RUNS, this.id));
  }

  /** Removes a run's queue, with any waiting jobs. Without Redis there is nothing to do: a later sweep finds it. */
  async discard(run: string): Promise<void> {
    if (!this.connected) return;
    const queue = this.queue(run);
    await withTimeout(this.#redis.del(`${FILES}:${run}`));
    await withTimeout(queue.obliterate({ force: true }).then(() => this.#redis.srem(RUNS, run)));
    await withTimeout(queue.close());
  }

  /** Discards the queues of coordinators that are no longer there: of `runs`, or of all that registered. */
  async sweep(runs?: string[]): Promise<void> {
    const sweep = async (): Promise<void> => {
      for (const run of runs ?? (await this.#redis.smembers(RUNS))) {
        const [, listeners] = (await this.#redis.pubsub("NUMSUB", `${this.#channels}:${run}`)).flat();
        if (listeners === 0) await this.discard(run);
      }
    };
    if (this.connected) await withTimeout(sweep());
  }

  close(): void {
    this.#closed = true;
    for (const client of [this.#redis, this.#listener]) client.disconnect();
  }

  #forget(command: Promise<unknown>): void {
    command.catch(ignore);
  }
}

function ignore(): undefined {
  return undefined;
}

/** Tidying up must not hold a process, or fail it, when Redis goes away in the middle. */
export async function withTimeout(work: Promise<unknown>): Promise<void> {
  await Promise.race([work.catch(ignore), setTimeout(5 * TICK_MS, null, { ref: false })]);
}

/** Checks a queue's URL, and gives it without its credentials. */
export function queueAddress(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url && /^rediss?:$/.test(url.protocol) && url.hostname !== "" && /^\/?\d*$/.test(url.pathname))
    return `${url.protocol}//${url.host}${url.pathname}`;
  // The text is not repeated: it may hold a password.
  throw new SkillgaugeError(
    "bad-queue-url",
    "--queue is not the address of a Redis server.",
    `Give redis://HOST:PORT or rediss://HOST:PORT, with /N for another database, and any password in ${PASSWORD_VARIABLE}.`,
  );
}

async function loadPeers(): Promise<[typeof import("bullmq"), { Redis: typeof Redis }]> {
  try {
    return await Promise.all([import("bullmq"), import("ioredis")]);
  } catch (cause) {
    if (!codeOf(cause)?.endsWith("MODULE_NOT_FOUND")) throw cause;
    throw new SkillgaugeError(
      "queue-missing",
      "A queue needs bullmq and ioredis, which are not installed.",
      `Add them with \`${installCommand(PEERS)}\`.`,
      { cause },
    );
  }
}

/** The error listener stays: it absorbs the failed attempts of every later reconnection. */
async function connect(client: Redis): Promise<void> {
  await new Promise((resolve, reject) => {
    void setTimeout(CONNECT_MS, new Error(`no answer in ${CONNECT_MS / 1000} s`), { ref: false }).then(reject);
    client.on("error", reject).connect().then(resolve, reject);
  });
}

/** The cause is not attached, because ioredis puts the AUTH command and its arguments on it. */
function unreachable(address: string, error: unknown): SkillgaugeError {
  const cause = messageOf(error) || codeOf(error);
  return new SkillgaugeError(
    "queue-unreachable",
    `Cannot use Redis at ${address}: ${cause}`,
    /NOAUTH|WRONGPASS|NOPERM/.test(cause ?? "")
      ? `Put the right password in ${PASSWORD_VARIABLE}. The user needs the keys and channels skillgauge:*.`
      : "Check the address, and that the server is running: see docs/libraries.md.",
  );
}
