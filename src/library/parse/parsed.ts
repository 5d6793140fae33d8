import { LineCounter } from "yaml";
import { getOrCreate, once } from "../../core/memo.ts";
import { LIMITS } from "../limits.ts";
import type { Problem } from "../lint/rules.ts";

export type KeyPath = readonly (string | number)[];

/** A slip that has one meaning. Where it has an `edit`, that text replaces `edit.lines` lines from `line`. */
export interface Repair extends Problem {
  edit?: { lines: number; text: string };
}

export interface ParsedDocument {
  ok: true;
  value: unknown;
  /** The line of a key or an item, or of the nearest thing around it that exists. */
  lineOf(path: KeyPath): number;
  /** What had to be forgiven. */
  repairs: Repair[];
  /** Of YAML: `value` with each number and flag as it was typed, where any would be spelt otherwise. */
  typed?: unknown;
  /** Of YAML: the places where a comment may have been meant as part of the text before it. */
  comments?: Problem[];
}

export type Parsed = ParsedDocument | ({ ok: false } & Problem);

export function refuse(line: number, message: string, fix: string): Parsed {
  return { ok: false, line, message, fix };
}

export const BAD_LINK = refuse(
  1,
  "It is a link that is broken or leaves the library.",
  "Replace the link with the file.",
);

export function tooDeep(): Parsed {
  return refuse(1, `It is nested more than ${LIMITS.nesting} levels deep, which is the limit.`, "Flatten it.");
}

export function repeatedKey(key: string, line: number): Parsed {
  return refuse(line, `The key "${key}" is given twice, with different values.`, "Keep one of them, or merge them.");
}

/** How many keys a value holds at all levels: infinite if it is nested past the limit. */
export function countKeys(value: unknown, depth = 0): number {
  if (typeof value !== "object" || value === null) return 0;
  if (depth >= LIMITS.nesting) return Infinity;
  const items = Array.isArray(value) ? value : Object.values(value);
  let count = items === value ? 0 : items.length;
  for (let index = 0; index < items.length && count < Infinity; index++) count += countKeys(items[index], depth + 1);
  return count;
}

const entryIndexes = new WeakMap<object, Map<string, number>>();

/** The entry of a parsed map with this key. The map is indexed once, since a look-up for each key would be quadratic. */
export function entryOf<Entry>(
  entries: Entry[],
  keyOf: (entry: Entry) => unknown,
  key: string | number,
): Entry | undefined {
  const index = getOrCreate(entryIndexes, entries, () => new Map(entries.map((item, at) => [String(keyOf(item)), at])));
  return entries[index.get(String(key)) ?? -1];
}

/** The line, from 1, that holds an offset. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** Offsets to lines, for many look-ups in one text. */
export function lineFinder(text: string): (offset: number) => number {
  const counter = once(() => {
    const lines = new LineCounter();
    for (const { index } of `\n${text}`.matchAll(/\n/g)) lines.addNewLine(index);
    return lines;
  });
  return (offset) => counter().linePos(offset).line;
}
