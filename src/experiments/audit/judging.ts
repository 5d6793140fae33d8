import { resolve } from "node:path";
import { badOption, SkillgaugeError } from "../../core/errors.ts";
import type { Reason } from "../../core/measurement.ts";
import type { Spending } from "../../core/model.ts";
import type { Failure, Outcome } from "../../core/outcome.ts";
import { type GraderName, NO_JUDGE } from "../../core/profile.ts";
import { Executor } from "../../engine/executor.ts";
import { JUDGE } from "../../engine/experiment.ts";
import { type Session, type SessionOptions, withSession } from "../../engine/session.ts";
import { chooseJudge, type ModelFlags } from "../../engine/sources.ts";
import { libraryAround } from "../../library/config.ts";

export interface AuditOptions extends ModelFlags, SessionOptions {
  pairs?: string;
  /** A file of recorded verdicts, to score instead of calling a judge. */
  verdicts?: string;
  maxPairs?: number;
  out?: string;
  grader?: GraderName;
}

/** What the report of every audit holds. */
export interface AuditSummary extends Spending {
  schema_version: 1;
  status: "complete" | "incomplete" | "interrupted";
  /** Both are `null` for recorded verdicts. */
  judge: string | null;
  protocol_version: number | null;
  partial: boolean;
  unmeasured: Record<string, Reason>;
  errors: Reason[];
}

/** Gives `work` the judge that `bench` would use, unless a flag names another. `items` identifies the job. */
export function withJudge<Result extends { failures: Failure[] }>(
  options: AuditOptions,
  items: unknown[],
  work: (executor: Executor, session: Session, judge: string) => Promise<Result>,
): Promise<Result & Spending & { judge: string }> {
  const { root, config } = libraryAround(".");
  const choice = chooseJudge(options, config.profile);
  if (choice.spec === NO_JUDGE) {
    throw new SkillgaugeError("no-judge", "The judge is none, so there is nobody to audit.", "Name one with --judge.");
  }
  if (options.grader === undefined && config.profile?.grader === "criteria") {
    const message =
      "This audits pairwise judging, but `bench` grades by criterion here. Add --grader criteria for that.";
    options.onEvent?.({ type: "warning", message });
  }
  // Unless a flag names a server for the model too, the key and --header can only be meant for the judge.
  const alone = options.baseUrl === undefined && (options.model === undefined || options.judge === undefined);
  if (options.price && (options.judgePrice || (options.model !== undefined && options.model !== choice.spec)))
    throw badOption("--price is the model's, and audit calls only the judge.", "Give --judge-price alone.");
  const price = options.judgePrice ?? options.price;
  const [out, job] = [resolve(options.out ?? root), ["audit", choice.spec, items]];
  const isFinished = ({ failures }: Result & Spending & { judge: string }): boolean => failures.length === 0;
  return withSession({ out, job, isFinished }, options, async (session) => {
    const source = await session.resolve({ ...choice, ...(alone && { beside: undefined }), price });
    const result = await work(new Executor(session, { models: { [JUDGE]: source } }), session, source.id);
    return { ...result, judge: source.id, ...session.spending };
  });
}

export function endingOf(failures: Failure[], { signal }: AuditOptions): Pick<AuditSummary, "status" | "errors"> {
  const errors = [...new Map(failures.map(({ code, message }) => [message, { code, message }])).values()];
  return { status: errors.length === 0 ? "complete" : signal?.aborted ? "interrupted" : "incomplete", errors };
}

/** Each outcome's value; or `null`, with its reason added to `unmeasured`. */
export function settled<Name extends string, Value>(
  outcomes: Record<Name, Outcome<Value>>,
  unmeasured: Record<string, Reason>,
): Record<Name, Value | null> {
  const entries = Object.entries<Outcome<Value>>(outcomes).map(([name, outcome]) => {
    if (!outcome.ok) unmeasured[name] = { code: outcome.failure.code, message: outcome.failure.message };
    return [name, outcome.ok ? outcome.value : null];
  });
  return Object.fromEntries(entries);
}
