import { SkillgaugeError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { plural } from "../../core/text.ts";
import { SILENT_TICKS, type Status } from "./protocol.ts";

/** The workers that answer one coordinator, and what each makes of its run. */
export class WorkerPool {
  readonly #workers = new Map<string, Status & { silent: number }>();
  readonly #emit: Emit;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  receive(status: Status): void {
    const { from, name, state, slots, refusal } = status;
    const changed = this.#workers.get(from)?.state !== state;
    this.#workers.set(from, { ...status, silent: 0 });
    if (changed && state === "ready")
      this.#emit({ type: "notice", message: `Worker ${name} joined, with ${plural(slots, "slot")}.` });
    if (changed && refusal)
      this.#emit({ type: "warning", message: `Worker ${name} refuses this run. ${refusal.message} ${refusal.hint}` });
  }

  tick(): void {
    for (const [id, worker] of this.#workers) {
      if (++worker.silent <= SILENT_TICKS) continue;
      this.#workers.delete(id);
      if (worker.state === "ready")
        this.#emit({ type: "warning", message: `Lost worker ${worker.name}. Its trials go back in the queue.` });
    }
  }

  nameOf(id: string): string {
    return this.#workers.get(id)?.name ?? id;
  }

  /** How many trials the workers can perform at once. */
  get slots(): number {
    return [...this.#workers.values()].reduce((sum, { state, slots }) => sum + (state === "ready" ? slots : 0), 0);
  }

  /** Whether any worker is performing trials or about to, which may take a model's download. */
  get hasWorkers(): boolean {
    return [...this.#workers.values()].some(({ state }) => state !== "refused");
  }

  /** Why the run cannot start, if every worker there is refuses it. */
  refusal(): SkillgaugeError | undefined {
    const [first] = this.#workers.values();
    if (!first?.refusal || this.hasWorkers) return undefined;
    const { code, message, hint } = first.refusal;
    return new SkillgaugeError(code, `No worker accepts this run. ${first.name}: ${message}`, hint);
  }
}
