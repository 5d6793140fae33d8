import { fail, type Outcome, succeed } from "../../core/outcome.ts";
import { clusteredShare, type Part } from "../../stats/clustered.ts";
import { bias, type Estimate, estimate } from "./figures.ts";

export type LabelFigureName = "balanced_accuracy" | "sensitivity" | "specificity" | "leniency";

/** An answer's labels, and the judge's grade for each. */
export interface Graded {
  labels: boolean[];
  grades: boolean[];
}

/** The criteria by label and grade. A positive is a pass. */
export interface Confusion {
  true_positives: number;
  false_negatives: number;
  true_negatives: number;
  false_positives: number;
}

function count({ labels, grades }: Graded, label: boolean, grade: boolean): number {
  return labels.filter((each, at) => each === label && grades[at] === grade).length;
}

export function confusionOf(answers: Graded[]): Confusion {
  const all = { labels: answers.flatMap(({ labels }) => labels), grades: answers.flatMap(({ grades }) => grades) };
  return {
    true_positives: count(all, true, true),
    false_negatives: count(all, true, false),
    true_negatives: count(all, false, false),
    false_positives: count(all, false, true),
  };
}

/** The answer is the unit of every interval: a judge that misreads one gets several of its criteria wrong. */
export function labelFigures(answers: Graded[]): Record<LabelFigureName, Outcome<Estimate>> {
  const rightAmong = (label: boolean): Part[] =>
    answers.map((answer) => {
      const hits = count(answer, label, label);
      return { hits, count: hits + count(answer, label, !label) };
    });
  const accuracy = (...labels: boolean[]): Outcome<Estimate> => {
    const absent = labels.find((label) => !answers.some((answer) => answer.labels.includes(label)));
    if (absent !== undefined) return fail("one-sided", `No criterion is labelled as ${absent ? "met" : "unmet"}.`);
    const { value, bounds } = clusteredShare(labels.map(rightAmong));
    return succeed(estimate(value, bounds));
  };
  // A wrong pass counts 1, a wrong fail 0 and a right grade a half.
  const lean = clusteredShare([
    answers.map((answer) => ({
      hits: (answer.labels.length + count(answer, false, true) - count(answer, true, false)) / 2,
      count: answer.labels.length,
    })),
  ]);
  return {
    balanced_accuracy: accuracy(true, false),
    sensitivity: accuracy(true),
    specificity: accuracy(false),
    leniency: succeed(bias(lean.value, lean.bounds)),
  };
}
