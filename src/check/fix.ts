import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, realpathSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Diagnostic } from "../core/diagnostic.ts";
import { decode, encodeLike, isLossless } from "../core/encoding.ts";
import { isInside, rewriteFile, writeError } from "../core/files.ts";
import { canonicalJson } from "../core/json.ts";
import { groupBy } from "../core/lists.ts";
import { toLf } from "../core/text.ts";
import { LIMITS } from "../library/limits.ts";
import { readBytes } from "../library/parse/decode.ts";
import { keyLine, splitFrontmatter } from "../library/parse/frontmatter.ts";
import type { Parsed } from "../library/parse/parsed.ts";
import { isValidName } from "../library/parse/skill-file.ts";
import { parseYaml } from "../library/parse/yaml.ts";

/** Takes a file's text, with its own line ends, and changes only what its diagnostic names. */
type Fixer = (text: string, path: string) => string;

const FIXERS: [code: string, Fixer][] = [
  ["yaml-invalid", (text) => repaired(text, (source) => splitFrontmatter(source)?.parsed)],
  ["config-syntax", (text) => repaired(text, parseYaml)],
  ["suite-syntax", (text, path) => (/\.ya?ml$/.test(path) ? repaired(text, parseYaml) : text)],
  ["frontmatter-fence", fixFences],
  ["wrong-type", fixTypes],
  ["name-missing", addName],
];
const RECODED = ["encoding", "byte-order-mark", "config-syntax", "suite-syntax"];

/** Repairs the files of those diagnostics whose remedy is mechanical, and returns the files that changed. */
export function applyFixes(root: string, diagnostics: Diagnostic[]): string[] {
  return [...groupBy(diagnostics, ({ file }) => file)].flatMap(([file, own]) => {
    const codes = new Set(own.map(({ code }) => code));
    const path = join(root, file);
    const edited =
      [...RECODED, ...FIXERS.map(([code]) => code)].some((code) => codes.has(code)) && edit(root, path, codes);
    const renamed = codes.has("file-name") && rename(path);
    return edited || renamed ? file : [];
  });
}

function edit(root: string, path: string, codes: Set<string>): boolean {
  const real = existsSync(path) ? realpathSync.native(path) : null;
  const bytes = real !== null && isInside(root, real) ? readBytes(real, LIMITS.jsonBytes).bytes : null;
  if (real === null || !bytes || !isLossless(bytes)) return false;
  const fixed = FIXERS.reduce((text, [code, fixer]) => (codes.has(code) ? fixer(text, path) : text), decode(bytes));
  const recode = isUtf8(bytes) ? codes.has("byte-order-mark") : RECODED.some((code) => codes.has(code));
  const result = recode ? Buffer.from(fixed) : encodeLike(bytes, fixed);
  if (result.equals(bytes)) return false;
  rewriteFile(real, result);
  return true;
}

function rename(path: string): boolean {
  if (readdirSync(dirname(path)).includes("SKILL.md")) return false;
  try {
    renameSync(path, join(dirname(path), "SKILL.md"));
    return true;
  } catch (error) {
    throw writeError(path, error);
  }
}

/** Replaces `count` lines from `line`, keeping the last one's line end. */
function replaceLines(text: string, line: number, count: number, change: (old: string) => string): string {
  const parts = text.split(/(\r\n?|\n)/);
  const [start, length] = [(line - 1) * 2, count * 2 - 1];
  parts.splice(start, length, change(parts.slice(start, start + length).join("")));
  return parts.join("");
}

function repaired(text: string, parse: (source: string) => Parsed | undefined): string {
  const before = parse(toLf(text));
  if (!before?.ok) return text;
  const result = before.repairs.reduceRight(
    (current, { line, edit }) => (edit ? replaceLines(current, line, edit.lines, () => edit.text) : current),
    text,
  );
  const after = parse(toLf(result));
  return after?.ok && canonicalJson(after.value) === canonicalJson(before.value) ? result : text;
}

function fixFences(text: string): string {
  const frontmatter = splitFrontmatter(toLf(text));
  if (!frontmatter?.close) return text;
  const closed = replaceLines(text, frontmatter.close, 1, () => "---");
  return replaceLines(closed, 1, frontmatter.open, () => "---");
}

function fixTypes(text: string): string {
  const fixKey = (current: string, key: string, change: (old: string) => string): string => {
    const line = keyLine(toLf(current), key);
    return line > 1 && line < (splitFrontmatter(toLf(current))?.close ?? 0)
      ? replaceLines(current, line, 1, change)
      : current;
  };
  const flagged = fixKey(text, "disable-model-invocation", (old) =>
    old.replace(/(?<=^[\w-]+: +)(["']?)(true|false|yes|no)\1(?=\s*$|\s+#)/i, (_, _quote, word: string) =>
      String(/true|yes/i.test(word)),
    ),
  );
  return fixKey(flagged, "name", (old) => old.replace(/(?<=^name: +)\d+(?=\s*$|\s+#)/, '"$&"'));
}

function addName(text: string, path: string): string {
  const name = basename(dirname(path));
  const frontmatter = splitFrontmatter(toLf(text));
  // An empty or misspelt name key needs a person: a second one would make the file ambiguous.
  if (
    !frontmatter ||
    !isValidName(name) ||
    /^\s*\{|^ *["']?name["']? *:/im.test(frontmatter.source) ||
    /^\n* /.test(frontmatter.source)
  ) {
    return text;
  }
  const value = /^\p{L}/u.test(name) && !/^(true|false|null)$/.test(name) ? name : `"${name}"`;
  const lineEnd = /\r\n?|\n/.exec(text)?.[0];
  const named = replaceLines(text, frontmatter.open, 1, (fence) => `${fence}${lineEnd}name: ${value}`);
  return splitFrontmatter(toLf(named))?.parsed.ok ? named : text;
}
