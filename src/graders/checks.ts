import type { FileData } from "../core/files.ts";
import type { FileEvidence } from "../core/measurement.ts";
import { fail, succeed } from "../core/outcome.ts";
import { type Check, hasCommands, type Task } from "../core/skill.ts";
import { CALLS_UNKNOWN, reachedLimit, type TrialRecord } from "../core/trial.ts";
import {
  type Checked,
  checkedBy,
  checkedPath,
  describeCheck,
  isToolCheck,
  runChecks,
} from "../library/suites/checks.ts";
import { asCheckedFile } from "../workspace/document-text.ts";
import { toolCallsOf } from "./blind.ts";
import type { Grade, Grader } from "./grader.ts";

const NO_TRANSCRIPT = fail(
  "no-transcript",
  "A task checks tool calls, and the agent reported none of its messages. Have it print `text` and `tool_call` events.",
);

/** The checks that the runner performs in the workspace itself, which a record cannot rebuild once commands take part. */
export function inspectedChecks(task: Task): Check[] {
  if (!hasCommands(task)) return [];
  return task.checks.filter((check) => check.type === "command" || checkedPath(check) !== undefined);
}

/** A task's mechanical checks. */
export const checks: Grader = {
  id: "checks",
  version: 1,
  async grade(task, trials) {
    const inspected = inspectedChecks(task);
    const grades: Grade[] = [];
    for (const trial of trials) {
      const isUnknown = !trial.transcript || trial.warnings?.includes(CALLS_UNKNOWN);
      if (isUnknown && task.checks.some(isToolCheck)) return NO_TRANSCRIPT;
      const results = await runChecks(task.checks, await finished(task, trial));
      for (const [at, check] of task.checks.entries()) {
        const pass = inspected.includes(check) ? trial.inspected?.[inspected.indexOf(check)]?.pass : results[at];
        grades.push({ arm: trial.arm, criterion: describeCheck(check), pass: pass === true });
      }
    }
    return succeed(grades);
  },
};

/** The workspace as the arm left it, under the hidden files. */
async function finished(task: Task, trial: TrialRecord): Promise<Checked> {
  const { text, files: written, deleted = [], omitted = [] } = trial;
  const isChecked = checkedBy(task.checks);
  const read = (files: FileData[]): Promise<FileData[]> =>
    Promise.all(files.filter(({ path }) => isChecked(path)).map(asCheckedFile));
  const layers = [
    ...(await read(task.files.filter(({ path }) => !deleted.includes(path)))),
    ...written.map(asChecked),
    ...omitted.map((path) => asChecked({ path, size_bytes: 0, text: null })),
    ...(await read(task.hiddenFiles ?? [])),
  ];
  return {
    text,
    files: [...new Map(layers.map((file) => [file.path, file])).values()],
    given: task.files.map(({ path }) => path),
    changed: [...written.map(({ path }) => path), ...deleted, ...omitted],
    calls: toolCallsOf(trial),
    reachedLimit: reachedLimit(trial),
  };
}

function asChecked({ path, text, extracted }: FileEvidence): FileData {
  const content = text ?? extracted;
  return content === undefined ? { path, content: "", encoding: "base64" } : { path, content, encoding: "utf8" };
}
