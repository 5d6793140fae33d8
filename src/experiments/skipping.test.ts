import fc from "fast-check";
import { expect, test } from "vitest";
import { runWith } from "../../test/support/experiment.ts";
import { NO_USAGE } from "../core/model.ts";
import { fail, succeed } from "../core/outcome.ts";
import { gradersFor } from "../graders/index.ts";
import { triggerExperiment } from "./trigger.ts";
import { upliftExperiment } from "./uplift.ts";

const SEEDED = { seed: 20261225, numRuns: 400 };
const source = { file: "suite.json", line: 1 };
const winner = fc.constantFrom("A", "B", "tie");
const fate = fc.record({
  same: fc.nat(4).map((n) => n === 0),
  length: fc.nat(3),
  first: winner,
  second: winner,
  fires: fc.boolean(),
});
const world = fc.record({
  runs: fc.integer({ min: 1, max: 5 }),
  fates: fc.array(fc.array(fate, { minLength: 5, maxLength: 5 }), { minLength: 2, maxLength: 6 }),
});
type World = typeof world extends fc.Arbitrary<infer T> ? T : never;

/** Both columns' figures in a world where every call's reply is fixed beforehand. */
async function measure({ runs, fates }: World, allRuns: boolean, broken: (call: number) => boolean = () => false) {
  let calls = 0;
  const perform = async (step) => {
    if (broken(calls++)) return fail("server-error", "Down.");
    const question = step.request?.messages[0].text;
    const { same, length, first, second, fires } = fates[Number(step.prompt ?? /\d+/.exec(question))]![step.run - 1]!;
    if (step.kind === "trigger") return succeed({ fired: fires, rivals: [], usage: NO_USAGE });
    if (step.kind === "answer")
      return succeed({ text: step.skill && !same ? "S".repeat(length + 1) : "bb", files: [], usage: NO_USAGE });
    return succeed({ text: JSON.stringify({ winner: question.includes("<answer_a>\nS") ? first : second }) });
  };
  const uplift = upliftExperiment({
    runs,
    allRuns,
    tasks: fates.map((_, n) => ({ prompt: `${n}`, criteria: [], files: [], checks: [], tools: null, source })),
    arms: [
      { id: "with", skill: { name: "s", body: "", text: "", files: [] } },
      { id: "without", skill: null },
    ],
    graders: gradersFor(true),
  });
  const prompts = fates.map((_, n) => ({ prompt: `${n}`, shouldTrigger: n % 2 === 0 }));
  const trigger = triggerExperiment({ runs, allRuns, prompts, target: { name: "s", description: "" }, rivals: [] });
  const [{ comparisons }, { figures }] = [await runWith(perform, uplift), await runWith(perform, trigger)];
  return { calls, uplift: comparisons[0].figures, trigger: figures };
}

test("skipping calls never changes a figure", () =>
  fc.assert(
    fc.asyncProperty(world, async (given) => {
      const [skipping, all] = [await measure(given, false), await measure(given, true)];
      expect([skipping.uplift, skipping.trigger]).toEqual([all.uplift, all.trigger]);
      expect(skipping.calls).toBeLessThanOrEqual(all.calls);
      expect(all.uplift.ok || all.uplift.failure.code).not.toBe("open");
    }),
    SEEDED,
  ));

test("an error never changes a figure: it leaves it as it would have been, or leaves none", () =>
  fc.assert(
    fc.asyncProperty(world, fc.uniqueArray(fc.nat(80), { maxLength: 6 }), async (given, failing) => {
      const [clean, faulty] = [
        await measure(given, false),
        await measure(given, false, (call) => failing.includes(call)),
      ];
      if (faulty.trigger.ok) expect(faulty.trigger).toEqual(clean.trigger);
      if (!faulty.uplift.ok) return;
      const { wins, ties, losses, win_rate, interval, verdict } = faulty.uplift.value;
      expect(clean.uplift).toMatchObject({ value: { wins, ties, losses, win_rate, interval, verdict } });
    }),
    SEEDED,
  ));
