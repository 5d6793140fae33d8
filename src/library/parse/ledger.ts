import { getOrCreate } from "../../core/memo.ts";

/** `found`: a reader looked it up. `used`: it took the value, with everything below it. */
export type Use = "found" | "used";

interface Entry {
  uses: Map<string | number, Use>;
  asked: string[][];
}

/** What a reader did with each key and item of one document, by the map or list that holds it. */
export class Ledger {
  readonly #entries = new Map<unknown, Entry>();

  #entry(holder: unknown): Entry {
    return getOrCreate(this.#entries, holder, () => ({ uses: new Map(), asked: [] }));
  }

  ask(holder: unknown, names: string[]): void {
    this.#entry(holder).asked.push(names);
  }

  mark(holder: unknown, key: string | number, use: Use): void {
    const { uses } = this.#entry(holder);
    if (use === "used" || !uses.has(key)) uses.set(key, use);
  }

  clear(): void {
    this.#entries.clear();
  }

  useOf(holder: unknown, key: string | number): Use | undefined {
    return this.#entries.get(holder)?.uses.get(key);
  }

  /** The keys that were looked for in a map, each with its other names. */
  askedOf(holder: unknown): string[][] {
    return this.#entries.get(holder)?.asked ?? [];
  }
}
