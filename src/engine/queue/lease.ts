import type { Failed, Outcome } from "../../core/outcome.ts";
import type { Call, Job, Reply } from "./protocol.ts";

/** Settles a call that a worker wants to make. If it has to be made, `lease.attempt` makes it. */
export type Relay = (call: Call, job: Job, lease: Lease) => Promise<Outcome<unknown>>;

/** The coordinator's side of one worker's turn at one trial. */
export class Lease {
  readonly id: string;
  readonly send: (step: number, reply: Reply) => void;
  /** Ticks since the worker last said that it holds this lease. */
  silent = 0;
  /** Whether the worker could use the last reply. A stored one was usable when it was stored. */
  usable = true;
  /** Why no more calls are made for this lease. */
  ended: Failed | undefined;
  #step = -1;
  #lastReply: Reply | undefined;
  /** Those not yet ended. A later one is made within an earlier one. */
  readonly #attempts: ((outcome: Outcome<unknown>) => void)[] = [];

  constructor(id: string, send: Lease["send"]) {
    this.id = id;
    this.send = send;
  }

  /** Whether a question is new. A repeated one gets the same reply again, if there is one yet. */
  advance(step: number): boolean {
    this.silent = 0;
    if (step === this.#step && this.#lastReply) this.send(step, this.#lastReply);
    if (step <= this.#step) return false;
    this.#step = step;
    this.#lastReply = undefined;
    this.usable = true;
    return true;
  }

  reply(reply: Reply): void {
    if (this.ended) return;
    this.#lastReply = reply;
    this.send(this.#step, reply);
  }

  /** Has the worker make one attempt. */
  attempt<T>(keep: string): Promise<Outcome<T>> {
    return new Promise((resolve) => {
      if (this.ended) return resolve(this.ended);
      this.#attempts.push(resolve as (outcome: Outcome<unknown>) => void);
      this.reply({ kind: "go", keep });
    });
  }

  attempted(outcome: Outcome<unknown>, usable: boolean): void {
    this.usable = usable;
    this.#attempts.pop()?.(outcome);
  }

  end(why: Failed): void {
    this.ended ??= why;
    for (const resolve of this.#attempts.splice(0)) resolve(why);
  }
}
