// The `evals.json` that a workspace was run from, which gives a task's prompt and its skill where the runs do not.

import { childPath, type Folder, lineage } from "../library/discover/tree.ts";
import { type RecordedRun, readJson, type Source, textAt } from "./source.ts";

interface Eval {
  names: string[];
  prompt: string;
  criteria: string[];
  /** The entry's own skill, and the file's. */
  skill?: string;
  fileSkill?: string;
}

/** Text without the differences that graders bring in when they copy it. */
export function normalised(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[`'"‘’“”]|\.\s*$/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

function readEvals(source: Source, folder: Folder): Eval[] {
  return folder.files
    .filter((name) => /(^|[-_.])evals\.json$/.test(name))
    .flatMap((name) => {
      const top = readJson(source, childPath(folder.path, name));
      const entries = Array.isArray(top?.value) ? top.list() : (top?.get("evals").list() ?? []);
      return entries.flatMap((entry) => {
        const prompt = textAt(entry, "prompt");
        const criteria = entry.get("expectations", "assertions").list();
        if (!top || prompt === undefined) return [];
        return {
          names: ["id", "name", "eval_name"].flatMap((key) => textAt(entry, key) ?? []),
          prompt,
          criteria: criteria.map((item) => normalised(item.text() ?? textAt(item, "text", "description") ?? "")),
          skill: textAt(entry, "skill", "skill_name"),
          fileSkill: textAt(top, "skill_name"),
        };
      });
    });
}

/** Gives a search for a run's entry, in the nearest folder at or above `start`, or its `evals/`, that has it. */
export function evalFinder(source: Source): (run: RecordedRun, start: string) => Eval | undefined {
  const known = new Map<string, Eval[]>();
  const evalsAt = (path: string): Eval[] => {
    const folder = source.tree.folder(path);
    const folders = [
      folder,
      ...(folder.folders.includes("evals") ? [source.tree.folder(childPath(path, "evals"))] : []),
    ];
    const evals = known.get(path) ?? folders.flatMap((each) => readEvals(source, each));
    known.set(path, evals);
    return evals;
  };
  return ({ prompt, id, name, task, grades }, start) => {
    const names = [id ?? /^(?:eval[-_]?)?(\d+)/.exec(task)?.[1], name, task, task.replace(/^eval[-_]/, "")];
    const graded = new Set(grades.map(({ criterion }) => normalised(criterion)));
    // Ids are renumbered and reused, so one counts only if the entry's criteria bear it out.
    const fits = (entry: Eval): boolean =>
      prompt === undefined
        ? entry.names.some((each) => names.includes(each)) &&
          (entry.criteria.length === 0 || entry.criteria.some((criterion) => graded.has(criterion)))
        : entry.prompt === prompt;
    return lineage(start)
      .map((path) => evalsAt(path).filter(fits))
      .find((found) => new Set(found.map((entry) => `${entry.skill} ${entry.prompt}`)).size === 1)?.[0];
  };
}
