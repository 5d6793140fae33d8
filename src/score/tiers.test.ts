import { expect, test } from "vitest";
import type { TriggerFigures, UpliftFigures } from "../core/measurement.ts";
import { assessTier, type TierFacts } from "./tiers.ts";

const f1 = (hits: number, errors: number) => ({
  figures: { true_positives: hits, false_positives: errors, false_negatives: 0 } as TriggerFigures,
});
const won = (wins: number, losses: number, verdict = "helps") => ({
  figures: { wins, losses, ties: 0, verdict } as UpliftFigures,
});
const stale = { reason: { code: "stale", message: "It changed." } };
const size = { should_trigger: 5, should_not_trigger: 5, tasks: 3 };
const measured = { trigger: f1(4, 2), uplift: won(6, 4) };

/** Exactly on every boundary: F1 80, uplift 60, day 90, and the smallest suite. */
const EDGE: TierFacts = {
  assigned: "core",
  invalid: false,
  size,
  drafted: false,
  measured,
  updated: "2026-01-01",
  today: "2026-04-01",
  requireHelps: false,
};

test.each<[string, Partial<TierFacts>, object]>([
  ["on every boundary", {}, { tier: "core", basis: "measured", unmet: [] }],
  ["on day 91", { today: "2026-04-02" }, { tier: "verified", lapsed: true }],
  ["with no known date", { updated: null }, { tier: "verified", lapsed: false }],
  ["Verified, however old", { assigned: "verified", updated: "2020-01-01" }, { tier: "verified", unmet: [] }],
  [
    "with an F1 that only rounds to 80",
    { measured: { ...measured, trigger: f1(999, 500) } },
    { tier: "community", unmet: ["Trigger F1 is 79.984, below 80."] },
  ],
  [
    "with an uplift that only rounds to 60",
    { measured: { ...measured, uplift: won(5999, 4001) } },
    { tier: "community", unmet: ["Uplift is 59.990, below 60."] },
  ],
  ["with stale triggers", { measured: { ...measured, trigger: stale } }, { tier: "community" }],
  ["with stale uplift", { measured: { ...measured, uplift: stale } }, { tier: "community" }],
  ["with a drafted suite", { drafted: true }, { tier: "community" }],
  ["with four near misses", { size: { ...size, should_not_trigger: 4 } }, { tier: "community" }],
  ["with two tasks", { size: { ...size, tasks: 2 } }, { tier: "community" }],
  ["never measured", { measured: null }, { tier: "core", basis: "unmeasured" }],
  [
    "never measured, with no suite",
    { measured: null, size: { should_trigger: 0, should_not_trigger: 0, tasks: 0 } },
    { tier: "community" },
  ],
  [
    "inconclusive",
    { measured: { ...measured, uplift: won(6, 4, "inconclusive") } },
    { tier: "core", basis: "provisional" },
  ],
  [
    "inconclusive where helps is required",
    { measured: { ...measured, uplift: won(6, 4, "inconclusive") }, requireHelps: true },
    { tier: "community" },
  ],
  ["with an error in its files", { invalid: true }, { tier: null }],
  ["unlisted, though it qualifies", { assigned: "community" }, { tier: "community", qualifies: true }],
  ["unlisted and unmeasured", { assigned: "community", measured: null }, { tier: "community", qualifies: false }],
])("a skill %s", (_, facts, result) => {
  expect(assessTier({ ...EDGE, ...facts })).toMatchObject(result);
});
