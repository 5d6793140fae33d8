import { holm } from "../../stats/holm.ts";
import { type Difference, scoredDifference, suiteVerdict } from "../../stats/on-suite.ts";
import type { Sample } from "../../stats/permutation.ts";

export type SectionVerdict = "needed" | "harmful" | "spare" | "inconclusive";

const VERDICTS = { better: "needed", worse: "harmful", same: "spare", inconclusive: "inconclusive" } as const;
const MOST_RUNS = 99;

/**
 * The verdict on each removal, from the full skill's lead over it, with Holm's correction. A removal that errors left
 * unmeasured is `null`, and so is any verdict or adjusted p-value that its result could have changed.
 */
export function sectionVerdicts(
  leads: (Difference | null)[],
  margin: number,
): { verdict: SectionVerdict | null; adjusted: number | null }[] {
  const adjustedIf = (missing: number): number[] => holm(leads.map((lead) => lead?.p ?? missing));
  const [lowest, highest] = [adjustedIf(0), adjustedIf(1)];
  return leads.map((lead, at) => {
    if (!lead) return { verdict: null, adjusted: null };
    const [low = 0, high = 1] = [lowest[at], highest[at]];
    const verdictAt = (p: number): SectionVerdict => VERDICTS[suiteVerdict({ ...lead, p }, margin)];
    return {
      verdict: verdictAt(low) === verdictAt(high) ? verdictAt(high) : null,
      adjusted: low === high ? high : null,
    };
  });
}

/** What a run of this size could show at best. */
export interface Reach {
  verdicts: SectionVerdict[];
  /** The least `--runs` that could give `needed` or `harmful`, and `spare`; `null` if 99 could not. */
  runs_for_needed: number | null;
  runs_for_spare: number | null;
}

export function reachOf(tasks: number, removals: number, runs: number, margin: number): Reach {
  const fewestRuns = (wanted: SectionVerdict, scores: [number, number]): number | null => {
    for (let count = 1; count <= MOST_RUNS; count++) {
      const sample: Sample = [Array(count).fill(scores[0]), Array(count).fill(scores[1])];
      const lead = scoredDifference(Array(tasks).fill(sample));
      if (sectionVerdicts(Array(removals).fill(lead), margin)[0]?.verdict === wanted) return count;
    }
    return null;
  };
  const [needed, spare] = [fewestRuns("needed", [1, 0]), fewestRuns("spare", [1, 1])];
  return {
    verdicts: [
      ...(needed !== null && needed <= runs ? (["needed", "harmful"] as const) : []),
      ...(spare !== null && spare <= runs ? (["spare"] as const) : []),
    ],
    runs_for_needed: needed,
    runs_for_spare: spare,
  };
}

/** What the runs cannot show, and what could. */
export function reachWarning({ verdicts, runs_for_needed, runs_for_spare }: Reach, runs: number): string[] {
  const takes = (count: number | null): string => (count === null ? "more tasks" : `--runs ${count}`);
  const beyond = [
    ...(verdicts.includes("needed") ? [] : [`"needed" or "harmful" takes ${takes(runs_for_needed)}`]),
    ...(verdicts.includes("spare") ? [] : [`"spare" takes ${takes(runs_for_spare)}`]),
  ];
  if (beyond.length === 0) return [];
  const limit = verdicts.length === 0 ? "can reach no verdict" : "cannot reach every verdict";
  return [`On so few tasks, --runs ${runs} ${limit}. At best, ${beyond.join(", and ")}; noisy answers take more.`];
}
