import type {
  AnswerEvidence,
  ArmFigures,
  Measurement,
  PromptEvidence,
  RunEvidence,
  TriggerFigures,
  UpliftFigures,
} from "../core/measurement.ts";
import { fail, type Outcome, succeed } from "../core/outcome.ts";
import { codePoints } from "../core/text.ts";
import { signTest } from "../stats/binomial.ts";
import { f1Interval } from "../stats/intervals.ts";
import { round1, roundBounds } from "../stats/round.ts";
import { upliftInterval, upliftVerdict, winRate } from "../stats/uplift.ts";
import { answersOf, mean, type Side, type TaskRuns } from "./scores.ts";
import { type Decider, isSplit, OBSERVED_RUNS, promptFired, runOutcomes, taskOutcome } from "./votes.ts";

/** The code of figures that a missing run leaves undecided. */
export const OPEN = "open";

type Confusion = Pick<TriggerFigures, "true_positives" | "false_positives" | "false_negatives">;

/** Unrounded, from 0 to 100. */
export function exactF1({ true_positives: hits, false_positives, false_negatives }: Confusion): number {
  return (200 * hits) / (2 * hits + false_positives + false_negatives);
}

export function triggerFigures(prompts: PromptEvidence[], runs: number): Outcome<TriggerFigures> {
  const results = prompts.map((prompt) => ({ wanted: prompt.should_trigger, fired: promptFired(prompt.runs, runs) }));
  if (results.some(({ fired }) => fired === undefined)) return fail(OPEN, "A prompt has too few runs to settle it.");
  const count = (wanted: boolean, fired: boolean): number =>
    results.filter((result) => result.wanted === wanted && result.fired === fired).length;
  const counts = {
    true_positives: count(true, true),
    false_positives: count(false, true),
    false_negatives: count(true, false),
    true_negatives: count(false, false),
  };
  const { true_positives: hits, false_positives: stray, false_negatives: missed } = counts;
  if (hits + missed === 0 || hits + missed === prompts.length)
    return fail("no-prompts", "F1 needs prompts of both kinds.");
  return succeed({
    f1: round1(exactF1(counts)),
    precision: hits + stray === 0 ? null : round1((100 * hits) / (hits + stray)),
    recall: round1((100 * hits) / (hits + missed)),
    interval: roundBounds(f1Interval(hits, stray + missed), 100),
    ...counts,
  });
}

interface UpliftRules {
  runs: number;
  decider: Decider;
  /** Both arms are the same skill, so a judge may fairly fall back on position. */
  sameArms?: boolean;
}

export function upliftFigures(tasks: TaskRuns[], { runs, decider, sameArms }: UpliftRules): Outcome<UpliftFigures> {
  const observed = tasks.flatMap((task) =>
    decider === "criteria"
      ? task.runs
      : Array.from({ length: Math.min(OBSERVED_RUNS, runs) }, (_, index) => task.runs[index]),
  );
  const splitStates = decider === "judge" ? observed.map(isSplit) : [];
  const splits = splitStates.filter((split) => split === true).length;
  const possibleSplits = splitStates.filter((split) => split !== false).length;
  if (!sameArms && splits > observed.length / 2) {
    return fail(
      "judge-inconsistent",
      `The judge picked the same position in both orders in ${splits} of ${observed.length} runs, so it is reading position, not quality. Name a stronger --judge: the answers are stored and will be reused.`,
    );
  }
  const outcomes = tasks.map((task) => taskOutcome(task, runs, decider));
  if (tasks.length === 0 || outcomes.includes(undefined) || (!sameArms && possibleSplits > observed.length / 2)) {
    return fail(OPEN, "A task has too few runs to settle it.");
  }
  const count = (wanted: string): number => outcomes.filter((outcome) => outcome === wanted).length;
  const tally = { wins: count("win"), ties: count("tie"), losses: count("loss") };
  const answered = observed.filter((run) => run !== null && run !== undefined);
  const longerWins = answered.map((run) => longerWon(run, decider)).filter((won) => won !== undefined);
  const arm = (side: Side): ArmFigures =>
    armFigures([...answered.map((run) => run[side]), ...tasks.flatMap(({ unpaired }) => unpaired?.[side] ?? [])]);
  return succeed({
    win_rate: round1(winRate(tally)),
    interval: roundBounds(upliftInterval(tally)),
    verdict: upliftVerdict(tally),
    p_value: Number(signTest(tally.wins, tally.losses).toPrecision(3)),
    ...tally,
    compared_runs: answered.length,
    splits,
    decided_runs: longerWins.length,
    longer_won: longerWins.filter(Boolean).length,
    with_skill: arm("with_skill"),
    baseline: arm("baseline"),
  });
}

/** Of an answer's text and files, as it was given. */
export function lengthOf({ text, files, uncut_characters: uncut }: AnswerEvidence): number {
  return uncut ?? files.reduce((sum, file) => sum + codePoints(file.text ?? ""), codePoints(text));
}

function longerWon(run: RunEvidence, decider: Decider): boolean | undefined {
  const [outcome, ...others] = runOutcomes(run, decider);
  if (run.with_skill.unrecorded || run.baseline.unrecorded) return undefined;
  const lead = lengthOf(run.with_skill) - lengthOf(run.baseline);
  return outcome === "tie" || others.length > 0 || lead === 0 ? undefined : (outcome === "win") === lead > 0;
}

export function knownMean(values: (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length === 0 || known.length < values.length ? null : round1(mean(known));
}

function armFigures(answers: AnswerEvidence[]): ArmFigures {
  return {
    characters: knownMean(answers.map((answer) => (answer.unrecorded ? null : lengthOf(answer)))),
    input_tokens: knownMean(answers.map(({ tokens }) => tokens.input)),
    output_tokens: knownMean(answers.map(({ tokens }) => tokens.output)),
    checks_passed: knownMean(answers.flatMap(({ checks }) => checks.map((passed) => (passed ? 100 : 0)))),
  };
}

/** Each figure of a measurement that does not follow from its own evidence, in words. A newer figure may be absent. */
export function unsupportedFigures({ trigger, uplift }: Measurement): string[] {
  const compare = (column: string, stated: object, derived: Outcome<object>): string[] => {
    if (!derived.ok) return [`${column} has figures, but its evidence gives none: ${derived.failure.message}`];
    const statedValues = new Map(Object.entries(stated).map(([key, value]) => [key, JSON.stringify(value)]));
    return Object.entries(derived.value)
      .filter(([key, value]) => statedValues.has(key) && statedValues.get(key) !== JSON.stringify(value))
      .map(
        ([key, value]) =>
          `${column}.${key} is ${statedValues.get(key)}, but the evidence gives ${JSON.stringify(value)}.`,
      );
  };
  const problems = trigger ? compare("trigger", trigger.figures, triggerFigures(trigger.prompts, trigger.runs)) : [];
  if (!uplift) return problems;
  const { runs, decided_by: decider, tasks } = uplift;
  return [
    ...problems,
    ...compare("uplift", uplift.figures, upliftFigures(tasks, { runs, decider })),
    ...borrowedAnswers(tasks),
    ...tasks.flatMap((task, index) =>
      taskOutcome(task, runs, decider) === task.outcome
        ? []
        : [`uplift task ${index + 1} is called a ${task.outcome}, which its runs do not give.`],
    ),
  ];
}

/** A trial's digest covers its task and its run, so none can occur twice. */
function borrowedAnswers(tasks: TaskRuns[]): string[] {
  const owners = new Map<string, number>();
  return tasks.flatMap((task, index) => {
    const borrowed = answersOf(task, "with_skill").flatMap(({ trial }) => {
      if (trial === undefined) return [];
      const owner = owners.get(trial);
      owners.set(trial, owner ?? index);
      return owner === undefined ? [] : [`uplift task ${index + 1} repeats an answer of task ${owner + 1}.`];
    });
    return borrowed.slice(0, 1);
  });
}
