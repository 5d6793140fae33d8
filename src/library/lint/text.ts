import { excerpt, plural } from "../../core/text.ts";
import { lineAt } from "../parse/parsed.ts";
import type { Report } from "./rules.ts";

/** Only formats that announce themselves: a guess by entropy would flag every hash in a reference. */
const SECRETS: [string, RegExp][] = [
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n){0,20}[\w+/=:, -]{20}/],
  ["an AWS access key", /A[KS]IA[A-Z\d]{16}\b/],
  ["a GitHub token", /gh[pousr]_[A-Za-z\d]{36}|github_pat_\w{40}/],
  ["a GitLab token", /glpat-[\w-]{20}/],
  ["an Anthropic or OpenAI key", /sk-(?:ant|proj|svcacct|or)-[\w-]{32}|sk-[A-Za-z\d]{32}/],
  ["a Stripe key", /[sr]k_live_[A-Za-z\d]{20}/],
  ["a Google API key", /AIza[\w-]{35}/],
  ["a Slack token", /xox[abprs]-\d{6,14}-[\w-]{10}/],
  ["an npm token", /npm_[A-Za-z\d]{36}/],
  ["a Hugging Face token", /hf_[A-Za-z]{34}/],
];
const ANY_SECRET = new RegExp(SECRETS.map(([, pattern]) => pattern.source).join("|"), "g");
const PLACEHOLDER = /example|x{6}|0{10}|your[-_]/i;
const MOST_PER_FILE = 10;

/** No key above is shorter, or has a space in it. */
const SHORTEST_KEY = 20;

/** The words that are long enough to hold a key. It looks at a few characters of each twenty, so prose passes quickly. */
function longWords(text: string): string {
  let words = "";
  let start = 0;
  while (start + SHORTEST_KEY <= text.length) {
    let space = start + SHORTEST_KEY - 1;
    while (space >= start && text.charCodeAt(space) > 32) space--;
    if (space < start) {
      space = start + SHORTEST_KEY;
      while (text.charCodeAt(space) > 32) space++;
      words += text.slice(start, space + 1);
    }
    start = space + 1;
  }
  return words;
}

export function findSecrets(text: string, report: Report): void {
  if (longWords(text).search(ANY_SECRET) === -1 && !text.includes("PRIVATE KEY")) return;
  let found = 0;
  ANY_SECRET.lastIndex = 0;
  for (let match = ANY_SECRET.exec(text); match && found < MOST_PER_FILE; match = ANY_SECRET.exec(text)) {
    const [value] = match;
    if (PLACEHOLDER.test(value) || /[A-Za-z\d]/.test(text.charAt(match.index - 1))) continue;
    const kind = SECRETS.find(([, pattern]) => pattern.test(value))?.[0];
    const fix = "Revoke it, remove it from the file and its history, and have the skill read it from the environment.";
    report("secret", lineAt(text, match.index), `This looks like ${kind}.`, fix);
    found++;
  }
}

/** Part of a file, for a message: on one line, and without keys or control characters. */
export function quote(text: string): string {
  return `"${excerpt(text.replace(ANY_SECRET, "…").replace(/[\p{Cc}\p{Cf}]/gu, " "), 100)}"`;
}

// A cheap first pass. U+DB40 starts every tag character and supplementary variation selector.
const VISIBLE = new RegExp(
  `[^${"\\0-\\x08\\x0E-\\x1F\\x7F"}\\u180E\\u200B-\\u200D\\u202A-\\u202E\\u2060-\\u2069\\uFEFF\\uDB40\\uFE00-\\uFE0F]*`,
  "y",
);
const LONE_SELECTOR = /^[\uFE00-\uFE0F](?![\uFE00-\uFE0F])/;

function mayHide(text: string): boolean {
  for (VISIBLE.lastIndex = 0; VISIBLE.test(text) && VISIBLE.lastIndex < text.length; VISIBLE.lastIndex++) {
    if (!LONE_SELECTOR.test(text.slice(VISIBLE.lastIndex, VISIBLE.lastIndex + 2))) return true;
  }
  return false;
}

/** A subdivision's flag is spelt in tag characters; joiners and one selector belong in emoji and in several scripts. */
const HIDDEN =
  /(?<flag>\u{1F3F4}[\u{E0061}-\u{E007A}]{4,6}\u{E007F})|(?:[\u{E0000}-\u{E007F}\u180E\u200B\u202A-\u202E\u2060-\u2069\uFEFF]|(?![\t-\r\x80-\x9F])\p{Cc}){1,1000}|(?<=[ -~\n])(?:\u200C|\u200D){1,1000}(?=[ -~\n])|\p{Variation_Selector}{2,1000}/gu;

export function findHiddenUnicode(text: string, report: Report): void {
  if (!mayHide(text)) return;
  let first: { index: number; run: string } | undefined;
  let count = 0;
  for (const match of text.matchAll(HIDDEN)) {
    if (match.groups?.flag) continue;
    first ??= { index: match.index, run: match[0] };
    count += [...match[0]].length;
  }
  if (!first) return;
  const point = (first.run.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  const message = `The file has ${plural(count, "invisible character")}, from U+${point} on this line. A model reads what a reviewer cannot see.`;
  report(
    "hidden-unicode",
    lineAt(text, first.index),
    message,
    "Open it in an editor that shows them, and remove them.",
  );
}
