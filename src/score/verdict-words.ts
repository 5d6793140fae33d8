// The two verdicts in words, for the terminal and the page alike.

import type { UpliftFigures } from "../core/measurement.ts";
import type { OnSuite } from "../core/on-suite.ts";
import { plural } from "../core/text.ts";
import { tasksNeeded } from "../stats/power.ts";
import { winRate } from "../stats/uplift.ts";
import { SUITE_LEFT_OPEN } from "./on-suite.ts";
import type { Decider } from "./votes.ts";
import { baselineName } from "./words.ts";

/** Both verdicts of one skill, as a report holds them. */
export interface Verdicts {
  uplift: UpliftFigures & { decided_by?: Decider; partial?: boolean };
  edit?: { body_unchanged: boolean } | null;
  on_suite: OnSuite | null;
  context_tokens?: number | null;
  context_tokens_before?: number | null;
}

const NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function theseTasks(tasks: number): string {
  return tasks === 1 ? "this one task" : `these ${plural(tasks, "task")}`;
}

/** The second verdict in a few words. They always name the suite, because it says nothing of other tasks. */
export function suiteLabel({ verdict, tasks }: { verdict: string; tasks: number }): string {
  return `${verdict === "same" ? "the same" : verdict} on ${theseTasks(tasks)}`;
}

/** Whether the second verdict has something to say. */
export function isDecisive<Suite extends { verdict: string }>(suite: Suite | null | undefined): suite is Suite {
  return Boolean(suite && suite.verdict !== "inconclusive");
}

/** Both verdicts for a table's cell. The second is left out where it adds nothing. */
export function verdictLabel(verdict: string, suite: { verdict: string; tasks: number } | null | undefined): string {
  if (!isDecisive(suite)) return verdict;
  return verdict === "inconclusive"
    ? `${suiteLabel(suite)}, inconclusive in general`
    : `${verdict}, ${suiteLabel(suite)}`;
}

/** As in "+56 points (27 to 85), p = 0.002". */
function suiteEstimate({ points, interval, p_value: p }: OnSuite): string {
  const whole = (value: number): number =>
    Math.abs(value) < 1 ? value : Math.sign(value) * Math.round(Math.abs(value));
  const rounded = Number(p.toPrecision(2));
  const chance = p < 0.001 ? "< 0.001" : `= ${rounded === 0.05 ? p : rounded}`;
  const size = `${points > 0 ? "+" : ""}${whole(points)} ${Math.abs(whole(points)) === 1 ? "point" : "points"}`;
  return `${size} (${interval ? interval.map(whole).join(" to ") : "no interval from single runs"}), p ${chance}`;
}

/** The second verdict with its figures, without a full stop. */
export function suiteResult(suite: OnSuite): string {
  return `${capitalised(suiteLabel(suite))}: ${suiteEstimate(suite)}`;
}

function suiteSentence(suite: OnSuite, result: Verdicts, against: string): string {
  const { verdict, tasks, margin, runs_needed: runs } = suite;
  const estimate = suiteEstimate(suite);
  if (against === "self") {
    const alarm = verdict === "better" || verdict === "worse";
    return `Noise on ${theseTasks(tasks)}: ${estimate}.${alarm ? ` The verdict "${verdict}" is a false alarm, as up to 1 in 20 are.` : ""}`;
  }
  if (verdict === "inconclusive") {
    const flag = result.uplift.decided_by === "criteria" ? "" : ` (--runs ${runs})`;
    if (runs === null) return `${suiteResult(suite)}. More runs are unlikely to settle it; add tasks.`;
    // Single runs do not show how far repeats would differ.
    return suite.interval === null
      ? `${suiteResult(suite)}. It would take at least ${runs} runs of each task to settle it${flag}.`
      : `${suiteResult(suite)}. At this rate, ${runs} runs of each task would settle it${flag}.`;
  }
  if (verdict !== "same") return `${suiteResult(suite)}.`;
  const { context_tokens: now, context_tokens_before: before } = result;
  const within = `within the margin of ${margin}.`;
  if (typeof now !== "number" || typeof before !== "number") return `${suiteResult(suite)}, ${within}`;
  const length =
    now === before ? "no longer" : `${plural(Math.abs(before - now), "token")} ${now < before ? "shorter" : "longer"}`;
  return `On ${theseTasks(tasks)} it is no worse, and ${length}: ${estimate}, ${within}`;
}

/** The further tasks that would give a verdict with 80% power, if they went like these; `null` if none would. */
function tasksToAdd(tally: UpliftFigures): number | null {
  const tasks = tally.wins + tally.ties + tally.losses;
  const lead = Math.abs(winRate(tally) - 50);
  const needed = lead === 0 ? null : tasksNeeded(50 + lead, tally.ties / tasks);
  return needed === null ? null : Math.max(1, needed - tasks);
}

/** What an inconclusive first verdict leaves open, after a decisive second one. */
function generalSentence(uplift: UpliftFigures, { verdict }: OnSuite): string {
  const { wins, ties, losses } = uplift;
  const tasks = wins + ties + losses;
  const hurts = verdict === "worse" || (verdict === "same" && losses > wins);
  const more = hurts === losses > wins ? tasksToAdd(uplift) : null;
  const subject = capitalised(`${NUMBERS[tasks] ?? tasks} ${tasks === 1 ? "task" : "tasks"}`);
  const advice = more === null ? "" : `; add ${NUMBERS[more] ?? `about ${more}`} more`;
  return `${subject} ${tasks < 6 ? "cannot" : "do not"} show that it ${hurts ? "hurts" : "helps"} in general${advice}.`;
}

/**
 * Both verdicts, a line each, with what they do and do not allow one to say. The one that says more comes first, and
 * opens with the verdict itself, up to a full stop or a colon.
 */
export function verdictLines(result: Verdicts, against: string): [string, ...string[]] {
  const { uplift, on_suite: suite } = result;
  const { verdict, wins, ties, losses, p_value: p } = uplift;
  const record = `Against ${baselineName(against)} it won ${wins}, tied ${ties} and lost ${losses} of ${plural(wins + ties + losses, "task")}`;
  const second = [suite ? suiteSentence(suite, result, against) : SUITE_LEFT_OPEN.message];
  if (against === "self") return [`${record}. Both arms were the same, so any distance from 50 is noise.`, ...second];
  if (result.edit?.body_unchanged && verdict === "inconclusive" && !isDecisive(suite))
    return [`Inconclusive. ${record}. With the same instructions in both arms, more runs would show nothing.`];
  if (verdict !== "inconclusive")
    return [`It ${verdict}. ${record}, which chance would rarely give (p = ${p}).`, ...second];
  if (isDecisive(suite)) return [`${second[0]} ${generalSentence(uplift, suite)}`, `${record}.`];
  const why = wins + losses < 6 ? "a verdict takes at least 6 untied tasks" : `chance could give that (p = ${p})`;
  const more = tasksToAdd(uplift);
  const advice =
    more === null
      ? "More tasks like these are unlikely to settle it."
      : `At this rate, ${plural(more, "more task")} would settle it.`;
  return [`Inconclusive. ${record}; ${why}. ${uplift.partial ? "This run was cut down." : advice}`, ...second];
}
