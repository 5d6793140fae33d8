import { randomUUID } from "node:crypto";

const COLOURS = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39], cyan: [36, 39] };

// Styles travel as markers that no skill or answer can guess, and become escapes only after the text is cleaned.
const MARK = `\uE000${randomUUID().slice(0, 8)}`;
const MARKER = new RegExp(`${MARK}(\\d+);`, "g");

/** Control characters but tab and newline, and the overrides that reorder text. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

export function style(colour: keyof typeof COLOURS, text: string): string {
  const [on, off] = COLOURS[colour];
  return `${MARK}${on};${text}${MARK}${off};`;
}

/** The text without styles or control characters. */
export function plain(text: string): string {
  return text.replace(MARKER, "").replace(UNSAFE, "");
}

function write(stream: NodeJS.WriteStream, text: string): void {
  const coloured = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  stream.write(`${coloured ? text.replace(UNSAFE, "").replace(MARKER, "\u001B[$1m") : plain(text)}\n`);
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

export function printJson(value: unknown): void {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`${JSON.stringify(value, null, 2).replace(UNSAFE, escaped)}\n`);
}

/** Asks at the terminal. With no terminal the answer is no. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const { createInterface } = await import("node:readline/promises");
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt.question(`${plain(question)} [y/N] `).catch(() => "no");
  prompt.close();
  return /^y(es)?$/i.test(answer.trim());
}
