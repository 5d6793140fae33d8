import { groupBy } from "../../core/lists.ts";
import type { AnswerEvidence, TaskEvidence } from "../../core/measurement.ts";
import { plural } from "../../core/text.ts";
import { fileEvidence } from "../../graders/record.ts";
import type { AnsweredRun, RecordedTask } from "../../importers/tasks.ts";
import { nameOf } from "../../library/discover/tree.ts";
import { taskOutcome } from "../../score/votes.ts";

async function answerEvidence({
  answer,
  grades,
  inputTokens,
  outputTokens,
  seconds,
}: AnsweredRun): Promise<AnswerEvidence> {
  return {
    text: answer?.text ?? "",
    files: await Promise.all(answer?.files.map(fileEvidence) ?? []),
    ...(answer?.transcript && { transcript: [{ role: "assistant", text: answer.transcript }] }),
    checks: [],
    grades,
    tokens: { input: inputTokens ?? null, output: outputTokens ?? null },
    ...(seconds !== undefined && { seconds }),
    ...(!answer && { unrecorded: true }),
  };
}

/** A recorded task as a measurement holds it. The arms' runs are independent, and are paired in order only to be shown. */
export async function taskEvidence({ path, prompt, runs: recorded }: RecordedTask): Promise<TaskEvidence> {
  const arms = groupBy(recorded, ({ arm }) => arm === "with_skill");
  const answers = (held: boolean): Promise<AnswerEvidence[]> => Promise.all(arms.get(held)?.map(answerEvidence) ?? []);
  const [withSkill, baseline] = [await answers(true), await answers(false)];
  const runs = withSkill.flatMap((answer, index) => {
    const other = baseline[index];
    return other ? { with_skill: answer, baseline: other, identical: false, verdicts: [] } : [];
  });
  const unpaired = withSkill.length !== baseline.length && {
    unpaired: { with_skill: withSkill.slice(runs.length), baseline: baseline.slice(runs.length) },
  };
  return {
    prompt: prompt ?? `${nameOf(path)} (its prompt was not recorded)`,
    criteria: recorded[0]?.grades.map(({ criterion }) => criterion) ?? [],
    checks: [],
    outcome: taskOutcome({ runs, ...unpaired }, runs.length, "criteria") ?? "tie",
    runs,
    ...unpaired,
  };
}

/** What the files show of how the trials were run, and a reader of the figures should know. */
export function warningsOf(tasks: RecordedTask[]): string[] {
  const runs = tasks.flatMap((task) => task.runs);
  const key = runs.flatMap(({ skillFiles = [] }) => skillFiles).find((file) => /(^|\/)evals\.json$/.test(file));
  const unrecorded = runs.filter(({ answer }) => !answer).length;
  const unequal = tasks.filter((task) => new Set(task.runs.flatMap(({ prompt }) => prompt ?? [])).size > 1).length;
  return [
    key && `The skill's arm was given ${key}, so it could read its criteria.`,
    unrecorded > 0 &&
      `The answers of ${unrecorded} of ${plural(runs.length, "run")} were not recorded, only their grades.`,
    unequal > 0 && `In ${plural(unequal, "task")}, the runs were not all given the same prompt.`,
  ].filter((warning) => typeof warning === "string");
}

/** When the last run was made, if that is recorded. */
export function dateOf(tasks: RecordedTask[]): Date | undefined {
  // A time with no zone is read as UTC, so that every machine writes the same file.
  const times = tasks.flatMap(({ runs }) => runs.map(({ date = "" }) => Date.parse(date.replace(/T[\d:.]+$/, "$&Z"))));
  const latest = times.filter((time) => time <= Date.now()).reduce((a, b) => Math.max(a, b), 0);
  return latest > 0 ? new Date(latest) : undefined;
}
