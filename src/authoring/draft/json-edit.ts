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

export function removeKey(text: string, key: string): string {
  return jsonc().applyEdits(text, jsonc().modify(text, [key], undefined, {}));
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
