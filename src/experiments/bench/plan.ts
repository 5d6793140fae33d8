import type { Reason } from "../../core/measurement.ts";
import type { Executor } from "../../engine/executor.ts";
import type { AnyExperiment } from "../../engine/experiment.ts";
import { ASSUMED_REPLY, type PlannedCall } from "../../engine/plan.ts";
import { costOf, type Price } from "../../models/prices.ts";
import { type Reach, reachOf } from "../../score/on-suite.ts";
import type { Decider } from "../../score/votes.ts";
import { detectableUplift, tasksNeeded } from "../../stats/power.ts";
import { round1 } from "../../stats/round.ts";
import type { BenchContext, Job } from "./job.ts";
import { experimentsOf } from "./jobs.ts";
import type { Plan, Range, SkillPlan } from "./report.ts";

/** Until a skill has been measured, this share of its tasks is taken to tie. */
export const ASSUMED_TIE_RATE = 0.3;

function rangeOf(calls: PlannedCall[], measure: (call: PlannedCall) => number = () => 1): Range {
  const sum = (some: PlannedCall[]): number => some.reduce((total, call) => total + measure(call), 0);
  return { least: sum(calls.filter(({ certain }) => certain)), most: sum(calls) };
}

/** What a run still has to call, what that costs, and what its suites can show. */
export async function planRun(
  executor: Executor,
  jobs: Job[],
  controls: AnyExperiment[],
  context: BenchContext,
): Promise<{ plan: Plan; calls: PlannedCall[] }> {
  const { session, effect, size, decider, margin } = context;
  const rules = { runs: size.runs, decider, margin };
  const calls = await executor.plan(controls);
  const skills: SkillPlan[] = [];
  const powers = new Map<string, SkillPlan["power"]>();
  for (const job of jobs) {
    const own = await executor.plan(experimentsOf(job));
    for (const call of own) calls.push(call);
    skills.push({
      id: job.skill.id,
      calls: rangeOf(own),
      power: powerOf(job, effect, powers),
      reach: jobReach(job, rules),
    });
  }
  const prices = new Map<string, Price | null>();
  let reason: Reason | undefined;
  for (const role of new Set(calls.map((call) => call.role))) {
    const model = executor.context.model(role);
    prices.set(role, await session.price(model));
    if (!prices.get(role)) reason = { code: "unknown-price", message: `${model.id} has no known price.` };
  }
  const cost = rangeOf(calls, (call) => costOf(prices.get(call.role) ?? null, { ...call, cached: 0 }) ?? 0);
  const plan: Plan = {
    calls: rangeOf(calls),
    input_tokens: rangeOf(calls, ({ input }) => input),
    output_tokens: rangeOf(calls, ({ output }) => output),
    assumed_answer_tokens: ASSUMED_REPLY.answer,
    cost_usd: reason ? null : { least: Number(cost.least.toPrecision(3)), most: Number(cost.most.toPrecision(3)) },
    unmeasured: reason ? { cost_usd: reason } : {},
    skills,
  };
  return { plan, calls };
}

function jobReach(
  { uplift }: Job,
  { runs, decider, margin }: { runs: number; decider: Decider; margin?: number },
): Reach | null {
  if ("reason" in uplift) return null;
  if ("work" in uplift) return reachOf(uplift.work.experiment.items.length, runs, decider, margin);
  const { report } = uplift;
  return reachOf(report.wins + report.ties + report.losses, report.runs, report.decided_by, margin);
}

function powerOf({ uplift, tieRate }: Job, effect: number, known: Map<string, SkillPlan["power"]>): SkillPlan["power"] {
  if ("reason" in uplift) return null;
  const tasks =
    "work" in uplift
      ? uplift.work.experiment.items.length
      : uplift.report.wins + uplift.report.ties + uplift.report.losses;
  const key = `${tasks} ${tieRate}`;
  if (!known.has(key)) {
    const ties = tieRate ?? ASSUMED_TIE_RATE;
    const detectable = detectableUplift(tasks, ties);
    known.set(key, {
      tasks,
      tie_rate: Number(ties.toFixed(2)),
      tie_rate_measured: tieRate !== null,
      detectable_uplift: detectable === null ? null : round1(detectable),
      effect,
      tasks_needed: tasksNeeded(effect, ties),
    });
  }
  return known.get(key) ?? null;
}
