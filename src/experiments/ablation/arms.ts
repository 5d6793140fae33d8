import type { TaskEvidence } from "../../core/measurement.ts";
import { type Failure, fail, type Outcome, succeed } from "../../core/outcome.ts";
import type { Task } from "../../core/skill.ts";
import type { ArmSkill } from "../../core/trial.ts";
import { answersOf, SIDES, scoreOf } from "../../score/scores.ts";
import { type Difference, scoredDifference } from "../../stats/on-suite.ts";
import type { Grading } from "../grading.ts";
import { type Arm, type UpliftEstimate, type UpliftExperiment, upliftExperiment } from "../uplift.ts";
import { without } from "./cut.ts";
import type { Group } from "./groups.ts";
import type { Part } from "./parts.ts";

/** What is ablated, and how. */
export interface Design extends Grading {
  full: ArmSkill;
  groups: Group[];
  tasks: Task[];
  runs: number;
  margin: number;
}

/** One arm for each cut. The first is compared with each of the others. */
function experimentOn({ full, tasks, graders, decider, runs }: Design, cuts: Part[][]): UpliftExperiment {
  const arms = cuts.map((cut, at): Arm => ({ id: String(at), skill: cut.length > 0 ? without(full, cut) : full }));
  return upliftExperiment({ tasks, graders, decider, runs, allRuns: true, arms: arms as [Arm, Arm, ...Arm[]] });
}

/** The full skill against each single removal. Its own trials are those of `bench`, so the store shares them. */
export function removalsExperiment(design: Design): UpliftExperiment {
  return experimentOn(design, [[], ...design.groups]);
}

/** Runs are numbered after those that chose the cut, so that neither an answer nor a grade of theirs is used again. */
export function freshExperiment(design: Design, cuts: Part[][]): UpliftExperiment {
  const experiment = experimentOn(design, cuts);
  return { ...experiment, run: (task, number, context) => experiment.run(task, design.runs + number, context) };
}

export interface Lead extends Difference {
  tasks: TaskEvidence[];
}

/** One failure for each code, those that ended the run first. */
export function failuresOf({ failures: { answer, judge } }: UpliftEstimate): Failure[] {
  const all = [...answer, ...judge].sort((a, b) => Number(b.fatal ?? false) - Number(a.fatal ?? false));
  return all.filter(({ code }, at) => all.findIndex((other) => other.code === code) === at);
}

/** The first arm's lead over each of the others. Any missing run could change a mean, so it leaves that lead open. */
export function leadsOf(estimate: UpliftEstimate): Outcome<Lead>[] {
  const [cause] = failuresOf(estimate);
  const answers = estimate.comparisons.flatMap(({ tasks }) =>
    tasks.flatMap((task) => SIDES.flatMap((side) => answersOf(task, side))),
  );
  const silent = answers.every(({ text, files }) => text.trim() === "" && files.length === 0);
  return estimate.comparisons.map(({ tasks, figures }) => {
    if (!figures.ok) return { ok: false, failure: cause ?? figures.failure };
    if (silent) return fail("empty-answers", "Every answer in every arm was empty. Check the model and its server.");
    const lead = scoredDifference(
      tasks.map((task) => [answersOf(task, "with_skill").map(scoreOf), answersOf(task, "baseline").map(scoreOf)]),
    );
    return succeed({ ...lead, tasks });
  });
}
