import type { CriterionGrade, RunEvidence } from "../core/measurement.ts";
import type { Model } from "../core/model.ts";
import type { Outcome } from "../core/outcome.ts";
import type { Task } from "../core/skill.ts";
import type { TrialRecord } from "../core/trial.ts";

/** Whether one arm's answer met one criterion. */
export interface AnswerGrade extends CriterionGrade {
  arm: string;
}

export type Preference = NonNullable<RunEvidence["verdicts"][number]>;

/** Which is better: the first arm's answer, or that of `baseline`. */
export interface PairGrade {
  baseline: string;
  /** The first arm's answer is A in the first and B in the second. */
  verdicts: Outcome<Preference>[];
}

export type Grade = AnswerGrade | PairGrade;

export interface GradingContext {
  /** Its calls are stored, counted and limited like any other. */
  judge: Model;
  run: number;
  /** Also make the calls that cannot change a figure. */
  allRuns: boolean;
  /** The names of the arms' skills, which a judge must not be told. */
  skillNames: string[];
  /** The paths of the files that came with each arm's skill, by the arm's id. */
  skillFiles?: Map<string, string[]>;
  /** What the graders before this one gave. */
  earlier: Grade[];
}

export interface Grader {
  id: string;
  /** Raise it with any change that could alter a grade: the columns that it graded go stale, and their answers are kept. */
  version: number;
  /** Grades one run of a task: a record from each arm, with the arm under test first. */
  grade(task: Task, trials: TrialRecord[], context: GradingContext): Promise<Outcome<Grade[]>>;
  /** Tries the judge on a case with a known answer, before anything is spent. */
  control?(judge: Model): Promise<Outcome<null>>;
}

export function gradesOf(arm: string, grades: Grade[]): CriterionGrade[] {
  return grades.flatMap((grade) => ("arm" in grade && grade.arm === arm ? (({ arm: _, ...own }) => own)(grade) : []));
}
