// Runs → tasks whose arms can be compared: no missing answer, no copy, and the same criteria throughout.

import { digestOf } from "../core/digest.ts";
import { groupBy } from "../core/lists.ts";
import type { CriterionGrade } from "../core/measurement.ts";
import { getOrCreate } from "../core/memo.ts";
import { excerpt, plural, taskWording } from "../core/text.ts";
import { childPath } from "../library/discover/tree.ts";
import { normalised } from "./evals-file.ts";
import { type RecordedAnswer, type RecordedRun, type Source, skip } from "./source.ts";
import { byNumber } from "./task-folders.ts";

export interface AnsweredRun extends RecordedRun {
  answer: RecordedAnswer | undefined;
}

export interface RecordedTask {
  path: string;
  prompt: string | undefined;
  /** Each has the same criteria, in the same words and order. */
  runs: AnsweredRun[];
}

const LOG = /\.(log|err)$|(^|\/)(std(err|out)|errors?|log)(\.\w+)?$/i;
const NO_ANSWER = /\bno (output|response|answer)|\b(output|response|answer)s?( \w+){0,3} (missing|empty|not found)/i;

/**
 * An answer that is stored and empty is none. One that is not stored may have been graded and then left out of the
 * repository, which a passed criterion shows; with none passed, the grader may have had nothing to read.
 */
function isMissing({ answer, grades }: AnsweredRun, answersKept: boolean): boolean {
  const allFailed = grades.every(({ pass }) => !pass);
  if (!answer) return allFailed && (answersKept || grades.some(({ reasoning = "" }) => NO_ANSWER.test(reasoning)));
  if (answer.files.some(({ path, content }) => content.trim() !== "" && !(allFailed && LOG.test(path)))) return false;
  return answer.text.trim() === "" || (allFailed && /^\W*(api )?error\b/i.test(answer.text));
}

/** Grades by their criterion. Two criteria with the same words are told apart by their order. */
function keyed(grades: CriterionGrade[]): Map<string, CriterionGrade> {
  const groups = [...groupBy(grades, ({ criterion }) => normalised(criterion))];
  return new Map(groups.flatMap(([text, same]) => same.map((grade, index) => [`${index} ${text}`, grade] as const)));
}

function agree(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || a === b;
}

const digests = new WeakMap<AnsweredRun, { answer?: string; grades: string }>();

/** Made once, since each run is compared with every other that has its criteria. */
function digestsOf(run: AnsweredRun): { answer?: string; grades: string } {
  const { answer, grades } = run;
  return getOrCreate(digests, run, () => ({
    answer: answer && digestOf([answer.text, answer.files]),
    grades: digestOf(grades),
  }));
}

/** The same grades alone could be chance, so something else must be the same too. */
function isCopy(a: AnsweredRun, b: AnsweredRun): boolean {
  const [ours, theirs] = [digestsOf(a), digestsOf(b)];
  const [first, second] = [ours.answer, theirs.answer];
  const reasons = a.grades.some(({ reasoning }) => reasoning);
  const alike =
    (a.prompt && b.prompt) ||
    (a.id && a.id === b.id) ||
    (first && second) ||
    (reasons && agree(a.id, b.id) && (a.prompt || b.prompt));
  return a.arm === b.arm && agree(first, second) && Boolean(alike) && ours.grades === theirs.grades;
}

function withoutRepeats(source: Source, tasks: RecordedTask[]): RecordedTask[] {
  const criteria = ({ runs }: RecordedTask): string => JSON.stringify([...keyed(runs[0]?.grades ?? []).keys()].sort());
  const detail = ({ prompt, runs }: RecordedTask): number =>
    runs.length + runs.filter(({ answer }) => answer).length + Number(Boolean(prompt));
  const dropped = new Set<RecordedTask>();
  for (const alike of groupBy(tasks, criteria).values()) {
    const kept: { task: RecordedTask; wording?: string }[] = [];
    for (const task of alike.sort((a, b) => detail(b) - detail(a))) {
      const wording = task.prompt && taskWording(task.prompt);
      const fitting = kept.filter((other) => agree(other.wording, wording)).map((other) => other.task);
      const original = fitting.find(({ runs }) => task.runs.every((run) => runs.some((other) => isCopy(run, other))));
      const repeated = fitting.find(({ prompt }) => prompt && task.prompt);
      if (original) skip(source, task.path, "copy", `It is a copy of ${original.path}.`);
      else if (repeated) {
        skip(
          source,
          task.path,
          "repeat",
          `It has the prompt and criteria of ${repeated.path}, so it counts as more runs of that task.`,
        );
        repeated.runs.push(...task.runs);
      } else kept.push({ task, wording });
      if (original || repeated) dropped.add(task);
    }
  }
  return tasks.filter((task) => !dropped.has(task));
}

function comparable(source: Source, task: RecordedTask): RecordedTask | undefined {
  if (new Set(task.runs.map(({ arm }) => arm)).size < 2)
    return skip(
      source,
      task.path,
      "one-arm",
      `Only ${task.runs[0]?.arm} has a graded answer, so there is nothing to compare.`,
    );
  const graded = task.runs.map(({ grades }) => keyed(grades));
  const all = new Map(graded.flatMap((grades) => [...grades]));
  const shared = [...all].filter(([key]) => graded.every((grades) => grades.has(key)));
  const [, odd] = [...all].find(([key]) => !graded.every((grades) => grades.has(key))) ?? [];
  if (shared.length === 0)
    return skip(source, task.path, "different-criteria", "No criterion was graded in the same words in every run.");
  if (odd) {
    const left = `${plural(all.size - shared.length, "criterion", "criteria")}, such as "${excerpt(odd.criterion, 50)}"`;
    skip(
      source,
      task.path,
      "different-criteria",
      `Not every run was graded on ${left}. The other ${shared.length} count.`,
    );
  }
  const runs = task.runs.map((run, index) => ({
    ...run,
    grades: shared.map(([key, { criterion }]) => ({ ...(graded[index]?.get(key) as CriterionGrade), criterion })),
  }));
  return { ...task, runs };
}

/** `runs` are those of two arms. */
export function tasksOf(source: Source, runs: AnsweredRun[]): RecordedTask[] {
  const answersKept = runs.some(({ answer }) => answer);
  const answered = runs.filter(
    (run) =>
      !isMissing(run, answersKept) ||
      skip(
        source,
        run.file,
        "no-answer",
        `A run of ${run.task} (${run.arm}) has no answer, so it is missing, not failed.`,
      ),
  );
  const tasks = [...groupBy(answered, ({ folder, task }) => childPath(folder, task))]
    .sort(([a], [b]) => byNumber(a, b))
    .map(([path, own]) => ({ path, prompt: own.findLast(({ prompt }) => prompt)?.prompt, runs: own }));
  return withoutRepeats(source, tasks).flatMap((task) => comparable(source, task) ?? []);
}
