import { once } from "../../core/memo.ts";
import type { AgentSkill } from "../../core/skill.ts";
import type { Candidate } from "../discover/discover.ts";
import { skillFinder } from "../discover/targets.ts";
import { isWithin, lineage, nameOf, parentPath } from "../discover/tree.ts";
import type { Field } from "../parse/field.ts";

type OwnerOf = (file: Candidate, top: Field, hints: string[]) => AgentSkill | undefined;

/**
 * Finds the skill that a suite file is for: the one whose folder it is in; or the one that a key, its folder or its
 * own name names; or the only skill of its plugin. `hints` are texts that may hold the name.
 */
export function ownerFinder(skills: AgentSkill[]): OwnerOf {
  const byId = new Map(skills.map((skill) => [skill.id, skill]));
  const finder = once(() => skillFinder({ skills, unloadable: [] }));
  return ({ folder, name, home, area }, top, hints) => {
    // A root that is a skill may also hold other skills, and their suites.
    if (home !== null && (home !== "." || skills.length === 1)) return byId.get(home);
    const find = finder();
    const key = top.get("skill", "skill_name", "skills");
    const declared = key.list().flatMap((item) => item.text() || []);
    const folders = lineage(folder.path).filter(
      (path) => path !== "." && (area === null || (path !== area && isWithin(area, path))),
    );
    const implied = [
      ...hints.flatMap((hint) => hint.match(/[\p{L}\d][\p{L}\d-]+/gu)?.reverse() ?? []),
      ...folders.slice(0, area === null ? 1 : undefined).map(nameOf),
      name.replace(/\..*/, ""),
      ...(typeof top.get("name").value === "string" ? [String(top.get("name").value)] : []),
    ];
    for (const text of declared.length > 0 ? declared : implied) {
      const ids = find(text);
      if (ids.length > 0) return byId.get(closest(ids, folder.path) ?? "");
    }
    if (home !== null) return byId.get(home);
    if (declared.length > 0) return undefined;
    const plugin = area === null ? folder.path : parentPath(area);
    const first = skills.find(({ id }) => isWithin(plugin, id));
    return first === skills.findLast(({ id }) => isWithin(plugin, id)) ? first : undefined;
  };
}

/** Of skills with one name, the one whose path shares most folders with the suite's, if there is one. */
function closest(ids: string[], path: string): string | undefined {
  const names = new Set(path.split("/"));
  const ranked = ids
    .map((id) => ({ id, shared: id.split("/").filter((name) => names.has(name)).length }))
    .sort((a, b) => b.shared - a.shared);
  return ranked[0]?.shared === ranked[1]?.shared ? undefined : ranked[0]?.id;
}
