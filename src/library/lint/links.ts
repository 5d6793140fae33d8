import { posix } from "node:path";
import { once } from "../../core/memo.ts";
import type { AgentSkill, SkillContent } from "../../core/skill.ts";
import { excerpt } from "../../core/text.ts";
import { childPath, isWithin, lineage, nameOf, type Tree } from "../discover/tree.ts";
import { lineFinder } from "../parse/parsed.ts";
import type { Report } from "./rules.ts";

const LINK =
  /\]\(\s?(?:<([^<>\n]{1,500})>|([^\s()]{1,500}))(?:\s"[^"\n]{0,500}")?\s?\)|^ {0,3}\[[^\]^\n]{1,200}\]: {1,9}(\S{1,500})$/g;
const NOT_A_FILE = /^([a-z][a-z\d+.-]*:|[#/~]|www\.)|[{}$<>*|[\]]|\.\.\.|…|^[^./]*$/i;
const MOST_LINKS = 2000;

/** The relative targets of a Markdown text's links, outside code and comments. */
function linksIn(text: string): { target: string; line: number }[] {
  if (!/\](?:\((?!https?:|#)|: (?!https?:))/.test(text)) return [];
  const links: { target: string; line: number }[] = [];
  let fence = "";
  let inComment = false;
  for (const [index, line] of text.split("\n").entries()) {
    const marks = /^[\s>]{0,20}(?:[-*] )?(`{3,}|~{3,})(.?)/.exec(line);
    if (marks?.[1] && fence === "" && !line.includes(marks[1], marks[0].length)) fence = marks[1];
    else if (marks?.[1]?.startsWith(fence) && marks[2]?.trim() === "") fence = "";
    if (links.length >= MOST_LINKS) break;
    if (fence !== "") continue;
    if (line.startsWith("<!--")) inComment = true;
    if (inComment) inComment = !line.includes("-->");
    else if (line.includes("]")) {
      for (const [, angled, bare, defined] of line.replace(/`[^`]*`/g, "").matchAll(LINK)) {
        const target = (angled ?? bare ?? defined ?? "").replace(/[#?].*/s, "");
        if (!NOT_A_FILE.test(target)) links.push({ target: unescaped(target), line: index + 1 });
      }
    }
  }
  return links.slice(0, MOST_LINKS);
}

function unescaped(target: string): string {
  return target.replace(/(?:%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll("%", ""), "hex").toString());
}

/** Whether a file is Markdown whose paths are the skill's. A template's are for the place where it will be used. */
export function namesOwnFiles(path: string): boolean {
  return /\.md$/i.test(path) && !/asset|template|example/i.test(path);
}

/** A path in code, where skills keep their files or above the skill. */
const NAMED_PATH = /(?<=[`\s])(?:(?:\.\.\/){1,9}|(?:references|scripts|assets)\/)[\w./-]{1,200}\.\w{1,9}(?=`)/g;

/** Finds the files that a skill file names without a link, which the library has and the skill does not. */
export function checkNamedPaths(tree: Tree, skill: AgentSkill, content: SkillContent, report: Report): void {
  if (!skill.body.includes("`")) return;
  const seen = new Set([...content.files.map(({ path }) => path), ...linksIn(skill.text).map(({ target }) => target)]);
  const lineOf = lineFinder(skill.text);
  let left = MOST_LINKS;
  for (const { 0: path, index } of skill.text.matchAll(NAMED_PATH)) {
    if (seen.has(path)) continue;
    if (left-- === 0) break;
    seen.add(path);
    const bases = path.startsWith("../") ? [skill.id] : lineage(skill.id).slice(1);
    const found = bases
      .map((base) => posix.join(base, path))
      .find((place) => !place.startsWith("../") && !isWithin(skill.id, place) && tree.resolve(place).kind === "file");
    if (found === undefined) continue;
    const message = `The skill names the library's ${found}, which is not installed with it.`;
    report("path-not-installed", lineOf(index), message, "Copy the file into the skill.");
  }
}

/** Checks the links of one of a skill's Markdown files. `path` is from the skill's folder. */
export function linkChecker(
  tree: Tree,
  skill: AgentSkill,
  content: SkillContent,
): (path: string, text: string, report: Report) => void {
  const installed = once(() => new Set([nameOf(skill.file), ...content.files.flatMap((file) => lineage(file.path))]));
  return (path, text, report) => {
    for (const { target, line } of linksIn(text)) {
      // Agents resolve a path from the skill's folder, and people from the file's.
      const places = [posix.dirname(path), "."].map((base) => posix.join(base, target).replace(/\/$/, ""));
      if (places.some((place) => installed().has(place))) continue;
      const shown = excerpt(target, 100);
      const inLibrary = places.map((place) => posix.normalize(childPath(skill.id, place)));
      if (inLibrary.some((place) => !place.startsWith("../") && "path" in tree.resolve(place))) {
        const message = `The link to ${shown} works here, but that file is not installed with the skill.`;
        report("link-not-installed", line, message, "Move the file into the skill, or link to it by URL.");
      } else {
        report(
          "broken-link",
          line,
          `The link to ${shown} leads to no file of the library.`,
          "Add the file, or correct the link.",
        );
      }
    }
  };
}
