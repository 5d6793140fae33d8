const SAMPLES = 10;
const MULTIPLE = 10;
const SHORTEST_MS = 30_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Wait {
  /** The wait is over. `answered` says whether a reply ended it. */
  end(answered: boolean): void;
}

/** Calls `giveUp`, with the time waited, unless the wait for this request's reply has ended by then. */
export type Patience = (request: string, giveUp: (waitedMs: number) => void) => Wait;

/**
 * The limit has to be long, for slow local models, and one hung request would stall a whole run for all of it. So a
 * request that takes far longer than any reply so far is given up early. It may just be slow, so its retries get the
 * whole limit.
 */
export function createPatience(limitMs: number, now: () => number = () => performance.now()): Patience {
  const seen = { replies: 0, slowestMs: 0 };
  const givenUp = new Set<string>();
  return (request, giveUp) => {
    const start = now();
    const early = givenUp.size === 0 || !givenUp.has(request);
    let timer: NodeJS.Timeout;
    const review = (): void => {
      const usualMs = seen.replies < SAMPLES ? limitMs : Math.max(SHORTEST_MS, MULTIPLE * seen.slowestMs);
      const allowedMs = early ? Math.min(limitMs, usualMs) : limitMs;
      const leftMs = allowedMs - (now() - start);
      if (leftMs > 0) timer = setTimeout(review, Math.min(leftMs, early ? SHORTEST_MS : LONGEST_TIMER_MS));
      else {
        givenUp.add(request);
        giveUp(Math.round(allowedMs));
      }
    };
    review();
    return {
      end(answered) {
        clearTimeout(timer);
        if (!answered) return;
        seen.replies++;
        seen.slowestMs = Math.max(seen.slowestMs, now() - start);
      },
    };
  };
}
