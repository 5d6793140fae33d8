import { join } from "node:path";
import { decode } from "../core/encoding.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { AgentSkill } from "../core/skill.ts";
import { compareText, excerpt, toLf } from "../core/text.ts";
import { contentDigest, listSkillFiles, readContent } from "../library/content.ts";
import type { Library } from "../library/library.ts";
import { LIMITS } from "../library/limits.ts";
import { readBytes, toFileData } from "../library/parse/decode.ts";

export const SKILL_FILE = "SKILL.md";

/** One file of a skill on its way to an agent, byte for byte. */
export interface BundledFile {
  /** From the skill's folder, with `/`. */
  path: string;
  bytes: Buffer;
  executable: boolean;
}

/** What an agent gets of a library's skill. It throws if a file cannot be read or could not be installed. */
export function readBundle(library: Library, skill: AgentSkill): BundledFile[] {
  const fault = readContent(library, skill).diagnostics.find(({ severity }) => severity === "error");
  if (fault) throw new SkillgaugeError(fault.code, `${fault.file}: ${fault.message}`, fault.fix);
  const own = { path: SKILL_FILE, absolutePath: join(library.root, skill.file), executable: false };
  return [own, ...listSkillFiles(library, skill)].map(({ path, absolutePath, executable }) => {
    const cause = pathFault(path);
    if (cause) throw new SkillgaugeError("unsafe-path", `${skill.id}: "${excerpt(path, 80)}" ${cause}.`, "Rename it.");
    const read = readBytes(absolutePath, LIMITS.fileBytes);
    if (read.bytes) return { path, bytes: read.bytes, executable };
    throw new SkillgaugeError(
      "skill-unreadable",
      `${absolutePath} cannot be read: ${read.cause}.`,
      "Make it readable.",
    );
  });
}

/** Why a path may not be written below a skill's folder, on this system or on another. */
export function pathFault(path: string): string | null {
  const parts = path.split("/");
  if (/^(\/|[A-Za-z]:)/.test(path) || parts.includes("..")) return "leaves the skill's folder";
  if (/[\\\p{Cc}]/u.test(path)) return "has a backslash or a control character in its name";
  // Windows drops a name's closing dots and spaces, and knows `.git` as `git~1` too.
  if (parts.some((part) => /^[. ]*$/.test(part))) return "is not a plain file name";
  if (parts.some((part) => /^(\.git|git~1)[. ]*(:|$)/i.test(part))) return "is git's own data";
  return parts.length > LIMITS.folderDepth + 1 ? `is over ${LIMITS.folderDepth} folders deep` : null;
}

/** The catalog's `digest`, over every file given: one that a library would leave out still counts. */
export function bundleDigest(files: BundledFile[]): string {
  const own = files.find(({ path }) => path === SKILL_FILE);
  const others = files
    .filter((file) => file !== own)
    .map(({ path, bytes, executable }) => toFileData(path, bytes, executable))
    .sort((a, b) => compareText(a.path, b.path));
  return contentDigest(own ? toLf(decode(own.bytes)) : "", others);
}
