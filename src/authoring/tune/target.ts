import { resolve } from "node:path";
import { describeDiagnostic } from "../../core/diagnostic.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import type { AgentSkill } from "../../core/skill.ts";
import type { Library } from "../../library/library.ts";
import { someOf } from "../../library/targets.ts";

/** A folder that is itself a skill means that skill, whatever is nested in it. */
export function onlySkill({ root, skills, unloadable, selected }: Library, target: string): AgentSkill {
  const ids = [...selected];
  const id = ids.length === 1 ? ids[0] : ids.find((each) => resolve(root, each) === resolve(target));
  const skill = skills.find((each) => each.id === id);
  if (skill) return skill;
  const error = unloadable.find((each) => each.id === id)?.diagnostics.find(({ severity }) => severity === "error");
  if (error) throw new SkillgaugeError("skill-unloadable", `${id} does not load.`, describeDiagnostic(error));
  throw ids.length === 0
    ? new SkillgaugeError("no-skills", `${target} holds no SKILL.md.`, "Name the folder of one skill.")
    : new SkillgaugeError("several-skills", `${target} holds ${someOf(ids)}.`, "Name one of them.");
}
