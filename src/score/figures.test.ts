import { expect, test } from "vitest";
import type { RunEvidence } from "../core/measurement.ts";
import { triggerFigures, upliftFigures } from "./figures.ts";

const answer = { text: "", files: [], checks: [], tokens: { input: null, output: 3 } };

/** Each word is a run: the winner in each order, with `t` for a tie. */
function task(runs: string) {
  const verdict = (letter: string) => ({ winner: letter === "t" ? "tie" : letter, reasoning: "" });
  return {
    runs: runs
      .split(" ")
      .map(
        (run) =>
          ({ with_skill: answer, baseline: answer, identical: false, verdicts: [...run].map(verdict) }) as RunEvidence,
      ),
  };
}

const uplift = (...tasks: string[]) => upliftFigures(tasks.map(task), { runs: 3, decider: "judge" });

test.each([
  ["AB AB", "wins"],
  ["BA t BA", "losses"],
  ["AB BA t", "ties"],
  ["At At", "ties"],
  ["AB AA BB", "ties"],
])("runs %s count among the %s", (runs, outcome) => {
  expect(uplift(runs)).toMatchObject({ value: { [outcome]: 1 } });
});

test("a judge is inconsistent past half of the first two runs, not at half", () => {
  expect(uplift("AA BB", "AB AB")).toMatchObject({ value: { splits: 2, compared_runs: 4, win_rate: 75 } });
  expect(uplift("AA BB", "AB AA AB")).toMatchObject({ failure: { code: "judge-inconsistent" } });
});

test("an unknown token count stays unknown", () => {
  expect(uplift("AB AB")).toMatchObject({
    value: { with_skill: { input_tokens: null, output_tokens: 3, checks_passed: null } },
  });
});

test("when nothing fires, F1 is 0 and precision is null; one kind of prompt gives no F1", () => {
  const quiet = (should_trigger: boolean) => ({ prompt: "p", should_trigger, runs: [{ fired: false, rivals: [] }] });
  expect(triggerFigures([quiet(true), quiet(false)], 1)).toMatchObject({
    value: { f1: 0, precision: null, recall: 0 },
  });
  expect(triggerFigures([quiet(true)], 1)).toMatchObject({ failure: { code: "no-prompts" } });
});
