import { isObject } from "../../core/json.ts";
import { excerpt } from "../../core/text.ts";
import { looseKey } from "../parse/field.ts";
import { keyLine } from "../parse/frontmatter.ts";
import { parseYaml } from "../parse/yaml.ts";
import type { Report } from "./rules.ts";

export interface SkillText {
  text: string;
  frontmatter: Record<string, unknown>;
  body: string;
}

export const CODEX_SETTINGS = "agents/openai.yaml";

const isText = (value: unknown): value is string => typeof value === "string";
const TYPES = {
  "text in quotes": isText,
  "text or a list of texts": (value: unknown) => [value].flat().every(isText),
  "true or false, without quotes": (value: unknown) => typeof value === "boolean",
  "a map of keys and values": isObject,
};

/** The optional keys of the specification and of Claude Code. The loader checks those that have no type here. */
const KEYS: [key: string, type?: keyof typeof TYPES][] = [
  ["license", "text in quotes"],
  ["allowed-tools", "text or a list of texts"],
  ["argument-hint", "text in quotes"],
  ["when_to_use", "text in quotes"],
  ["model", "text in quotes"],
  ["context", "text in quotes"],
  ["agent", "text in quotes"],
  ["user-invocable", "true or false, without quotes"],
  ["hooks", "a map of keys and values"],
  ["disable-model-invocation"],
];
const KEY_BY_SPELLING = new Map(KEYS.map((entry) => [looseKey(entry[0]), entry]));
const ANY_COMMAND = /(?:^|[\s,])(Bash(?:\(\s?:?\*\s?\))?)(?=$|[\s,])/;

/** What an agent or an upload does with a skill's frontmatter, which its author or its user may not expect. */
export function lintFrontmatter(skill: SkillText, report: Report): void {
  lintKeys(skill, report);
  lintMetadata(skill, report);
  lintUpload(skill, report);
  const { text, frontmatter } = skill;
  const tools = frontmatter["allowed-tools"];
  const shell = tools ? ANY_COMMAND.exec([tools].flat().filter(isText).join(","))?.[1] : undefined;
  if (shell) {
    const message = `With ${shell} in allowed-tools, Claude Code runs any command without asking while the skill is in use.`;
    report("shell-allowed", keyLine(text, "allowed-tools"), message, "Name the commands, as in Bash(git status:*).");
  }
  if (isObject(frontmatter.hooks)) {
    const message = "Claude Code runs the skill's hooks by itself once the skill is loaded.";
    report("runs-commands", keyLine(text, "hooks"), message, "Read them before trusting the skill.");
  }
}

function lintKeys({ text, frontmatter }: SkillText, report: Report): void {
  for (const [written, value] of Object.entries(frontmatter)) {
    const [key, type] = KEY_BY_SPELLING.get(looseKey(written)) ?? [];
    if (key === undefined || value === null) continue;
    if (written !== key) {
      if (key in frontmatter) continue;
      const message = `Agents read "${key}", and may ignore "${excerpt(written, 40)}".`;
      report("frontmatter-key", keyLine(text, written), message, `Write "${key}".`);
    } else if (type && !TYPES[type](value)) {
      const message = `${key} must be ${type}. An agent may ignore it, or refuse the skill.`;
      report("frontmatter-type", keyLine(text, key), message, `Write it as ${type}.`);
    }
  }
}

function lintMetadata({ text, frontmatter: { metadata } }: SkillText, report: Report): void {
  if (metadata === undefined || metadata === null) return;
  const line = keyLine(text, "metadata");
  if (!isObject(metadata)) {
    const message = "metadata must be a map of keys and values, or Codex drops the skill.";
    report("wrong-type", line, message, "Make it a map of keys and values.");
    return;
  }
  const { internal, "short-description": summary } = metadata;
  if (typeof summary === "object" && summary !== null) {
    const message = "metadata.short-description must be text, or Codex drops the skill.";
    report("frontmatter-type", line, message, "Write it as text in quotes.");
  }
  if (internal === true) {
    const message = "The skill is marked internal, so installers leave it out unless it is named.";
    report("internal-skill", line, message, "Remove metadata.internal if the skill is meant for others.");
  }
}

function lintUpload({ text, frontmatter: { name, description } }: SkillText, report: Report): void {
  const tag = isText(description) ? /<\/?[^\s<>=\d][^<>]{0,200}>/.exec(description)?.[0] : undefined;
  if (tag) {
    const message = `An upload to Claude refuses a description with a tag, such as ${excerpt(tag, 40)}.`;
    report("description-tag", keyLine(text, "description"), message, "Write it without angle brackets.");
  }
  const word = isText(name) ? /claude|anthropic/i.exec(name)?.[0] : undefined;
  if (word) {
    const message = `An upload to Claude refuses a name that holds "${word}".`;
    report("name-reserved", keyLine(text, "name"), message, "Rename the skill, if it is to be uploaded.");
  }
}

export function lintCodexSettings(text: string, report: Report): void {
  const parsed = parseYaml(text);
  if (!parsed.ok || !isObject(parsed.value) || !isObject(parsed.value.policy)) return;
  if (parsed.value.policy.allow_implicit_invocation !== false) return;
  const message = "Codex will not load this skill unasked, though other agents will.";
  const fix = "Remove the setting, or add disable-model-invocation: true to SKILL.md so that they agree.";
  report("codex-manual-only", parsed.lineOf(["policy", "allow_implicit_invocation"]), message, fix);
}
