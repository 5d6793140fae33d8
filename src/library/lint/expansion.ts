import { INLINE_COMMAND } from "../../core/placeholders.ts";
import { lineAt } from "../parse/parsed.ts";
import type { Report } from "./rules.ts";
import type { SkillText } from "./settings.ts";
import { quote } from "./text.ts";

const NUMBERED = /(?<![\\\w])\$\d(?!\w)/g;
/** Claude Code 2.1.358 leaves these as they are, and earlier releases did not. */
const SPARED = /^\$\d[.,]\d/;
const PRICE = /^\$\d(?:[.,]\d|\/[a-z]|\s?[-–]\s?\$?\d|\s(?:per|a|each|million|billion)\b)/;
const NAMES_ARGUMENTS = /\$ARGUMENTS|^[#*]{1,6} ?(?:\w+ )?Arguments\b|`\$1`/m;
const NEARBY = 200;
const MOST_MATCHES = 1000;

/** What Claude Code replaces in a body, or runs, as it loads the skill. */
export function lintExpansion(skill: SkillText, report: Report): void {
  const { text, body } = skill;
  const inBody: Report = (code, offset, message, fix) =>
    report(code, lineAt(text, text.trimEnd().length - body.length + offset), message, fix);
  if (body.includes("$")) findArguments(skill, inBody);
  if (body.includes("!`") || body.includes("```!")) findCommands(body, inBody);
}

function lineBefore(text: string, offset: number): string {
  return text.slice(Math.max(0, offset - NEARBY), offset).replace(/^.*\n/s, "");
}

function findArguments({ frontmatter, body }: SkillText, report: Report): void {
  const takesArguments = "argument-hint" in frontmatter || "arguments" in frontmatter || NAMES_ARGUMENTS.test(body);
  const isSpared = (at: number): boolean =>
    SPARED.test(body.slice(at, at + 4)) || /\bawk\b[^|]*\{[^}]*$/.test(lineBefore(body, at));
  const places = Array.from(body.matchAll(NUMBERED), ({ index }) => index).slice(0, MOST_MATCHES);
  const live = places.find((at) => !isSpared(at) && (!takesArguments || PRICE.test(body.slice(at, at + 20))));
  const place = live ?? places.find(isSpared);
  if (place === undefined) return;
  const written = body.slice(place, place + 2);
  const who = live === undefined ? "Older releases of Claude Code replace" : "Claude Code replaces";
  const message = `${who} ${written} with one of the skill's arguments, when it is given that many.`;
  const fix = "Write a price as 2 USD. Move code to scripts/ or references/, where nothing is replaced.";
  report("dollar-argument", place, message, fix);
}

function findCommands(body: string, report: Report): void {
  const meant: RegExpExecArray[] = [];
  let accident: RegExpExecArray | undefined;
  for (const match of body.matchAll(new RegExp(INLINE_COMMAND.source, "gm"))) {
    const before = lineBefore(body, match.index + match[0].indexOf("!"));
    const inCode = match[0].includes("!`") && (before.split("`").length % 2 === 0 || /``\s$/.test(before));
    if (inCode) accident ??= match;
    else meant.push(match);
  }
  const place = (match: RegExpExecArray): number => match.index + match[0].indexOf("!");
  // Older releases needed no space before the mark: anthropics/claude-code#15444.
  const old = /(?<![\w$\\])!`[^`]+`/.exec(body.replace(new RegExp(INLINE_COMMAND.source, "gm"), blank));
  const found = accident ?? old;
  if (found) {
    const who = accident ? "Claude Code takes" : "Older releases of Claude Code take";
    const message = `${who} ${quote(found[0])} for a command to run, which can stop the skill from loading.`;
    report("accidental-command", place(found), message, "Reword it, so that no backtick comes right after the !.");
  }
  const [first] = meant;
  if (first) {
    const more = meant.length > 1 ? `, and ${meant.length - 1} more,` : "";
    const message = `Claude Code runs ${first[0].includes("!`") ? quote(first[0]) : "this block"}${more} as it loads the skill. Other agents do not.`;
    report("runs-commands", place(first), message, "Read the commands before trusting the skill.");
  }
}

function blank({ length }: string): string {
  return " ".repeat(length);
}
