import { SkillgaugeError } from "../../core/errors.ts";
import type { CriterionGrade } from "../../core/measurement.ts";
import { CONTROL_FAILED, failuresIn, type Outcome, succeed } from "../../core/outcome.ts";
import { plural } from "../../core/text.ts";
import { type Experiment, JUDGE } from "../../engine/experiment.ts";
import { askGrader, criteria } from "../../graders/criteria.ts";
import { graderControl } from "../grading.ts";
import type { Estimate } from "./figures.ts";
import type { Fitness } from "./fitness.ts";
import { type AuditOptions, type AuditSummary, endingOf, settled, withJudge } from "./judging.ts";
import { type Confusion, confusionOf, type LabelFigureName, labelFigures } from "./label-figures.ts";
import { assessGrader } from "./label-fitness.ts";
import { LABELS_FORMAT, type LabelledAnswer, readLabels } from "./labels.ts";

export interface CriteriaAuditReport extends AuditSummary, Record<LabelFigureName, Estimate | null> {
  grader: "criteria";
  /** `labels` counts the criteria of the answers used. */
  answers: { file: string; used: number; available: number; labels: number };
  control: "passed" | "failed" | null;
  counts: Confusion | null;
  fitness: Fitness | null;
  evidence: {
    id: string | null;
    input: string;
    /** `pass` and `reasoning` are the judge's, and `null` where it gave no verdict. */
    criteria: { text: string; label: boolean; pass: boolean | null; reasoning: string | null }[];
  }[];
}

type Judged = LabelledAnswer & { outcome: Outcome<CriterionGrade[]> };

/** Scores a judge on answers with a yes or no for each criterion, with the prompt of `bench --grader criteria`. */
export async function auditCriteria(options: AuditOptions): Promise<CriteriaAuditReport> {
  const file = requireFile(options);
  const all = readLabels(file, (message) => options.onEvent?.({ type: "warning", message }));
  const answers = all.slice(0, options.maxPairs);
  const audited = await withJudge(options, answers, async (executor, session, judge) => {
    const [check, experiment] = [graderControl([criteria]), gradingExperiment(answers)];
    const calls = await executor.plan([check, experiment]);
    session.notice(
      `Auditing ${judge} on ${plural(answers.length, "answer")} and a control: ${plural(calls.length, "call")}.`,
    );
    await executor.prepare(calls);
    const [control, judged] = await executor.consistently(() =>
      Promise.all([executor.run(check), executor.run(experiment)]),
    );
    const failures = failuresIn([...judged.map(({ outcome }) => outcome), control]);
    return { control, judged, failures: failures.filter(({ code }) => code !== CONTROL_FAILED) };
  });
  const { judge, control, judged, failures, unmeasured: unpriced, ...spend } = audited;
  const unmeasured: AuditSummary["unmeasured"] = { ...unpriced };
  const { counts, ...outcomes } = outcomesOf(judged);
  const figures = settled(outcomes, unmeasured);
  const { status, errors } = endingOf(failures, options);

  const failed = !control.ok && control.failure.code === CONTROL_FAILED ? control.failure : null;
  const assessed = errors.length === 0 && figures.leniency && assessGrader(figures.balanced_accuracy, figures.leniency);
  const fitness: Fitness | null = failed
    ? { status: "unfit", findings: [`It failed the control, so bench refuses it: ${failed.message}`] }
    : assessed || null;
  if (!fitness && errors[0]) unmeasured.fitness = errors[0];
  if (!control.ok && !failed) settled({ control }, unmeasured);
  return {
    schema_version: 1,
    status,
    grader: "criteria",
    judge,
    protocol_version: criteria.version,
    answers: { file, used: answers.length, available: all.length, labels: answers.flatMap((it) => it.labels).length },
    partial: answers.length < all.length,
    control: control.ok ? "passed" : failed && "failed",
    ...figures,
    ...settled({ counts }, unmeasured),
    fitness,
    unmeasured,
    errors,
    evidence: judged.map(evidenceOf),
    ...spend,
  };
}

function requireFile({ pairs, verdicts }: AuditOptions): string {
  if (pairs !== undefined) return pairs;
  throw new SkillgaugeError(
    "bad-option",
    verdicts === undefined
      ? "--grader criteria needs labelled answers, and has no default set."
      : "--verdicts holds verdicts on pairs, which --grader criteria cannot score.",
    `Name a file with --pairs. ${LABELS_FORMAT}`,
  );
}

function gradingExperiment(answers: LabelledAnswer[]): Experiment<LabelledAnswer, Judged, Judged[]> {
  return {
    items: answers,
    steps: ["call"],
    next: (seen) => 1 - seen.length,
    run: async (answer, run, { model }) => ({
      ...answer,
      outcome: await askGrader(model(JUDGE), answer.question, run),
    }),
    estimate: (results) => results.flatMap(({ runs }) => runs),
  };
}

/** The answers that a judge cannot grade may be the hard ones, so the others do not stand in for them. */
function outcomesOf(judged: Judged[]): ReturnType<typeof labelFigures> & { counts: Outcome<Confusion> } {
  const graded = [];
  for (const { labels, outcome: open } of judged) {
    if (!open.ok)
      return { balanced_accuracy: open, sensitivity: open, specificity: open, leniency: open, counts: open };
    graded.push({ labels, grades: open.value.map(({ pass }) => pass) });
  }
  return { ...labelFigures(graded), counts: succeed(confusionOf(graded)) };
}

function evidenceOf({ id, question, labels, outcome }: Judged): CriteriaAuditReport["evidence"][number] {
  const rows = question.criteria.map((text, at) => {
    const grade = outcome.ok ? outcome.value[at] : undefined;
    return { text, label: labels[at] === true, pass: grade?.pass ?? null, reasoning: grade?.reasoning ?? null };
  });
  return { id, input: question.task, criteria: rows };
}
