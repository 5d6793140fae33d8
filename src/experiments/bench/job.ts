import type { Caveat, Column, Measurement, Reason, TriggerColumn, UpliftColumn } from "../../core/measurement.ts";
import { DEFAULT_RUNS } from "../../core/protocol.ts";
import type { AgentSkill, SkillContent } from "../../core/skill.ts";
import { plural } from "../../core/text.ts";
import type { ListedSkill } from "../../core/trial.ts";
import type { AnyExperiment } from "../../engine/experiment.ts";
import type { ResolvedProfile } from "../../engine/profile.ts";
import type { Session } from "../../engine/session.ts";
import type { Library } from "../../library/library.ts";
import type { Price } from "../../models/prices.ts";
import { evidenceFault } from "../../score/evidence.ts";
import { isCurrent } from "../../score/staleness.ts";
import type { MeasurementReader } from "../../store/measurements.ts";
import type { Grading } from "../grading.ts";
import type { TriggerExperiment } from "../trigger.ts";
import type { UpliftExperiment } from "../uplift.ts";
import type { Baseline } from "./against.ts";
import type { PendingDrafts } from "./drafts.ts";
import type { BenchSettings, RunSize } from "./options.ts";
import type { Edit, TriggerReport, UpliftFindings } from "./report.ts";
import type { Target } from "./targets.ts";

export interface Work<E extends AnyExperiment = AnyExperiment> {
  experiment: E;
  digest: string;
  partial: boolean;
}

/** `before` tries the other version's description among the same rivals. */
export type TriggerWork = Work<TriggerExperiment> & { rivals: ListedSkill[]; before?: TriggerExperiment };
export type UpliftWork = Work<UpliftExperiment>;

/** A column is to be run, is known already, or has no figure for a reason. */
export type ColumnState<W, R> = { work: W } | { report: R } | { reason: Reason };

export interface Job extends Target {
  content: SkillContent;
  /** Of the columns that are known already. */
  caveats: Caveat[];
  trigger: ColumnState<TriggerWork, TriggerReport>;
  uplift: ColumnState<UpliftWork, UpliftFindings>;
  /** The share of tied tasks when it was last measured, for planning. */
  tieRate: number | null;
  /** Under a cap the lowest goes first: never measured, then stale or lacking a column, then current. */
  rank: 0 | 1 | 2;
  /** Its measurement as the run found it. */
  known: string | undefined;
  /** The context tokens of the version that it is compared with. */
  tokensBefore?: number;
  edit?: Edit;
  warnings: string[];
}

/** All that measuring under one profile works with. */
export interface BenchContext extends ResolvedProfile, BenchSettings, Grading {
  library: Library;
  session: Session;
  /** Of the model that answers. */
  price: Price | null;
  read: MeasurementReader;
  baselines?: Map<string, Baseline> | null;
  drafts?: PendingDrafts;
  comparison: boolean;
  /** A comparison, or a run on another suite, reads and writes no measurement. */
  unsaved: boolean;
}

export interface JobContext extends BenchContext {
  baseline: Baseline | undefined;
  /** The skill's measurement under this profile. */
  stored: Measurement | undefined;
}

export function repeatWarning(written: unknown[], counted: unknown[], noun: string): string[] {
  const extra = written.length - counted.length;
  return extra > 0 ? [`The suite has ${plural(extra, `repeated ${noun}`)}. Each ${noun} counts once.`] : [];
}

export function workOf<E extends AnyExperiment>(
  experiment: E,
  inSuite: number,
  { runs }: RunSize,
  digest: string,
): Work<E> {
  return { experiment, digest, partial: experiment.items.length < inSuite || runs < DEFAULT_RUNS };
}

/** Whether a stored column is current and holds at least the runs that are asked for. */
export function covers(
  name: Column,
  column: TriggerColumn | UpliftColumn,
  digest: string,
  skill: AgentSkill,
  { runner, size }: JobContext,
): boolean {
  return (
    !size.fresh &&
    isCurrent(name, column, digest) &&
    !evidenceFault(column, skill, runner.spec.runner) &&
    column.runner_version === runner.version &&
    column.runs >= size.runs &&
    (column.all_runs || !size.allRuns)
  );
}

export function notAsked(known: Reason | undefined): { reason: Reason } {
  return { reason: known?.code === "stale" ? known : { code: "not-run", message: "This run did not include it." } };
}
