// skill-creator's layout: TASK/ARM/grading.json, or TASK/ARM/run-N/grading.json. Some imitators put the arm first.

import { childPath, type Folder, nameOf, parentPath } from "../library/discover/tree.ts";
import { type ArmName, RUN_NAME } from "../library/discover/workspaces.ts";
import { outputsOf } from "./answers.ts";
import { type Graded, readGrading } from "./grades.ts";
import { factsIn, type RecordedRun, type Source, skip } from "./source.ts";

export const byNumber = new Intl.Collator("en", { numeric: true }).compare;

function gradingFile({ tree }: Source, run: Folder): string | undefined {
  const outputs = run.folders.includes("outputs") ? [tree.folder(childPath(run.path, "outputs"))] : [];
  const holder = [run, ...outputs].find(({ files }) => files.includes("grading.json"));
  return holder && childPath(holder.path, "grading.json");
}

export function runFolders({ tree }: Source, folder: Folder): Folder[] {
  return folder.folders
    .filter((name) => RUN_NAME.test(name))
    .sort(byNumber)
    .map((name) => tree.folder(childPath(folder.path, name)));
}

interface Place extends ArmName {
  /** The task's path, which need not be a folder where the arm comes first. */
  task: string;
  /** The task's own grading file, where one holds all its arms' grades. */
  shared?: { file: string; graded: Graded[] };
}

/** The runs of one arm on one task. */
export function readRuns(source: Source, folder: Folder, { task, shared, ...arm }: Place): RecordedRun[] {
  const numbered = runFolders(source, folder);
  const own = gradingFile(source, folder);
  const graded = numbered.some((run) => gradingFile(source, run));
  if (graded && own) skip(source, own, "copy", "The run folders beside it have grades of their own.");
  for (const name of folder.folders.filter((each) => each !== "outputs" && !RUN_NAME.test(each))) {
    const file = gradingFile(source, source.tree.folder(childPath(folder.path, name)));
    if (file) skip(source, file, "unknown-run", "Its folder is not named as a run is. Rename it run-N to count it.");
  }
  const common = { ...factsIn(source, task, ["eval_metadata.json"]), folder: parentPath(task), task: nameOf(task) };
  const record = (
    file: string,
    { arm: _arm, label: _label, ...found }: Graded,
    run: Folder | undefined,
  ): RecordedRun => {
    const facts =
      run && factsIn(source, run.path, ["timing.json", "run_info.json", "config.json", "eval_metadata.json"]);
    const outputs = run ? outputsOf(source, run) : [];
    const above = outputs.length === 0 && run !== folder && numbered.length === 1;
    return { ...found, ...common, ...facts, ...arm, file, outputs: above ? outputsOf(source, folder) : outputs };
  };
  return (graded ? numbered : [folder]).flatMap((run) => {
    const file = gradingFile(source, run) ?? (graded ? undefined : shared?.file);
    if (file === undefined) return skip(source, run.path, "ungraded", "It has no grading.json.") ?? [];
    const all = file === shared?.file ? shared.graded : readGrading(source, file);
    const mixed = file === shared?.file || new Set(all.map((each) => each.arm)).size > 1;
    const found = all.filter((each) => !mixed || each.arm === arm.arm);
    if (mixed && found.length === 0) skip(source, run.path, "ungraded", `${file} has no grades for this arm.`);
    // Of several runs in one file, an answer is known to be a run's only if each run has a folder.
    const folders = !graded && numbered.length === found.length ? numbered : found.length === 1 ? [run] : [];
    return found.map((each, index) => record(file, each, folders[index]));
  });
}

/** The grading file of a task's folder, which some tools write for all arms at once. */
export function sharedGrading(source: Source, task: Folder): Place["shared"] {
  const file = childPath(task.path, "grading.json");
  return task.files.includes("grading.json") ? { file, graded: readGrading(source, file) } : undefined;
}

/** A task with that file and no folder for any arm. */
export function readTaskFile(source: Source, task: Folder): RecordedRun[] {
  const file = childPath(task.path, "grading.json");
  const place = { file, folder: parentPath(task.path), task: nameOf(task.path), outputs: [] };
  const facts = factsIn(source, task.path, ["eval_metadata.json"]);
  return readGrading(source, file).flatMap(({ arm, label = "", ...found }) =>
    arm
      ? { ...found, ...facts, ...place, arm, label }
      : (skip(source, file, "no-arm", "It is in no arm, such as with_skill, without_skill or old_skill.") ?? []),
  );
}
