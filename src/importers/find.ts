import { isDeepStrictEqual } from "node:util";
import { childPath, type Folder, isSite, lineage, nameOf, parentPath } from "../library/discover/tree.ts";
import { armOf, ITERATION_NAME, isArm, isWorkspace, RUN_NAME } from "../library/discover/workspaces.ts";
import { LIMITS } from "../library/limits.ts";
import { skipLinks } from "./answers.ts";
import { holdsTaskFiles, readTaskFiles } from "./arm-files.ts";
import { BENCHMARK_FILES, withBenchmark } from "./benchmark-file.ts";
import { type RecordedRun, type Source, skip } from "./source.ts";
import { byNumber, readRuns, readTaskFile, sharedGrading } from "./task-folders.ts";

/** Every graded run at or below a folder, in any known layout. */
export function findRuns(source: Source, path: string): RecordedRun[] {
  const { tree } = source;
  const visit = (folder: Folder, inWorkspace: boolean, depth: number): RecordedRun[] => {
    if (folder.failure || depth > LIMITS.folderDepth)
      return skip(source, folder.path, "unreadable", `It cannot be read: ${folder.failure ?? "it is too deep"}.`) ?? [];
    const inside = inWorkspace || isWorkspace(tree, folder);
    // A skill in a workspace is a snapshot.
    if (isSite(folder) || (inside && folder.skillFile !== undefined)) return [];
    const children = folder.folders.toSorted(byNumber).map((name) => tree.folder(childPath(folder.path, name)));
    const hasArms = children.some((child) => isArm(tree, child));
    if (inside) skipLinks(source, folder);
    if (inside && !hasArms && folder.files.includes("grading.json")) return readTaskFile(source, folder);
    const shared = hasArms ? sharedGrading(source, folder) : undefined;
    const runs = children.flatMap((child) => {
      const arm = child.skillFile === undefined && armOf(nameOf(child.path));
      if (!arm || !hasArms) {
        const found = visit(child, inside, depth + 1);
        if (arm && inside && found.length === 0) skip(source, child.path, "ungraded", "It has no grading.json.");
        return found;
      }
      // `with_skill` sorts after `new_skill`, and `without_skill` after `baseline`.
      const used = children.findLast(
        (other) => isArm(tree, other) && isDeepStrictEqual(armOf(nameOf(other.path)), arm),
      );
      if (used && used !== child)
        return (
          skip(
            source,
            child.path,
            "same-arm",
            `${nameOf(used.path)} beside it is the same arm, and arms are never pooled.`,
          ) ?? []
        );
      const tasks = shared ? [] : taskFolders(source, child);
      if (tasks.length > 0 || holdsTaskFiles(child)) skipLinks(source, child);
      if (holdsTaskFiles(child)) return readTaskFiles(source, child, arm);
      if (tasks.length === 0) return readRuns(source, child, { ...arm, task: folder.path, shared });
      return tasks.flatMap((task) =>
        readRuns(source, task, { ...arm, task: childPath(folder.path, nameOf(task.path)) }),
      );
    });
    return addBenchmarks(source, folder, runs);
  };
  const runs = visit(tree.folder(path), false, 0);
  const iteration = lineage(parentPath(path)).find((above) => above !== path && ITERATION_NAME.test(nameOf(above)));
  return iteration && runs.length > 0 ? addBenchmarks({ tree, skipped: [] }, tree.folder(iteration), runs) : runs;
}

/** Where the arm comes first, its tasks' folders. */
function taskFolders({ tree }: Source, arm: Folder): Folder[] {
  const isRun = (name: string): boolean => name === "outputs" || RUN_NAME.test(name);
  if (arm.files.includes("grading.json") || arm.folders.some(isRun)) return [];
  return arm.folders.toSorted(byNumber).map((name) => tree.folder(childPath(arm.path, name)));
}

function addBenchmarks(source: Source, { path, files }: Folder, runs: RecordedRun[]): RecordedRun[] {
  // A file above the iterations does not say which of them it describes.
  const inner = ({ folder }: RecordedRun): string[] => lineage(folder).slice(0, -lineage(path).length);
  if (runs.some((run) => inner(run).some((folder) => ITERATION_NAME.test(nameOf(folder))))) return runs;
  return BENCHMARK_FILES.filter((name) => files.includes(name)).reduce(
    (found, name) => withBenchmark(source, childPath(path, name), found),
    runs,
  );
}
