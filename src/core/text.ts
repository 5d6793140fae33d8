const SURROGATE_PAIR = /[\uD800-\uDBFF][\uDC00-\uDFFF]/g;

export function codePoints(text: string): number {
  return text.length - (text.match(SURROGATE_PAIR)?.length ?? 0);
}

/** The estimate behind `context_tokens`: the same for every model, so that figures compare. */
export function estimateTokens(text: string): number {
  return Math.floor(codePoints(text) / 4);
}

export function toLf(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

/** A whole number with thousands separators. The first `toLocaleString` of a process takes about 20 ms. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/** One line of at most `length` characters. */
export function excerpt(text: string, length: number): string {
  const line = [
    ...text
      .slice(0, length * 8)
      .replace(/\s+/g, " ")
      .trim(),
  ];
  return line.length <= length ? line.join("") : `${line.slice(0, length - 1).join("")}…`;
}

/** A number with its sign, or a sum, whole; a sign that code depends on; or anything else but spacing and punctuation. */
const WORDING = /(?:(?<![\p{L}\d])-)?\d+(?:(?:[.,:]|\s?-\s?)\d+)*|[#%&*/@\\]|[^\p{P}\p{Cf}\s]/gu;

/** In code and in formulas every sign counts. */
const CODE = /[`=+<>[\]{}|^]|\w\(/;

/** The same for two tasks that differ only in case, spacing or punctuation. */
export function taskWording(prompt: string): string {
  const text = prompt.normalize("NFKC").toLowerCase();
  if (CODE.test(text)) return text.replace(/(?<![.,;:!?])[.,;:!?]+(?=\s|$)|[\s\p{Cf}]/gu, "");
  const parts = text.match(WORDING) ?? [];
  return parts.map((part) => part.replace(/\s/g, "")).join(" ");
}

/** An order that is the same on every machine, unlike `localeCompare`. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Shown for a figure that was not measured. */
export const DASH = "—";

export function figure(value: number | null | undefined): string {
  return value === null || value === undefined ? DASH : value.toFixed(1);
}

/** For a regular expression. */
export function escaped(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

/** As a whole name: `data.js` does not mention `a.js`. */
export function mentions(text: string, path: string): boolean {
  return text.includes(path) && new RegExp(String.raw`(?<![\w.-])${escaped(path)}(?![\w-]|\.\w)`).test(text);
}
