import { getOrCreate } from "../../core/memo.ts";
import { termsOf } from "../../library/rivals.ts";

/** The cosine of two descriptions' IDF-weighted words from which they count as competing. */
const ALIKE = 0.4;

/** Among a few skills, rarity cannot tell that these say nothing. */
const COMMON = new Set(
  `a about also an and any are as ask asked asks at be by for from handles helps if in into is it its mentions needs of on or
  says should skill someone that the their them this to use used user users wants when whenever with you your`.split(
    /\s+/,
  ),
);

/** The pairs of positions whose descriptions are alike. */
export function alikePairs(descriptions: string[]): [number, number][] {
  const postings = new Map<string, number[]>();
  for (const [position, description] of descriptions.entries())
    for (const term of new Set(
      termsOf(description).map((word) => word.replace(/(?<=\p{L}{3})s$/u, (s) => (COMMON.has(word) ? s : ""))),
    ))
      if (!COMMON.has(term)) getOrCreate(postings, term, () => []).push(position);
  const count = descriptions.length;
  const products = new Float64Array(count * count);
  for (const positions of postings.values()) {
    const weight = Math.log(1 + count / positions.length) ** 2;
    for (const a of positions)
      for (const b of positions) products[a * count + b] = (products[a * count + b] ?? 0) + weight;
  }
  const product = (a: number, b: number): number => products[a * count + b] ?? 0;
  const pairs: [number, number][] = [];
  for (let a = 0; a < count; a++)
    for (let b = a + 1; b < count; b++)
      if (product(a, b) / Math.sqrt(product(a, a) * product(b, b)) >= ALIKE) pairs.push([a, b]);
  return pairs;
}
