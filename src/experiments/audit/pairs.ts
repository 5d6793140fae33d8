import { digestOf } from "../../core/digest.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import { fail, type Outcome, succeed } from "../../core/outcome.ts";
import { packagePath } from "../../core/package.ts";
import type { Preference } from "../../graders/grader.ts";
import type { Field } from "../../library/parse/field.ts";
import { CODE, describeFault, itemsIn, refusal, requiredText } from "./items.ts";

/** Two answers to one task, and which of them is better. */
export interface Pair {
  task: string;
  criteria: string[];
  answers: [string, string];
  better: 0 | 1;
}

export type Verdict = Outcome<Pick<Preference, "winner">>;

export interface JudgedPair extends Pair {
  /** With the answers as listed, then swapped. A winner is a place, not an answer. */
  verdicts: [Verdict, Verdict];
}

const FORMAT = 'Write a list of {"input": "…", "output_1": "…", "output_2": "…", "label": 1 or 2}.';

/** A file in LLMBar's format, or the pairs that ship. */
export function readPairs(path: string | undefined, warn: (message: string) => void): Pair[] {
  return readItems(path ?? packagePath("tasks/audit-pairs.yaml"), warn).map(({ pair }) => pair);
}

/** One of LLMBar's verdict files: its pairs, each with a judge's recorded choice in both orders. */
export function readVerdicts(path: string, warn: (message: string) => void): JudgedPair[] {
  return readItems(path, warn).map(({ pair, item }) => {
    // A judge that was asked in several steps has a result for each, and the last is its verdict.
    const result = item.get("results").list().at(-1);
    if (!result) throw refusal(item, "has no recorded results", "For pairs without verdicts, use --pairs.");
    return { ...pair, verdicts: [recorded(result, false), recorded(result, true)] };
  });
}

function readItems(path: string, warn: (message: string) => void): { pair: Pair; item: Field }[] {
  const seen = new Set<string>();
  const items = itemsIn(path, "pairs").flatMap((item) => {
    const pair = pairOf(item);
    const key = digestOf([pair.task, pair.criteria, pair.answers.toSorted()]);
    // A repeat would get the stored verdicts again and narrow the intervals on no new evidence.
    const fault = pair.answers[0] === pair.answers[1] ? "has the same answer twice" : seen.has(key) && "is a repeat";
    seen.add(key);
    if (fault) warn(describeFault(item, `${fault}, and is left out`));
    return fault ? [] : [{ pair, item }];
  });
  if (items.length === 0) throw new SkillgaugeError(CODE, `${path} holds no usable pair.`, FORMAT);
  return items;
}

function pairOf(item: Field): Pair {
  if (!isObject(item.value)) throw refusal(item, "is not a pair", FORMAT);
  if (item.get("output").present && !item.get("output_1").present)
    throw refusal(
      item,
      "is one answer, not a pair",
      "For labels on each criterion, use --grader criteria --pairs FILE.",
    );
  const text = (key: string): string => requiredText(item, key, FORMAT);
  const [task, first, second, label] = [text("input"), text("output_1"), text("output_2"), text("label")];
  if (task === "") throw refusal(item.get("input"), "is empty", "Give the task that both answers respond to.");
  const better = answerNamed(label);
  if (better === undefined) {
    const hint = "Number the answers from 1, and leave out a pair in which neither is better.";
    throw refusal(item.get("label"), "must be 1 or 2, the number of the better answer", hint);
  }
  const criteria = item.get("criteria").list();
  return { task, criteria: criteria.flatMap((field) => field.text() ?? []), answers: [first, second], better };
}

function answerNamed(text: string | undefined): 0 | 1 | undefined {
  return Number(text) === 1 ? 0 : Number(text) === 2 ? 1 : undefined;
}

/** The file's `winner` numbers the answer, wherever it stood. */
function recorded(result: Field, swapped: boolean): Verdict {
  const field = result.get(`swap = ${swapped ? "True" : "False"}`).get("winner");
  if (field.text()?.toLowerCase() === "tie") return succeed({ winner: "tie" });
  const answer = answerNamed(field.text());
  if (answer !== undefined) return succeed({ winner: (answer === 0) === swapped ? "B" : "A" });
  return fail("no-verdict", describeFault(field, 'is not 1, 2 or "tie"'));
}
