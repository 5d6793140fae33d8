import type { FileData } from "./files.ts";

/** Where an arm finds its plugin's shared files, from the skill's folder. */
export const SHARED_FOLDER = ".plugin-root";

/** What Claude Code takes for a skill's arguments, or for an escaped one. */
export const ARGUMENT = /\$(?:\d+(?!\w)|ARGUMENTS)|\\\$\d/;
/** What Claude Code runs as it loads a skill. */
export const INLINE_COMMAND = /(?:^|\s)!`[^`]+`|^[^\S\n\r\u2028\u2029]*```!/m;
export const PLUGIN_ROOT = /\$(?:\{CLAUDE_PLUGIN_ROOT\}|CLAUDE_PLUGIN_ROOT\b)/g;
const SKILL_DIR = /\$(?:\{CLAUDE_SKILL_DIR\}|CLAUDE_SKILL_DIR\b)/g;

export function namesFolder(text: string): boolean {
  return [PLUGIN_ROOT, SKILL_DIR].some((variable) => text.search(variable) !== -1);
}

/** The skill with its folder variables expanded, for when its files are in `folder`. */
export function locatedAt<S extends { body: string; files: FileData[]; hooks?: unknown }>(skill: S, folder: string): S {
  const shares = skill.files.some(({ path }) => path.startsWith(`${SHARED_FOLDER}/`));
  const root = shares ? `${folder}/${SHARED_FOLDER}` : folder;
  const expand = (text: string): string => text.replace(PLUGIN_ROOT, () => root).replace(SKILL_DIR, () => folder);
  const inStrings = (_: string, value: unknown): unknown => (typeof value === "string" ? expand(value) : value);
  return {
    ...skill,
    body: expand(skill.body),
    // With no shared file to lead to, a variable in a reference is an example.
    files: skill.files.map((file) =>
      shares && /\.md$/i.test(file.path) ? { ...file, content: expand(file.content) } : file,
    ),
    ...(skill.hooks !== undefined && { hooks: JSON.parse(JSON.stringify(skill.hooks), inStrings) }),
  };
}
