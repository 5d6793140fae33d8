import type { SkillFile } from "../../src/publish/site/data.ts";

export const OWN_FILE = "SKILL.md";

/** `path` as it is named from `folder`; `null` if it leaves the library. Both are from the library root. */
function resolve(folder: string, path: string): string | null {
  const parts: string[] = [];
  for (const part of `${folder}/${path}`.split("/")) {
    if (part === ".." && parts.pop() === undefined) return null;
    if (!["", ".", ".."].includes(part)) parts.push(part);
  }
  return parts.join("/");
}

interface Source {
  id: string;
  files: Pick<SkillFile, "path">[];
  /** The file that names the path. */
  from: string;
  isSkill(id: string): boolean;
}

/** What a path in one of a skill's files leads to: a file of its own, the first in a folder, or another skill. */
export function targetOf({ id, files, from, isSkill }: Source, path: string): { id: string; file: string } | null {
  if (path === "") return { id, file: from };
  const named = path.replace(/^(\$\{?CLAUDE_SKILL_DIR\}?|\{baseDir\})\//, "");
  if (/^(\/|[a-z][a-z\d+.-]*:)/i.test(named)) return null;
  const home = id === "." ? "" : `${id}/`;
  // Agents resolve a path from the skill's folder, and people from the file's.
  const places = [`${home}${from}/..`, home].flatMap((folder) => resolve(folder, named) ?? []);
  for (const place of places) {
    const own = files.find((file) => `${home}${file.path}/`.startsWith(`${place}/`) && place.startsWith(home));
    if (own) return { id, file: own.path };
    const other = place.replace(/(^|\/)SKILL\.md$/i, "") || ".";
    if (isSkill(other)) return { id: other, file: OWN_FILE };
  }
  return null;
}
