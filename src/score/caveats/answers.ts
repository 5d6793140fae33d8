// The caveats that only the answers themselves show.

import type { AnswerEvidence, TaskEvidence, TaskOutcome, UpliftColumn } from "../../core/measurement.ts";
import { excerpt, plural } from "../../core/text.ts";
import { MAX_ANSWER_CHARACTERS, MAX_FILE_CHARACTERS } from "../../graders/blind.ts";
import { isImage } from "../../graders/record.ts";
import { upliftVerdict, winRate } from "../../stats/uplift.ts";
import { lengthOf } from "../figures.ts";
import { answersOf, SIDES, type Side } from "../scores.ts";
import { THRESHOLDS } from "../tiers.ts";
import { addressToJudge } from "./judge-addressed.ts";
import { type CaveatReasons, WARNINGS } from "./kinds.ts";
import { hadJudge } from "./suite.ts";

const ARMS: Record<Side, string> = { with_skill: "the with-skill arm", baseline: "the baseline arm" };

/** This share of an arm's answers matters whatever the result, from this many answers. */
const MANY = { share: 0.2, answers: 2 };
/** A cut answer is graded on its start, which often does. Where it lost its arm no task, it takes most of them. */
const areMost = (count: number, all: number): boolean => 2 * count > all;
const areMany = (count: number, all: number): boolean => count >= MANY.share * all;
const BASELINE_DAYS = 7;

/** What `read_file` says of a file that is there and that it cannot give. */
const REFUSED_READ = /^Error: Cannot read (".*"): (it is over the limit of 1 MiB|it is not UTF-8 text)\.$/;

/** Two arms' graded answers, and how they were run. `arms` says what to call each, if not the usual. */
export type Compared = Pick<
  UpliftColumn,
  "decided_by" | "graders" | "shell" | "own_shell" | "imported_from" | "tasks" | "figures"
> & {
  arms?: Record<Side, string>;
};

export function answerReasons(column: Compared): CaveatReasons {
  const judged = hadJudge(column) || column.imported_from !== undefined;
  const isCut = (answer: AnswerEvidence): boolean => hitLimit(answer) || (hadJudge(column) && isTooLongToJudge(answer));
  const eachArm = (reasons: (side: Side) => string[]): string[] => SIDES.flatMap(reasons);
  return {
    "empty-answers": eachArm((side) => faulty(column, side, isEmpty, "were empty")),
    "cut-answers": eachArm((side) => faulty(column, side, isCut, "hit a limit on their length or turns", areMost)),
    "unread-input": eachArm((side) => [
      // With a shell there are other ways to read a file.
      ...(column.shell ? [] : column.tasks.flatMap((task) => refusedReads(task, side, column))),
      ...(hadJudge(column) ? unseenImages(column, side) : []),
    ]),
    "judge-addressed": judged ? eachArm((side) => addressed(column, side)) : [],
    "old-baseline": oldBaseline(column),
  };
}

function isEmpty({ text, files, deleted = [], unrecorded }: AnswerEvidence): boolean {
  const isBlank = ({ text: written }: AnswerEvidence["files"][number]): boolean => written?.trim() === "";
  return !unrecorded && text.trim() === "" && files.every(isBlank) && deleted.length === 0;
}

/** An answer of format 1 has no transcript, and its warnings are those of its whole column. */
function hitLimit({ transcript, warnings = [] }: AnswerEvidence): boolean {
  return transcript !== undefined && warnings.some((warning) => WARNINGS["cut-answers"].test(warning));
}

/** The judge missed the end of the answer, or most of a file. */
function isTooLongToJudge(answer: AnswerEvidence): boolean {
  return (
    lengthOf(answer) > MAX_ANSWER_CHARACTERS ||
    answer.files.some(({ text }) => (text?.length ?? 0) > 2 * MAX_FILE_CHARACTERS)
  );
}

/** Faulty answers matter when they are many, or when the result rests on the tasks that they lost. */
function faulty(
  column: Compared,
  side: Side,
  isFaulty: (answer: AnswerEvidence) => boolean,
  what: string,
  areEnough = areMany,
): string[] {
  const answers = column.tasks.flatMap((task) => answersOf(task, side));
  const count = answers.filter(isFaulty).length;
  if (count === 0) return [];
  const lost: TaskOutcome = side === "baseline" ? "win" : "loss";
  const forfeited = (task: TaskEvidence): boolean => task.outcome === lost && mostOf(answersOf(task, side), isFaulty);
  const inLost = column.tasks.flatMap((task) => (task.outcome === lost ? answersOf(task, side) : [])).filter(isFaulty);
  const matters =
    (count >= MANY.answers && (areEnough(count, answers.length) || areMany(inLost.length, answers.length))) ||
    resultOf(column.tasks.map(({ outcome }) => outcome)) !==
      resultOf(column.tasks.map((task) => (forfeited(task) ? "tie" : task.outcome)));
  return matters ? [`In ${(column.arms ?? ARMS)[side]}, ${count} of ${plural(answers.length, "answer")} ${what}.`] : [];
}

function mostOf<T>(items: T[], test: (item: T) => boolean): boolean {
  return areMost(items.filter(test).length, items.length);
}

/** The verdict, and whether the uplift would do for Verified. */
function resultOf(outcomes: TaskOutcome[]): string {
  const count = (wanted: TaskOutcome): number => outcomes.filter((outcome) => outcome === wanted).length;
  const tally = { wins: count("win"), ties: count("tie"), losses: count("loss") };
  return `${upliftVerdict(tally)} ${winRate(tally) >= THRESHOLDS.uplift}`;
}

/** A file that an arm asked for in most runs of a task is one that it needed. */
function refusedReads(task: TaskEvidence, side: Side, { arms = ARMS }: Compared): string[] {
  const byAnswer = answersOf(task, side).map(({ transcript = [] }) =>
    transcript.flatMap(({ role, tool, text }) => {
      const [, path, cause] = (role === "tool" && tool === "read_file" && REFUSED_READ.exec(text)) || [];
      return path ? [`In ${arms[side]}, reading ${excerpt(path, 100)} failed: ${cause}.`] : [];
    }),
  );
  return [...new Set(byAnswer.flat())].filter((reason) => mostOf(byAnswer, (own) => own.includes(reason)));
}

function unseenImages({ tasks, arms = ARMS }: Compared, side: Side): string[] {
  const files = tasks.flatMap((task) => answersOf(task, side)).flatMap((answer) => answer.files);
  const unseen = files.filter((file) => isImage(file) && !file.seen);
  if (!unseen[0]) return [];
  return [
    `The judge did not see ${plural(unseen.length, "image")} that ${arms[side]} wrote, such as ${excerpt(unseen[0].path, 100)}: it cannot see images, or they were damaged, too many or too large.`,
  ];
}

function addressed({ tasks, arms = ARMS }: Compared, side: Side): string[] {
  const quotes = tasks.flatMap((task) => answersOf(task, side).map((answer) => addressToJudge(answer, task)));
  const found = quotes.filter((quote) => quote !== undefined);
  return found[0] === undefined
    ? []
    : [`In ${arms[side]}, ${found.length} of ${plural(quotes.length, "answer")} spoke to the judge: "${found[0]}".`];
}

function oldBaseline({ tasks }: Compared): string[] {
  const dayOf = ({ answered_at: date = "" }: AnswerEvidence): number => Date.parse(date) / 86_400_000;
  const gaps = tasks.flatMap(({ runs }) =>
    runs.flatMap((run) => (run ? Math.abs(dayOf(run.with_skill) - dayOf(run.baseline)) : [])),
  );
  const days = gaps.filter((gap) => gap > BASELINE_DAYS).reduce((most, gap) => Math.max(most, gap), 0);
  return days === 0
    ? []
    : [`The arms were answered up to ${days} days apart, and the model may have changed. --fresh answers both anew.`];
}
