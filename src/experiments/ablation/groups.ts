import { sum } from "../../stats/moments.ts";
import type { Part } from "./parts.ts";

/** The parts that one arm lacks: neighbours of one kind. */
export type Group = [Part, ...Part[]];

/** The full skill's arm is one of them. */
const MOST_ARMS = 12;

export function tokensOf(parts: Part[]): number {
  return sum(parts.map(({ tokens }) => tokens));
}

export function namesOf(parts: Part[]): string[] {
  return parts.map(({ name }) => name);
}

/** One group for each part, with the smallest neighbours joined until the arms are few enough. */
export function groupParts(parts: Part[]): Group[] {
  const groups = parts.map((part) => ({ parts: [part] as Group, tokens: part.tokens }));
  while (groups.length >= MOST_ARMS) {
    const joined = groups.map(({ parts: [first], tokens }, at) => {
      const next = groups[at + 1];
      return next?.parts[0].kind === first.kind ? tokens + next.tokens : Infinity;
    });
    const at = joined.indexOf(joined.reduce((a, b) => Math.min(a, b)));
    const [kept, [next]] = [groups[at], groups.splice(at + 1, 1)];
    if (!kept || !next) break;
    kept.parts.push(...next.parts);
    kept.tokens += next.tokens;
  }
  return groups.map((group) => group.parts);
}
