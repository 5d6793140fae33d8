import type { Node, ParseError } from "jsonc-parser";
import { canonicalJson, tryParseJson } from "../../core/json.ts";
import { once } from "../../core/memo.ts";
import { jsonc } from "../lazy.ts";
import { countKeys, entryOf, type KeyPath, lineFinder, type Parsed, refuse, repeatedKey, tooDeep } from "./parsed.ts";

const CAUSES: Record<string, string> = {
  CommaExpected: "a comma or a closing bracket is missing before this point",
  ColonExpected: "a colon is missing",
  ValueExpected: "a value is missing",
  PropertyNameExpected: "a key in double quotes is missing",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  EndOfFileExpected: "there is more text after the end",
  UnexpectedEndOfString: "a string is not closed on its line",
  InvalidEscapeCharacter: "a backslash in a string is not doubled",
  InvalidCharacter: "a string holds a raw tab or control character",
  InvalidSymbol: "there is text outside straight double quotes",
};

/** JSON, with or without comments and trailing commas, or JSON Lines as a list. The text has LF line ends. */
export function parseJson(text: string): Parsed {
  const value = tryParseJson(text);
  if (value === undefined) return parseLines(text) ?? parseLeniently(text);
  const keys = countKeys(value);
  if (keys === Infinity) return tooDeep();
  // JSON.parse keeps the last of a repeated key in silence.
  if (keys !== (text.match(/"\s*:/g)?.length ?? 0)) return parseLeniently(text);
  const locate = once(() => locator(lineFinder(text), jsonc().parseTree(text)));
  return { ok: true, value, repairs: [], lineOf: (path) => locate()(path) };
}

function parseLines(text: string): Parsed | null {
  const rows: unknown[] = [];
  const lines: number[] = [];
  for (const [index, line] of text.split("\n").entries()) {
    if (line.trim() === "") continue;
    const row = line.startsWith("{") ? tryParseJson(line) : undefined;
    if (row === undefined) return null;
    rows.push(row);
    lines.push(index + 1);
  }
  if (rows.length === 0) return null;
  if (countKeys(rows) === Infinity) return tooDeep();
  return { ok: true, value: rows, repairs: [], lineOf: (path) => lines[Number(path[0])] ?? 1 };
}

function parseLeniently(text: string): Parsed {
  if (text.trim() === "") return refuse(1, "The file is empty.", "Fill it in, or delete it.");
  const lineOf = lineFinder(text);
  try {
    const errors: ParseError[] = [];
    const tree = jsonc().parseTree(text, errors, { allowTrailingComma: true });
    if (errors[0] || !tree) {
      const cause = (errors[0] && CAUSES[jsonc().printParseErrorCode(errors[0].error)]) ?? "it is malformed here";
      return refuse(lineOf(errors[0]?.offset ?? 0), `It is not valid JSON: ${cause}.`, "Correct the JSON.");
    }
    const value: unknown = JSON.parse(JSON.stringify(jsonc().getNodeValue(tree)));
    if (countKeys(value) === Infinity) return tooDeep();
    const repeat = findRepeat(tree);
    if (repeat) return repeatedKey(repeat.value, lineOf(repeat.offset));
    const strict: ParseError[] = [];
    jsonc().parse(text, strict, { disallowComments: true });
    const repairs = strict.slice(0, 1).map(({ offset }) => ({
      line: lineOf(offset),
      message: "Comments and trailing commas are not JSON. They are skipped here, but other tools will stop at them.",
      fix: "Remove them.",
    }));
    return { ok: true, value, repairs, lineOf: locator(lineOf, tree) };
  } catch (error) {
    if (error instanceof RangeError) return tooDeep();
    throw error;
  }
}

function findRepeat(node: Node): Node | undefined {
  const seen = new Map<string, Node>();
  const textOf = (value: Node): string => canonicalJson(jsonc().getNodeValue(value));
  for (const child of node.children ?? []) {
    const [key, value] = child.type === "property" ? (child.children ?? []) : [];
    if (key && value) {
      const earlier = seen.get(key.value);
      if (earlier && textOf(earlier) !== textOf(value)) return key;
      seen.set(key.value, value);
    }
    const repeat = findRepeat(child);
    if (repeat) return repeat;
  }
  return undefined;
}

function locator(lineOf: (offset: number) => number, tree: Node | undefined): (path: KeyPath) => number {
  return (path) => {
    let node = tree;
    let offset = 0;
    for (const step of path) {
      const { type, children = [] } = node ?? {};
      const child =
        type === "object" ? entryOf(children, (entry) => entry.children?.[0]?.value, step) : children[Number(step)];
      offset = child?.offset ?? offset;
      node = child?.type === "property" ? child.children?.[1] : child;
    }
    return lineOf(offset);
  };
}
