import { addUsage, type ModelRequest, NO_USAGE, type Service, type Usage } from "../core/model.ts";
import { type Failed, fail, INTERRUPTED, type Outcome, succeed } from "../core/outcome.ts";
import { estimateTokens, plural } from "../core/text.ts";
import { costOf, type Price } from "./prices.ts";
import { requestTokens } from "./prompt-size.ts";

/** What a call may cost, in US dollars. */
export interface Quote {
  /** The call is refused if this much does not fit under the cap. */
  likely: number;
  /** This much is set aside while it is in flight. `Infinity` makes later calls wait for it. */
  ceiling: number;
}

/** How a call ended. */
interface Spend {
  failed: boolean;
  usage: Usage;
  /** `null` when the price or a token count is unknown. */
  cost: number | null;
  /** What counts towards the cap: the cost, or else an estimate of it. */
  charged: number;
}

interface Reservation {
  settle(spend: Spend): Promise<void>;
}

/** What the caps leave, in calls and in US dollars: `Infinity` with no cap, and 0 once it has refused a call. */
export type Allowance = Record<"calls" | "cost", number>;

/** The count of, and the caps on, every attempt that a command makes, over all its models. */
export interface Budget {
  /** `made` includes `failed`. */
  readonly calls: { made: number; failed: number };
  readonly usage: Usage;
  /** In US dollars. `null` if the cost of any reply is unknown. */
  readonly cost: number | null;
  readonly left: Allowance;
  /** Waits until a call may be made, or refuses it. `quote` is asked anew after each wait. */
  reserve(quote: () => Quote): Promise<Outcome<Reservation>>;
}

export const GO_ON = "Finished work is kept: run the same command again to go on.";

export function createBudget({ maxCalls, maxCost }: { maxCalls?: number; maxCost?: number }): Budget {
  const inFlight = new Set<Quote>();
  const waiting: { quote: () => Quote; resolve: (outcome: Outcome<Reservation>) => void }[] = [];
  let spent = 0;
  let costReached = false;

  function decide(quote: Quote): "go" | "wait" | Failed {
    if (maxCalls !== undefined && budget.calls.made >= maxCalls) {
      return fail("max-calls", `The limit of ${plural(maxCalls, "call")} (--max-calls) is reached. ${GO_ON}`, {
        fatal: true,
      });
    }
    if (maxCost === undefined || quote.ceiling === 0) return "go";
    // Whatever those in flight come to, they fit. So only the call that is admitted last can pass the cap.
    const reserved = [...inFlight].reduce((sum, { ceiling }) => sum + ceiling, 0);
    if (spent + reserved + quote.likely <= maxCost) return "go";
    if (inFlight.size > 0) return "wait";
    costReached = true;
    const state = `$${Number(spent.toPrecision(3))} is spent, and the next call would pass the limit of $${maxCost}`;
    return fail("max-cost", `${state} (--max-cost). ${GO_ON}`, { fatal: true });
  }

  function admit(): void {
    for (let next = waiting[0]; next; next = waiting[0]) {
      const quote = maxCost === undefined ? { likely: 0, ceiling: 0 } : { ...next.quote() };
      const decision = decide(quote);
      if (decision === "wait") return;
      waiting.shift();
      next.resolve(decision === "go" ? succeed(open(quote)) : decision);
    }
  }

  function open(quote: Quote): Reservation {
    budget.calls.made++;
    inFlight.add(quote);
    return {
      async settle({ failed, usage, cost, charged }) {
        inFlight.delete(quote);
        spent += charged;
        if (failed) budget.calls.failed++;
        budget.usage = addUsage(budget.usage, usage);
        budget.cost = budget.cost === null || cost === null ? null : budget.cost + cost;
        admit();
      },
    };
  }

  const budget = {
    calls: { made: 0, failed: 0 },
    usage: NO_USAGE,
    cost: 0 as number | null,
    get left(): Allowance {
      const none = Number.POSITIVE_INFINITY;
      return { calls: (maxCalls ?? none) - this.calls.made, cost: costReached ? 0 : (maxCost ?? none) - spent };
    },
    reserve: (quote: () => Quote): Promise<Outcome<Reservation>> =>
      new Promise((resolve) => {
        waiting.push({ quote, resolve });
        admit();
      }),
  };
  return budget;
}

/** The largest common output limit. The replies seen so far say little about the longest to come. */
const LONGEST_REPLY_TOKENS = 128_000;
/** The estimate takes four bytes for a token, and a token may be one. */
const MOST_TOKENS_PER_ESTIMATE = 4;

/** Counts every attempt against `budget`, and makes none that it refuses. A real agent's trial has no price. */
export function withBudget<
  Request extends ModelRequest | { kind: string },
  Reply extends { usage: Usage; text?: string; toolCalls?: unknown[] },
>(model: Service<Request, Reply>, budget: Budget, price: Price | null): Service<Request, Reply> {
  const seen = { replies: 0, estimated: 0, input: 0, output: 0, longest: 0, dearest: 0 };

  function quote(tokens: number): Quote {
    if (price === null) return { likely: 0, ceiling: 0 };
    const cost = (input: number, output: number): number => costOf(price, { input, output, cached: 0 }) ?? 0;
    if (seen.replies === 0) return { likely: cost(tokens, 0), ceiling: Number.POSITIVE_INFINITY };
    const input = (tokens * seen.input) / seen.estimated;
    return {
      likely: cost(input, seen.output / seen.replies),
      ceiling: Math.max(
        seen.dearest,
        cost(tokens * MOST_TOKENS_PER_ESTIMATE, Math.max(LONGEST_REPLY_TOKENS, seen.longest * 1.5)),
      ),
    };
  }

  function spendOf(tokens: number, usage: Usage, written: string): Omit<Spend, "failed"> {
    const [input, output] = [usage.input ?? tokens, usage.output ?? estimateTokens(written)];
    const charged = costOf(price, { ...usage, input, output }) ?? 0;
    seen.replies++;
    seen.estimated += tokens;
    seen.input += input;
    seen.output += output;
    seen.longest = Math.max(seen.longest, output);
    seen.dearest = Math.max(seen.dearest, charged);
    return { usage, cost: costOf(price, usage), charged };
  }

  return {
    ...model,
    async generate(request, options) {
      const tokens = price === null || "kind" in request ? 0 : requestTokens(request);
      const reservation = await budget.reserve(() => quote(tokens));
      if (!reservation.ok) return reservation;
      let spend: Spend = { failed: true, usage: NO_USAGE, cost: 0, charged: 0 };
      try {
        const outcome = await model.generate(request, options);
        if (outcome.ok) {
          const { usage, text = "", toolCalls = [] } = outcome.value;
          spend = {
            failed: false,
            ...spendOf(tokens, usage, usage.output === null ? text + JSON.stringify(toolCalls) : ""),
          };
          return outcome;
        }
        const { usage, ...failure } = outcome.failure;
        spend = {
          ...spend,
          failed: failure.code !== INTERRUPTED.failure.code,
          ...(usage && spendOf(tokens, usage, "")),
        };
        return { ok: false, failure };
      } finally {
        await reservation.value.settle(spend);
      }
    },
  };
}
