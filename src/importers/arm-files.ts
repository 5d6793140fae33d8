// One folder for each arm, with ARM/TASK-grading.json, TASK-output.md and TASK-config.json.

import { groupBy } from "../core/lists.ts";
import { childPath, type Folder, parentPath } from "../library/discover/tree.ts";
import type { ArmName } from "../library/discover/workspaces.ts";
import { readGrading } from "./grades.ts";
import { factsIn, type RecordedRun, type Source, skip } from "./source.ts";

const TASK_FILE = /^(.+?)([-_]run[-_]?\d+)?[-_](grading\.json|(?:output|response)\.(?:md|txt))$/;

export function holdsTaskFiles({ files }: Folder): boolean {
  return !files.includes("grading.json") && files.some((name) => /.[-_]grading\.json$|^eval.*-output\.md$/.test(name));
}

export function readTaskFiles(source: Source, folder: Folder, arm: ArmName): RecordedRun[] {
  const named = folder.files.flatMap((name) => {
    const [, task, run = "", kind] = TASK_FILE.exec(name) ?? [];
    return task
      ? [{ path: childPath(folder.path, name), task, stem: task + run, grading: kind === "grading.json" }]
      : [];
  });
  return [...groupBy(named, ({ stem }) => stem)].flatMap(([stem, files]) => {
    const [grading, answer] = [files.find((file) => file.grading), files.find((file) => !file.grading)];
    if (!grading) return skip(source, answer?.path ?? folder.path, "ungraded", "It has no grading file.") ?? [];
    const facts = factsIn(source, folder.path, [`${stem}-config.json`, `${stem}_config.json`]);
    return readGrading(source, grading.path).map((graded, _, all) => ({
      ...graded,
      ...facts,
      ...arm,
      file: grading.path,
      folder: parentPath(folder.path),
      task: grading.task,
      outputs: answer && all.length === 1 ? [{ path: answer.path, name: "response.md" }] : [],
    }));
  });
}
