import type { FileData } from "../core/files.ts";
import type { FileEvidence } from "../core/measurement.ts";
import { succeed } from "../core/outcome.ts";
import { describeCheck, runChecks } from "../library/suites/checks.ts";
import type { Grade, Grader } from "./grader.ts";

/** A task's mechanical checks. */
export const checks: Grader = {
  id: "checks",
  version: 1,
  async grade(task, trials) {
    const grades: Grade[] = [];
    for (const { arm, text, files } of trials) {
      const results = await runChecks(task.checks, { text, files: files.map(asChecked) });
      grades.push(
        ...task.checks.map((check, at) => ({ arm, criterion: describeCheck(check), pass: results[at] === true })),
      );
    }
    return succeed(grades);
  },
};

/** A check on a document reads the same extracted text as the judge. */
function asChecked({ path, text, extracted }: FileEvidence): FileData {
  const content = text ?? extracted;
  return content === undefined ? { path, content: "", encoding: "base64" } : { path, content, encoding: "utf8" };
}
