import type { Diagnostic } from "../core/diagnostic.ts";
import { SHARED_FOLDER } from "../core/placeholders.ts";
import type { AgentSkill, SkillContent } from "../core/skill.ts";
import { childPath } from "../library/discover/tree.ts";
import { findAnswerKeys } from "../score/caveats/answer-key.ts";
import { distinct } from "../score/distinct.ts";
import { catalogDiagnostic } from "./rules.ts";

const FIX = "Take those tasks out of the skill, or give the suite others. Until then a measurement earns no tier.";

export function answerKeyDiagnostics(skill: AgentSkill, content: SkillContent): Diagnostic[] {
  return findAnswerKeys(skill, content, distinct(skill).tasks).map(({ path, line, message }) => {
    // A plugin's shared file is reported at the skill that names it.
    const place = path.startsWith(`${SHARED_FOLDER}/`)
      ? { file: skill.file, line: 1 }
      : { file: childPath(skill.id, path), line };
    return catalogDiagnostic("answer-key", { skill: skill.id, ...place }, message, FIX);
  });
}
