import fc from "fast-check";
import { expect, test } from "vitest";
import { NO_USAGE } from "../../core/model.ts";
import { fail, succeed } from "../../core/outcome.ts";
import type { Perform, Trial } from "../../core/trial.ts";
import { triggerFigures, upliftFigures } from "../../score/figures.ts";
import { runPrompt, runTask } from "./runs.ts";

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
  const perform = (async (trial: Trial) => {
    if (broken(calls++)) return fail("server-error", "Down.");
    const { same, length, first, second, fires } =
      fates[Number(trial.kind === "judge" ? trial.task : trial.prompt)]![trial.run - 1]!;
    if (trial.kind === "trigger") return succeed({ fired: fires, rivals: [], usage: NO_USAGE });
    if (trial.kind === "answer")
      return succeed({ text: trial.skill && !same ? "S".repeat(length + 1) : "bb", files: [], usage: NO_USAGE });
    return succeed({ winner: trial.a.startsWith("S") ? first : second, reasoning: "", usage: NO_USAGE });
  }) as Perform;
  const setup = {
    runs,
    allRuns,
    skill: { name: "s", body: "", text: "", files: [] },
    baseline: null,
    sameArms: false,
    decider: "judge" as const,
  };
  const tasks = await Promise.all(
    fates.map((_, n) =>
      runTask(perform, { prompt: `${n}`, criteria: [], files: [], checks: [], tools: null, source }, setup),
    ),
  );
  const prompts = await Promise.all(
    fates.map((_, n) =>
      runPrompt(perform, { prompt: `${n}`, shouldTrigger: n % 2 === 0 }, { runs, allRuns, target: "s", listing: [] }),
    ),
  );
  return { calls, uplift: upliftFigures(tasks, setup), trigger: triggerFigures(prompts, runs) };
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
