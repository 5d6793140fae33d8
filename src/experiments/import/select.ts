import { SkillgaugeError } from "../../core/errors.ts";
import { groupBy } from "../../core/lists.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { plural } from "../../core/text.ts";
import { type Source, skip } from "../../importers/source.ts";
import { isWithin, lineage, nameOf, parentPath } from "../../library/discover/tree.ts";
import { ITERATION_NAME, WORKSPACE_NAME } from "../../library/discover/workspaces.ts";
import type { MatchedRun } from "./match.ts";

/** One skill's runs on one model, against one baseline, from one folder. */
export interface RunSet {
  skill: AgentSkill;
  model: string | null;
  against: "none" | "old_skill";
  folder: string;
  runs: MatchedRun[];
}

const MODEL_NAME =
  /(^|[-_])(claude|haiku|sonnet|opus|gpt|gemini|gemma|llama|qwen|mistral|deepseek|grok|kimi|glm)(?![a-z])/i;

function iterationOf(path: string): { folder: string; number: number } | undefined {
  const folder = lineage(path).find((each) => ITERATION_NAME.test(nameOf(each)));
  return folder ? { folder, number: Number(ITERATION_NAME.exec(nameOf(folder))?.[1]) } : undefined;
}

/** A model that only a folder's name records: `multi-model/NAME`, or `iteration-2-gpt-5`. */
function folderModel({ folder, owner }: MatchedRun): string | undefined {
  const folders = lineage(folder).slice(0, -1);
  const workspace = folders.findIndex((path) => WORKSPACE_NAME.test(nameOf(path)));
  return folders
    .slice(0, workspace === -1 ? 2 : workspace)
    .map((path) => ({ name: nameOf(path).replace(ITERATION_NAME, "$2"), parent: nameOf(parentPath(path)) }))
    .find(
      ({ name, parent }) => name && name !== owner.name && (MODEL_NAME.test(name) || /(^|[-_])models?$/.test(parent)),
    )?.name;
}

/** The runs of the iteration that is asked for, or of each skill's latest in each workspace. */
function pickIteration(source: Source, runs: MatchedRun[], wanted: number | undefined): MatchedRun[] {
  const all = runs.map((run) => ({ run, ...iterationOf(run.folder) }));
  const series = groupBy(all, ({ run, folder }) => JSON.stringify([run.owner.id, folder && parentPath(folder)]));
  const picked = [...series.values()].flatMap((own) => {
    const number = wanted ?? own.reduce((most, each) => Math.max(most, each.number ?? 0), 0);
    return own.filter((each) => each.number === number || (each.number ?? wanted) === undefined);
  });
  if (picked.length === 0 && all.length > 0) {
    const numbers = [...new Set(all.flatMap(({ number }) => number ?? []))].sort((a, b) => a - b);
    const hint = numbers.length > 0 ? `Give --iteration one of ${numbers.join(", ")}.` : "Leave out --iteration.";
    throw new SkillgaugeError("unknown-iteration", `No iteration ${wanted} has graded runs.`, hint);
  }
  const [kept, used] = [new Set(picked), new Set(picked.map(({ folder }) => folder))];
  const others = [...new Set(all.flatMap((each) => (kept.has(each) ? [] : (each.folder ?? each.run.folder))))];
  // What is wrong in an iteration that is not imported is of no interest.
  source.skipped = source.skipped.filter(
    ({ file }) => !others.some((other) => !used.has(other) && isWithin(other, file)),
  );
  for (const [workspace, { length }] of groupBy(others, parentPath))
    skip(
      source,
      workspace,
      "other-iteration",
      `It has ${plural(length, "other iteration")}, which --iteration picks from.`,
    );
  return picked.map(({ run }) => run);
}

/** At most one set for each skill, model and baseline. Runs from different folders are never pooled. */
export function selectSets(source: Source, matched: MatchedRun[], iteration: number | undefined): RunSet[] {
  const folderOf = (run: MatchedRun): string => iterationOf(run.folder)?.folder ?? run.folder;
  const peers = groupBy(pickIteration(source, matched, iteration), (run) =>
    JSON.stringify([run.owner.id, run.folder, run.label]),
  );
  const runs = [...peers.values()].flatMap((own) => {
    const [only, another] = new Set(own.flatMap(({ model }) => model ?? []));
    const fallback = (another === undefined && only) || own[0].label || folderModel(own[0]);
    return own.map((run) => ({ ...run, model: run.model ?? fallback }));
  });
  const sets = [...groupBy(runs, (run) => JSON.stringify([run.owner.id, run.model, folderOf(run)])).values()].flatMap(
    (own) => {
      const has = (arm: string): boolean => own.some((run) => run.arm === arm);
      const common = { skill: own[0].owner, model: own[0].model ?? null, folder: folderOf(own[0]) };
      return [
        { ...common, against: "none" as const, runs: own.filter(({ arm }) => arm !== "old_skill") },
        { ...common, against: "old_skill" as const, runs: own.filter(({ arm }) => arm !== "without_skill") },
      ].filter(({ against }) => (against === "none" ? has("without_skill") || !has("old_skill") : has("old_skill")));
    },
  );
  const rank = ({ runs: own, folder }: RunSet): [number, number] => [
    new Set(own.map(({ arm }) => arm)).size,
    iterationOf(folder)?.number ?? -1,
  ];
  return [...groupBy(sets, ({ skill, model, against }) => JSON.stringify([skill.id, model, against])).values()].map(
    (rivals) => {
      const [best, ...rest] = rivals.sort(
        (a, b) => rank(b)[0] - rank(a)[0] || rank(b)[1] - rank(a)[1] || b.runs.length - a.runs.length,
      );
      for (const { folder } of rest)
        skip(
          source,
          folder,
          "same-profile",
          `${best.folder} is for the same skill and model. Name this folder to import it instead.`,
        );
      return best;
    },
  );
}
