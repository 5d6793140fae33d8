import { canonicalJson, isObject } from "../../core/json.ts";
import { toLf } from "../../core/text.ts";
import { yaml } from "../../library/lazy.ts";
import { decode, type Encoding } from "../../library/parse/decode.ts";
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

interface Edit {
  start: number;
  end: number;
  value: string;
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
  const { text, encoding } = decode(bytes);
  const before = read(text);
  if (!before) return null;
  const spans = spansOf(text, before);
  const expected = canonicalJson([{ ...before.keys, [before.key]: description }, before.body]);
  // The rest of the text locates an offset, whatever marks come before it.
  const last = encoding.startsWith("UTF-16") ? bytes.length & ~1 : bytes.length;
  const offset = (at: number): number => last - encode(text.slice(at), encoding).length;
  // A file that is not Unicode may be in any legacy encoding, and ASCII is what they all share.
  const needsEscapes = encoding === "Windows-1252" && /[^ -~]/.test(description);
  const splice = (current: Buffer, { start, end, value }: Edit): Buffer =>
    Buffer.concat([current.subarray(0, offset(start)), encode(value, encoding), current.subarray(offset(end))]);
  for (const keepStyle of needsEscapes ? [false] : [true, false]) {
    const edits = spans.map((span): Edit => {
      const styled = keepStyle ? inStyle(description, span, text) : null;
      if (styled !== null) return { start: span.textStart, end: span.end, value: styled };
      return { start: span.start, end: span.end, value: quoted(description, needsEscapes) };
    });
    const edited = edits.reduceRight(splice, bytes);
    const after = read(decode(edited).text);
    if (!after || after.repairs.length > before.repairs.length) continue;
    if (canonicalJson([{ ...after.keys, [after.key]: String(after.keys[after.key]).trim() }, after.body]) === expected)
      return edited;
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
  const { isMap, isNode, isScalar, parseDocument } = yaml();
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
function quoted(description: string, asciiOnly: boolean): string {
  const escaped = (char: string): string => {
    const hex = (char.codePointAt(0) ?? 0).toString(16);
    return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
  };
  return JSON.stringify(description).replace(asciiOnly ? /[^ -~]/gu : /[\x7F-\x9F\uFFFE\uFFFF]/gu, escaped);
}

/** Windows-1252 has one byte a character, and only ASCII is ever written in it. */
function encode(text: string, encoding: Encoding): Buffer {
  if (encoding === "UTF-8") return Buffer.from(text);
  if (encoding === "Windows-1252") return Buffer.from(text, "latin1");
  const bytes = Buffer.from(text, "utf16le");
  return encoding === "UTF-16BE" ? bytes.swap16() : bytes;
}
