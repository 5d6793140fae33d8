/** Benjamini–Hochberg: the largest p-value that is a discovery at this false discovery rate, or 0 if none is. */
export function discoveryCutoff(pValues: number[], rate: number): number {
  return pValues.toSorted((a, b) => a - b).findLast((p, index) => p <= ((index + 1) * rate) / pValues.length) ?? 0;
}
