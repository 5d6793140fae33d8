import { once } from "../../core/memo.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { HARBOR_FILE } from "../discover/discover.ts";
import { skillFinder } from "../discover/targets.ts";
import { isWithin, lineage, nameOf, parentPath, type Tree } from "../discover/tree.ts";
import type { Field } from "../parse/field.ts";
import { matching, parse, quietly, type SuiteFile } from "./files.ts";

const NAME = /[\p{L}\d][\p{L}\d-]+/gu;

/**
 * Finds the skill that a suite file is for: the one whose folder it is in; or the one that a key, its folder or its
 * own name names; or the only skill of its plugin, or the only one there that it mentions. A Harbor task is for each
 * skill that it holds.
 */
export function ownerFinder(tree: Tree, skills: AgentSkill[]): (file: SuiteFile) => AgentSkill[] {
  const byId = new Map(skills.map((skill) => [skill.id, skill]));
  const finder = once(() => skillFinder({ skills, unloadable: [] }));
  const ownerOf = (file: SuiteFile): AgentSkill | undefined => {
    const { folder, name, home, area } = file;
    // A root that is a skill may also hold other skills, and their suites.
    if (home !== null && (home !== "." || skills.length === 1)) return byId.get(home);
    const [find, top] = [finder(), quietly(file)];
    const beside = (glob: string): Field[] =>
      matching(tree, folder.path, glob).map((path) => quietly({ path, parsed: parse(tree.realFile(path), path) }));
    const { hints = [], prose } = file.format?.clues?.(top, beside) ?? {};
    const key = top.get("skill", "skill_name", "skills");
    const declared = key.list().flatMap((item) => item.text() || []);
    const folders = lineage(folder.path).filter(
      (path) => path !== "." && (area === null || (path !== area && isWithin(area, path))),
    );
    const stem = name.replace(/\..*/, "");
    const implied = [
      ...hints.flatMap((hint) => hint.match(NAME)?.reverse() ?? []),
      ...folders.slice(0, area === null ? 1 : undefined).map(nameOf),
      stem,
      ...(typeof top.get("name").value === "string" ? [String(top.get("name").value)] : []),
      stem.replace(/^evals?[-_]|[-_](evals?|triggers?|prompts)$/, ""),
    ];
    // A plugin's skill is also called `plugin:name`.
    for (const text of declared.length > 0 ? declared.flatMap((it) => [it, it.replace(/.*:/, "")]) : implied) {
      const ids = find(text);
      if (ids.length > 0) return byId.get(closest(ids, folder.path) ?? "");
    }
    if (home !== null) return byId.get(home);
    if (declared.length > 0) return undefined;
    const plugin =
      area !== null ? parentPath(area) : name === HARBOR_FILE ? parentPath(parentPath(folder.path)) : folder.path;
    const near = skills.filter(({ id }) => isWithin(plugin, id));
    return only(near) ?? (prose === undefined ? undefined : mentioned(near, nameOf(folder.path), prose));
  };
  return (file) => {
    const held = file.name === HARBOR_FILE ? skills.filter(({ id }) => isWithin(file.folder.path, id)) : [];
    return held.length > 0 ? held : [ownerOf(file) ?? []].flat();
  };
}

function only(skills: AgentSkill[]): AgentSkill | undefined {
  return skills.length === 1 ? skills[0] : undefined;
}

/** The one skill that a case's folder starts with, or else the only one in its text, if that calls it a skill. */
function mentioned(skills: AgentSkill[], folder: string, prose: string): AgentSkill | undefined {
  const words = new Set(prose.match(NAME));
  const isCalledSkill = ({ name }: AgentSkill): boolean =>
    [`${name} skill`, `${name}\` skill`, `:${name}`].some((phrase) => prose.includes(phrase));
  const named = only(skills.filter(({ name }) => words.has(name)));
  return (
    only(skills.filter(({ name }) => folder.startsWith(`${name}-`))) ??
    (named && isCalledSkill(named) ? named : undefined)
  );
}

/** Of skills with one name, the one whose path shares most folders with the suite's, if there is one. */
function closest(ids: string[], path: string): string | undefined {
  const names = new Set(path.split("/"));
  const ranked = ids
    .map((id) => ({ id, shared: id.split("/").filter((name) => names.has(name)).length }))
    .sort((a, b) => b.shared - a.shared);
  return ranked[0]?.shared === ranked[1]?.shared ? undefined : ranked[0]?.id;
}
