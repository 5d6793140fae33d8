import { setTimeout } from "node:timers/promises";
import { digestOf } from "../core/digest.ts";
import { type Model, type ModelReply, type Origin, serviceAs } from "../core/model.ts";
import { type Failed, fail, INTERRUPTED, type Outcome, succeed } from "../core/outcome.ts";
import { replyFault } from "../models/whole-reply.ts";
import type { ReplyStore } from "./replies.ts";

/**
 * Gives the result stored for `identity`, which is all that determines it, or else produces and stores one.
 * Failures and results that are not `usable` are never stored.
 */
export type Cache = <T extends Origin>(
  identity: unknown,
  produce: () => Promise<Outcome<T>>,
  usable?: (value: T) => boolean,
) => Promise<Outcome<T>>;

/** What a replay gives for a call that would have to be made. */
export const NOT_STORED = fail("not-stored", "No reply is stored for this call.");
export const notStored = async (): Promise<Failed> => NOT_STORED;

const CLAIM_POLL_MS = 50;

/** Results carry the day on which they were first given. */
function lookUp<T>(store: ReplyStore, key: string, since: number, usable?: (value: T) => boolean): T | undefined {
  const found = store.get(key, since);
  return found && usable?.(found.value as T) !== false ? dated(found.value as T, found.storedAt) : undefined;
}

function dated<T>(value: T, time: number): T {
  return { answeredOn: new Date(time).toISOString().slice(0, 10), ...value };
}

interface CacheOptions {
  /** Replies stored before this time are ignored. */
  since: number;
  signal: AbortSignal;
  onReuse(): void;
}

export function cacheOver(store: ReplyStore, { since, signal, onReuse }: CacheOptions): Cache {
  // Two skills with the same task share a baseline, and two processes may run the same skill. They share the call too:
  // it is paid for once, and a rerun gives each the answer that it was scored on.
  const inFlight = new Map<string, Promise<unknown>>();

  async function obtain<T>(
    key: string,
    produce: () => Promise<Outcome<T>>,
    usable?: (value: T) => boolean,
  ): Promise<Outcome<T>> {
    let stored = lookUp(store, key, since, usable);
    for (; stored === undefined && !store.claim(key); stored = lookUp(store, key, since, usable)) {
      if (signal.aborted) return INTERRUPTED;
      await setTimeout(CLAIM_POLL_MS);
    }
    const claimed = stored === undefined;
    try {
      // The other process may have finished between the look and the claim.
      stored ??= lookUp(store, key, since, usable);
      if (stored !== undefined) {
        onReuse();
        return succeed(stored);
      }
      const outcome = await produce();
      if (!outcome.ok || usable?.(outcome.value) === false) return outcome;
      const now = Date.now();
      // If a claim ran out and the call was made twice, the first reply stands, so that both score what is stored.
      const first = store.add(key, outcome.value, now) ? dated(outcome.value, now) : lookUp(store, key, since, usable);
      if (first === undefined) store.put(key, outcome.value, now);
      return succeed(first ?? dated(outcome.value, now));
    } finally {
      if (claimed) store.release(key);
    }
  }

  return async (identity, produce, usable) => {
    const key = digestOf(identity);
    for (let shared = inFlight.get(key); shared; shared = inFlight.get(key)) await shared;
    const call = obtain(key, produce, usable).finally(() => inFlight.delete(key));
    inFlight.set(key, call);
    return call;
  };
}

/** Gives what is stored and produces nothing: how a run is planned. */
export function readOnlyCache(store: ReplyStore, since: number): Cache {
  return async (identity, _produce, usable) => {
    const stored = lookUp(store, digestOf(identity), since, usable);
    return stored === undefined ? NOT_STORED : succeed(stored);
  };
}

export function withCache(model: Model, cache: Cache): Model {
  return serviceAs(model, (request, options) => {
    const identity = { server: model.server, model: model.id, request, run: options.run };
    // An earlier release stored replies that are not whole.
    const usable = (reply: ModelReply): boolean =>
      !replyFault(model, request, reply) && options.usable?.(reply) !== false;
    return cache(identity, () => model.generate(request, options), usable);
  });
}
