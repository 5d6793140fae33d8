import { isMap, isNode, isScalar, parseDocument } from "yaml";
import { decode, encodeLike, isLossless } from "../../core/encoding.ts";
import { canonicalJson, isObject } from "../../core/json.ts";
import { toLf } from "../../core/text.ts";
import { looseKey } from "../../library/parse/field.ts";
import { splitFrontmatter } from "../../library/parse/frontmatter.ts";
import { lineFinder, type Repair } from "../../library/parse/parsed.ts";

/** Where a value is written, in the file's own text, and how. */
interface Span {
  start: number;
  /** After a block's header and any comment on it; for other styles, the same as `start`. */
  textStart: number;
  end: number;
  style: "plain" | "single" | "double" | "literal" | "folded";
}

const STYLES: Record<string, Span["style"]> = {
  PLAIN: "plain",
  QUOTE_SINGLE: "single",
  BLOCK_LITERAL: "literal",
  BLOCK_FOLDED: "folded",
};
const NARROWEST_FOLD = 80;

/**
 * A skill file's bytes with another description, of one line, in the old one's style where that can hold it. `null`
 * if no such edit reads back with the rest unchanged, as when another key is an alias of the description.
 */
export function replaceDescription(bytes: Buffer, description: string): Buffer | null {
  const text = decode(bytes);
  const before = read(text);
  if (!before || !isLossless(bytes)) return null;
  const spans = spansOf(text, before);
  const expected = canonicalJson([{ ...before.keys, [before.key]: description }, before.body]);
  for (const keepStyle of [true, false]) {
    const edited = spans.reduceRight((current, span) => {
      const styled = keepStyle ? inStyle(description, span, text) : null;
      const start = styled === null ? span.start : span.textStart;
      return current.slice(0, start) + (styled ?? quoted(description)) + current.slice(span.end);
    }, text);
    const after = read(edited);
    if (!after || after.repairs.length > before.repairs.length) continue;
    if (canonicalJson([{ ...after.keys, [after.key]: String(after.keys[after.key]).trim() }, after.body]) === expected)
      return encodeLike(bytes, edited);
  }
  return null;
}

interface Reading {
  keys: Record<string, unknown>;
  /** The description's key, as it is spelt. */
  key: string;
  body: string;
  repairs: Repair[];
  open: number;
  close: number;
}

function read(text: string): Reading | null {
  const frontmatter = splitFrontmatter(toLf(text));
  if (!frontmatter?.parsed.ok || !isObject(frontmatter.parsed.value)) return null;
  const { value: keys, repairs } = frontmatter.parsed;
  const key = "description" in keys ? "description" : Object.keys(keys).find((own) => looseKey(own) === "description");
  return key === undefined ? null : { ...frontmatter, keys, key, repairs };
}

/** The loader's repairs keep line numbers, so the mended YAML tells where a value lies in the file as written. */
function spansOf(text: string, { key, repairs, open, close }: Reading): Span[] {
  const lines = toLf(text).split("\n");
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
  const mended = lines.slice(0, close - 1).fill("", 0, open);
  for (const { line, edit } of repairs)
    if (edit) mended.fill("", line - 1, line - 1 + edit.lines)[line - 1] = edit.text;
  const source = `${mended.join("\n")}\n`;
  const lineOf = lineFinder(source);
  const inFile = (at: number): number => {
    const line = lineOf(at);
    const column = at - source.lastIndexOf("\n", at - 1) - 1;
    const edit = repairs.find((repair) => repair.line === line)?.edit;
    if (!edit) return (starts[line - 1] ?? 0) + column;
    // A repair changes a line's indentation or key, or quotes all of its value.
    const lastLine = line + edit.lines - 2;
    const end = (starts[lastLine] ?? 0) + (lines[lastLine] ?? "").trimEnd().length;
    const head = /^\s*(?:[\w$./-]+[:：]\s*(?=\S))?/;
    if (column <= (head.exec(edit.text)?.[0].length ?? 0))
      return (starts[line - 1] ?? 0) + (head.exec(lines[line - 1] ?? "")?.[0].length ?? 0);
    return end - (edit.text.trimEnd().length - column);
  };
  const { contents } = parseDocument(source, { uniqueKeys: false, logLevel: "silent" });
  return (isMap(contents) ? contents.items : []).flatMap(({ key: name, value }) => {
    if (!isScalar(name) || name.value !== key || !isNode(value) || !value.range) return [];
    const style = (isScalar(value) && STYLES[value.type ?? ""]) || "double";
    const written = source.slice(value.range[0], value.range[1]).trimEnd();
    const header = style === "literal" || style === "folded" ? (/^.*\n\s*/.exec(written)?.[0].length ?? 0) : 0;
    const [from] = value.range;
    return [{ start: inFile(from), textStart: inFile(from + header), end: inFile(from + written.length), style }];
  });
}

function inStyle(description: string, { textStart: start, end, style }: Span, text: string): string | null {
  if (style === "literal") return description;
  if (style === "single") return `'${description.replaceAll("'", "''")}'`;
  // YAML 1.1, which some agents read, takes lone words such as "no" for other types.
  if (style === "plain")
    return /^\p{L}.*[\s\P{ASCII}]/u.test(description) && !/: |:$| #/.test(description) ? description : null;
  if (style === "double") return null;
  const lineBreak = /(?:\r\n?|\n)[^\S\r\n]*$/.exec(text.slice(0, start))?.[0] ?? " ";
  const old = text.slice(start, end).split(/\s*[\r\n]\s*/);
  const width = Math.max(NARROWEST_FOLD, ...old.map(({ length }) => length));
  return description.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, "g"))?.join(lineBreak) ?? null;
}

/** JSON's strings are YAML's double-quoted ones. */
function quoted(description: string): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(description).replace(/[\x7F-\x9F\uFFFE\uFFFF]/g, escaped);
}
