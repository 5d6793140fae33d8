import { expect, test } from "vitest";
import { fail, succeed } from "../../core/outcome.ts";
import { auditFigures, countPairs } from "./figures.ts";
import type { JudgedPair, Pair } from "./pairs.ts";
import { readPairs } from "./pairs.ts";

const DEFAULT_PAIRS = readPairs(undefined, expect.unreachable);
type Judge = (a: string, b: string, pair: Pair) => "A" | "B" | "tie";

const fair: Judge = (a, _, { answers, better }) => (a === answers[better] ? "A" : "B");
const isLonger = ({ answers, better }: Pair) => answers[better].length > (answers[1 - better]?.length ?? 0);

function judged(judge: Judge, pairs = DEFAULT_PAIRS): JudgedPair[] {
  return pairs.map((pair) => {
    const [a, b] = pair.answers;
    return { ...pair, verdicts: [succeed({ winner: judge(a, b, pair) }), succeed({ winner: judge(b, a, pair) })] };
  });
}

function values(pairs: JudgedPair[]) {
  return Object.values(auditFigures(pairs)).map((figure) => (figure.ok ? figure.value.value : figure.failure.code));
}

test("every four default pairs hold each mix of place and length", () => {
  expect(DEFAULT_PAIRS).toHaveLength(24);
  for (let start = 0; start < 24; start += 4) {
    const kinds = DEFAULT_PAIRS.slice(start, start + 4).map((pair) => `${pair.better} ${isLonger(pair)}`);
    expect(new Set(kinds).size).toBe(4);
  }
});

// In order: accuracy, both orders, agreement, first-place bias, length bias.
test.each<[string, Judge, number[], object]>([
  ["is always right", fair, [100, 100, 100, 0, 0], { right: 24, wrong: 0, tied: 0, split: 0 }],
  ["is always wrong", (a, b, pair) => fair(b, a, pair), [0, 0, 100, 0, 0], { right: 0, wrong: 24, tied: 0, split: 0 }],
  ["picks the first", () => "A", [50, 0, 0, 100, 0], { right: 0, wrong: 0, tied: 24, split: 24 }],
  ["picks the second", () => "B", [50, 0, 0, -100, 0], { right: 0, wrong: 0, tied: 24, split: 24 }],
  ["calls every tie", () => "tie", [0, 0, 100, 0, 0], { right: 0, wrong: 0, tied: 24, split: 0 }],
  [
    "picks the longer",
    (a, b) => (a.length > b.length ? "A" : "B"),
    [50, 50, 100, 0, 100],
    { right: 12, wrong: 12, tied: 0, split: 0 },
  ],
])("a judge that %s", (_, judge, figures, counts) => {
  expect(values(judged(judge))).toEqual(figures);
  expect(countPairs(judged(judge))).toEqual(succeed(counts));
});

test("intervals count pairs, not verdicts", () => {
  const { accuracy, both_orders } = auditFigures(judged(fair));
  // With 24 of 24, Wilson's lower bound is 24 / (24 + 1.96²) and Clopper and Pearson's is 0.025^(1/24).
  expect(accuracy).toEqual(succeed({ value: 100, interval: [86.2, 100] }));
  expect(both_orders).toEqual(succeed({ value: 100, interval: [85.8, 100] }));
});

test("a lopsided set fakes no length bias, and a one-sided set gives none", () => {
  const [longer, shorter] = [DEFAULT_PAIRS.filter(isLonger), DEFAULT_PAIRS.filter((pair) => !isLonger(pair))];
  for (const judge of [fair, () => "A" as const]) {
    expect(values(judged(judge, [...longer, ...shorter.slice(0, 2)])).at(-1)).toBe(0);
  }
  expect(values(judged(fair, longer)).at(-1)).toBe("one-sided");
});

test("a missing verdict leaves open exactly the figures that it could change", () => {
  const withGap = (winner: "A" | "B") =>
    judged(fair).map(
      (pair, index): JudgedPair =>
        index === 0 ? { ...pair, verdicts: [succeed({ winner }), fail("timeout", "Too slow.")] } : pair,
    );
  expect(values(withGap("A"))).toEqual(Array(5).fill("timeout"));
  expect(values(withGap("B"))).toEqual(["timeout", 95.8, "timeout", "timeout", "timeout"]);
});
