import type { AnswerEvidence, RunEvidence, UpliftColumn } from "../../core/measurement.ts";
import type { Origin } from "../../core/model.ts";
import { isConversation, type Task } from "../../core/skill.ts";
import type { TrialRecord } from "../../core/trial.ts";
import { isImage } from "../../graders/record.ts";
import { isToolCheck } from "../../library/suites/checks.ts";
import { isCut } from "../evidence-limits.ts";
import type { UpliftDesign } from "../uplift.ts";

/**
 * Finds a run's answers in a skill's measurements, so that another judge or edited criteria need no answer call. Both
 * arms come from one run on file, or neither does: the model behind a name may have changed since.
 */
export function recordedRuns(
  columns: UpliftColumn[],
  tasks: Task[],
  contentDigest: string,
  accepts: (answer: Origin) => boolean,
): UpliftDesign["recorded"] {
  const byTrials = new Map<string, Omit<TrialRecord, "arm">[]>();
  for (const column of columns) {
    for (const { prompt, runs } of column.tasks) {
      // Format 1 has no trial digests. Its answers are known by their prompt, while nothing has changed.
      const identified =
        column.content_digest === contentDigest && tasks.filter((task) => task.prompt === prompt).length === 1;
      const warnings = column.warnings?.filter((warning) => warning.startsWith("An answer"));
      for (const [index, run] of runs.entries()) {
        if (!run || !sidesOf(run).every(isWhole)) continue;
        const records = sidesOf(run).map(
          ({ checks: _checks, grades: _grades, weights: _weights, ...record }) => record,
        );
        if (run.with_skill.trial) byTrials.set(records.map(({ trial }) => trial).join(), records);
        else if (identified)
          byTrials.set(
            `${index + 1} ${prompt}`,
            records.map((record) => ({ ...record, ...(warnings?.length && { warnings }) })),
          );
      }
    }
  }
  return (task, run, trials) => {
    const records = byTrials.get(trials.join()) ?? byTrials.get(`${run} ${task.prompt}`);
    const needsTranscript = task.checks.some(isToolCheck) || isConversation(task);
    return records?.every((it) => accepts(it) && (!needsTranscript || hasWholeTranscript(it))) ? records : undefined;
  };
}

function sidesOf(run: RunEvidence): AnswerEvidence[] {
  return [run.with_skill, run.baseline];
}

/** Format 1 kept nothing of a binary file, and no format keeps an image. */
function isWhole({ uncut_characters: uncut, files }: AnswerEvidence): boolean {
  return (
    uncut === undefined && files.every((file) => !isImage(file) && (file.text !== null || file.type !== undefined))
  );
}

function hasWholeTranscript({ transcript }: Pick<TrialRecord, "transcript">): boolean {
  return transcript?.every(({ role, text }) => role === "tool" || !isCut(text)) === true;
}
