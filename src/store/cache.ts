import { digestOf } from "../core/digest.ts";
import { type Model, serviceAs } from "../core/model.ts";
import { type Failed, fail, type Outcome, succeed } from "../core/outcome.ts";
import type { ReplyStore } from "./replies.ts";

/**
 * Gives the result stored for `identity`, which is all that determines it, or else produces and stores one.
 * Failures and results that are not `usable` are never stored.
 */
export type Cache = <T>(
  identity: unknown,
  produce: () => Promise<Outcome<T>>,
  usable?: (value: T) => boolean,
) => Promise<Outcome<T>>;

/** What a replay gives for a call that would have to be made. */
export const NOT_STORED = fail("not-stored", "No reply is stored for this call.");
export const notStored = async (): Promise<Failed> => NOT_STORED;

/** Replies stored before `since` are ignored. */
export function cacheOver(store: ReplyStore, since: number, onReuse: () => void): Cache {
  // Two skills with the same task share a baseline. They share the call too, or a rerun would give one of them
  // another answer than it was scored on.
  const inFlight = new Map<string, Promise<Outcome<unknown>>>();
  return async <T>(identity: unknown, produce: () => Promise<Outcome<T>>, usable?: (value: T) => boolean) => {
    const key = digestOf(identity);
    for (let shared = inFlight.get(key); shared; shared = inFlight.get(key)) await shared;
    const lookUp = (): T | undefined => {
      const found = store.get(key, since) as T | undefined;
      return found !== undefined && usable?.(found) !== false ? found : undefined;
    };
    const stored = lookUp();
    if (stored !== undefined) {
      onReuse();
      return succeed(stored);
    }
    const call = produce()
      .then((outcome) => {
        if (!outcome.ok || usable?.(outcome.value) === false || store.add(key, outcome.value, Date.now()))
          return outcome;
        // Another process made the same call meanwhile. The first reply stands, so that both score what is stored.
        const first = lookUp();
        if (first !== undefined) return succeed(first);
        store.put(key, outcome.value, Date.now());
        return outcome;
      })
      .finally(() => inFlight.delete(key));
    inFlight.set(key, call);
    return call;
  };
}

/** Gives what is stored and produces nothing: how a run is planned. */
export function readOnlyCache(store: ReplyStore, since: number): Cache {
  return async <T>(identity: unknown, _: unknown, usable?: (value: T) => boolean) => {
    const stored = store.get(digestOf(identity), since) as T | undefined;
    return stored === undefined || usable?.(stored) === false ? NOT_STORED : succeed(stored);
  };
}

export function withCache(model: Model, cache: Cache): Model {
  return serviceAs(model, (request, options) => {
    const identity = { server: model.server, model: model.id, request, run: options.run };
    return cache(identity, () => model.generate(request, options), options.usable);
  });
}
