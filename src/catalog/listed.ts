import type { AgentSkill } from "../core/skill.ts";
import { ignoreMatcher } from "../library/discover/glob.ts";
import { lineage } from "../library/discover/tree.ts";
import type { Library } from "../library/library.ts";

export function selectedSkills({ skills, selected }: Library): AgentSkill[] {
  return skills.filter(({ id }) => selected.has(id));
}

/** The selected skills that are not `unlisted`. A selection of unlisted skills alone asks for those. */
export function listedSkills(library: Library): AgentSkill[] {
  const [selected, { unlisted }] = [selectedSkills(library), library.config];
  if (unlisted.length === 0) return selected;
  const matches = ignoreMatcher(unlisted);
  const listed = selected.filter(({ file }) => !lineage(file).some((path) => path !== "." && matches(path)));
  return listed.length > 0 ? listed : selected;
}
