import { randomUUID } from "node:crypto";

const COLOURS = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39], cyan: [36, 39] };

// Styles and line breaks travel as markers that no skill or answer can guess, and are written out after the text is cleaned.
const MARK = `\uE000${randomUUID().slice(0, 8)}`;
const MARKER = new RegExp(`${MARK}(\\d+);`, "g");

/** The only way to start a line of output: `\n` in a text is printed as a space. */
export const NEWLINE = `${MARK}n`;

const LINE_BREAKS = /[\n-\r\x85\u2028\u2029]+/g;

/** Control characters but tab and newline, line separators, and the overrides that reorder text. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u2028-\u202E\u2066-\u2069]/gu;

/** GitHub's runner takes `##[` for a command anywhere in a line, as Azure's does `##vso[`. This finds the bracket. */
const INLINE_COMMAND = /(?<=##(?:vso)?)\[/gi;

export function style(colour: keyof typeof COLOURS, text: string): string {
  const [on, off] = COLOURS[colour];
  return `${MARK}${on};${text}${MARK}${off};`;
}

function clean(text: string): string {
  return text.replace(LINE_BREAKS, " ").replace(UNSAFE, "");
}

/** The text without styles or control characters, and with line breaks only where it has `NEWLINE`. */
export function plain(text: string): string {
  return clean(text).replace(MARKER, "").replaceAll(NEWLINE, "\n");
}

/** Puts a backslash into what a CI runner would take for a command, such as `::error::` after any indentation. */
function render(text: string, coloured = false): string {
  const lines = (coloured ? clean(text) : plain(text)).replaceAll(NEWLINE, "\n").split("\n");
  return lines
    .map((line) => line.replace(/^[\s\p{Cf}]*(?=::)/u, "$&\\").replace(INLINE_COMMAND, "\\["))
    .join("\n")
    .replace(MARKER, "\u001B[$1m");
}

function write(stream: NodeJS.WriteStream, text: string): void {
  const coloured = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  stream.write(`${render(text, coloured)}\n`);
}

/** A result, on stdout. */
export function print(text: string): void {
  write(process.stdout, text);
}

/** Progress or advice, on stderr. */
export function note(text: string): void {
  write(process.stderr, text);
}

export function warn(text: string): void {
  note(`${style("yellow", "warning:")} ${text}`);
}

/** A workflow command of our own, whose parts the caller has escaped. */
export function printAnnotation(command: string): void {
  process.stdout.write(`${clean(command)}\n`);
}

/** `lines` are the cause and then what to do about it. */
export function noteFailure(label: string, ...lines: string[]): void {
  note(`${style("red", `${label}:`)} ${lines.join(NEWLINE)}`);
}

export function printJson(value: unknown): void {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`${JSON.stringify(value, null, 2).replace(UNSAFE, escaped).replace(INLINE_COMMAND, escaped)}\n`);
}

/** Asks at the terminal. With no terminal the answer is no. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const { createInterface } = await import("node:readline/promises");
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt.question(`${render(question)} [y/N] `).catch(() => "no");
  prompt.close();
  return /^y(es)?$/i.test(answer.trim());
}
