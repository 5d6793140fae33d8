import { isObject, type JsonObject } from "../../core/json.ts";
import { plural } from "../../core/text.ts";
import { LIMITS } from "../limits.ts";
import { lineAt, type Parsed, refuse } from "./parsed.ts";
import { parseYaml } from "./yaml.ts";

export interface Frontmatter {
  /** Its lines count from the top of the file. */
  parsed: Parsed;
  /** The text between the fences. */
  source: string;
  /** The lines of the two fences; `close` is 0 if there is no second one. */
  open: number;
  close: number;
  /** Whether the file starts with exactly `---`, and the closing fence is the same. */
  exact: boolean;
  body: string;
}

/** Splits Markdown with LF line ends. `null` when it does not start with frontmatter. */
export function splitFrontmatter(text: string): Frontmatter | null {
  const opening = /^\s*-{3,}[^\S\n]*\n/.exec(text)?.[0];
  if (opening === undefined) return null;
  const open = lineAt(text, opening.length - 1);
  const fence = /\n(?:-{3,}|\.{3})[^\S\n]*(?=\n|$)/g;
  fence.lastIndex = opening.length - 1;
  const closing = fence.exec(text);
  if (!closing) {
    const parsed = refuse(open, "The frontmatter is never closed.", "Add a line with only --- after its last key.");
    return { parsed, source: "", open, close: 0, exact: false, body: "" };
  }
  const source = text.slice(opening.length, closing.index + 1);
  return {
    parsed: parse(source, open),
    source,
    open,
    close: lineAt(text, closing.index + 1),
    exact: opening === "---\n" && closing[0] === "\n---",
    body: text.slice(fence.lastIndex).trim(),
  };
}

/** For a reader that reports no fault: frontmatter that is missing or cannot be read has no keys. */
export function keysAndBody(text: string): { frontmatter: JsonObject; body: string } {
  const { parsed, body = text } = splitFrontmatter(text) ?? {};
  return { frontmatter: parsed?.ok && isObject(parsed.value) ? parsed.value : {}, body };
}

function parse(source: string, open: number): Parsed {
  if (source.length > LIMITS.frontmatterCharacters) {
    const limit = plural(LIMITS.frontmatterCharacters, "character");
    return refuse(open, `The frontmatter is over the limit of ${limit}.`, "Move the text into the body.");
  }
  return parseYaml("\n".repeat(open) + source, LIMITS.frontmatterCharacters);
}

/** The line of a top-level key, or 1. */
export function keyLine(text: string, key: string): number {
  return lineAt(text, text.indexOf(`\n${key}:`) + 1);
}
