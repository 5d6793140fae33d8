import { digestOf } from "../core/digest.ts";
import type { RunEvidence, TaskEvidence, UpliftFigures } from "../core/measurement.ts";
import { type Failure, failuresIn, type Outcome, succeed } from "../core/outcome.ts";
import type { Task } from "../core/skill.ts";
import type { ArmSkill, Scenario, TrialRecord } from "../core/trial.ts";
import { type Experiment, JUDGE, type Repeats, type RunContext, untilSettled } from "../engine/experiment.ts";
import { unopenedFiles } from "../graders/actions.ts";
import { inspectedChecks } from "../graders/checks.ts";
import type { Grader } from "../graders/grader.ts";
import { recordOf } from "../graders/record.ts";
import { describeCheck } from "../library/suites/checks.ts";
import { upliftFigures } from "../score/figures.ts";
import { instructionsDigest } from "../score/staleness.ts";
import { type Decider, OBSERVED_RUNS, taskOutcome } from "../score/votes.ts";
import { BUILTIN_TOOLS } from "../tools/builtins.ts";
import { onPrompt } from "./failures.ts";
import { deciderOf, type GradedRun, gradeRun } from "./grading.ts";

export interface Arm {
  id: string;
  skill: ArmSkill | null;
  /** It holds the same skill as the first arm, so its runs are numbered after that one's to be draws of their own. */
  redraw?: boolean;
}

export interface UpliftDesign extends Repeats {
  tasks: Task[];
  /** The first is compared with each of the others. */
  arms: [Arm, Arm, ...Arm[]];
  graders: Grader[];
  /** By default, the one that the graders imply. */
  decider?: Decider;
  /** A run's answers where they are on file already, given each arm's trial digest. They are graded, not asked for. */
  recorded?(task: Task, run: number, trials: string[]): Omit<TrialRecord, "arm">[] | undefined;
}

interface Run extends GradedRun {
  answers: Outcome<TrialRecord>[];
  recorded: boolean;
}

export interface Comparison {
  tasks: TaskEvidence[];
  figures: Outcome<UpliftFigures>;
}

export interface UpliftEstimate {
  /** The first arm against each of the others, in their order. */
  comparisons: [Comparison, ...Comparison[]];
  failures: { answer: Failure[]; judge: Failure[] };
  warnings: string[];
  /** The reference files of the first arm's skill that none of its trials opened, if they all have transcripts. */
  unopened: string[] | undefined;
  /** How many answers came from `recorded`. */
  recorded: number;
}

export type UpliftExperiment = Experiment<Task, Run, UpliftEstimate>;

/** Each arm answers each task, and the graders grade the records. */
export function upliftExperiment(design: UpliftDesign): UpliftExperiment {
  const { tasks, arms, graders, runs, allRuns, decider = deciderOf(graders) } = design;
  const [, ...others] = arms;
  const skillNames = arms.flatMap(({ skill }) => skill?.name ?? []);
  const skillFiles = new Map(arms.map(({ id, skill }) => [id, skill?.files.map(({ path }) => path) ?? []]));
  const instructions = arms.map(({ skill }) => skill && instructionsDigest(skill));
  const evidenceOf = (seen: (Run | undefined)[], { id }: Arm): (RunEvidence | null)[] =>
    seen.map((run) => run?.against.get(id) ?? null);

  async function run(task: Task, number: number, { perform, model }: RunContext): Promise<Run> {
    const scenario = scenarioOf(task, model(JUDGE).id);
    const given = digestOf(scenario);
    const trials = arms.map((arm, at) => {
      const draw = arm.redraw ? runs + number : number;
      return { arm, draw, digest: digestOf([given, instructions[at], draw]) };
    });
    const onFile = design.recorded?.(
      task,
      number,
      trials.map(({ digest }) => digest),
    );
    const answers = await Promise.all(
      trials.map(async ({ arm, draw, digest }, at): Promise<Outcome<TrialRecord>> => {
        if (onFile?.[at]) return succeed({ arm: arm.id, trial: digest, ...onFile[at] });
        const outcome = await perform({ kind: "answer", run: draw, ...scenario, skill: arm.skill });
        return outcome.ok ? succeed(await recordOf(arm.id, digest, outcome.value)) : outcome;
      }),
    );
    const [tested, ...rest] = answers;
    const baselines = rest.flatMap((answer) => (answer.ok ? [answer.value] : []));
    const graded: GradedRun =
      tested?.ok && baselines.length > 0
        ? await gradeRun(task, [tested.value, ...baselines], graders, {
            judge: model(JUDGE),
            run: number,
            allRuns,
            skillNames,
            skillFiles,
          })
        : { against: new Map(), failures: [] };
    return { ...graded, answers, recorded: onFile !== undefined };
  }

  return {
    items: tasks,
    steps: [
      ...arms.map(() => "answer" as const),
      ...(graders.some(({ control }) => control) ? arms.map(() => "call" as const) : []),
    ],
    next: untilSettled<Run>({ runs, allRuns: allRuns || decider === "criteria" }, OBSERVED_RUNS, (seen) =>
      others.every((arm) => taskOutcome({ runs: evidenceOf(seen, arm) }, runs, decider) !== undefined),
    ),
    run,
    estimate(results) {
      const all = results.flatMap((result) => result.runs);
      const answers = all.flatMap((each) => each.answers);
      const failuresOf = (read: (each: Run) => Failure[]): Failure[] =>
        results.flatMap(({ item, runs: seen }) => onPrompt(item.prompt, seen.flatMap(read)));
      const compare = (arm: Arm): Comparison => {
        const evidence = results.map(({ item, runs: seen }, at): TaskEvidence => {
          const compared = evidenceOf(seen, arm);
          // A task that errors leave open is called a tie, but then there are no figures and no measurement.
          const outcome = taskOutcome({ runs: compared }, runs, decider) ?? "tie";
          return {
            ...(item.id !== undefined && item.id !== String(at + 1) && { id: item.id }),
            prompt: item.prompt,
            criteria: item.criteria,
            checks: item.checks.map(describeCheck),
            outcome,
            runs: compared,
          };
        });
        return { tasks: evidence, figures: upliftFigures(evidence, { runs, decider, sameArms: arm.redraw }) };
      };
      return {
        comparisons: [compare(arms[1]), ...arms.slice(2).map(compare)],
        failures: {
          answer: failuresOf((each) => failuresIn(each.answers)),
          judge: failuresOf((each) => each.failures),
        },
        warnings: answers.flatMap((answer) => (answer.ok && answer.value.warnings) || []),
        unopened: unopenedFiles(
          skillFiles.get(arms[0].id) ?? [],
          all.flatMap(({ answers: [tested] }) => (tested?.ok ? tested.value : [])),
        ),
        recorded: all.filter(({ recorded }) => recorded).length * arms.length,
      };
    },
  };
}

/** `player` is the id of the model that plays the task's user. */
function scenarioOf(task: Task, player: string): Scenario {
  const { prompt, files, tools, setup, replies, user, maxTurns, mocks, hiddenFiles = [] } = task;
  // A new weight must not make it another trial.
  const checks = inspectedChecks(task).map(({ weight: _, ...check }) => check);
  return {
    prompt,
    files,
    tools: tools ?? [...BUILTIN_TOOLS],
    ...(setup && { setup }),
    ...(replies && { replies }),
    ...(user !== undefined && { user: { brief: user, model: player } }),
    ...(maxTurns !== undefined && { maxTurns }),
    ...(mocks && { mocks }),
    ...(checks.length > 0 && { inspection: { checks, hiddenFiles } }),
  };
}
