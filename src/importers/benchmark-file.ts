// One file for a whole iteration. Beside run folders it only adds the model, the date and the skill's name.

import { groupBy } from "../core/lists.ts";
import { plural } from "../core/text.ts";
import { childPath, isWithin, parentPath } from "../library/discover/tree.ts";
import { armOf } from "../library/discover/workspaces.ts";
import { outputsOf } from "./answers.ts";
import { gradesIn } from "./grades.ts";
import { factsIn, factsOf, type RecordedRun, readJson, type Source, skip } from "./source.ts";
import { runFolders } from "./task-folders.ts";

export const BENCHMARK_FILES = ["benchmark.json", "grading_results.json"];

/** `runs` are those of the folders beside the file. They win over its own, which were derived from them. */
export function withBenchmark(source: Source, file: string, runs: RecordedRun[]): RecordedRun[] {
  const document = readJson(source, file);
  if (!document) return runs;
  const { skill, model, date } = { ...factsOf(document), ...factsOf(document.get("metadata")) };
  const graded = gradesIn(runs.length > 0 ? { ...source, skipped: [] } : source, file, document);
  const own = graded.flatMap(({ arm, label = "", skill: named, ...found }): RecordedRun[] => {
    const task = found.name ?? found.id;
    const place = { file, folder: parentPath(file), outputs: [], skill: named === skill ? undefined : named };
    return arm && task ? [{ ...found, ...place, arm, label, task }] : [];
  });
  const taskCount = (all: RecordedRun[]): number => new Set(all.map((run) => `${run.folder}/${run.task}`)).size;
  const extra = taskCount(own) - taskCount(runs);
  if (runs.length > 0 && extra > 0)
    skip(
      source,
      file,
      "no-folder",
      `It lists ${plural(extra, "more task")} than the folders beside it, which are used instead.`,
    );
  if (runs.length === 0 && own.length < graded.length)
    skip(source, file, "no-arm", `It has ${plural(graded.length - own.length, "run")} with no task or no known arm.`);
  else if (
    runs.length + own.length === 0 &&
    source.skipped.at(-1)?.code !== "too-large" &&
    /with[-_]skill/.test(JSON.stringify(document.value))
  )
    skip(source, file, "no-grades", "It holds no pass or fail for each criterion, and totals are not used.");
  return (runs.length > 0 ? runs : withFolders(source, own)).map((run) => ({
    ...run,
    // An arm with a label, such as `gemini_with_skill`, is one of several models.
    model: run.model ?? (run.label ? undefined : model),
    date: run.date ?? date,
    benchmarkSkill: run.benchmarkSkill ?? skill,
  }));
}

/** Where the grades are only in the file, the prompts and the answers may still be in folders beside it. */
function withFolders(source: Source, runs: RecordedRun[]): RecordedRun[] {
  const { tree } = source;
  return [...groupBy(runs, ({ task, arm }) => `${arm} ${task}`).values()].flatMap((own) => {
    const { folder, id, name, arm } = own[0];
    const names = [name, `eval-${name}`, `eval-${id}`, `eval-${id}-${name}`];
    const taskName = tree.folder(folder).folders.find((each) => names.includes(each));
    const task = taskName === undefined ? undefined : tree.folder(childPath(folder, taskName));
    const armName = task?.folders.find((each) => armOf(each)?.arm === arm);
    if (!task || armName === undefined) return own;
    const holder = tree.folder(childPath(task.path, armName));
    const numbered = runFolders(source, holder);
    const folders = numbered.length > 0 ? numbered : [holder];
    source.skipped = source.skipped.filter(({ file, code }) => code !== "ungraded" || !isWithin(holder.path, file));
    const facts = factsIn(source, task.path, ["eval_metadata.json"]);
    return own.map((run, index) => {
      const found = folders.length === own.length ? folders[index] : undefined;
      return { ...run, ...facts, outputs: found ? outputsOf(source, found) : [] };
    });
  });
}
