import type { Emit } from "../core/events.ts";
import type { Step } from "../runners/runner.ts";
import type { AnyExperiment } from "./experiment.ts";

/** Roughly how long each kind of step takes, in relation to the others. */
const EFFORT: Record<Step["kind"], number> = { trigger: 1, call: 2, answer: 5, agentic: 5 };

function effortOf({ steps }: AnyExperiment): number {
  return steps.reduce((sum, kind) => sum + EFFORT[kind], 0);
}

function leastEffortOf(experiment: AnyExperiment): number {
  return experiment.items.length * experiment.next([]) * effortOf(experiment);
}

/** Reports progress. The total starts from runs that all agree, and grows with each run that is added. */
export class Progress {
  readonly #emit: Emit;
  #done = 0;
  #total = 0;
  readonly #expected = new Set<AnyExperiment>();

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  expect(experiment: AnyExperiment): void {
    if (!this.#expected.has(experiment)) this.#total += leastEffortOf(experiment);
    this.#expected.add(experiment);
  }

  /** For one that was planned and may not be run. */
  forget(experiment: AnyExperiment): void {
    if (this.#expected.delete(experiment)) this.#total -= leastEffortOf(experiment);
  }

  /** Follows one run. Call the result after each of its steps, and with no kind at its end. */
  follow(experiment: AnyExperiment, run: number): (kind?: Step["kind"]) => void {
    let left = this.#expected.has(experiment) ? effortOf(experiment) : 0;
    if (run > experiment.next([])) this.#total += left;
    return (kind) => {
      const effort = Math.min(left, kind ? EFFORT[kind] : left);
      left -= effort;
      this.#done = Math.min(this.#total, this.#done + effort);
      if (effort > 0) this.#emit({ type: "progress", done: this.#done, total: this.#total });
    };
  }
}
