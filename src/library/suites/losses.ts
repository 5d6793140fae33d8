import type { Diagnostic } from "../../core/diagnostic.ts";
import type { Task } from "../../core/skill.ts";
import type { Field } from "../parse/field.ts";

/** The codes that name something left out. */
const LOSSES = new Set([
  "suite-ignored",
  "suite-unsupported",
  "suite-unrecognised",
  "suite-pattern",
  "suite-input-missing",
  "suite-input-refused",
]);

/** Whether a diagnostic names something left out that bears on uplift. */
export function cutsSuite({ cuts }: Diagnostic): boolean {
  return cuts === true;
}

const AS_CRITERION = "Say it as a criterion or a check, if the answer can show it.";

export function cannotRun(what: string): string {
  return `${what} cannot be honoured, and is left out of the measurement.`;
}

/** Names a part of a suite that is understood, and cannot run here. */
export function unsupported(field: Field, what: string, fix = AS_CRITERION): void {
  field.accept().report("suite-unsupported", cannotRun(what), fix);
}

/** One suite's diagnostics, and the tasks that they bear on. */
export class Losses {
  readonly cutTasks = new Set<Task>();
  lostTasks = 0;
  /** The diagnostics that make a file unreadable, in order. */
  readonly faults: Diagnostic[] = [];
  readonly #known = new Map<string, Diagnostic>();
  #pending: Diagnostic[] = [];

  get diagnostics(): Diagnostic[] {
    return [...this.#known.values()];
  }

  /** What several tasks share is named once, and bears on each. */
  add(diagnostic: Diagnostic): void {
    const key = `${diagnostic.file}\0${diagnostic.line}\0${diagnostic.message}`;
    const known = this.#known.get(key) ?? diagnostic;
    this.#known.set(key, known);
    if (known.code === "suite-unreadable") this.faults.push(known);
    if (LOSSES.has(known.code)) this.#pending.push(known);
  }

  /** The losses that `read` reports, which bear on nothing until they are passed to `cut`. */
  during(read: () => void): Diagnostic[] {
    const outer = this.#pending;
    this.#pending = [];
    read();
    const found = this.#pending;
    this.#pending = outer;
    return found;
  }

  cut(losses: Diagnostic[], tasks: Task[]): void {
    for (const loss of losses) loss.cuts = true;
    if (losses.length > 0) for (const task of tasks) this.cutTasks.add(task);
  }
}
