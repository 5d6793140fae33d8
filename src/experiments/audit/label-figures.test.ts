import { expect, test } from "vitest";
import { seededDraws } from "../../stats/random.ts";
import type { Estimate } from "./figures.ts";
import { type Graded, type LabelFigureName, labelFigures } from "./label-figures.ts";

const graded = (labels: string, grades: string): Graded => ({
  labels: [...labels].map((digit) => digit === "1"),
  grades: [...grades].map((digit) => digit === "1"),
});

function figuresOf(answers: Graded[]): Partial<Record<LabelFigureName, Estimate>> {
  return Object.fromEntries(
    Object.entries(labelFigures(answers)).map(([name, it]) => [name, it.ok ? it.value : undefined]),
  );
}

const width = (estimate?: Estimate): number => (estimate ? estimate.interval[1] - estimate.interval[0] : Number.NaN);

test("weighs met and unmet criteria alike", () => {
  expect(figuresOf([graded("11110", "11101"), graded("11110", "11110")])).toMatchObject({
    sensitivity: { value: 87.5 },
    specificity: { value: 50 },
    balanced_accuracy: { value: 68.8 },
    leniency: { value: 0 },
  });
  expect(figuresOf([graded("11110", "11111")])).toMatchObject({
    balanced_accuracy: { value: 50 },
    leniency: { value: 20 },
  });
});

test("labels of one kind give no balanced accuracy", () => {
  expect(labelFigures([graded("11", "10")])).toMatchObject({
    balanced_accuracy: { failure: { code: "one-sided" } },
    sensitivity: { value: { value: 50 } },
    leniency: { value: { value: -50 } },
  });
});

test("more criteria on the same answers do not narrow an interval, and no errors do not close it", () => {
  const answers = (copies: number): Graded[] =>
    Array.from({ length: 20 }, (_, at) => graded("10".repeat(copies), (at < 4 ? "01" : "10").repeat(copies)));
  expect(figuresOf(answers(10))).toEqual(figuresOf(answers(1)));
  expect(figuresOf(answers(1).slice(-5)).balanced_accuracy).toEqual({ value: 100, interval: [56.6, 100] });
});

/** `shared` is the share of answers on which one draw decides every grade, as when the judge misreads the answer. */
const JUDGES = [
  { sensitivity: 0.8, specificity: 0.7, shared: 0, met: 0.5 },
  { sensitivity: 0.8, specificity: 0.7, shared: 1, met: 0.5 },
  { sensitivity: 0.95, specificity: 0.95, shared: 0.5, met: 0.5 },
  { sensitivity: 0.97, specificity: 0.6, shared: 0.7, met: 0.85 },
  { sensitivity: 0.5, specificity: 0.5, shared: 1, met: 0.3 },
];

test.each(JUDGES.flatMap((judge) => [10, 30, 120].map((size) => ({ ...judge, size }))))(
  "the intervals cover the truth: %o",
  ({ sensitivity, specificity, shared, met, size }) => {
    const draw = seededDraws(size);
    const uniform = (): number => draw(1e6) / 1e6;
    const answer = (): Graded => {
      const [quality, reading, isShared] = [uniform() ** (1 / met - 1), uniform(), uniform() < shared];
      const labels = Array.from({ length: 1 + draw(15) }, () => uniform() < quality);
      const isRight = (label: boolean): boolean =>
        (isShared ? reading : uniform()) < (label ? sensitivity : specificity);
      return { labels, grades: labels.map((label) => label === isRight(label)) };
    };
    const samples = Array.from({ length: 1500 }, () => figuresOf(Array.from({ length: size }, answer)));
    const truths: [LabelFigureName, number][] = [
      ["balanced_accuracy", 50 * (sensitivity + specificity)],
      ["sensitivity", 100 * sensitivity],
      ["specificity", 100 * specificity],
      ["leniency", 100 * ((1 - met) * (1 - specificity) - met * (1 - sensitivity))],
    ];
    for (const [name, truth] of truths) {
      const intervals = samples.flatMap((sample) => (sample[name] ? [sample[name].interval] : []));
      const covering = intervals.filter(([low, high]) => low <= truth && truth <= high);
      expect.soft(covering.length / intervals.length, name).toBeGreaterThanOrEqual(0.95);
    }
    if (size === 120) expect(width(samples[0]?.balanced_accuracy)).toBeLessThan(24);
  },
);
