import { describe, expect, test } from "vitest";
import type { AnswerEvidence, RunEvidence, TaskEvidence } from "../core/measurement.ts";
import { upliftFigures } from "./figures.ts";
import { reachOf, suiteFigures } from "./on-suite.ts";
import { verdictLines } from "./verdict-words.ts";
import type { Decider } from "./votes.ts";

/** A digit for each check. */
const answer = (bits: string): AnswerEvidence => ({
  text: "",
  files: [],
  checks: [...bits].map((bit) => bit === "1"),
  tokens: { input: null, output: null },
});
const ORDERS = { w: ["A", "B"], l: ["B", "A"], t: ["tie"], e: ["A", null] } as const;

/** "10/00" gives each arm's checks, "w", "t" and "l" are judged, "e" is half judged, and "-" has no answers. */
function run(code: string): RunEvidence | null {
  if (code === "-") return null;
  const [a = "", b = ""] = code.includes("/") ? code.split("/") : [];
  const verdicts = (ORDERS[code as keyof typeof ORDERS] ?? []).map((winner) => winner && { winner, reasoning: "" });
  return { with_skill: answer(a), baseline: answer(b), identical: false, verdicts };
}

const task = (runs: string): TaskEvidence => ({
  prompt: "",
  criteria: [],
  checks: [..."abcde"],
  outcome: "tie",
  runs: runs.split(" ").map(run),
});
const many = (count: number, runs: string) => Array<string>(count).fill(runs);
const figures = (decided_by: Decider, runs: number, tasks: string[], margin?: number) =>
  suiteFigures({ decided_by, runs, tasks: tasks.map(task) }, margin);
const suite = (...given: Parameters<typeof figures>) => figures(...given).on_suite;

test("three tasks of three runs, at 100 against 60", () => {
  expect(suite("criteria", 3, many(3, many(3, "11111/11100").join(" ")))).toEqual({
    verdict: "better",
    points: 40,
    interval: [13.3, 66.7],
    p_value: 0.00025,
    with_skill: 100,
    baseline: 60,
    tasks: 3,
    runs: 3,
    margin: 15,
    runs_needed: null,
  });
});

test("the pairwise judge gives no scores, and a run left open is left out", () => {
  const { on_suite, criteria } = figures("judge", 3, [...many(4, "l l"), "t e w"]);
  expect(criteria).toBeNull();
  expect(on_suite).toMatchObject({ verdict: "worse", points: -44.4, p_value: 0.00781, with_skill: null, runs: 2 });
  expect(on_suite!.interval![0]).toBe(-50);
  expect(on_suite!.interval![1]).toBeLessThanOrEqual(0);
  expect(figures("checks", 4, ["- - 1/1 1/1"])).toEqual({ on_suite: null, criteria: null });
});

test("a verdict that a missing run could change is not given", () => {
  expect(suite("judge", 3, [...many(3, "l l"), "t e w"])).toBeNull();
  expect(suite("checks", 3, [...many(2, "1/0 1/0"), "1/0 - 1/0"])).toBeNull();
  expect(suite("checks", 3, [...many(8, "1/0 1/0"), "1/0 - 1/0"])).toMatchObject({ verdict: "better", points: 100 });
});

test("only the runs that are never skipped count", () => {
  const five = ["1/0 1/0 1/0 0/1 0/1"];
  expect(suite("checks", 3, five)).toMatchObject({ runs: 2, points: 100 });
  expect(suite("checks", 5, five)).toMatchObject({ runs: 3, points: 100, p_value: 0.1 });
  expect(suite("criteria", 5, five)).toMatchObject({ runs: 5, points: 20 });
});

test("same needs an interval inside the margin, and single runs give none", () => {
  expect(suite("checks", 3, many(9, "1/1 1/1"))).toMatchObject({ verdict: "same", interval: [-14.7, 14.7] });
  expect(suite("checks", 3, many(9, "1/1 1/1"), 10)).toMatchObject({ verdict: "inconclusive", runs_needed: 7 });
  expect(suite("checks", 1, many(50, "1/1"))).toMatchObject({ verdict: "inconclusive", interval: null, p_value: 1 });
});

test("all-or-nothing scores get an interval that reaches further towards 0", () => {
  expect(suite("checks", 5, many(2, "1/0 1/0 1/0"))).toMatchObject({ points: 100, interval: [38.3, 100] });
});

test("the interval is cut at 0 where the test rejects", () => {
  expect(suite("checks", 3, many(3, "11111/11110 11111/11110"))).toMatchObject({
    verdict: "better",
    interval: [0, 56.7],
  });
});

describe.each([
  ["judge", "w", "t"],
  ["checks", "1/0", "1/1"],
  ["criteria", "1/0", "1/1"],
] as const)("decided by %s", (decider, win, tie) => {
  const verdict = (tasks: number, runs: number, each: string) =>
    suite(decider, runs, many(tasks, many(runs, each).join(" ")))!;

  test("the runs that are asked for are the fewest that settle it", () => {
    for (const [tasks, each] of [
      [1, win],
      [2, win],
      [4, tie],
    ] as const) {
      const needed = verdict(tasks, 2, each).runs_needed!;
      expect(verdict(tasks, needed, each).verdict).not.toBe("inconclusive");
      expect(verdict(tasks, needed - 1, each).verdict).toBe("inconclusive");
    }
  });

  test("a verdict is within reach exactly when the best result gives it", () => {
    for (let tasks = 1; tasks <= 10; tasks++) {
      for (let runs = 1; runs <= 12; runs++) {
        const { verdicts } = reachOf(tasks, runs, decider);
        expect(verdicts.includes("helps")).toBe(tasks >= 6);
        expect(verdicts.includes("better")).toBe(verdict(tasks, runs, win).verdict === "better");
        expect(verdicts.includes("same")).toBe(verdict(tasks, runs, tie).verdict === "same");
      }
    }
  });
});

test("each check has a row and an effect", () => {
  const { criteria } = figures("criteria", 3, ["10101/01101 10101/01101 00100/00101"]);
  expect(criteria!.map(({ effect }) => effect)).toEqual(["gained", "lost", "both-pass", "both-fail", "flaky"]);
  expect(criteria![0]).toMatchObject({ task: 0, text: "a", with_skill: { passed: 2, runs: 3 } });
});

test("graded criteria are matched by their text, in arms of unequal size", () => {
  const graded = (grades: Record<string, boolean>) => ({
    ...answer(""),
    grades: Object.entries(grades).map(([criterion, pass]) => ({ criterion, pass })),
  });
  const with_skill = [graded({ peak: true, unit: false }), graded({ unit: false, peak: true, extra: true })];
  const tasks = [
    { ...task("-"), runs: [], unpaired: { with_skill, baseline: [graded({ peak: false, unit: false })] } },
  ];
  const { on_suite, criteria } = suiteFigures({ decided_by: "criteria", runs: 2, tasks });
  expect(on_suite).toMatchObject({ points: 58.3, interval: null, runs: 2 });
  expect(criteria!.map(({ text, effect }) => [text, effect])).toEqual([
    ["peak", "gained"],
    ["unit", "both-fail"],
    ["extra", null],
  ]);
});

describe("in words", () => {
  const words = (tasks: string[], against = "none", tokens = {}) => {
    const uplift = upliftFigures(tasks.map(task), { runs: 3, decider: "checks" });
    if (!uplift.ok) throw new Error(uplift.failure.message);
    return verdictLines({ uplift: uplift.value, on_suite: suite("checks", 3, tasks), ...tokens }, against);
  };

  test("a decisive suite comes first, and never reads as helps", () => {
    expect(words(many(4, "11/10 11/10"))).toEqual([
      "Better on these 4 tasks: +50 points (21 to 79), p = 0.0015. Four tasks cannot show that it helps in general; add two more.",
      "Against no skill it won 4, tied 0 and lost 0 of 4 tasks.",
    ]);
    expect(words(many(3, "0/1 0/1"))[0]).toMatch(
      /^Worse on these 3 tasks: -100 points .* hurts in general; add three more\.$/,
    );
    expect(words(many(6, "1/0 1/0"))[0]).toMatch(/^It helps\. /);
  });

  test("an inconclusive result says what would settle it", () => {
    const [general, onSuite] = words(many(2, "1/0 1/0"));
    expect(general).toMatch(/^Inconclusive\. .* 4 more tasks would settle it\.$/);
    expect(onSuite).toMatch(/^Inconclusive on these 2 tasks: .* 5 runs of each task would settle it \(--runs 5\)\.$/);
  });

  test("same weighs the tokens of another version, and of nothing else", () => {
    const same = many(9, "1/1 1/1");
    const versus = (now: number) => words(same, "git:main", { context_tokens: now, context_tokens_before: 1000 })[0];
    expect(versus(316)).toMatch(/^On these 9 tasks it is no worse, and 684 tokens shorter: 0 points/);
    expect(versus(1001)).toContain("no worse, and 1 token longer");
    expect(words(same, "placebo")[0]).toMatch(/^The same on these 9 tasks/);
    expect(words(many(4, "1/0 1/0"), "self")[1]).toMatch(/^Noise on these 4 tasks: .* false alarm/);
  });
});
