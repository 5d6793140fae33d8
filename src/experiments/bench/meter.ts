import type { Emit } from "../../core/events.ts";
import type { Column } from "../../core/measurement.ts";
import type { Outcome } from "../../core/outcome.ts";
import type { Perform, Trial } from "../../core/trial.ts";
import type { Job } from "./jobs.ts";
import { firstRuns, type TriggerSetup, type UpliftSetup } from "./runs.ts";

/** Roughly how long each kind of trial takes, in relation to the others. */
const EFFORT: Record<Trial["kind"], number> = { trigger: 1, judge: 2, answer: 5 };

export function promptEffort(setup: TriggerSetup): number {
  return firstRuns("prompt", setup) * EFFORT.trigger;
}

export function taskEffort(setup: UpliftSetup): number {
  return firstRuns("task", setup) * 2 * (EFFORT.answer + (setup.decider === "judge" ? EFFORT.judge : 0));
}

/** Reports progress. The total starts from runs that all agree, and follows what each prompt and task really takes. */
export class Meter {
  readonly #emit: Emit;
  #done = 0;
  #total = 0;

  constructor(jobs: Job[], stopped: Partial<Record<Column, unknown>>, emit: Emit) {
    this.#emit = emit;
    for (const { trigger, uplift } of jobs) {
      if ("work" in trigger && !stopped.trigger)
        this.#total += trigger.work.items.length * promptEffort(trigger.work.setup) * (trigger.work.before ? 2 : 1);
      if ("work" in uplift && !stopped.uplift) this.#total += uplift.work.items.length * taskEffort(uplift.work.setup);
    }
    this.#report();
  }

  /** Runs one prompt or task that was counted as `expected`. */
  async track<T>(expected: number, perform: Perform, work: (perform: Perform) => Promise<T>): Promise<T> {
    let spare = expected;
    const result = await work((async (trial: Trial): Promise<Outcome<unknown>> => {
      const effort = EFFORT[trial.kind];
      this.#total += Math.max(0, effort - spare);
      spare = Math.max(0, spare - effort);
      const outcome = await perform(trial);
      this.#done += effort;
      this.#report();
      return outcome;
    }) as Perform);
    this.#total -= spare;
    return result;
  }

  #report(): void {
    this.#emit({ type: "progress", done: this.#done, total: this.#total });
  }
}
