import { resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Reason } from "../../core/measurement.ts";
import { type Spending, UNSPENT } from "../../core/model.ts";
import { type Failure, failuresIn, type Outcome } from "../../core/outcome.ts";
import { NO_JUDGE } from "../../core/profile.ts";
import { plural } from "../../core/text.ts";
import { Executor } from "../../engine/executor.ts";
import { type Experiment, JUDGE } from "../../engine/experiment.ts";
import { badPrice } from "../../engine/prices.ts";
import { type SessionOptions, withSession } from "../../engine/session.ts";
import { chooseJudge, type ModelFlags } from "../../engine/sources.ts";
import { askJudge, pairwise } from "../../graders/pairwise.ts";
import { libraryAround } from "../../library/config.ts";
import { auditFigures, type Counts, countPairs, type Estimate, type FigureName } from "./figures.ts";
import { assessFitness, type Fitness } from "./fitness.ts";
import { type JudgedPair, type Pair, readPairs, readVerdicts } from "./pairs.ts";

export interface AuditOptions extends ModelFlags, SessionOptions {
  pairs?: string;
  /** A file of recorded verdicts, to score instead of calling a judge. */
  verdicts?: string;
  maxPairs?: number;
  out?: string;
}

export interface AuditReport extends Record<FigureName, Estimate | null>, Spending {
  schema_version: 1;
  status: "complete" | "incomplete" | "interrupted";
  /** Both are `null` for recorded verdicts. */
  judge: string | null;
  protocol_version: number | null;
  /** `file` is `null` for the default set. */
  pairs: { file: string | null; used: number; available: number };
  partial: boolean;
  counts: Counts | null;
  fitness: Fitness | null;
  unmeasured: Record<string, Reason>;
  errors: Reason[];
  /** `label` is the better answer's number, and each verdict is the place that won: as listed, then swapped. */
  evidence: { input: string; label: number; verdicts: (string | null)[] }[];
}

type Audited = Spending & { judge: string | null; judged: JudgedPair[] };

/** Scores a judge on labelled pairs, with the prompt that `bench` gives it. */
export async function audit(options: AuditOptions): Promise<AuditReport> {
  const warn = (message: string): void => options.onEvent?.({ type: "warning", message });
  if (options.verdicts !== undefined) {
    const recorded = readVerdicts(options.verdicts, warn);
    return conclude({ judge: null, judged: recorded.slice(0, options.maxPairs), ...UNSPENT }, recorded.length, options);
  }
  const pairs = readPairs(options.pairs, warn);
  return conclude(await auditJudge(pairs.slice(0, options.maxPairs), options), pairs.length, options);
}

async function auditJudge(pairs: Pair[], options: AuditOptions): Promise<Audited> {
  const { root, config } = libraryAround(".");
  const choice = chooseJudge(options, config.profile);
  if (choice.spec === NO_JUDGE) {
    throw new SkillgaugeError("no-judge", "The judge is none, so there is nobody to audit.", "Name one with --judge.");
  }
  // Unless a flag names a server for the model too, the key and --header can only be meant for the judge.
  const alone = options.baseUrl === undefined && (options.model === undefined || options.judge === undefined);
  if (options.price && (options.judgePrice || (options.model !== undefined && options.model !== choice.spec)))
    throw badPrice("--price is the model's, and audit calls only the judge.", "Give --judge-price alone.");
  const price = options.judgePrice ?? options.price;
  const [out, job] = [resolve(options.out ?? root), ["audit", choice.spec, pairs]];
  const isFinished = ({ judged }: Audited): boolean => failuresOf(judged).length === 0;
  return withSession({ out, job, isFinished }, options, async (session) => {
    const source = await session.resolve({ ...choice, ...(alone && { beside: undefined }), price });
    const executor = new Executor(session, { models: { [JUDGE]: source } });
    const experiment = auditExperiment(pairs);
    const calls = await executor.plan([experiment]);
    session.notice(
      `Auditing ${source.id} on ${plural(pairs.length, "pair")} in both orders: ${plural(calls.length, "call")}.`,
    );
    await executor.prepare(calls);
    const judged = await executor.run(experiment);
    return { judge: source.id, judged, ...session.spending };
  });
}

function auditExperiment(pairs: Pair[]): Experiment<Pair, JudgedPair, JudgedPair[]> {
  return {
    items: pairs,
    steps: ["call", "call"],
    next: (seen) => 1 - seen.length,
    async run(pair, run, { model }) {
      const { task, criteria, answers } = pair;
      const [one, other] = answers;
      const ask = (a: string, b: string): ReturnType<typeof askJudge> =>
        askJudge(model(JUDGE), { task, criteria, a, b }, run);
      return { ...pair, verdicts: await Promise.all([ask(one, other), ask(other, one)]) };
    },
    estimate: (results) => results.flatMap(({ runs }) => runs),
  };
}

function failuresOf(judged: JudgedPair[]): Failure[] {
  return failuresIn(judged.flatMap(({ verdicts }) => verdicts));
}

function conclude(
  { judge, judged, unmeasured: unpriced, ...spend }: Audited,
  available: number,
  options: AuditOptions,
): AuditReport {
  const unmeasured: Record<string, Reason> = { ...unpriced };
  const settle = <T>(name: string, outcome: Outcome<T>): T | null => {
    if (outcome.ok) return outcome.value;
    unmeasured[name] = { code: outcome.failure.code, message: outcome.failure.message };
    return null;
  };
  const figures = Object.fromEntries(
    Object.entries(auditFigures(judged)).map(([name, outcome]) => [name, settle(name, outcome)]),
  ) as Record<FigureName, Estimate | null>;
  const counts = settle("counts", countPairs(judged));
  const errors = [...new Map(failuresOf(judged).map(({ code, message }) => [message, { code, message }])).values()];
  const { both_orders: bothOrders, first_place_bias: firstPlaceBias, length_bias: lengthBias } = figures;
  if (errors[0]) unmeasured.fitness = errors[0];
  const decided = errors.length === 0 && counts && bothOrders && firstPlaceBias;
  return {
    schema_version: 1,
    status: errors.length === 0 ? "complete" : options.signal?.aborted ? "interrupted" : "incomplete",
    judge,
    protocol_version: judge === null ? null : pairwise.version,
    pairs: { file: options.verdicts ?? options.pairs ?? null, used: judged.length, available },
    partial: judged.length < available,
    ...figures,
    counts,
    fitness: decided ? assessFitness({ counts, bothOrders, firstPlaceBias, lengthBias }) : null,
    unmeasured,
    errors,
    evidence: judged.map(({ task, better, verdicts }) => ({
      input: task,
      label: better + 1,
      verdicts: verdicts.map((verdict) => (verdict.ok ? verdict.value.winner : null)),
    })),
    ...spend,
  };
}
