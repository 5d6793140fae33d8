import { digestOf } from "../../core/digest.ts";
import type { TaskEvidence } from "../../core/measurement.ts";
import type { GraderName } from "../../core/profile.ts";
import { compareText } from "../../core/text.ts";
import { answerReader } from "../../importers/answers.ts";
import { findRuns } from "../../importers/find.ts";
import { type Skip, skip } from "../../importers/source.ts";
import { type RecordedTask, tasksOf } from "../../importers/tasks.ts";
import { Tree } from "../../library/discover/tree.ts";
import { dateOf, taskEvidence, warningsOf } from "./evidence.ts";
import { matchSkills } from "./match.ts";
import type { Opened } from "./open.ts";
import { type RunSet, selectSets } from "./select.ts";

/** What another tool recorded for one skill on one model. `folder` is from the library root. */
export interface Recorded extends Omit<RunSet, "runs"> {
  tasks: TaskEvidence[];
  /** Of the answers and grades, wherever they lie, by which a repeated import is known. */
  importedDigest: string;
  date: Date | undefined;
  warnings: string[];
}

/** For a judge, only the runs that it can read, and as many of each task: a task takes the outcome of most of its runs. */
function judgeable({ source }: Opened, tasks: RecordedTask[], grader?: GraderName): RecordedTask[] {
  const readable = tasks.flatMap((task) => {
    if (task.prompt === undefined)
      return skip(source, task.path, "no-prompt", "Its prompt was not recorded, so it cannot be judged.") ?? [];
    if (grader === "criteria" && !task.runs[0]?.grades.length)
      return skip(source, task.path, "no-criteria", "Its criteria were not recorded, so it cannot be graded.") ?? [];
    const runs = task.runs.filter(
      ({ answer, file }) =>
        answer || skip(source, file, "no-text", "Its answer was not recorded, so it cannot be judged."),
    );
    const arms = [true, false].map((held) => runs.filter(({ arm }) => (arm === "with_skill") === held));
    return arms.every(({ length }) => length > 0) ? { task, arms } : [];
  });
  const fewest = Math.min(...new Set(readable.flatMap(({ arms }) => arms.map(({ length }) => length))));
  return readable.map(({ task, arms }) => {
    if (arms.some(({ length }) => length > fewest))
      skip(
        source,
        task.path,
        "uneven-runs",
        `Only the first ${fewest} of each arm's runs are judged, as many as every task has.`,
      );
    return { ...task, runs: arms.flatMap((runs) => runs.slice(0, fewest)) };
  });
}

export async function readRecorded(
  opened: Opened,
  { iteration, judge, grader }: { iteration?: number; judge?: string; grader?: GraderName },
): Promise<{ recorded: Recorded[]; skipped: Skip[] }> {
  const { source, library } = opened;
  const fromRoot = (path: string): string => new Tree(library.root).relative(source.tree.absolute(path));
  const readAnswer = answerReader(source);
  const recorded: Recorded[] = [];
  for (const { runs, folder, ...set } of selectSets(
    source,
    matchSkills(opened, findRuns(source, opened.folder)),
    iteration,
  )) {
    const all = tasksOf(
      source,
      runs.map((run) => ({ ...run, answer: readAnswer(run) })),
    );
    const usable = judge === undefined ? all : judgeable(opened, all, grader);
    if (usable.length === 0) continue;
    const tasks = await Promise.all(usable.map(taskEvidence));
    recorded.push({
      ...set,
      folder: fromRoot(folder),
      tasks,
      importedDigest: digestOf(all.map((task) => task.runs.map(({ arm, answer, grades }) => [arm, answer, grades]))),
      date: dateOf(usable),
      warnings: warningsOf(usable),
    });
  }
  const distinct = new Map(
    source.skipped.map((each) => [each.file + each.message, { ...each, file: fromRoot(each.file) }]),
  );
  return { recorded: recorded.sort((a, b) => compareText(a.skill.id, b.skill.id)), skipped: [...distinct.values()] };
}
