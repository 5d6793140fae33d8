import { setMaxListeners } from "node:events";

/** Lets any number of calls listen to a signal. Node's own "no limit" is 0, on which undici's `fetch` throws in Node 20. */
export function shareSignal(signal: AbortSignal): void {
  setMaxListeners(Number.MAX_SAFE_INTEGER, signal);
}
