import type { FileData } from "../core/files.ts";
import { isObject } from "../core/json.ts";
import { INLINE_COMMAND, SHARED_FOLDER } from "../core/placeholders.ts";
import type { ArmSkill, ListedSkill } from "../core/trial.ts";
import { splitFrontmatter } from "../library/parse/frontmatter.ts";
import { objectOf, stubBody } from "./adapter.ts";

/** These make a skill a plugin, or have the agent install servers for it: code that no sandbox would hold. */
const AGENT_SETTINGS = /^(?:\.[\w-]*plugin\/|\.mcp\.json$|agents\/openai\.yaml$)|\/SKILL\.md$/i;
const SHELL_HOOK_KEYS = new Set(["type", "command", "timeout", "once", "if", "statusMessage"]);

/**
 * A skill as an agent gets it. Its frontmatter is written anew, because `allowed-tools` would widen what the agent may
 * touch and `model` would change what is measured.
 */
export interface Installable extends ListedSkill {
  body: string;
  files: FileData[];
  hooks?: unknown;
}

/** A name that every agent accepts, and that is safe as a folder's. */
function installName(name: string): string {
  return (
    name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .slice(0, 60)
      .replace(/^-|-$/g, "") || "skill"
  );
}

/** The listing as skills with no instructions, in the same order. */
export function listingSkills(listing: ListedSkill[]): Installable[] {
  const taken = new Set<string>();
  return listing.map(({ name: wanted, description }) => {
    const base = /^(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*$/.test(wanted) ? wanted : installName(wanted);
    let name = base;
    for (let copy = 2; taken.has(name); copy++) name = `${installName(base)}-${copy}`;
    taken.add(name);
    return { name, description, body: stubBody(name), files: [] };
  });
}

/** The description is left out, as it is under the built-in runner, so that rewording it changes no answer. */
export function asInstallable({ name, body, text, files }: ArmSkill): Installable {
  const parsed = splitFrontmatter(text)?.parsed;
  return {
    name: installName(name),
    description: "Instructions for the current task.",
    body,
    files: files.filter(({ path }) => path.startsWith(`${SHARED_FOLDER}/`) || !AGENT_SETTINGS.test(path)),
    hooks: parsed?.ok && isObject(parsed.value) ? (parsed.value.hooks ?? undefined) : undefined,
  };
}

export function skillFiles({ name, description, body, files, hooks }: Installable): FileData[] {
  // JSON is YAML, once the characters that YAML reads as line ends or forbids are escaped.
  const yaml = (value: unknown): string =>
    JSON.stringify(value).replace(
      /[\u007F-\u009F\u2028\u2029]|-(?=--)/g,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  const fields = Object.entries({ name, description, hooks }).filter(([, value]) => value !== undefined);
  const content = `---\n${fields.map(([key, value]) => `${key}: ${yaml(value)}`).join("\n")}\n---\n\n${body}\n`;
  return [...files, { path: "SKILL.md", content, encoding: "utf8" as const }].map((file) => ({
    ...file,
    path: `${name}/${file.path}`,
  }));
}

export function runsCommands({ body, hooks }: Installable): boolean {
  return hooks !== undefined || INLINE_COMMAND.test(body);
}

/** Only a hook that is a line for the shell goes through the sandbox. Others post to an address or start a program. */
export function hasUnconfinableHook({ hooks }: Installable): boolean {
  if (hooks === undefined) return false;
  const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);
  const handlers = Object.values(objectOf(hooks))
    .flatMap(list)
    .flatMap((group) => list(objectOf(group).hooks));
  const plain = (hook: unknown): boolean =>
    isObject(hook) && hook.type === "command" && Object.keys(hook).every((key) => SHELL_HOOK_KEYS.has(key));
  return !isObject(hooks) || !handlers.every(plain);
}
