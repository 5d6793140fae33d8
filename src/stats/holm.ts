/** Holm's adjusted p-values, in the order given. Rejecting those up to α gives any false rejection at most α of the time. */
export function holm(pValues: number[]): number[] {
  const ascending = pValues.toSorted((a, b) => a - b);
  const scaled = ascending.map((p, rank) => Math.min(1, p * (pValues.length - rank)));
  return pValues.map((p) => Math.max(...scaled.slice(0, ascending.indexOf(p) + 1)));
}
