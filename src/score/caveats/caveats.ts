// Caveats are derived, like figures: the list in a measurement file is a copy for its readers, and is never read back.

import type { Caveat, Column, Measurement, UpliftColumn } from "../../core/measurement.ts";
import { IMPORTED_RUNNER } from "../../core/profile.ts";
import type { AgentSkill, SkillContent } from "../../core/skill.ts";
import { plural } from "../../core/text.ts";
import { currentFigures, type MeasurementSummary } from "../columns.ts";
import { distinct } from "../distinct.ts";
import { SUITE_CUT } from "../tasks.ts";
import { findAnswerKeys } from "./answer-key.ts";
import { answerReasons, type Compared } from "./answers.ts";
import { type CaveatReasons, caveatsFrom, WARNINGS, WITHOUT_SCRIPTS } from "./kinds.ts";
import { informedSuite, leftOut, similarTasks, unreadInputs } from "./suite.ts";

/** A skill as it is today. */
export interface Subject {
  skill: AgentSkill;
  content: SkillContent;
}

type Columns<M extends MeasurementSummary> = Pick<M, "profile" | Column> & Partial<Pick<M, "unmeasured">>;

/** The longer answer "nearly always" wins from this share of at least this many decided runs. */
const LENGTH_BIAS = { share: 0.9, runs: 6 };

/** The caveats of the columns given. `chance` belongs to a ranking, and is not among them. */
export function caveatsOf(subject: Subject, columns: Columns<Measurement>): Caveat[] {
  return summaryCaveats(subject, columns, columns.uplift ? answerReasons(columns.uplift) : {});
}

/** The same for a summary, whose answers were looked at before they were dropped. */
export function summaryCaveats(
  subject: Subject,
  columns: Columns<MeasurementSummary>,
  ofAnswers: CaveatReasons,
): Caveat[] {
  const { profile, trigger, uplift } = columns;
  const repeated = [...repeats(uplift, "Uplift", "tasks"), ...repeats(trigger, "Trigger F1", "prompts")];
  if (repeated.length > 0) repeated.push("The last result is shown, and measuring until one is good flatters it.");
  const reason = uplift ? undefined : columns.unmeasured?.uplift;
  const cut = reason?.code === SUITE_CUT ? [reason.message] : [];
  return caveatsFrom(
    { repeated, "suite-cut": cut },
    ...(uplift ? [upliftReasons(subject, uplift, profile.runner), ofAnswers] : []),
  );
}

/** The caveats of several comparisons on one suite, as in an ablation. */
export function comparisonCaveats(subject: Subject, runner: string, comparisons: Compared[]): Caveat[] {
  return caveatsFrom(
    ...comparisons.slice(0, 1).map((first) => upliftReasons(subject, first, runner)),
    ...comparisons.map(answerReasons),
  );
}

/** The measurement without the columns that give no figure for the skill as it is. */
export function currentColumns<M extends MeasurementSummary>({ skill, content }: Subject, measurement: M): Columns<M> {
  const current = <C extends Column>(column: C): M[C] | null =>
    currentFigures(column, skill, content, measurement).figures ? measurement[column] : null;
  const { profile, unmeasured } = measurement;
  return { profile, unmeasured, trigger: current("trigger"), uplift: current("uplift") } as Columns<M>;
}

function upliftReasons(
  { skill, content }: Subject,
  column: Pick<NonNullable<MeasurementSummary["uplift"]>, (keyof Compared & keyof UpliftColumn) | "warnings">,
  runner: string,
): CaveatReasons {
  const imported = runner === IMPORTED_RUNNER;
  const measured = new Set(column.tasks.map(({ prompt }) => prompt));
  const own = distinct(skill).tasks.filter(({ prompt }) => measured.has(prompt));
  const tasks = imported ? column.tasks : own;
  const { longer_won: won, decided_runs: runs } = column.figures;
  const favoursLength = column.decided_by === "judge" && runs >= LENGTH_BIAS.runs && won >= LENGTH_BIAS.share * runs;
  const common: CaveatReasons = {
    "answer-key": [
      ...(column.warnings ?? []).filter((warning) => WARNINGS["answer-key"].test(warning)),
      ...findAnswerKeys(skill, content, tasks).map(({ message }) => message),
    ],
    "length-bias": favoursLength
      ? [
          `The longer answer won ${won} of ${plural(runs, "decided run")}. The judge may be rewarding length: \`skillgauge audit\` measures that.`,
        ]
      : [],
    "similar-tasks": similarTasks(tasks),
  };
  if (imported)
    return { ...common, imported: ["Another tool ran these trials, and skillgauge cannot tell how fairly."] };
  return {
    ...common,
    "suite-cut": leftOut(skill, column, runner),
    "informed-suite": informedSuite(skill),
    "unread-input": unreadInputs(own, column, runner),
    "without-scripts": content.hasScripts && !column.shell ? [WITHOUT_SCRIPTS] : [],
  };
}

function repeats(column: MeasurementSummary[Column], figure: string, items: string): string[] {
  const count = column?.suite_attempts ?? column?.attempts ?? 1;
  return count > 1 ? [`${figure} was measured ${count} times on these ${items}.`] : [];
}
