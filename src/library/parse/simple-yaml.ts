import type { JsonObject } from "../../core/json.ts";

const ENTRY = /^([A-Za-z][\w-]{0,63}):(?: +(.*))?$/;
const UNUSUAL =
  /[^\n\x20-\x7E\xA1-\u167F\u1681-\u1FFF\u2010-\u2027\u2030-\u205E\u2060-\u2FFF\u3001-\uFEFE\uFF00-\uFFFD]/;
const NOT_TEXT = /^(?:null|true|false)$/i;

/**
 * Ordinary frontmatter without the `yaml` package, which would take over half of the time to load a large library.
 * It gives `undefined` for anything that it is not sure of.
 */
export function parseSimpleYaml(text: string): JsonObject | undefined {
  return UNUSUAL.test(text) ? undefined : mapOf(text.split("\n"), 0);
}

function mapOf(lines: string[], depth: number): JsonObject | undefined {
  const map: JsonObject = {};
  let empty = true;
  for (let index = 0; index < lines.length; ) {
    const line = lines[index++] ?? "";
    if (line === "") continue;
    const [, key, inline = ""] = ENTRY.exec(line) ?? [];
    if (key === undefined || key in map || NOT_TEXT.test(key)) return undefined;
    const start = index;
    while (lines[index] === "" || lines[index]?.startsWith(" ")) index++;
    let end = index;
    while (end > start && lines[end - 1] === "") end--;
    const value =
      end === start ? inlineOf(inline.trimEnd()) : blockOf(inline.trimEnd(), lines.slice(start, end), depth);
    if (value === undefined) return undefined;
    map[key] = value;
    empty = false;
  }
  return empty ? undefined : map;
}

function inlineOf(text: string): unknown {
  if (!/^\[[\w ,.-]+\]$/.test(text)) return scalarOf(text);
  return defined(
    text
      .slice(1, -1)
      .split(",")
      .map((item) => scalarOf(item.trim())),
  );
}

function scalarOf(text: string): unknown {
  if (text === "true" || text === "false") return text === "true";
  if (/^(?:[A-Za-z\xA1-\uFFFD]|\d+\.\d+\.\d)/.test(text)) {
    return NOT_TEXT.test(text) || text.includes(": ") || text.includes(" #") || text.endsWith(":") ? undefined : text;
  }
  if (/^"[^"\\]*(?:\\["\\n][^"\\]*)*"$/.test(text)) return JSON.parse(text);
  if (/^'[^']*(?:''[^']*)*'$/.test(text)) return text.slice(1, -1).replaceAll("''", "'");
  return /^\d{1,9}(?:\.\d{1,9})?$/.test(text) ? Number(text) : undefined;
}

function blockOf(header: string, block: string[], depth: number): unknown {
  const indent = " ".repeat(Math.max(0, block[0]?.search(/\S/) ?? 0));
  if (indent === "" || !block.every((line) => line === "" || (line.startsWith(indent) && line.trim() !== ""))) {
    return undefined;
  }
  const lines = block.map((line) => line.slice(indent.length));
  const ending = header.endsWith("-") ? "" : "\n";
  if (header === "|" || header === "|-") return lines.join("\n") + ending;
  if (header === ">" || header === ">-") {
    if (lines.some((line) => line.startsWith(" "))) return undefined;
    return lines.join("\n").replace(/\n+/g, (breaks) => breaks.slice(1) || " ") + ending;
  }
  if (header !== "" || depth > 3) return undefined;
  if (!lines.every((line) => line.startsWith("- "))) return mapOf(lines, depth + 1);
  return defined(lines.map((line) => scalarOf(line.slice(2).trim())));
}

function defined(items: unknown[]): unknown[] | undefined {
  return items.includes(undefined) ? undefined : items;
}
