// Folders in which skill-creator and its imitators record their runs. They hold criteria, answers and copies of the
// skill, so they are no part of any skill. They are known by the names in them, and no file is read.

import { childPath, type Folder, nameOf, parentPath, type Tree } from "./tree.ts";

export const SUITE_AREA = /^(evals?|evaluations|benchmarks|tests?)$/;
export const WORKSPACE_NAME = /(^|[-_.])workspace$/i;
export const ITERATION_NAME = /^iter(?:ation)?[-_ ]?(\d+)[-_]?(.*)$/i;
export const RUN_NAME = /^run[-_ ]?\d+$/i;

const ARM_NAME = /^(?:(.+?)[-_])??(with|new|without|no|old)[-_ ]?skill(?:[-_](.+))?$/i;
const RESULT_FILE = /(^|[-_])(grading|timing)\.json$|^(.+-output|response)\.md$/i;
const SNAPSHOT_NAME = /snapshot/i;
/** Between a workspace and an arm: an iteration, a model, a skill and a task. */
const DEPTH = 4;

export interface ArmName {
  arm: "with_skill" | "without_skill" | "old_skill";
  /** What else the name holds, such as the `claude` of `claude_with_skill`. */
  label: string;
}

export function armOf(name: string): ArmName | undefined {
  if (/^baseline$/i.test(name)) return { arm: "without_skill", label: "" };
  const [, prefix, kind, suffix] = ARM_NAME.exec(name) ?? [];
  if (kind === undefined) return undefined;
  const arm = /^old$/i.test(kind) ? "old_skill" : /^(with|new)$/i.test(kind) ? "with_skill" : "without_skill";
  return { arm, label: prefix ?? suffix ?? "" };
}

function children(tree: Tree, folder: Folder, wanted: (name: string) => boolean = () => true): Folder[] {
  return folder.folders.filter(wanted).map((name) => tree.folder(childPath(folder.path, name)));
}

function holdsRun({ files, folders }: Folder): boolean {
  return (
    files.some((name) => RESULT_FILE.test(name)) || folders.some((name) => name === "outputs" || RUN_NAME.test(name))
  );
}

/** One arm's runs. `baseline` is too common a name to count without another arm beside it. */
export function isArm(tree: Tree, folder: Folder): boolean {
  const name = nameOf(folder.path);
  if (folder.skillFile !== undefined || !armOf(name)) return false;
  if (!ARM_NAME.test(name) && !tree.folder(parentPath(folder.path)).folders.some((other) => ARM_NAME.test(other)))
    return false;
  return holdsRun(folder) || children(tree, folder).some((task) => task.skillFile === undefined && holdsRun(task));
}

function holdsArms(tree: Tree, folder: Folder): boolean {
  return children(tree, folder, (name) => ARM_NAME.test(name)).some((child) => isArm(tree, child));
}

/** Results further down, in a skill, a suite's folder or another workspace, do not make this folder one. */
function leadsToResults(tree: Tree, folder: Folder, depth: number): boolean {
  if (folder.skillFile !== undefined) return false;
  const graded = ({ files }: Folder): boolean => files.includes("benchmark.json") || files.includes("grading.json");
  if (ITERATION_NAME.test(nameOf(folder.path)) && [folder, ...children(tree, folder)].some(graded)) return true;
  if (holdsArms(tree, folder)) return true;
  const inner = (name: string): boolean => depth > 0 && !WORKSPACE_NAME.test(name) && !SUITE_AREA.test(name);
  return children(tree, folder, inner).some((child) => leadsToResults(tree, child, depth - 1));
}

/** Whether a folder is a workspace or, where that also holds something else, a part of one. */
export function isWorkspace(tree: Tree, folder: Folder): boolean {
  const name = nameOf(folder.path);
  // Most folders of a large library end here.
  if (folder.folders.length === 0 && !/skill|baseline|iter|snapshot/i.test(name)) return false;
  if (SNAPSHOT_NAME.test(name)) {
    const iterations = children(tree, tree.folder(parentPath(folder.path)), (other) => ITERATION_NAME.test(other));
    if (iterations.some((iteration) => leadsToResults(tree, iteration, DEPTH))) return true;
  }
  if (folder.skillFile !== undefined || SUITE_AREA.test(name) || name === "skills" || folder.folders.includes("skills"))
    return false;
  // The snapshot is taken before the first run.
  if (WORKSPACE_NAME.test(name) && folder.folders.join() === "skill-snapshot") return true;
  const likely = WORKSPACE_NAME.test(name) || ITERATION_NAME.test(name) || folder.files.includes("benchmark.json");
  return isArm(tree, folder) || leadsToResults(tree, folder, likely ? DEPTH : 0);
}

const GRADES_FILE = /(^|[-_])(grading|timing|benchmark|eval_metadata)\.json$/i;

function holdsGrades(tree: Tree, folder: Folder, depth: number): boolean {
  return (
    folder.files.some((name) => GRADES_FILE.test(name)) ||
    (depth > 0 && children(tree, folder).some((child) => holdsGrades(tree, child, depth - 1)))
  );
}

/** Inside a skill, arms' names are not enough: `examples/with-skill/response.md` may be part of what it teaches. */
export function isWorkspaceInSkill(tree: Tree, folder: Folder): boolean {
  if (!isWorkspace(tree, folder)) return false;
  const name = nameOf(folder.path);
  return (
    [WORKSPACE_NAME, ITERATION_NAME, SNAPSHOT_NAME].some((pattern) => pattern.test(name)) ||
    holdsGrades(tree, armOf(name) ? tree.folder(parentPath(folder.path)) : folder, DEPTH + 2)
  );
}
