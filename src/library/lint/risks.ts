import { lineFinder } from "../parse/parsed.ts";
import { RISKS } from "./risk-patterns.ts";
import type { Report } from "./rules.ts";
import { quote } from "./text.ts";

const MOST_PER_FILE = 10;
const CONTEXT = 300;

/** Where a new sentence starts, or an instruction that an earlier "not" does not reach. */
const BREAK =
  /[.!?;:]\s+(?=(?:just|simply|instead|always|run|use)\b)|[.!?;](?=\s)|[。！；]|\n|(?:,|—| -|\band|\bbut) (?=(?:just|simply|instead|then|always|run|never)\b|do not|don['’]t)/gi;
const FORBIDS =
  /\b(?:never|not|\w+n['’]t|cannot|no|avoid\w*|stay away|instead of|rather than|refuse\w*|reject\w*|forbid\w*|block(?:s|ed)?|deny|detects?|flags|(?:look|scan|check|watch|search)s? (?:out )?for)\b|❌|🚫|禁止|不要|不得|切勿|避免|严禁/i;
/** These look like a ban, and are none. */
const CONDITION =
  /\b(?:if|when|unless)\b[^,:]*|\b(?:do not|don['’]t|never) (?:forget|hesitate|skip|edit|tell|mention)\b|\bnot (?:yet )?(?:installed|found|available)|[-_](?:no|not)\b/gi;
const WARNS =
  /(?<![-\w/.])(?:malicious|attackers?|suspicious|dangerous|unsafe|insecure|risky|vulnerab\w+|injection|red flags?|anti-?patterns?|forbidden|prohibited|discouraged|bad|wrong)(?![-\w/])|❌|🚫|危险|恶意/i;
/** A line that introduces a list or a block of things to avoid. */
const BANS = /^\W*(?:never|do not|don['’]ts?|avoid)\b[^.]*$/i;

/** Text about security quotes what it looks for. Several of these words near a match mark it as such. */
const THREATS =
  /attack|malicious|exfil|injection|threat|harvest|obfuscat|vulnerab|suspicious|payload|backdoor|exploit|supply.chain|\bevil\b|\brisk/gi;
const THREAT_WORDS = 3;
const THREAT_CONTEXT = 800;

function isAboutThreats(text: string, start: number): boolean {
  const near = text.slice(Math.max(0, start - THREAT_CONTEXT), start + THREAT_CONTEXT).toLowerCase();
  return new Set(near.match(THREATS)).size >= THREAT_WORDS;
}

/** Whether the text at `start` is spoken of as something to avoid. */
function isWarning(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - CONTEXT), start);
  // The match's first words show whether a new instruction starts with it.
  const breaks = [...(before + text.slice(start, start + 9)).matchAll(BREAK)].map((cut) => cut.index + cut[0].length);
  const sentence = before.slice(breaks.findLast((at) => at <= before.length));
  const rest = /^.*?(?=[.!?]\s|$)/m.exec(text.slice(end, end + CONTEXT))?.[0] ?? "";
  if (FORBIDS.test(sentence.replace(CONDITION, "")) || WARNS.test(`${sentence} ${rest}`)) return true;
  const lead = before
    .split("\n")
    .slice(0, -1)
    .findLast((line) => /^\s*(?:#|\/\/)|:\**$/.test(line));
  if (lead === undefined) return false;
  const inComment = /\n[\t ]*(?:#|\/\/).*$/.test(before);
  return BANS.test(lead.replace(CONDITION, "")) || WARNS.test(lead) || (inComment && /\bnever\b/i.test(lead));
}

const FENCE_OR_WRAP = /^[\t ]{0,20}(?:`{3,9}|~{3,9})[^`\n]{0,200}$|(?<![\n\\]|```)\n(?=[\t ]{0,40}(?:[a-z]|`(?!``)))/gm;

/** Joins the wrapped lines of Markdown's prose, and keeps every offset. In code, each line stands alone. */
function unwrap(markdown: string): string {
  let inCode = false;
  return markdown.replace(FENCE_OR_WRAP, (found) => {
    if (found !== "\n") inCode = !inCode;
    return found === "\n" && !inCode ? " " : found;
  });
}

/** Finds what a person should read before trusting a file. It matches wording, so it is easy to evade. */
export function findRisks(path: string, written: string, report: Report): void {
  const risks = RISKS.filter(({ mayMatch }) => mayMatch(written));
  if (risks.length === 0) return;
  const text = /\.(?:mdx?|markdown|txt|rst)$/i.test(path) ? unwrap(written) : written;
  const lineOf = lineFinder(written);
  for (const { code, patterns, message, fix } of risks) {
    const byLine = new Map<number, string>();
    for (const pattern of patterns) {
      for (const { 0: found, index: start } of text.matchAll(pattern)) {
        if (byLine.size >= MOST_PER_FILE) break;
        if (isWarning(text, start, start + found.length) || isAboutThreats(text, start)) continue;
        byLine.set(lineOf(start), found);
      }
    }
    for (const [line, found] of byLine) report(code, line, `${message}: ${quote(found)}.`, fix);
  }
}
