import { badOption, SkillgaugeError } from "../core/errors.ts";
import type { ModelIdentity } from "../core/model.ts";
import { type Price, priceOf, type TokenPrice } from "../models/prices.ts";
import type { ModelChoice } from "./sources.ts";

const FREE: Price = { input: 0, output: 0, cached: 0, cacheWrite: 0 };

/** The price of each of a command's models: the one that the user gave, or else the list price. */
export class Prices {
  readonly #given = new Map<string, Price>();

  /** Takes note of a model's price. Under a cost cap, it throws unless one is known. */
  async add(model: ModelIdentity, { price, role }: ModelChoice, capped: boolean): Promise<void> {
    const flag = role ? `--${role}-price` : "--price";
    const isAgent = model.id.startsWith("agent:");
    if (price !== undefined) {
      if (isAgent)
        throw badOption(`${flag} cannot price ${model.id}, which reports no tokens for some trials.`, "Drop it.");
      this.#give(model, price, flag);
    }
    if (!capped || (await this.of(model))) return;
    throw new SkillgaugeError(
      "unknown-price",
      `${model.id} has no known price, so --max-cost could not hold.`,
      isAgent
        ? "Use --max-calls instead."
        : `Add ${flag} IN,OUT in dollars per million tokens, or use --max-calls instead.`,
    );
  }

  /** `null` when it is not known. */
  async of(model: ModelIdentity): Promise<Price | null> {
    return this.#given.get(keyOf(model)) ?? (model.id.startsWith("local:") ? FREE : await priceOf(model.id));
  }

  #give(model: ModelIdentity, price: TokenPrice, flag: string): void {
    const { input, output } = { ...price };
    if (![input, output].every((rate) => Number.isFinite(rate) && rate >= 0))
      throw badOption(
        `${flag} is not two amounts.`,
        "Give dollars per million tokens, as in { input: 3, output: 15 }.",
      );
    const earlier = this.#given.get(keyOf(model));
    if (earlier && (earlier.input !== input || earlier.output !== output))
      throw badOption(`${flag} gives ${model.id} a second price.`, "Drop it: one model has one price.");
    this.#given.set(keyOf(model), { input, output, cached: input, cacheWrite: input });
  }
}

function keyOf({ id, server }: ModelIdentity): string {
  return `${id} ${server}`;
}
