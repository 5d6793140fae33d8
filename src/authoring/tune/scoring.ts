import type { PromptEvidence, TriggerFigures } from "../../core/measurement.ts";
import { type Outcome, succeed } from "../../core/outcome.ts";
import type { AgentSkill, TriggerPrompt } from "../../core/skill.ts";
import type { ListedSkill } from "../../core/trial.ts";
import type { Executor } from "../../engine/executor.ts";
import { summarise } from "../../experiments/failures.ts";
import { triggerExperiment } from "../../experiments/trigger.ts";
import type { Library } from "../../library/library.ts";
import { listed } from "../../library/listing.ts";
import { exactF1, triggerFigures } from "../../score/figures.ts";
import { promptFired } from "../../score/votes.ts";
import { signTest } from "../../stats/binomial.ts";
import { round1 } from "../../stats/round.ts";

/** Who performs the trigger trials, and how often each prompt is run. */
export interface Tester {
  executor: Executor;
  runs: number;
  /** Added to each run's number, to draw the same trials again. */
  runOffset?: number;
}

/** A skill in its library, as both would be with one description or another. */
export interface Version {
  library: Library;
  skill: AgentSkill;
}

export interface Score {
  evidence: PromptEvidence[];
  figures: TriggerFigures;
}

/** The suite's prompts under the original description and under the winner. */
export interface Comparison {
  before: TriggerFigures;
  after: TriggerFigures;
  /** In points of F1. */
  change: number;
  /** The prompts that only the winner gets right, and those that only the original does. */
  fixed: string[];
  broken: string[];
  p_value: number;
  verdict: "better" | "worse" | "within-noise";
}

export function withDescription({ library, skill }: Version, description: string): Version {
  const edited = { ...skill, description, listing: description + skill.listing.slice(skill.description.length) };
  return {
    skill: edited,
    library: { ...library, skills: library.skills.map((each) => (each === skill ? edited : each)) },
  };
}

/** Runs each prompt until its result is settled. It fails with the error that left one open. */
export async function runPrompts(
  { executor, runs, runOffset }: Tester,
  prompts: TriggerPrompt[],
  skill: AgentSkill,
  rivals: ListedSkill[],
): Promise<Outcome<PromptEvidence[]>> {
  const design = { prompts, target: listed(skill), rivals, runs, runOffset, allRuns: false };
  const { prompts: evidence, failures } = await executor.run(triggerExperiment(design));
  const failure = failures.find(({ fatal }) => fatal) ?? failures[0];
  const open = evidence.some((item) => promptFired(item.runs, runs) === undefined);
  return open && failure
    ? { ok: false, failure: { ...failure, message: summarise(failure, failures).message } }
    : succeed(evidence);
}

export async function score(...args: Parameters<typeof runPrompts>): Promise<Outcome<Score>> {
  const evidence = await runPrompts(...args);
  if (!evidence.ok) return evidence;
  const figures = triggerFigures(evidence.value, args[0].runs);
  return figures.ok ? succeed({ evidence: evidence.value, figures: figures.value }) : figures;
}

/** McNemar's exact test: the sign test on the prompts whose result changed. */
export function compare(before: Score, after: Score, runs: number): Comparison {
  const rightIn = ({ evidence }: Score): boolean[] =>
    evidence.map((item) => promptFired(item.runs, runs) === item.should_trigger);
  const only = (right: boolean[], other: boolean[]): string[] =>
    before.evidence.filter((_, index) => right[index] && !other[index]).map(({ prompt }) => prompt);
  const [was, is] = [rightIn(before), rightIn(after)];
  const [fixed, broken] = [only(is, was), only(was, is)];
  const p = signTest(fixed.length, broken.length);
  const change = exactF1(after.figures) - exactF1(before.figures);
  // F1 weighs the two kinds of prompt unequally, so it can move against the count of right answers.
  const shown = p <= 0.05 && Math.sign(change) === Math.sign(fixed.length - broken.length);
  return {
    before: before.figures,
    after: after.figures,
    change: round1(change),
    fixed,
    broken,
    p_value: Number(p.toPrecision(3)),
    verdict: shown ? (change > 0 ? "better" : "worse") : "within-noise",
  };
}
