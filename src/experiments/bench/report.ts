import type {
  ArmFigures,
  Caveat,
  Column,
  Interval,
  Profile,
  Reason,
  TriggerColumn,
  TriggerFigures,
  UpliftColumn,
  UpliftFigures,
} from "../../core/measurement.ts";
import type { Spending } from "../../core/model.ts";
import type { CriterionRow } from "../../core/on-suite.ts";
import { CONTROL_FAILED } from "../../core/outcome.ts";
import { criterionRows } from "../../score/criteria.ts";
import { knownMean } from "../../score/figures.ts";
import { type Reach, type SuiteFigures, suiteFigures } from "../../score/on-suite.ts";
import { answersOf, type Side } from "../../score/scores.ts";
import { runOutcomes, type TriggerMiss, triggerMisses } from "../../score/votes.ts";

/** The reasons for a missing figure that mean that the skill, as it is, cannot be run. */
export const UNUSABLE = new Set([
  "unloadable",
  "suite-unreadable",
  "skill-unreadable",
  "skill-too-large",
  "tool-unavailable",
  "unknown-tool",
  "unsafe-input",
  "unsafe-hook",
  "needs-shell",
]);

interface ColumnFacts {
  runs: number;
  /** Cut down to fewer runs, tasks or prompts: it counts towards no tier. */
  partial: boolean;
  /** Read from a current measurement instead of being run. */
  reused: boolean;
  measured_at: string;
  warnings: string[];
}

export interface TriggerReport extends TriggerFigures, ColumnFacts {
  misses: TriggerMiss[];
}

export interface UpliftReport extends UpliftFigures, ColumnFacts {
  decided_by: UpliftColumn["decided_by"];
  lost: { task_id: string; prompt: string; reason: string }[];
  /** The tasks that told the arms apart in no run. */
  undiscriminating: string[];
  /** Under the pairwise judge, where `criteria` is `null`: the same rows for the tasks' checks. */
  checks?: CriterionRow[];
  /** The skill's reference files that no tool call named; `null` where the trials have no transcripts. */
  unopened_files: string[] | null;
}

/** Means for one answer; `null` unless every answer recorded it. */
export type Effort = Record<Side, { turns: number | null; seconds: number | null }>;

/** What an edit was, in a comparison with another version. */
export interface Edit {
  /** The old version's, under `--against git:REF`. */
  commit: string | null;
  /** A unified diff from the old version to the new, of the skill file and the other files. */
  diff: string;
  /** Both arms were given the same body and files. */
  body_unchanged: boolean;
}

/** The trigger prompts that only the old version got right, and those that only the new one does. */
export type TriggerChanges = Record<"broken" | "fixed", TriggerMiss[]>;

/** `cost_usd` is that of a mean answer at today's list price or the one given, with no cache discount; `null` with no known price. */
export type PricedArm = ArmFigures & { cost_usd: number | null };

/** The failures that show a judge to be unfit, as opposed to out of reach. */
export const UNFIT = new Set([CONTROL_FAILED, "judge-inconsistent", "no-verdict"]);

export interface BenchError {
  column: Column;
  stage: "plan" | "draft" | "control" | "trigger" | "answer" | "judge";
  code: string;
  message: string;
  /** How many trials ended this way. */
  count: number;
  /** The prompts of those trials, unless the error stopped the model. */
  prompts?: string[];
}

export interface SkillReport extends SuiteFigures {
  id: string;
  /** `null` for a skill that does not load. */
  name: string | null;
  skill_score: number | null;
  skill_score_interval: Interval | null;
  context_tokens: number | null;
  efficiency: number | null;
  trigger: TriggerReport | null;
  uplift: (UpliftReport & { with_skill: PricedArm; baseline: PricedArm }) | null;
  /** Against an earlier version: its trigger F1 among the same rivals, and what the edit added to it. */
  trigger_before: TriggerFigures | null;
  trigger_change: number | null;
  /** Against an earlier version: its `context_tokens`. */
  context_tokens_before: number | null;
  edit: Edit | null;
  trigger_changes: TriggerChanges | null;
  effort: Effort | null;
  /** Whether either column is. */
  partial: boolean;
  unmeasured: Record<string, Reason>;
  caveats: Caveat[];
  errors: BenchError[];
  warnings: string[];
}

/** From "every run agrees" to "none does". Tool use and retries come on top. */
export interface Range {
  least: number;
  most: number;
}

export interface Plan {
  calls: Range;
  /** Estimates, which take the length of replies not yet written from `assumed_answer_tokens`. */
  input_tokens: Range;
  output_tokens: Range;
  assumed_answer_tokens: number;
  cost_usd: Range | null;
  unmeasured: { cost_usd?: Reason };
  /** The part of the above that writes suites; `null` if none is left to write. */
  drafting: Drafting | null;
  /** How many of the skills that need calls a cap is expected to cover; `null` with no cap. */
  within_cap: Range | null;
  skills: SkillPlan[];
}

export interface Drafting {
  suites: number;
  calls: Range;
  cost_usd: Range | null;
  /** The size taken for a suite that is not written yet. `prompts` is for each side. */
  assumed: { tasks: number; prompts: number; task_tokens: number; prompt_tokens: number };
}

export interface SkillPlan {
  id: string;
  calls: Range;
  cost_usd: Range | null;
  /** Its suite is still to be drafted, which `calls` and `cost_usd` include. */
  to_draft: boolean;
  /** What the suite can show; `null` for a skill whose uplift is not part of the run. */
  power: {
    tasks: number;
    tie_rate: number;
    tie_rate_measured: boolean;
    /** The smallest true uplift that gets the verdict `helps` with 80% power; `null` if none would. */
    detectable_uplift: number | null;
    effect: number;
    tasks_needed: number | null;
  } | null;
  /** The verdicts that the best possible result would get; `null` when `power` is. */
  reach: Reach | null;
}

export interface GateReport {
  status: "passed" | "failed" | "incomplete";
  skills: { id: string; status: GateReport["status"]; findings: string[]; detectable_regression: number | null }[];
}

export interface BenchReport extends Spending {
  schema_version: 1;
  /** `incomplete`: an error left a column without a figure. `planned`: a dry run. */
  status: "complete" | "incomplete" | "interrupted" | "planned";
  profile: Profile;
  /** What the skill was compared with. Anything but `none` is a comparison, which writes no measurement. */
  against: string;
  /** The file that `--suite` named. Such a run writes no measurement either. */
  suite?: string;
  skills: SkillReport[];
  /** The skills that a cap left unstarted, by id. */
  not_reached: string[];
  plan: Plan;
  gate: GateReport | null;
}

function factsOf(
  { runs, partial, measured_at, warnings = [] }: TriggerColumn | UpliftColumn,
  reused: boolean,
): ColumnFacts {
  return { runs, partial, reused, measured_at, warnings };
}

export function triggerReport(column: TriggerColumn, reused: boolean): TriggerReport {
  return { ...column.figures, ...factsOf(column, reused), misses: triggerMisses(column) };
}

export function upliftReport(column: UpliftColumn, reused: boolean): UpliftReport {
  const { tasks, decided_by } = column;
  const lost = tasks
    .map((task, at) => ({ ...task, id: task.id ?? String(at + 1) }))
    .filter((task) => task.outcome === "loss")
    .map((task) => {
      const { id: task_id, prompt, runs, checks } = task;
      if (decided_by === "criteria") {
        const rows = criterionRows([task]).filter(
          ({ with_skill: a, baseline: b }) => a.passed * b.runs < b.passed * a.runs,
        );
        return {
          task_id,
          prompt,
          reason: `The other arm more often passed: ${rows.map(({ text }) => text).join("; ")}`,
        };
      }
      const run = runs.find((candidate) => runOutcomes(candidate, decided_by).join() === "loss");
      const missed = checks.filter((_, index) => run?.baseline.checks[index] && !run.with_skill.checks[index]);
      // The first order is quoted, in which the skill's answer is A.
      return {
        task_id,
        prompt,
        reason:
          decided_by === "judge"
            ? (run?.verdicts[0]?.reasoning ?? "")
            : `Only the other arm passed: ${missed.join("; ")}`,
      };
    });
  const undiscriminating = tasks
    .filter(
      ({ runs, outcome }) => outcome === "tie" && runs.every((run) => runOutcomes(run, decided_by).join() === "tie"),
    )
    .map(({ prompt }) => prompt);
  return {
    ...column.figures,
    ...factsOf(column, reused),
    ...{ decided_by, lost, undiscriminating },
    ...(decided_by === "judge" && { checks: criterionRows(tasks) }),
    unopened_files: column.unopened_files ?? null,
  };
}

export function effortOf({ tasks }: Pick<UpliftColumn, "tasks">): Effort {
  const of = (side: Side): Effort[Side] => {
    const answers = tasks.flatMap((task) => answersOf(task, side));
    const meanOf = (key: "turns" | "seconds"): number | null => knownMean(answers.map((answer) => answer[key] ?? null));
    return { turns: meanOf("turns"), seconds: meanOf("seconds") };
  };
  return { with_skill: of("with_skill"), baseline: of("baseline") };
}

/** All that a skill's report takes from its uplift column, so that the evidence need not be kept. */
export type UpliftFindings = UpliftReport & { suite: SuiteFigures; effort: Effort };

export function upliftFindings(column: UpliftColumn, reused: boolean, margin?: number): UpliftFindings {
  return { ...upliftReport(column, reused), suite: suiteFigures(column, margin), effort: effortOf(column) };
}
