import type { Usage } from "./usage.ts";

/** Why a call or a trial gave no result. A failure is never scored. */
export interface Failure {
  /** Stable, in kebab case, such as `auth`, `quota`, `unknown-model`, `timeout` or `prompt-truncated`. */
  code: string;
  /** The cause and, where there is one, the fix. Free of keys. */
  message: string;
  /** Every later call to the same model would fail the same way, so none is made. */
  fatal?: boolean;
  /** Another attempt may succeed, after `afterMs` if the server named a wait. */
  retry?: { afterMs: number | null };
  /** What the server counted for the attempt all the same. It goes no further than the budget. */
  usage?: Usage;
  /** The suite's prompt whose trial it ended. */
  prompt?: string;
}

export type Failed = { ok: false; failure: Failure };
export type Outcome<T> = { ok: true; value: T } | Failed;

export function succeed<T>(value: T): Outcome<T> {
  return { ok: true, value };
}

export function fail(code: string, message: string, more: Pick<Failure, "fatal" | "retry"> = {}): Failed {
  return { ok: false, failure: { code, message, ...more } };
}

/** The failure with the tokens that the server reported for it, if it reported any. */
export function billed(failed: Failed, usage: Usage | undefined): Failed {
  return usage?.input || usage?.output ? { ok: false, failure: { ...failed.failure, usage } } : failed;
}

export const INTERRUPTED: Failed = fail("interrupted", "The run was interrupted.", { fatal: true });

/** The code of a model or a judge that got a case with a known answer wrong. */
export const CONTROL_FAILED = "control-failed";

export function failuresIn(outcomes: Outcome<unknown>[]): Failure[] {
  return outcomes.flatMap((outcome) => (outcome.ok ? [] : [outcome.failure]));
}
