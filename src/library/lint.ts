import type { AgentSkill, SkillContent } from "../core/skill.ts";
import type { Library } from "./library.ts";
import { applySeverities } from "./rules.ts";

/** Whether `check` reports an error in the skill's own files. */
export function hasOwnError(library: Library, skill: AgentSkill, content: SkillContent): boolean {
  const diagnostics = applySeverities([...skill.diagnostics, ...content.diagnostics], library.config.severities);
  return diagnostics.some(({ severity }) => severity === "error");
}
