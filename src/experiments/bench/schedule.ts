import type { Reason } from "../../core/measurement.ts";
import type { Executor } from "../../engine/executor.ts";
import type { Session } from "../../engine/session.ts";
import type { Allowance } from "../../models/budget.ts";
import { sum } from "../../stats/moments.ts";
import type { Range } from "./report.ts";

type Cap = keyof Allowance;

/** What a skill is planned to take, in calls, dollars and tokens. An unknown price counts as 0, and allows no cost cap. */
export type Estimate = Record<Cap | "input" | "output", Range>;

/** Beside running skills, one starts only if the cap would hold this many times what all of them are expected to take. */
const HEADROOM = 2;

function capsOf(allowance: Allowance): Cap[] {
  return (["calls", "cost"] as const).filter((cap) => allowance[cap] !== Number.POSITIVE_INFINITY);
}

export function isCapped({ budget }: Session): boolean {
  return capsOf(budget.left).length > 0;
}

/** How many of the skills that need calls fit in an allowance, taken in order, at the high and at the low estimate. */
export function skillsWithin(allowance: Allowance, before: Estimate, estimates: Estimate[]): Range {
  const count = (end: keyof Range): number => {
    const left = { calls: allowance.calls - before.calls[end], cost: allowance.cost - before.cost[end] };
    return estimates.filter(({ calls, cost }) => {
      if (calls.most === 0 || calls[end] > left.calls || cost[end] > left.cost) return false;
      left.calls -= calls[end];
      left.cost -= cost[end];
      return true;
    }).length;
  };
  return { least: count("most"), most: count("least") };
}

/**
 * Works on skills in order, starting only those that the caps are expected to let finish. The plan's estimates are
 * scaled by what the finished ones really took, so the first runs alone; one that `failed` says nothing of that. If the
 * caps hold none, the smallest starts, so that repeating the command gets somewhere. `skip` gives the result of one
 * that was not reached.
 */
export async function eachWithinCaps<Item extends { estimate: Estimate }, Result>(
  { executor, session }: { executor: Executor; session: Session },
  items: Item[],
  work: (item: Item) => Promise<Result>,
  { skip, failed }: { skip: (item: Item, reason: Reason) => Result; failed: (result: Result) => boolean },
): Promise<Result[]> {
  const { budget, signal } = session;
  const callsBefore = budget.calls.made;
  let atStart = budget.left;
  const caps = capsOf(atStart);
  if (caps.length === 0) return executor.each(items, work);

  const [waiting, running] = [new Set(items), new Set<Item>()];
  const planned = { calls: 0, cost: 0 };
  let onFinish = (): void => undefined;
  /** While skills run, their spending so far counts too, so this errs on the high side. */
  const pace = (cap: Cap): number => (planned[cap] > 0 ? (atStart[cap] - budget.left[cap]) / planned[cap] : 1);
  const capAgainst = (item: Item): Cap | undefined => {
    if (item.estimate.calls.most === 0 || signal.aborted) return undefined;
    const headroom = running.size === 0 ? 1 : HEADROOM;
    return caps.find((cap) => {
      const all = sum([item, ...running].map(({ estimate }) => estimate[cap].least));
      return all * pace(cap) * headroom > budget.left[cap] + 1e-9 || (all > 0 && budget.left[cap] <= 0);
    });
  };
  const next = (): Item | undefined => {
    for (const item of waiting) {
      const mayJoin = running.size === 0 || planned.calls > 0 || item.estimate.calls.most === 0;
      if (mayJoin && !capAgainst(item)) return item;
      // It may fit once the others have finished, so nothing overtakes it until then.
      if (running.size > 0) return undefined;
    }
    const isSpent = waiting.size < items.length && caps.some((cap) => budget.left[cap] <= 0);
    return isSpent || budget.calls.made > callsBefore
      ? undefined
      : [...waiting].sort((a, b) => a.estimate.calls.least - b.estimate.calls.least)[0];
  };
  async function* admitted(): AsyncGenerator<Item> {
    while (waiting.size > 0) {
      const item = next();
      if (item) {
        waiting.delete(item);
        running.add(item);
        yield item;
      } else if (running.size === 0) return;
      else
        await new Promise<void>((resolve) => {
          onFinish = resolve;
        });
    }
  }
  const results = await executor.each(admitted(), async (item) => {
    try {
      const result = await work(item);
      if (!failed(result)) for (const cap of ["calls", "cost"] as const) planned[cap] += item.estimate[cap].least;
      else if (planned.calls === 0) atStart = budget.left;
      return result;
    } finally {
      running.delete(item);
      onFinish();
    }
  });
  const skipped = [...waiting].map((item) => {
    const code = `max-${capAgainst(item) ?? caps[0]}`;
    return skip(item, {
      code,
      message: `What was left of --${code} would not have finished it, so it was not started.`,
    });
  });
  return [...results, ...skipped];
}
