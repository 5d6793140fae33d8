/** Draws whole numbers below a bound, the same ones on every machine: a Weyl sequence through MurmurHash3's finaliser. */
export function seededDraws(seed: number): (bound: number) => number {
  const state = Int32Array.of(seed);
  return (bound) => {
    let bits = ((state[0] ?? 0) + 0x9e3779b9) | 0;
    state[0] = bits;
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return Math.floor(((bits ^ (bits >>> 16)) >>> 0) * 2 ** -32 * bound);
  };
}
