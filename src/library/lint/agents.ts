import { isObject } from "../../core/json.ts";
import { excerpt } from "../../core/text.ts";
import { keyLine } from "../parse/frontmatter.ts";
import { parseYaml } from "../parse/yaml.ts";
import type { Report } from "./rules.ts";

export interface SkillText {
  text: string;
  frontmatter: Record<string, unknown>;
  body: string;
}

export const CODEX_SETTINGS = "agents/openai.yaml";

/** What an agent or an upload does with a skill file, which its author may not expect. */
export function lintForAgents(skill: SkillText, report: Report): void {
  lintUpload(skill, report);
  const { text, frontmatter } = skill;
  if (isObject(frontmatter.metadata) && frontmatter.metadata.internal === true) {
    const message = "The skill is marked internal, so installers leave it out unless it is named.";
    report("internal-skill", keyLine(text, "metadata"), message, "Remove metadata.internal if it is meant for others.");
  }
}

function lintUpload({ text, frontmatter: { name, description } }: SkillText, report: Report): void {
  const tag = typeof description === "string" ? /<\/?[^\s<>=\d][^<>]{0,200}>/.exec(description)?.[0] : undefined;
  if (tag) {
    const message = `An upload to Claude refuses a description with a tag, such as ${excerpt(tag, 40)}.`;
    report("description-tag", keyLine(text, "description"), message, "Write it without angle brackets.");
  }
  const word = typeof name === "string" ? /claude|anthropic/i.exec(name)?.[0] : undefined;
  if (word) {
    const message = `An upload to Claude refuses a name that holds "${word}".`;
    report(
      "name-reserved",
      keyLine(text, "name"),
      message,
      "Rename the skill and its folder, if it is to be uploaded.",
    );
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
