import { randomUUID } from "node:crypto";
import type { Worker } from "bullmq";
import type PQueue from "p-queue";
import { messageOf, SkillgaugeError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { fail, INTERRUPTED, type Outcome } from "../../core/outcome.ts";
import { type Bus, withTimeout } from "./bus.ts";
import type { Job, Message, Question, Reply, Status } from "./protocol.ts";
import { fileLoader } from "./stored-files.ts";
import { type Ask, openWorkerRunner, type WorkerRunner, type WorkerSettings } from "./worker-runner.ts";

const STOP: Reply = { kind: "stop" };
/** Redis's default soft limit on a subscriber's backlog. Past the hard one, a message would be dropped and repeated for ever. */
const MAX_MESSAGE_BYTES = 8 * 2 ** 20;
const TOO_LARGE = fail(
  "too-large",
  "A request or an answer is over 8 MB, too much for a queue. Run this skill without --queue.",
);

/** What all of a worker's sessions share. */
export interface WorkerContext extends WorkerSettings {
  bus: Bus;
  name: string;
  /** Its concurrency is the worker's, over all runs. */
  slots: PQueue;
  emit: Emit;
  onTrial(): void;
}

interface Waiting {
  message: Extract<Message, { type: "question" }>;
  ticks: number;
  resolve(reply: Reply): void;
}

/** A worker's part in one run. */
export class WorkerSession {
  /** Ticks since the coordinator's last offer. */
  silent = 0;
  readonly #run: string;
  readonly #context: WorkerContext;
  readonly #loadFiles: ReturnType<typeof fileLoader>;
  readonly #trials = new Map<string, Promise<void>>();
  readonly #waiting = new Map<string, Waiting>();
  #state: Status["state"] = "new";
  #refusal: Status["refusal"];
  #opening: Promise<void> | undefined;
  #leaving: Promise<void> | undefined;
  #runner: WorkerRunner | undefined;
  #consumer: Worker<Job, void> | undefined;
  #abandoned = false;

  constructor(run: string, context: WorkerContext) {
    this.#run = run;
    this.#context = context;
    this.#loadFiles = fileLoader(context.bus, run);
  }

  report(): void {
    const { bus, name, slots } = this.#context;
    const status = { state: this.#state, refusal: this.#refusal, leases: [...this.#trials.keys()] };
    bus.send(this.#run, { type: "status", from: bus.id, name, slots: slots.concurrency, ...status });
  }

  /** Accepts the run and starts on its queue, or refuses it. */
  accept(request: unknown): void {
    if (this.#state !== "new") return;
    this.#state = "opening";
    this.#opening = this.#open(request);
  }

  async #open(request: unknown): Promise<void> {
    const { bus, slots, emit } = this.#context;
    const label = `run ${this.#run.slice(0, 8)}`;
    try {
      const runner = await openWorkerRunner(request, this.#context);
      this.#runner = runner;
      if (this.#leaving) return;
      this.#state = "ready";
      this.#consumer = bus.consume(this.#run, slots.concurrency, ({ id = "", data }) =>
        slots.add(() => this.#lease(runner, id, data)),
      );
      emit({ type: "notice", message: `Joined ${label}: ${runner.label}.` });
    } catch (error) {
      const { code, hint } = error instanceof SkillgaugeError ? error : { code: "worker-failed", hint: "See its log." };
      this.#state = "refused";
      this.#refusal = { code, message: messageOf(error), hint };
      emit({ type: "warning", message: `Refused ${label}. ${messageOf(error)} ${hint}` });
    }
    this.report();
  }

  async #lease(runner: WorkerRunner, id: string, job: Job): Promise<void> {
    // The coordinator resubmits a job that is dropped.
    if (this.#leaving) return;
    const lease = randomUUID();
    const work = this.#perform(runner, id, lease, job);
    this.#trials.set(lease, work);
    await work;
    this.#trials.delete(lease);
  }

  async #perform(runner: WorkerRunner, id: string, lease: string, job: Job): Promise<void> {
    const { bus } = this.#context;
    let step = 0;
    let stopped = false;
    const put = (question: Question): Promise<Reply> =>
      new Promise((resolve) => {
        if (this.#abandoned) return resolve(STOP);
        const message = { type: "question", from: bus.id, job: id, lease, step: step++, question } as const;
        this.#waiting.set(lease, { message, ticks: 0, resolve });
        bus.send(this.#run, message);
      });
    const ask: Ask = async (call, attempt, usable) => {
      if (!fits(call)) return TOO_LARGE;
      let reply = await put({ kind: "call", call });
      while (reply.kind === "go") {
        const outcome = await sendable(attempt());
        const worthKeeping = outcome.ok && usable(outcome.value);
        if (worthKeeping) bus.keep(reply.keep, outcome.value);
        reply = await put({ kind: "attempted", outcome, usable: worthKeeping });
      }
      stopped = reply.kind === "stop";
      return reply.kind === "stop" ? INTERRUPTED : (reply.outcome as Outcome<never>);
    };
    const whole = this.#loadFiles(job.step, job.stored ?? {});
    const outcome = await sendable(whole.then((loaded) => runner.perform({ ...job, step: loaded }, ask)));
    if (stopped) return;
    await put({ kind: "done", outcome });
    this.#context.onTrial();
  }

  receive({ lease, step, reply }: Extract<Message, { type: "reply" }>): void {
    const waiting = this.#waiting.get(lease);
    if (waiting?.message.step !== step) return;
    this.#waiting.delete(lease);
    waiting.resolve(reply);
  }

  /** Repeats the questions that have waited a whole tick. */
  tick(): void {
    for (const waiting of this.#waiting.values())
      if (++waiting.ticks % 2 === 0) this.#context.bus.send(this.#run, waiting.message);
  }

  /** With no coordinator no new call is made. Those in flight finish, and their replies are kept. */
  abandon(): Promise<void> {
    this.#abandoned = true;
    for (const { resolve } of this.#waiting.values()) resolve(STOP);
    this.#waiting.clear();
    return this.leave();
  }

  /** Finishes the trials in hand, and takes no more. */
  leave(): Promise<void> {
    this.#leaving ??= (async () => {
      if (this.#state !== "refused") this.#state = "leaving";
      if (!this.#abandoned) this.report();
      await this.#opening;
      await this.#consumer?.pause(true);
      await Promise.all(this.#trials.values());
      if (this.#consumer) await withTimeout(this.#consumer.close(true));
      await this.#runner?.close();
    })();
    return this.#leaving;
  }
}

function fits(value: unknown): boolean {
  return Buffer.byteLength(JSON.stringify(value)) <= MAX_MESSAGE_BYTES;
}

/** Whatever happens in a trial, the coordinator hears of it. */
async function sendable<T>(work: Promise<Outcome<T>>): Promise<Outcome<T>> {
  const outcome = await work.catch(asFailure);
  return fits(outcome) ? outcome : TOO_LARGE;
}

function asFailure(error: unknown): Outcome<never> {
  return error instanceof SkillgaugeError
    ? fail(error.code, `On a worker: ${error.message} ${error.hint}`)
    : fail("worker-failed", `On a worker: ${messageOf(error)}`);
}
