import { resolve } from "node:path";
import PQueue from "p-queue";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Reason } from "../../core/measurement.ts";
import { type Model, NO_USAGE, type Spending } from "../../core/model.ts";
import type { Failure, Outcome } from "../../core/outcome.ts";
import { NO_JUDGE } from "../../core/profile.ts";
import { PROTOCOL_VERSION } from "../../core/protocol.ts";
import { plural } from "../../core/text.ts";
import { openSession, type SessionOptions } from "../../engine/session.ts";
import { chooseJudge, type ModelFlags } from "../../engine/sources.ts";
import { libraryAround } from "../../library/config.ts";
import { performJudge } from "../../runners/judge.ts";
import { DEFAULT_PAIRS } from "./default-pairs.ts";
import { auditFigures, type Counts, countPairs, type Estimate, type FigureName } from "./figures.ts";
import { assessFitness, type Fitness } from "./fitness.ts";
import { type JudgedPair, type Pair, readPairs, readVerdicts, type Verdict } from "./pairs.ts";

export interface AuditOptions extends ModelFlags, SessionOptions {
  command?: string;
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

type Hearing = Spending & { judge: string | null; judged: JudgedPair[] };

/** Scores a judge on labelled pairs, with the prompt that `bench` gives it. */
export async function audit(options: AuditOptions): Promise<AuditReport> {
  const warn = (message: string): void => options.onEvent?.({ type: "warning", message });
  if (options.verdicts !== undefined) {
    const recorded = readVerdicts(options.verdicts, warn);
    const unspent = { calls: { made: 0, reused: 0, failed: 0 }, tokens: NO_USAGE, cost_usd: 0, unmeasured: {} };
    return conclude({ judge: null, judged: recorded.slice(0, options.maxPairs), ...unspent }, recorded.length, options);
  }
  const pairs = options.pairs === undefined ? DEFAULT_PAIRS : readPairs(options.pairs, warn);
  return conclude(await hear(pairs.slice(0, options.maxPairs), options), pairs.length, options);
}

async function hear(pairs: Pair[], options: AuditOptions): Promise<Hearing> {
  const { root, config } = libraryAround(".");
  const choice = chooseJudge(options, config.profile);
  if (choice.spec === NO_JUDGE) {
    throw new SkillgaugeError("no-judge", "The judge is none, so there is nobody to audit.", "Name one with --judge.");
  }
  const session = await openSession(resolve(options.out ?? root), ["audit", choice.spec, pairs], options);
  let finished = false;
  try {
    const source = await session.resolve({ ...choice, command: options.command });
    const stored = await judgeAll(pairs, session.replay(source), 1);
    const calls = failuresOf(stored).length;
    const message = `Auditing ${source.id} on ${plural(pairs.length, "pair")} in both orders: ${plural(calls, "call")}.`;
    session.emit({ type: "notice", message });
    await session.approve([{ source, calls }]);
    const judged = await judgeAll(pairs, await session.connect(source), session.concurrency(source.server), (done) =>
      session.emit({ type: "progress", done, total: 2 * pairs.length }),
    );
    finished = failuresOf(judged).length === 0;
    return { judge: source.id, judged, ...session.spending };
  } finally {
    await session.close({ finished });
  }
}

function judgeAll(
  pairs: Pair[],
  judge: Model,
  concurrency: number,
  onProgress?: (done: number) => void,
): Promise<JudgedPair[]> {
  const queue = new PQueue({ concurrency });
  let done = 0;
  const ask = ({ task, criteria }: Pair, a: string, b: string): Promise<Verdict> =>
    queue.add(async () => {
      const verdict = await performJudge(judge, { kind: "judge", run: 1, task, criteria, a, b });
      onProgress?.(++done);
      return verdict;
    });
  return Promise.all(
    pairs.map(async (pair) => {
      const [one, other] = pair.answers;
      return { ...pair, verdicts: await Promise.all([ask(pair, one, other), ask(pair, other, one)]) };
    }),
  );
}

function failuresOf(judged: JudgedPair[]): Failure[] {
  return judged.flatMap(({ verdicts }) => verdicts.flatMap((verdict) => (verdict.ok ? [] : [verdict.failure])));
}

function conclude(
  { judge, judged, unmeasured: unpriced, ...spend }: Hearing,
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
    protocol_version: judge === null ? null : PROTOCOL_VERSION,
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
