import {
  Composer,
  type CST,
  Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  Parser,
  type Scalar,
  type YAMLMap,
} from "yaml";
import { messageOf } from "../../core/errors.ts";
import { excerpt, plural } from "../../core/text.ts";
import { LIMITS } from "../limits.ts";
import type { Problem } from "../lint/rules.ts";
import { countKeys, entryOf, type KeyPath, lineFinder, type Parsed, refuse, repeatedKey, tooDeep } from "./parsed.ts";
import { expansionRefusal } from "./yaml-expansion.ts";
import { repairYaml } from "./yaml-repair.ts";

const OPTIONS: ConstructorParameters<typeof Composer>[0] = {
  // The package's own search for repeated keys is quadratic.
  uniqueKeys: false,
  merge: true,
  logLevel: "error",
  // These tags would give a Buffer, a Date, a Map or a Set, and every reader expects what JSON can hold.
  resolveKnownTags: false,
  customTags: (tags) =>
    tags.filter((tag) => typeof tag === "string" || !/:(binary|timestamp|omap|pairs|set)$/.test(tag.tag)),
};

/** A schema is slow to make. Only a %YAML directive needs another. */
const USUAL_OPTIONS = { ...OPTIONS, schema: new Document(null, OPTIONS).schema };

const TOO_MANY_TOKENS = refuse(
  1,
  `It is over the limit of ${plural(LIMITS.yamlTokens, "YAML token")}.`,
  "Split it, or write it as JSON.",
);

/**
 * YAML as written or, failing that, with the slips repaired that have one meaning. The text has LF line ends. `limit` is
 * on its characters once its aliases are written out.
 */
export function parseYaml(text: string, limit: number = LIMITS.yamlExpandedCharacters): Parsed {
  const strict = parseStrictly(text, limit);
  if (strict === TOO_MANY_TOKENS) return strict;
  // With no space after its colon, a lone key and its value are valid YAML: one string.
  if (strict.ok && typeof strict.value !== "string" && !/^ *[\w-]+:\u00A0/m.test(text)) return strict;
  const anchors = new Set(text.match(/(?<=&)[\w-]+/g));
  const usesAnchor = (value: string): boolean =>
    value.match(/(?<=\*)[\w-]+/g)?.some((name) => anchors.has(name)) ?? false;
  // An entry takes five tokens or so, and a text with more entries than this is refused whatever is mended.
  let entries = LIMITS.yamlTokens / 5;
  const { repaired, repairs } = repairYaml(
    text,
    (value) => --entries < 0 || usesAnchor(value) || parseStrictly(`key: ${value}`, limit).ok,
  );
  if (repairs.length === 0) return strict;
  const lenient = parseStrictly(repaired, limit);
  return lenient.ok ? { ...lenient, repairs: [...repairs, ...lenient.repairs] } : lenient;
}

/** The documents of a text, or a refusal as soon as it passes a limit. */
function compose(text: string): Document[] | Parsed {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (tokens.at(-1)?.type === "error") break;
    if (parser.stack.length > LIMITS.nesting + 2) return tooDeep();
    if (++count > LIMITS.yamlTokens) return TOO_MANY_TOKENS;
  }
  tokens.push(...parser.end());
  return [...new Composer(text.includes("%YAML") ? OPTIONS : USUAL_OPTIONS).compose(tokens, true, text.length)];
}

function parseStrictly(text: string, limit: number): Parsed {
  const lineOf = lineFinder(text);
  try {
    const documents = compose(text);
    if (!Array.isArray(documents)) return documents;
    const [document = new Document(), ...others] = documents;
    const [error] = document.errors;
    if (error)
      return refuse(
        lineOf(error.pos[0]),
        `It is not valid YAML: ${error.message}.`,
        "Correct the YAML near this line.",
      );
    // People close a file with a second ---, as they would frontmatter.
    const second = others.find(({ contents }) => contents !== null && !(isScalar(contents) && contents.value === null));
    if (second) return refuse(lineOf(second.range?.[0] ?? 0), "It holds more than one document.", "Remove this ---.");
    // Only an alias expands, or a key that is a map or a list.
    const refusal = /[*?[{]/.test(text) ? expansionRefusal(document, limit, lineOf) : undefined;
    return refusal ?? toParsed(document, text, lineOf);
  } catch (error) {
    if (error instanceof RangeError) return tooDeep();
    return refuse(1, `It is not valid YAML: ${messageOf(error)}.`, "Put quotes around text that starts with a symbol.");
  }
}

function toParsed(document: Document, text: string, lineOf: (offset: number) => number): Parsed {
  const repeats: { key: string; line: number; same: boolean }[] = [];
  const respelt: Scalar[] = [];
  const comments: Problem[] = [];
  const readPlain = (node: Scalar, key: unknown, end: number): void => {
    if (node.value !== null && typeof node.value !== "string" && String(node.value) !== node.source) respelt.push(node);
    const lost = text[end] === "\n" ? undefined : lostToComment(isSentence(node, key), text, end);
    if (lost === undefined) return;
    const message = `YAML reads " #" as the start of a comment, so "${excerpt(lost, 40)}" is no part of the text.`;
    comments.push({ line: lineOf(end), message, fix: "Put the text in quotes, or the comment on its own line." });
  };
  const readKeys = ({ items }: YAMLMap): void => {
    const seen = new Map<unknown, unknown>();
    for (const { key, value } of items) {
      if (!isScalar(key)) continue;
      if (seen.has(key.value)) {
        const same = String(seen.get(key.value)) === String(value);
        repeats.push({ key: String(key.value), line: lineOf(key.range?.[0] ?? 0), same });
      }
      seen.set(key.value, value);
    }
  };
  // The package's own `visit` copies the path at every node.
  const walk = (node: unknown, key?: unknown): void => {
    if (isScalar(node)) {
      if (node.type === "PLAIN" && node.range) readPlain(node, key, node.range[1]);
    } else if (isPair(node)) {
      if (!isScalar(node.key)) walk(node.key, node.key);
      walk(node.value, node.key);
    } else if (isCollection(node)) {
      if (isMap(node)) readKeys(node);
      for (const item of node.items) walk(item, key);
    }
  };
  walk(document.contents);
  const conflict = repeats.find(({ same }) => !same);
  if (conflict) return repeatedKey(conflict.key, conflict.line);
  // The package's own count of aliases searches the whole document for each one.
  const value: unknown = document.toJS({ maxAliasCount: -1 });
  if (countKeys(value) === Infinity) return tooDeep();
  for (const node of respelt) node.value = node.source;
  return {
    ok: true,
    value,
    ...(respelt.length > 0 && { typed: document.toJS({ maxAliasCount: -1 }) }),
    ...(comments.length > 0 && { comments }),
    lineOf: (path) => lineOf(offsetOf(document, path)),
    repairs: repeats.map(({ key, line }) => ({ line, message: `The key "${key}" is given twice.`, fix: "Keep one." })),
  };
}

const PROSE_KEY =
  /^(prompt|query|question|criteria|rubric|assertions|expectations|expected_(output|behaviou?rs?)|must)/;

/** Several words, or one under a key that holds sentences. */
function isSentence({ source = "", value }: Scalar, key: unknown): boolean {
  return source.includes(" ") || (typeof value === "string" && isScalar(key) && PROSE_KEY.test(String(key.value)));
}

/** A comment that is meant as one has a space after its `#`, and follows two spaces or a value that is no sentence. */
function lostToComment(inSentence: boolean, text: string, end: number): string | undefined {
  const [, gap, comment] = /^([ \t]*)(#.*)/.exec(text.slice(end, end + 200)) ?? [];
  if (comment === undefined) return undefined;
  return /^#[^\s#]/.test(comment) || (gap === " " && inSentence) ? comment : undefined;
}

function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? entryOf(node.items, ({ key }) => isScalar(key) && key.value, step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return offset;
}
