import { EventEmitter, once } from "node:events";
import type { Queue } from "bullmq";
import { messageOf } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { type Failed, fail, INTERRUPTED, type Outcome } from "../../core/outcome.ts";
import { GO_ON } from "../../models/budget.ts";
import type { Bus } from "./bus.ts";
import { Lease, type Relay } from "./lease.ts";
import { type Job, type Message, type RunRequest, SILENT_TICKS, TICK_MS } from "./protocol.ts";
import { storeFiles } from "./stored-files.ts";
import { WorkerPool } from "./worker-pool.ts";

/** Long enough for every worker that is already running to have answered an offer. */
const GRACE_TICKS = 2;
/** A trial that has taken this many workers down with it is not handed to another. */
const MOST_LEASES = 5;

interface Pending {
  job: Job;
  lease?: Lease;
  losses: number;
  resolve(outcome: Outcome<unknown>): void;
  reject(error: unknown): void;
}

interface CoordinatorOptions {
  request: RunRequest;
  relay: Relay;
  emit: Emit;
  signal: AbortSignal;
  /** Told how many trials the workers can perform at once, whenever that may have changed. */
  onSlots(slots: number): void;
}

/** One run's end of the queue. What is pending here is the truth, and Redis is brought back in line with it. */
export class Coordinator {
  readonly #bus: Bus;
  readonly #options: CoordinatorOptions;
  readonly #queue: Queue<Job>;
  readonly #workers: WorkerPool;
  readonly #pending = new Map<string, Pending>();
  readonly #changes = new EventEmitter();
  readonly #warnedOf = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #ticksWithoutWorkers = 0;
  #stopped: Failed | undefined;

  constructor(bus: Bus, options: CoordinatorOptions) {
    this.#bus = bus;
    this.#options = options;
    this.#queue = bus.queue(bus.id);
    this.#workers = new WorkerPool(options.emit);
  }

  /** Resolves once a worker has accepted the run, and throws if none will. */
  async start(): Promise<void> {
    const { signal } = this.#options;
    signal.addEventListener("abort", () => this.#stop(INTERRUPTED));
    if (signal.aborted) this.#stop(INTERRUPTED);
    await this.#bus.listen(null, (message) => this.#receive(message));
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    this.#offer();
    await this.#bus.sweep();
    while (this.#workers.slots === 0 && !this.#stopped) {
      const refusal = this.#ticksWithoutWorkers >= GRACE_TICKS && this.#workers.refusal();
      if (refusal) throw refusal;
      await once(this.#changes, "change");
    }
  }

  /** `id` comes from the trial's identity, so BullMQ drops a second copy of it. */
  perform(id: string, job: Job): Promise<Outcome<unknown>> {
    return new Promise((resolve, reject) => {
      if (this.#stopped) return resolve(this.#stopped);
      this.#pending.set(id, { job, losses: 0, resolve, reject });
      this.#submit(id, job);
    });
  }

  async close(): Promise<void> {
    this.#stop(INTERRUPTED);
    clearInterval(this.#timer);
    this.#bus.send("workers", { type: "end", from: this.#bus.id });
    await this.#bus.discard(this.#bus.id);
    this.#bus.close();
  }

  #submit(id: string, job: Job): void {
    storeFiles(this.#bus, job.step)
      .then(async (light) => this.#stopped ?? this.#queue.add(job.step.kind, { ...job, ...light }, { jobId: id }))
      .catch((error: unknown) => this.#redisFailed(error));
  }

  #redisFailed(error: unknown): void {
    const message = `Redis at ${this.#bus.address} refused a job: ${messageOf(error)} ${GO_ON}`;
    this.#stop(fail("queue-failed", message, { fatal: true }));
  }

  #stop(failed: Failed): void {
    this.#stopped ??= failed;
    for (const { lease, resolve } of this.#pending.values()) {
      lease?.end(INTERRUPTED);
      resolve(this.#stopped);
    }
    this.#pending.clear();
    this.#changes.emit("change");
  }

  #offer(): void {
    this.#bus.register();
    this.#bus.send("workers", { type: "offer", from: this.#bus.id });
  }

  #receive(message: Message): void {
    if (message.type === "question") this.#answer(message);
    if (message.type !== "status") return;
    this.#workers.receive(message);
    if (message.state === "new")
      this.#bus.send(message.from, { type: "order", from: this.#bus.id, order: this.#options.request });
    const held = new Set(message.leases);
    for (const { lease } of this.#pending.values()) if (lease && held.has(lease.id)) lease.silent = 0;
    this.#options.onSlots(this.#workers.slots);
    this.#changes.emit("change");
  }

  #answer({ from, job, lease: id, step, question }: Extract<Message, { type: "question" }>): void {
    const send: Lease["send"] = (at, reply) =>
      this.#bus.send(from, { type: "reply", from: this.#bus.id, lease: id, step: at, reply });
    const pending = this.#pending.get(job);
    if (pending && step === 0) pending.lease ??= new Lease(id, send);
    // A second copy of a job, or a worker that was given up for lost, is turned away: no trial counts twice.
    if (pending?.lease?.id !== id) {
      send(step, { kind: "stop" });
      return;
    }
    const { lease } = pending;
    if (!lease.advance(step)) return;
    if (question.kind === "attempted") {
      if (!question.outcome.ok && question.outcome.failure.fatal) this.#warnOf(from, question.outcome);
      lease.attempted(question.outcome, question.usable);
    } else if (question.kind === "call") {
      this.#options
        .relay(question.call, pending.job, lease)
        .then((outcome) => lease.reply({ kind: "result", outcome }), pending.reject);
    } else {
      this.#pending.delete(job);
      lease.reply({ kind: "stop" });
      pending.resolve(question.outcome);
    }
  }

  /** A bad key is one worker's fault. The name is said here, because a failure's message goes into measurements. */
  #warnOf(worker: string, { failure }: Failed): void {
    if (this.#warnedOf.has(worker)) return;
    this.#warnedOf.add(worker);
    const message = `A call on worker ${this.#workers.nameOf(worker)} ended in an error that stops its model: ${failure.code}.`;
    this.#options.emit({ type: "warning", message });
  }

  #tick(): void {
    if (this.#stopped) return;
    const { connected, address } = this.#bus;
    this.#ticksWithoutWorkers = connected && this.#workers.hasWorkers ? 0 : this.#ticksWithoutWorkers + 1;
    if (connected) {
      this.#offer();
      this.#workers.tick();
      for (const [id, pending] of this.#pending) this.#look(id, pending);
    }
    const missing = connected ? `No worker is listening on ${address}` : `Redis at ${address} is out of reach`;
    if (connected && this.#ticksWithoutWorkers === GRACE_TICKS && !this.#workers.refusal())
      this.#options.emit({
        type: "warning",
        message: `${missing}. Waiting for \`skillgauge worker --queue ${address}\`.`,
      });
    if (this.#ticksWithoutWorkers > Math.max(SILENT_TICKS, this.#options.request.timeout_ms / TICK_MS))
      this.#stop(
        fail(connected ? "no-worker" : "queue-unreachable", `${missing}. Start ${connected ? "one" : "it"}. ${GO_ON}`, {
          fatal: true,
        }),
      );
    this.#changes.emit("change");
  }

  /** Takes a trial back from a silent worker, and resubmits one that Redis no longer holds. */
  #look(id: string, pending: Pending): void {
    if (pending.lease && ++pending.lease.silent > SILENT_TICKS) {
      pending.lease.end(fail("worker-lost", "The worker went away."));
      pending.lease = undefined;
      pending.losses++;
    }
    if (pending.losses === MOST_LEASES) {
      this.#pending.delete(id);
      pending.resolve(fail("worker-lost", `${MOST_LEASES} workers went away during one trial. See their logs.`));
    } else if (!pending.lease) {
      this.#bus.hasJob(this.#queue, id).then(
        (held) => held || pending.lease || this.#pending.get(id) !== pending || this.#submit(id, pending.job),
        (error: unknown) => this.#redisFailed(error),
      );
    }
  }
}
