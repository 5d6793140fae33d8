import { type Bounds, Z_95 } from "./intervals.ts";
import { mean, sum } from "./moments.ts";

/** A cluster's part of a share: `hits` of its `count` observations, which need not be independent. */
export interface Part {
  hits: number;
  count: number;
}

/** The two-sided 95% point of Student's t, to the first order of Fisher's expansion. */
function studentQuantile(degrees: number): number {
  return Z_95 + (Z_95 ** 3 + Z_95) / (4 * degrees);
}

/**
 * The mean of one or more shares that were observed on the same clusters, with the cluster as the unit of its interval.
 * Each share has a part for every cluster, in one order, and at least one observation.
 *
 * The variance is the cluster-robust (CR3) one. That is 0 when a sample happens to agree, so each side also gets the
 * reach that Wilson's interval has at its boundary, for Kish's effective number of clusters.
 */
export function clusteredShare(shares: Part[][]): { value: number; bounds: Bounds } {
  const terms = shares.map((parts) => {
    const total = sum(parts.map(({ count }) => count));
    const share = sum(parts.map(({ hits }) => hits)) / total;
    const clusters = parts.map(({ hits, count }) => ({
      weight: count / total,
      residual: count === total ? 0 : (hits - share * count) / (total - count),
    }));
    return { share, clusters };
  });
  const squares = (key: "weight" | "residual"): number =>
    sum((shares[0] ?? []).map((_, at) => mean(terms.map(({ clusters }) => clusters[at]?.[key] ?? 0)) ** 2));
  const value = mean(terms.map(({ share }) => share));
  const effective = 1 / squares("weight");
  const margin = studentQuantile(Math.max(1, effective - 1)) * Math.sqrt(squares("residual"));
  const unseen = Z_95 ** 2 / (effective + Z_95 ** 2);
  const reach = (room: number): number => Math.min(room, Math.hypot(margin, unseen * room));
  return { value, bounds: [value - reach(value), value + reach(1 - value)] };
}
