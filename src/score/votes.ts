import type { PromptEvidence, RunEvidence, TaskOutcome, TriggerColumn, UpliftColumn } from "../core/measurement.ts";
import { answersOf, mean, scoreOf, type TaskRuns } from "./scores.ts";

// A missing run or verdict, whether skipped or failed, could have gone any way. A result stands only when no way
// would change it: that one rule decides both which calls to skip and which errors matter.

export type Decider = UpliftColumn["decided_by"];

const ANY: TaskOutcome[] = ["win", "tie", "loss"];

/** The runs of each task that are never skipped, and from which the judge's consistency is read. */
export const OBSERVED_RUNS = 2;

/**
 * How many of a task's first runs count towards `on_suite`. Whether a later run is made depends on the earlier ones,
 * which would bias any test that counted it. Criteria skip no run.
 */
export function countedRuns(runs: number, decider: Decider): number {
  return decider === "criteria" ? runs : Math.min(runs, Math.max(OBSERVED_RUNS, Math.ceil(runs / 2)));
}

/** Whether the prompt fired in more than half of `runs` runs; `undefined` while that is open. */
export function promptFired(seen: PromptEvidence["runs"], runs: number): boolean | undefined {
  const fired = seen.filter((run) => run?.fired === true).length;
  const quiet = seen.filter((run) => run?.fired === false).length;
  if (fired > runs / 2) return true;
  return runs - quiet > runs / 2 ? undefined : false;
}

/** A prompt that went the wrong way, and the rivals that fired on it. */
export interface TriggerMiss {
  prompt: string;
  should_trigger: boolean;
  rivals: string[];
}

export function triggerMisses(column: Pick<TriggerColumn, "prompts" | "runs">): TriggerMiss[] {
  return column.prompts
    .filter((prompt) => promptFired(prompt.runs, column.runs) !== prompt.should_trigger)
    .map(({ prompt, should_trigger, runs }) => ({
      prompt,
      should_trigger,
      rivals: [...new Set(runs.flatMap((run) => run?.rivals ?? []))],
    }));
}

/** Equal means of different scores can differ by a rounding error. */
function outcomeOf(lead: number): TaskOutcome {
  return Math.abs(lead) < 1e-9 ? "tie" : lead > 0 ? "win" : "loss";
}

/** The outcomes that a run may have, given what is known of it. */
export function runOutcomes(run: RunEvidence | null | undefined, decider: Decider): TaskOutcome[] {
  if (!run) return ANY;
  if (decider !== "judge") return [outcomeOf(scoreOf(run.with_skill) - scoreOf(run.baseline))];
  if (run.identical) return ["tie"];
  const [first, second] = [run.verdicts[0]?.winner, run.verdicts[1]?.winner];
  const outcomes: TaskOutcome[] = [];
  if ((first ?? "A") === "A" && (second ?? "B") === "B") outcomes.push("win");
  if ((first ?? "B") === "B" && (second ?? "A") === "A") outcomes.push("loss");
  if (!first || !second || outcomes.length === 0) outcomes.push("tie");
  return outcomes;
}

/**
 * The outcome of more than half of `runs` runs, else a tie; `undefined` while that is open. Criteria decide by the
 * arms' mean scores instead, which any missing run could change.
 */
export function taskOutcome(task: TaskRuns, runs: number, decider: Decider): TaskOutcome | undefined {
  if (decider === "criteria") {
    const lead = mean(answersOf(task, "with_skill").map(scoreOf)) - mean(answersOf(task, "baseline").map(scoreOf));
    return task.runs.includes(null) || Number.isNaN(lead) ? undefined : outcomeOf(lead);
  }
  const possible = Array.from({ length: runs }, (_, index) => runOutcomes(task.runs[index], decider));
  const majority = (test: (outcomes: TaskOutcome[]) => boolean): boolean => possible.filter(test).length > runs / 2;
  const decisive = ["win", "loss"] as const;
  const certain = decisive.find((outcome) => majority((outcomes) => outcomes.length === 1 && outcomes[0] === outcome));
  if (certain) return certain;
  return decisive.some((outcome) => majority((outcomes) => outcomes.includes(outcome))) ? undefined : "tie";
}

/** Whether the judge picked the same position in both orders; `undefined` if an error hides that. */
export function isSplit(run: RunEvidence | null | undefined): boolean | undefined {
  if (!run) return undefined;
  const [first, second] = [run.verdicts[0]?.winner, run.verdicts[1]?.winner];
  if (run.identical || first === "tie" || second === "tie") return false;
  return first && second ? first === second : undefined;
}
