import type { Bounds } from "./intervals.ts";

/** One decimal, halves up. The nudge keeps a half that floating point stores just short from rounding down. */
export function round1(value: number): number {
  return Math.round(value * 10 + 1e-7) / 10;
}

/** Bounds as published: times `scale`, to one decimal. */
export function roundBounds([low, high]: Bounds, scale = 1): Bounds {
  return [round1(low * scale), round1(high * scale)];
}
