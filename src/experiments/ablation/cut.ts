import { posix } from "node:path";
import type { ArmSkill } from "../../core/trial.ts";
import { splitFrontmatter } from "../../library/parse/frontmatter.ts";
import type { Part } from "./parts.ts";

/** A skill file's text without the parts' lines. Every other line keeps its own line end, and the file ends as it did. */
export function cutText(text: string, parts: Part[]): string {
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const isCut = (at: number): boolean => parts.some(({ lines: own }) => own && own[0] <= at && at < own[1]);
  const kept = lines.filter((_, at) => !isCut(at));
  if (!isCut(lines.findLastIndex(isWritten))) return kept.join("");
  return splitEnding(kept).written + splitEnding(lines).ending;
}

function isWritten(line: string): boolean {
  return line.trim() !== "";
}

/** The ending is the last written line's line end, and the blank lines after it. */
function splitEnding(lines: string[]): { written: string; ending: string } {
  const upToLast = lines.slice(0, lines.findLastIndex(isWritten) + 1);
  const written = upToLast.join("").replace(/(?:\r\n?|\n)$/, "");
  return { written, ending: lines.join("").slice(written.length) };
}

/** The skill as an arm holds it once the parts are gone. */
export function without(skill: ArmSkill, parts: Part[]): ArmSkill {
  const text = cutText(skill.text, parts);
  const gone = new Set(parts.filter(({ kind }) => kind === "file").map(({ name }) => name));
  return {
    ...skill,
    text,
    body: splitFrontmatter(text)?.body ?? text.trim(),
    files: skill.files.filter(({ path }) => !gone.has(path)),
  };
}

/** The first of the skill's other files that names this one, whether in a link, in prose or in code. */
export function fileNaming({ text, files }: ArmSkill, path: string): string | undefined {
  const name = posix.basename(path);
  const names = (content: string): boolean =>
    [name, encodeURI(name)].some((written) =>
      content
        .split(written)
        .slice(0, -1)
        .some((before) => !/[\w-]/.test(before.slice(-1))),
    );
  if (names(text)) return "SKILL.md";
  return files.find((file) => file.path !== path && file.encoding === "utf8" && names(file.content))?.path;
}

/** The parts less each file that the rest of the skill would still name, so that no cut breaks a link. */
export function removable(skill: ArmSkill, parts: Part[]): Part[] {
  const rest = without(skill, parts);
  const free = parts.filter(({ kind, name }) => kind !== "file" || fileNaming(rest, name) === undefined);
  return free.length === parts.length ? parts : removable(skill, free);
}
