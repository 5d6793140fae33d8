import type { Node } from "jsonc-parser";
import { jsonc } from "../../library/lazy.ts";

// jsonc-parser's `modify` reformats each line that it touches, and moves a comment from the last item to the new one.

/** Sets a key of the top object. Every other byte stays. */
export function setKey(text: string, key: string, value: unknown): string {
  const node = nodeAt(text, key);
  if (!node) return append(text, nodeAt(text), [value], `${JSON.stringify(key)}: `);
  return text.slice(0, node.offset) + render(text, value, indentAt(text, node.offset)) + text.slice(endOf(node));
}

/** Adds to the list under a key of the top object. It only inserts. */
export function appendItems(text: string, key: string, items: unknown[]): string {
  return append(text, nodeAt(text, key), items, "");
}

/** Removes a key of the top object with one comma, and its line if that is left blank. Comments stay. */
export function removeKey(text: string, key: string): string {
  const property = nodeAt(text, key)?.parent;
  if (!property || !/^[\s\uFEFF]*\{/.test(jsonc().stripComments(text))) return text;
  const bare = jsonc().stripComments(text, " ");
  const after = /^\s*,/.exec(bare.slice(endOf(property)));
  const before = bare.slice(0, property.offset).trimEnd().length - 1;
  const cut = (from: string, at: number): string => from.slice(0, at) + from.slice(at + 1);
  const head =
    after || bare[before] !== "," ? text.slice(0, property.offset) : cut(text.slice(0, property.offset), before);
  const tail = after ? cut(text.slice(endOf(property)), after[0].length - 1) : text.slice(endOf(property));
  return /^[ \t]*[\r\n]/.test(tail)
    ? head.replace(/(?:\r\n?|\n)[ \t]*$/, "") + tail.replace(/^[ \t]+/, "")
    : head + tail.replace(/^ /, "");
}

function nodeAt(text: string, ...path: string[]): Node | undefined {
  const tree = jsonc().parseTree(text, [], { allowTrailingComma: true });
  return tree && jsonc().findNodeAtLocation(tree, path);
}

const endOf = ({ offset, length }: Node): number => offset + length;
const lineEndOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? "\n";
const stepOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";

function lineBefore(text: string, offset: number): string {
  return text.slice(Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1, offset);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(lineBefore(text, offset))?.[0] ?? "";
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, stepOf(text)).replaceAll("\n", lineEndOf(text) + indent);
}

function append(text: string, container: Node | undefined, values: unknown[], prefix: string): string {
  if (!container) throw new Error("The suite has no such object or list.");
  const last = container.children?.at(-1);
  const outer = indentAt(text, container.offset);
  const startsLine = last && lineBefore(text, last.offset).trim() === "";
  const indent = startsLine ? indentAt(text, last.offset) : outer + stepOf(text);
  const closer = endOf(container) - 1;
  const [afterLast, end] = [last ? endOf(last) : container.offset + 1, text.slice(0, closer).trimEnd().length];
  const comma = last && !jsonc().stripComments(text.slice(afterLast, closer)).includes(",") ? "," : "";
  const lines = values.map((value) => lineEndOf(text) + indent + prefix + render(text, value, indent));
  const closing = /[\r\n]/.test(text.slice(end, closer)) ? "" : lineEndOf(text) + outer;
  return text.slice(0, afterLast) + comma + text.slice(afterLast, end) + lines.join(",") + closing + text.slice(end);
}
