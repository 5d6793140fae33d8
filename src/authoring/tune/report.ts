import type { Reason } from "../../core/measurement.ts";
import type { Spending } from "../../core/model.ts";
import type { Practice } from "./practice.ts";
import type { Comparison } from "./scoring.ts";
import type { Results } from "./search.ts";

/** What a run found, filled in as it goes. */
export interface Findings extends Results {
  /** `file` is `null` when the practice prompts were drafted. A count is `null` until they exist. */
  prompts: {
    file: string | null;
    training: number | null;
    validation: number | null;
    test: number;
    dropped: Practice["dropped"];
  };
  /** The chosen description. */
  winner: string | null;
  test: Comparison | null;
  /** Why `winner` or `test` is `null`. */
  unmeasured: { winner?: Reason; test?: Reason };
}

export interface TuneReport extends Findings, Spending {
  schema_version: 1;
  status: "complete" | "incomplete" | "interrupted" | "planned";
  skill: string;
  file: string;
  runner: string;
  model: string;
  writer: string;
  runs: number;
  written: boolean;
  /** Why `--write` left a winner unwritten. */
  not_written: Reason | null;
  unmeasured: Findings["unmeasured"] & Spending["unmeasured"];
  errors: Reason[];
  /** If every round is run, no reply is stored and every trial takes one turn. */
  plan: { most_calls: number };
}
