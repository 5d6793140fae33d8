import { digestOf } from "../../core/digest.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import type { CriteriaQuestion } from "../../graders/criteria.ts";
import type { Field } from "../../library/parse/field.ts";
import { CODE, describeFault, itemsIn, refusal, requiredText } from "./items.ts";

/** One answer, and whether it meets each of the question's criteria. */
export interface LabelledAnswer {
  id: string | null;
  question: CriteriaQuestion;
  labels: boolean[];
}

export const LABELS_FORMAT =
  'Write a list of {"input": "…", "output": "…", "criteria": [{"text": "…", "label": 1 or 0}]}.';

export function readLabels(path: string, warn: (message: string) => void): LabelledAnswer[] {
  const seen = new Map<string, boolean[]>();
  const answers = itemsIn(path, "answers").flatMap((item) => {
    const answer = answerOf(item);
    const key = digestOf(answer.question);
    const earlier = seen.get(key);
    if (!earlier) {
      seen.set(key, answer.labels);
      return [answer];
    }
    // A repeat would get the stored grades again and narrow the intervals on no new evidence.
    const other = String(earlier) === String(answer.labels) ? "" : " with other labels";
    warn(describeFault(item, `is a repeat${other}, and is left out`));
    return [];
  });
  if (answers.length === 0) throw new SkillgaugeError(CODE, `${path} holds no labelled answer.`, LABELS_FORMAT);
  return answers;
}

function answerOf(item: Field): LabelledAnswer {
  if (!isObject(item.value)) throw refusal(item, "is not a labelled answer", LABELS_FORMAT);
  if (item.get("output_1").present && !item.get("output").present)
    throw refusal(
      item,
      "is a pair of answers, not one answer with a label for each criterion",
      "Drop --grader criteria.",
    );
  const [task, answer] = [requiredText(item, "input", LABELS_FORMAT), requiredText(item, "output", LABELS_FORMAT)];
  if (task === "") throw refusal(item.get("input"), "is empty", "Give the task that the answer responds to.");
  const rows = item.get("criteria").list().map(criterionOf);
  if (rows.length === 0) throw refusal(item, "has no criteria", LABELS_FORMAT);
  const reference = item.get("reference").text()?.trim();
  return {
    id: item.get("id").text() ?? null,
    question: { task, answer, criteria: rows.map(({ text }) => text), ...(reference && { reference }) },
    labels: rows.map(({ label }) => label),
  };
}

function criterionOf(row: Field): { text: string; label: boolean } {
  const field = row.get("label");
  if (!field.present) throw refusal(row, 'has no "label"', LABELS_FORMAT);
  if (typeof field.value === "number" && field.value !== 0 && field.value !== 1)
    throw refusal(field, `is ${field.value}`, "Write 1 if the answer meets the criterion, and 0 if not.");
  const text = requiredText(row, "text", LABELS_FORMAT);
  if (text === "") throw refusal(row.get("text"), "is empty", "Say what the answer should do.");
  return { text, label: field.flag() === true };
}
