import { messageOf } from "../../core/errors.ts";
import { toml } from "../lazy.ts";
import { countKeys, type KeyPath, type Parsed, refuse, tooDeep } from "./parsed.ts";

/** The text has LF line ends. */
export function parseToml(text: string): Parsed {
  const { parse, TomlError } = toml();
  try {
    const table = parse(text);
    if (countKeys(table) === Infinity) return tooDeep();
    // Dates become text, as every reader expects what JSON can hold.
    const value: unknown = JSON.parse(JSON.stringify(table));
    return { ok: true, value, repairs: [], lineOf: lineFinder(text) };
  } catch (error) {
    const [cause] = messageOf(error).split("\n");
    return refuse(error instanceof TomlError ? error.line : 1, `${cause}.`, "Correct the TOML near this line.");
  }
}

/** The library keeps no positions, so a key is found as the first word of a line in its table. */
function lineFinder(text: string): (path: KeyPath) => number {
  const lines = new Map<string, number>();
  let table = "";
  for (const [index, line] of text.split("\n").entries()) {
    const [, bracket, name] = /^\s*(\[*)"?([\w.-]+)/.exec(line) ?? [];
    if (name === undefined) continue;
    const path = bracket ? name : `${table}${name}`;
    if (bracket) table = `${name}.`;
    if (!lines.has(path)) lines.set(path, index + 1);
  }
  return (path) => path.map((_, at) => lines.get(path.slice(0, at + 1).join("."))).findLast(Boolean) ?? 1;
}
