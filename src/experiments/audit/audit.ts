import type { Reason } from "../../core/measurement.ts";
import { type Spending, UNSPENT } from "../../core/model.ts";
import { type Failure, failuresIn } from "../../core/outcome.ts";
import { plural } from "../../core/text.ts";
import { type Experiment, JUDGE } from "../../engine/experiment.ts";
import { askJudge, pairwise } from "../../graders/pairwise.ts";
import { auditFigures, type Counts, countPairs, type Estimate, type FigureName } from "./figures.ts";
import { assessFitness, type Fitness } from "./fitness.ts";
import { type AuditOptions, type AuditSummary, endingOf, settled, withJudge } from "./judging.ts";
import { type JudgedPair, type Pair, readPairs, readVerdicts } from "./pairs.ts";

export interface AuditReport extends AuditSummary, Record<FigureName, Estimate | null> {
  grader: "pairwise";
  /** `file` is `null` for the default set. */
  pairs: { file: string | null; used: number; available: number };
  counts: Counts | null;
  fitness: Fitness | null;
  /** `label` is the better answer's number, and each verdict is the place that won: as listed, then swapped. */
  evidence: { input: string; label: number; verdicts: (string | null)[] }[];
}

type Audited = Spending & { judge: string | null; judged: JudgedPair[]; failures: Failure[] };

/** Scores a judge on labelled pairs, with the prompt that `bench` gives it. */
export async function audit(options: AuditOptions): Promise<AuditReport> {
  const warn = (message: string): void => options.onEvent?.({ type: "warning", message });
  if (options.verdicts !== undefined) {
    const recorded = readVerdicts(options.verdicts, warn);
    const judged = recorded.slice(0, options.maxPairs);
    return conclude({ judge: null, judged, failures: failuresOf(judged), ...UNSPENT }, recorded.length, options);
  }
  const pairs = readPairs(options.pairs, warn);
  return conclude(await auditJudge(pairs.slice(0, options.maxPairs), options), pairs.length, options);
}

function auditJudge(pairs: Pair[], options: AuditOptions): Promise<Audited> {
  return withJudge(options, pairs, async (executor, session, judge) => {
    const experiment = auditExperiment(pairs);
    const calls = await executor.plan([experiment]);
    session.notice(
      `Auditing ${judge} on ${plural(pairs.length, "pair")} in both orders: ${plural(calls.length, "call")}.`,
    );
    await executor.prepare(calls);
    const judged = await executor.run(experiment);
    return { judged, failures: failuresOf(judged) };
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
  { judge, judged, failures, unmeasured: unpriced, ...spend }: Audited,
  available: number,
  options: AuditOptions,
): AuditReport {
  const unmeasured: Record<string, Reason> = { ...unpriced };
  const figures = settled(auditFigures(judged), unmeasured);
  const { counts } = settled({ counts: countPairs(judged) }, unmeasured);
  const { status, errors } = endingOf(failures, options);
  const { both_orders: bothOrders, first_place_bias: firstPlaceBias, length_bias: lengthBias } = figures;
  if (errors[0]) unmeasured.fitness = errors[0];
  const decided = errors.length === 0 && counts && bothOrders && firstPlaceBias;
  return {
    schema_version: 1,
    status,
    grader: "pairwise",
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
