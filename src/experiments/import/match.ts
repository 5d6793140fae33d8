import { SkillgaugeError } from "../../core/errors.ts";
import { groupBy } from "../../core/lists.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { evalFinder } from "../../importers/evals-file.ts";
import { type RecordedRun, skip } from "../../importers/source.ts";
import { skillFinder, someOf } from "../../library/discover/targets.ts";
import { lineage, nameOf, Tree } from "../../library/discover/tree.ts";
import { WORKSPACE_NAME } from "../../library/discover/workspaces.ts";
import type { Opened } from "./open.ts";

export interface MatchedRun extends RecordedRun {
  owner: AgentSkill;
}

interface Match {
  /** The skills that a task may be for. */
  ids: string[];
  /** Where the library lacks the skill: the name that the task itself gives, or else its workspace. */
  declared?: string;
  absent?: string;
  prompt?: string;
}

const GENERIC_NAME = /^(evals?|skills?|tests?|combined|benchmarks?)?$/i;

function matcher({ library, source }: Opened): (run: RecordedRun) => Match {
  const { skills } = library;
  const [findSkill, findEval] = [skillFinder({ skills, unloadable: [] }), evalFinder(source)];
  const find = (text: string | undefined): string[] => {
    const path = text?.replaceAll("\\", "/").replace(/\/(SKILL\.md)?$/i, "");
    return path ? ([path, nameOf(path)].map(findSkill).find(({ length }) => length > 0) ?? []) : [];
  };
  const byFolder = new Map(skills.map(({ directory, id }) => [directory, id]));
  const at = (path: string): string[] => [byFolder.get(source.tree.absolute(path)) ?? []].flat();
  const prompts = skills.flatMap(
    ({ id, suite }) => suite?.tasks.map(({ prompt }) => ({ id, prompt: prompt.trim() })) ?? [],
  );
  const byPrompt = groupBy(prompts, ({ prompt }) => prompt);
  return (run) => {
    const entry = findEval(run, run.folder);
    const prompt = run.prompt ?? entry?.prompt;
    const declared = run.skill ?? entry?.skill;
    // A path that fits no skill may be a snapshot's, or the skill's before it moved.
    if (declared !== undefined && !/[/\\]/.test(declared) && find(declared).length === 0)
      return { ids: [], declared, prompt };
    const folders = lineage(run.folder);
    const workspace = folders.find((path) => WORKSPACE_NAME.test(nameOf(path)));
    const stem = workspace?.replace(/[-_.]?workspace$/i, "") ?? "";
    const inner = folders.slice(0, workspace ? folders.indexOf(workspace) : 1);
    const inName = skills.filter(({ name }) => `-${run.task}-`.includes(`-${name}-`));
    const longest = Math.max(...inName.map(({ name }) => name.length));
    const absent = [nameOf(stem), run.benchmarkSkill, entry?.fileSkill].find(
      (name) => name && !GENERIC_NAME.test(name),
    );
    // Surest first. Each later clue only narrows what an earlier one left.
    const clues = [
      find(declared),
      ...inner.map((path) => find(nameOf(path))),
      stem && !stem.endsWith("/") ? at(stem) : [],
      find(nameOf(stem)),
      folders.slice(0, -1).flatMap(at).slice(0, 1),
      [...new Set(byPrompt.get(prompt ?? "")?.map(({ id }) => id))],
      find(run.benchmarkSkill),
      find(entry?.fileSkill),
      inName.filter(({ name }) => name.length === longest).map(({ id }) => id),
      at("."),
      skills.length === 1 && absent === undefined ? skills.map(({ id }) => id) : [],
    ];
    const ids = clues.reduce((left, clue) => {
      const both = left.length === 0 ? clue : left.filter((id) => clue.includes(id));
      return both.length > 0 ? both : left;
    });
    return { ids, prompt, absent };
  };
}

/** Gives each run its skill and, where its own files lack it, its prompt. */
export function matchSkills(opened: Opened, runs: RecordedRun[]): MatchedRun[] {
  const { library, source, named } = opened;
  const match = matcher(opened);
  const findInSuite = evalFinder({ tree: new Tree(library.root), skipped: [] });
  const tasks = [...groupBy(runs, ({ folder, task }) => `${folder}/${task}`).values()].map((own) => {
    const first = own.find(({ prompt }) => prompt !== undefined) ?? own[0];
    return { own, first, ...match(first) };
  });
  // Among the results of several skills, `--skill` picks one's. Otherwise it says whose they all are.
  const claimsAll = new Set(tasks.flatMap(({ ids, declared }) => ids.join() || declared || [])).size < 2;
  return tasks.flatMap(({ own, first, ids, declared, absent = declared, prompt }) => {
    const { folder } = first;
    if (!named && ids.length > 1)
      throw new SkillgaugeError(
        "ambiguous-skill",
        `The results in ${folder} fit ${someOf(ids)}.`,
        "Name theirs with --skill ID.",
      );
    const owner = named ?? library.skills.find(({ id }) => id === ids[0]);
    if (named && !claimsAll && !ids.includes(named.id))
      return skip(source, folder, "other-skill", `Some tasks are not known to be for ${named.id}.`) ?? [];
    if (!owner) {
      const cause = absent ? `The library has no skill ${absent}` : "Nothing says which skill some tasks are for";
      return skip(source, folder, "no-skill", `${cause}. Name it with --skill.`) ?? [];
    }
    const found = prompt ?? findInSuite(first, owner.id)?.prompt;
    return own.map((run) => ({ ...run, owner, prompt: run.prompt ?? found }));
  });
}
