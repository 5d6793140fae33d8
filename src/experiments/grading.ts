import type { AnswerEvidence, Profile, RunEvidence } from "../core/measurement.ts";
import { type ModelReply, type ModelRequest, serviceAs } from "../core/model.ts";
import { type Failure, failuresIn, type Outcome, succeed } from "../core/outcome.ts";
import { type GraderName, NO_JUDGE } from "../core/profile.ts";
import type { Task } from "../core/skill.ts";
import type { TrialRecord } from "../core/trial.ts";
import { type Experiment, JUDGE, singleRun } from "../engine/experiment.ts";
import { checks } from "../graders/checks.ts";
import { type Grade, type Grader, type GradingContext, gradesOf } from "../graders/grader.ts";
import { gradersFor } from "../graders/index.ts";
import { areIdentical, pairwise } from "../graders/pairwise.ts";
import type { Decider } from "../score/votes.ts";

/** One run of a task, graded. */
export interface GradedRun {
  /** For each arm but the first, by its id: the first arm's answer beside its own. An error leaves it out. */
  against: Map<string, RunEvidence>;
  failures: Failure[];
}

/** The graders of a run, in order, and the rule that turns their grades into a task's outcome. */
export interface Grading {
  graders: Grader[];
  decider: Decider;
}

/** Checks alone decide run by run, unless grading by criterion is asked for. */
export function deciderOf(graders: Grader[], asked?: GraderName): Decider {
  if (graders.includes(pairwise)) return "judge";
  return asked !== "criteria" && graders.every((grader) => grader === checks) ? "checks" : "criteria";
}

export function versionsOf(graders: Grader[]): Record<string, number> {
  return Object.fromEntries(graders.map(({ id, version }) => [id, version]));
}

export function gradingFor({ judge, grader }: Pick<Profile, "judge" | "grader">): Grading {
  const graders = gradersFor(judge !== NO_JUDGE, grader);
  return { graders, decider: deciderOf(graders, grader) };
}

/** Gives the records to each grader in turn. The first record is that of the arm under test. */
export async function gradeRun(
  task: Task,
  [tested, ...others]: [TrialRecord, ...TrialRecord[]],
  graders: Grader[],
  context: Omit<GradingContext, "earlier">,
): Promise<GradedRun> {
  const [ofChecks, ofOthers]: [Grade[], Grade[]] = [[], []];
  let sawImages = graders.some(({ control }) => control);
  const judge = serviceAs<ModelRequest, ModelReply>(context.judge, async (request, options) => {
    const outcome = await context.judge.generate(request, options);
    if (outcome.ok && outcome.value.withoutImages) sawImages = false;
    return outcome;
  });
  for (const grader of graders) {
    const outcome = await grader.grade(task, [tested, ...others], {
      ...context,
      judge,
      earlier: [...ofChecks, ...ofOthers],
    });
    if (!outcome.ok) return { against: new Map(), failures: [outcome.failure] };
    (grader === checks ? ofChecks : ofOthers).push(...outcome.value);
  }
  const graded = ({ arm, images = [], ...answer }: TrialRecord): AnswerEvidence => {
    const grades = gradesOf(arm, ofOthers);
    const passes = gradesOf(arm, ofChecks).map(({ pass }) => pass);
    const weights = [
      ...passes.map((_, at) => task.checks[at]?.weight ?? 1),
      ...grades.map(({ criterion }) => task.weights?.[task.criteria.indexOf(criterion)] ?? 1),
    ];
    const seen = new Set(sawImages ? images.map(({ label }) => label) : []);
    return {
      ...answer,
      files: answer.files.map((file) => (seen.has(file.path) ? { ...file, seen: true } : file)),
      checks: passes,
      ...(grades.length > 0 && { grades }),
      ...(weights.some((weight) => weight !== 1) && { weights }),
    };
  };
  const pairs = ofOthers.filter((grade) => "baseline" in grade);
  const compare = (other: TrialRecord): RunEvidence => {
    const { verdicts = [] } = pairs.find(({ baseline }) => baseline === other.arm) ?? {};
    return {
      with_skill: graded(tested),
      baseline: graded(other),
      identical: areIdentical(task, tested, other, { ...context, earlier: [...ofChecks, ...ofOthers] }),
      verdicts: verdicts.map((verdict) => (verdict.ok ? verdict.value : null)),
    };
  };
  return {
    against: new Map(others.map((other) => [other.arm, compare(other)])),
    failures: failuresIn(pairs.flatMap(({ verdicts }) => verdicts)),
  };
}

/** The control of each grader that has one. It fails with the first that does. */
export function graderControl(graders: Grader[]): Experiment<null, Outcome<null>, Outcome<null>> {
  return singleRun(async ({ model }) => {
    const outcomes = await Promise.all(graders.flatMap(({ control }) => control?.(model(JUDGE)) ?? []));
    return outcomes.find(({ ok }) => !ok) ?? succeed(null);
  });
}
