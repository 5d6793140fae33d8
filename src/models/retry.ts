import { setTimeout } from "node:timers/promises";
import type { Service } from "../core/model.ts";
import { type Failed, type Failure, fail, INTERRUPTED } from "../core/outcome.ts";
import { shareSignal } from "../core/signal.ts";
import { plural } from "../core/text.ts";
import { BROKEN_REPLY } from "./whole-reply.ts";

const RETRIES = 6;
/** Fewer, because each is paid for. */
const REDRAWS = 3;
/** With one call in five refused, thirteen refusals in a row befall one call in a billion. */
const RATE_LIMIT_RETRIES = 12;
/** While other calls get through, a rate limit is only a queue. */
const CONTENDED_RETRIES = 60;
const LONGEST_BACKOFF_MS = 30_000;
const LONGEST_WAIT_MS = 5 * 60_000;
/** More than the runs of the few prompts on which a working server may choke. */
const BREAKER_THRESHOLD = 8;

interface RetryOptions {
  signal: AbortSignal;
  /** Resolves after `ms`, or as soon as `signal` aborts. */
  sleep?: (ms: number, signal: AbortSignal) => Promise<void>;
  random?: () => number;
}

/**
 * Repeats a call while its failure is retryable. A failure that comes out of it is final. It is also the circuit breaker:
 * after a fatal failure, every later call gives that failure and makes no request.
 */
export function withRetries<Request, Reply>(
  model: Service<Request, Reply>,
  options: RetryOptions,
): Service<Request, Reply> {
  const {
    signal,
    random = Math.random,
    sleep = (ms, wake) => setTimeout(ms, undefined, { signal: wake }).catch(() => {}),
  } = options;
  const stopping = new AbortController();
  const wake = AbortSignal.any([signal, stopping.signal]);
  shareSignal(wake);
  let stopped: Failed | null = null;
  let successes = 0;
  /** Calls that used all their retries while no call succeeded, since the last success. */
  let exhausted = 0;

  function stop(failed: Failed): Failed {
    stopped ??= failed;
    stopping.abort();
    return stopped;
  }

  function giveUp({ code, message }: Failure, attempts: number, alone: boolean): Failed {
    const neverReached = code === "network" && successes === 0;
    return alone && (++exhausted >= BREAKER_THRESHOLD || neverReached)
      ? stop(fail(code, `${message} No call got through in all its retries, so no more are made.`, { fatal: true }))
      : fail(code, `${message} (Tried ${attempts} times.)`);
  }

  return {
    ...model,
    async generate(request, options) {
      const successesBefore = successes;
      const failures = { limited: 0, broken: 0, other: 0 };
      for (;;) {
        if (signal.aborted) return INTERRUPTED;
        if (stopped) return stopped;
        const outcome = await model.generate(request, options);
        if (outcome.ok) {
          successes++;
          exhausted = 0;
          return outcome;
        }
        const { code, message, fatal, retry } = outcome.failure;
        if (fatal) return stop(outcome);
        if (!retry) return outcome;
        if (retry.afterMs !== null && retry.afterMs > LONGEST_WAIT_MS) {
          const advice = `The server asks for a wait: run the same command again in ${duration(retry.afterMs)}.`;
          return stop(fail(code, `${message} ${advice}`, { fatal: true }));
        }
        const alone = successes === successesBefore;
        const kind = code === "rate-limit" ? "limited" : code === BROKEN_REPLY ? "broken" : "other";
        const allowed = { limited: alone ? RATE_LIMIT_RETRIES : CONTENDED_RETRIES, broken: REDRAWS, other: RETRIES };
        // A broken reply belongs to its prompt, so it never counts towards stopping the model.
        if (++failures[kind] > allowed[kind])
          return giveUp(
            outcome.failure,
            failures.limited + failures.broken + failures.other,
            alone && kind !== "broken",
          );
        await sleep(delay(retry.afterMs, failures[kind], random()), wake);
      }
    },
  };
}

function delay(askedMs: number | null, failures: number, chance: number): number {
  // Node's timers can fire a millisecond early.
  if (askedMs !== null) return Math.ceil(askedMs + 2 + chance * Math.min(askedMs * 0.02, 250));
  return Math.ceil(Math.min(100 * 2.5 ** (failures - 1), LONGEST_BACKOFF_MS) * (0.5 + chance / 2));
}

function duration(ms: number): string {
  const minutes = Math.ceil(ms / 60_000);
  return minutes < 120 ? plural(minutes, "minute") : plural(Math.ceil(minutes / 60), "hour");
}
