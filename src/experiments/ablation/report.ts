import type { Caveat, Interval, Profile, Reason } from "../../core/measurement.ts";
import type { Spending } from "../../core/model.ts";
import type { CriterionRow } from "../../core/on-suite.ts";
import type { Plan } from "../bench/report.ts";
import type { Part } from "./parts.ts";
import type { Attempt, Trim } from "./trim.ts";
import type { Reach, SectionVerdict } from "./verdicts.ts";

/** What one arm lacks: a part, or small neighbours together. A `null` figure has its reason in `unmeasured`. */
export interface SectionRow {
  heading: string;
  kind: Part["kind"];
  /** The names of its parts. */
  members: string[];
  /** Its first line in the skill file, from 1; `null` for a file. */
  line: number | null;
  tokens: number;
  /** The full skill's score less the score without it. */
  points: number | null;
  interval: Interval | null;
  p_value: number | null;
  adjusted_p_value: number | null;
  verdict: SectionVerdict | null;
  /** As in `on_suite`, so before the correction; `null` unless the verdict is inconclusive and more runs would do. */
  runs_needed: number | null;
  /** The criteria that it gains or loses; `baseline` is the skill without it. */
  criteria: CriterionRow[] | null;
  unmeasured: Partial<Record<"points" | "interval" | "adjusted_p_value" | "verdict", Reason>>;
}

export interface Trimmed {
  removed: string[];
  tokens_saved: number;
  verdict: Attempt["verdict"];
  /** The cut skill's score less the full skill's, on fresh runs. */
  points: number;
  interval: Interval | null;
  /** The body's, after the cut. */
  context_tokens: number;
  /** The cut as a unified diff, from the library root, with LF line ends. */
  diff: string;
}

export interface Findings {
  sections: SectionRow[];
  trimmed: Trimmed | null;
  /** Each joint removal that was measured, in order. */
  attempts: { removed: string[]; verdict: Attempt["verdict"]; lost: CriterionRow[] }[];
  kept: Trim["kept"];
  caveats: Caveat[];
  unmeasured: { trimmed?: Reason };
  errors: Reason[];
  warnings: string[];
}

/** The document of `ablate --json`. */
export interface AblationReport extends Omit<Findings, "unmeasured">, Omit<Spending, "unmeasured"> {
  schema_version: 1;
  status: "complete" | "incomplete" | "interrupted" | "planned";
  skill: string;
  file: string;
  profile: Profile;
  tasks: number;
  runs: number;
  margin: number;
  context_tokens: number;
  /** Of the text outside every section, which each arm holds. */
  untested_tokens: number;
  written: boolean;
  /** Why `--write` left a cut unapplied. */
  not_written: Reason | null;
  /** `least` is for the single removals; `most` adds the joint ones, if every attempt is needed. */
  plan: Omit<Plan, "skills" | "drafting" | "within_cap"> & { reach: Reach };
  unmeasured: Findings["unmeasured"] & Spending["unmeasured"];
}
