/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** One request's time limit. */
export interface Deadline {
  /** Aborts when the time is up, or when the caller's signal does. */
  signal: AbortSignal;
  restart(): void;
  end(answered: boolean): void;
}

/** By server, since a model and its judge wait in one queue. */
const queues = new Map<string, { waiting: Map<NodeJS.Timeout, number>; longest: number }>();

/**
 * A local server takes a few requests at a time and queues the rest, and that wait is no sign of a hang. So each answer
 * from a server restarts the clocks of its other requests, once for each request that can have been ahead of them.
 */
export function startDeadline(server: string, timeoutMs: number, signal: AbortSignal): Deadline {
  const queue = queues.get(server) ?? { waiting: new Map<NodeJS.Timeout, number>(), longest: 0 };
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, Math.min(timeoutMs, LONGEST_TIMER_MS));
  signal.addEventListener("abort", abort);
  queues.set(server, queue);
  queue.longest = Math.max(queue.longest, queue.waiting.size);
  queue.waiting.set(timer, 0);
  return {
    signal: controller.signal,
    restart: () => void timer.refresh(),
    end(answered) {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
      queue.waiting.delete(timer);
      if (queue.waiting.size === 0) queues.delete(server);
      for (const [other, restarts] of queue.waiting)
        if (answered && restarts < queue.longest) queue.waiting.set(other.refresh(), restarts + 1);
    },
  };
}
