import type { Diagnostic } from "../../core/diagnostic.ts";
import { once } from "../../core/memo.ts";
import type { AgentSkill, SkillContent } from "../../core/skill.ts";
import { codePoints, plural } from "../../core/text.ts";
import { childPath, nameOf } from "../discover/tree.ts";
import { type Library, layoutOf } from "../library.ts";
import { keyLine } from "../parse/frontmatter.ts";
import { lineAt } from "../parse/parsed.ts";
import { nearDuplicateOf, nearestSkills } from "../rivals.ts";
import { findHints } from "./hints.ts";
import { checkNamedPaths, linkChecker, namesOwnFiles } from "./links.ts";
import { reviewSuite } from "./review/review.ts";
import { applySeverities, type Report, reporter } from "./rules.ts";

const BODY_LINES = 500;
const LISTING_CHARACTERS = 8000;

const SAYS_WHEN =
  /\b(when(ever)?|if|trigger(s|ed)?|invoked?|activates?|before|after|during|use(d|ful)? (this|it|for|to|on|in|at|as|with|while|only|proactively)|cuando|quando|quand|lorsque|wenn|wanneer|kiedy|khi)\b|когда|если|[当當时時際때]|用[于於]|[适適]用|[触觸]发|とき|場合|경우/i;
const LOOKS_ENGLISH = /^[ -~\s\u2010-\u2027]*$|\b(the|and|with|for)\b/i;

/** Everything wrong with a skill's own files, with the library's severities applied. */
export function lintSkill(library: Library, skill: AgentSkill, content: SkillContent): Diagnostic[] {
  const found = [...skill.diagnostics, ...content.diagnostics];
  const report = reporter(found, skill.id, skill.file);
  lintDescription(library, skill, report);
  lintBody(skill, report);
  const { tree } = layoutOf(library, skill);
  checkNamedPaths(tree, skill, content, report);
  const checkLinks = linkChecker(tree, skill, content);
  const at = (path: string): Report => reporter(found, skill.id, childPath(skill.id, path));
  const { text, frontmatter, body } = skill;
  const file = nameOf(skill.file);
  findHints({ text, frontmatter, body, file }, content.files, at);
  checkLinks(file, text, report);
  for (const { path, content: text, encoding } of content.files) {
    if (encoding === "utf8" && namesOwnFiles(path)) checkLinks(path, text, at(path));
  }
  const neighbours = once(() => nearestSkills(library, skill));
  return applySeverities([...found, ...reviewSuite(skill, neighbours)], library.config.severities);
}

/** Whether `check` reports an error in the skill's own files. */
export function hasOwnError(library: Library, skill: AgentSkill, content: SkillContent): boolean {
  const { severities } = library.config;
  // No lint is an error unless the library makes it one, so a catalog can usually skip them all.
  const diagnostics = Object.values(severities).includes("error")
    ? lintSkill(library, skill, content)
    : applySeverities([...skill.diagnostics, ...content.diagnostics], severities);
  return diagnostics.some(({ severity }) => severity === "error");
}

function lintDescription(library: Library, skill: AgentSkill, report: Report): void {
  if (skill.manualOnly) return;
  const line = keyLine(skill.text, "description");
  const canTell = LOOKS_ENGLISH.test(skill.listing) || /\p{Script=Han}|\p{Script=Hangul}/u.test(skill.listing);
  if (skill.listing === skill.description && canTell && !SAYS_WHEN.test(skill.listing)) {
    const message = "The description does not say when to use the skill, and it is all that an agent chooses by.";
    report("description-no-trigger", line, message, 'Add a sentence such as "Use when …".');
  }
  const twin = nearDuplicateOf(library, skill);
  if (twin) {
    const degree = twin.description === skill.description ? "the same" : "nearly the same";
    const message = `The description is ${degree} as that of ${twin.id}, so an agent cannot choose between them.`;
    report("description-duplicate", line, message, "Say what sets each apart, or merge the skills.");
  }
}

function lintBody({ body, text }: AgentSkill, report: Report): void {
  const lines = lineAt(body, body.length);
  if (body === "") {
    const message = "There are no instructions after the frontmatter.";
    report("body-empty", lineAt(text, text.trimEnd().length), message, "Write what the agent should do.");
  } else if (lines > BODY_LINES) {
    const message = `The body has ${plural(lines, "line")}; the specification advises under ${BODY_LINES}.`;
    const line = lineAt(text, text.trimEnd().length) - lines + BODY_LINES + 1;
    report("body-long", line, message, "Move detail into references/, which loads only on demand.");
  }
}

/** What is wrong with skills only when they are installed together. */
export function lintListing(skills: AgentSkill[]): Diagnostic[] {
  const found: Diagnostic[] = [];
  const byName = new Map<string, AgentSkill>();
  let total = 0;
  let firstOver: AgentSkill | undefined;
  for (const skill of skills) {
    const earlier = byName.get(skill.name);
    if (earlier) {
      const message = `${earlier.id} has the same name, and an agent loads only one of them.`;
      const report = reporter(found, skill.id, skill.file);
      report(
        "name-duplicate",
        keyLine(skill.text, "name"),
        message,
        "Rename one, unless they are never installed together.",
      );
      continue;
    }
    byName.set(skill.name, skill);
    if (!skill.manualOnly) total += codePoints(skill.name) + codePoints(skill.listing);
    if (total > LISTING_CHARACTERS) firstOver ??= skill;
  }
  if (firstOver) {
    const message = `The names and descriptions add up to ${plural(total, "character")}, passing 8,000 here. Claude Code lists 8,000 on a 200k-token model and 30,000 on its default one, its own skills included, and drops descriptions past that.`;
    const report = reporter(found, null, firstOver.file);
    report(
      "listing-budget",
      keyLine(firstOver.text, "description"),
      message,
      "Shorten the descriptions, or split the library.",
    );
  }
  return found;
}
