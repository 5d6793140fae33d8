import type { Executor } from "../../engine/executor.ts";
import type { AnyExperiment } from "../../engine/experiment.ts";
import { ASSUMED_REPLY, type PlannedCall } from "../../engine/plan.ts";
import { costOf, type Price } from "../../models/prices.ts";
import { type Reach, reachOf } from "../../score/on-suite.ts";
import type { Decider } from "../../score/votes.ts";
import { sum } from "../../stats/moments.ts";
import { detectableUplift, tasksNeeded } from "../../stats/power.ts";
import { round1 } from "../../stats/round.ts";
import type { BenchContext, Job } from "./job.ts";
import { experimentsOf } from "./jobs.ts";
import type { Plan, Range, SkillPlan } from "./report.ts";
import { type Estimate, isCapped, skillsWithin } from "./schedule.ts";

/** Until a skill has been measured, this share of its tasks is taken to tie. */
export const ASSUMED_TIE_RATE = 0.3;

/** A job with what it is planned to take. */
export type PlannedJob = Job & { estimate: Estimate };

function rangeOf(calls: PlannedCall[], measure: (call: PlannedCall) => number): Range {
  return { least: sum(calls.filter(({ certain }) => certain).map(measure)), most: sum(calls.map(measure)) };
}

function totalOf(parts: Estimate[]): Estimate {
  const total = (key: keyof Estimate): Range => ({
    least: sum(parts.map((part) => part[key].least)),
    most: sum(parts.map((part) => part[key].most)),
  });
  return { calls: total("calls"), cost: total("cost"), input: total("input"), output: total("output") };
}

/** What a run still has to call, what that costs, and what its suites can show. `ordered` is the order to run in. */
export async function planRun(
  executor: Executor,
  jobs: Job[],
  controls: AnyExperiment[],
  context: BenchContext,
): Promise<{ plan: Plan; calls: PlannedCall[]; ordered: PlannedJob[] }> {
  const { session, effect, size, decider, margin, drafts } = context;
  const calls: PlannedCall[] = [];
  const prices = new Map<string, Price | null>();
  let unpriced: string | undefined;
  const estimateOf = async (experiments: AnyExperiment[]): Promise<Estimate> => {
    const own = await executor.plan(experiments);
    for (const call of own) calls.push(call);
    for (const role of new Set(own.map((call) => call.role))) {
      const model = executor.context.model(role);
      if (!prices.has(role)) prices.set(role, await session.price(model));
      if (!prices.get(role)) unpriced = model.id;
    }
    return {
      calls: rangeOf(own, () => 1),
      cost: rangeOf(own, (call) => costOf(prices.get(call.role) ?? null, { ...call, cached: 0 }) ?? 0),
      input: rangeOf(own, ({ input }) => input),
      output: rangeOf(own, ({ output }) => output),
    };
  };
  const ofControls = await estimateOf(controls);
  const planned: PlannedJob[] = [];
  const draftOf = ({ skill }: Job): Estimate[] => [drafts?.bySkill.get(skill.id)?.estimate ?? []].flat();
  for (const job of jobs)
    planned.push({ ...job, estimate: totalOf([await estimateOf(experimentsOf(job)), ...draftOf(job)]) });
  const toDraft = jobs.flatMap(draftOf);
  if (drafts && toDraft.length > 0 && !(await session.price(drafts.writer))) unpriced = drafts.writer.id;

  const priced = ({ cost }: Estimate): Range | null =>
    unpriced ? null : { least: Number(cost.least.toPrecision(3)), most: Number(cost.most.toPrecision(3)) };
  const ordered = isCapped(session) ? planned.toSorted((a, b) => a.rank - b.rank) : planned;
  const estimates = ordered.map(({ estimate }) => estimate);
  const [all, drafting] = [totalOf([ofControls, ...estimates]), totalOf(toDraft)];
  const powers = new Map<string, SkillPlan["power"]>();
  const plan: Plan = {
    calls: all.calls,
    input_tokens: all.input,
    output_tokens: all.output,
    assumed_answer_tokens: ASSUMED_REPLY.answer,
    cost_usd: priced(all),
    unmeasured: unpriced ? { cost_usd: { code: "unknown-price", message: `${unpriced} has no known price.` } } : {},
    drafting:
      drafts && toDraft.length > 0
        ? { suites: toDraft.length, calls: drafting.calls, cost_usd: priced(drafting), assumed: drafts.assumed }
        : null,
    within_cap: isCapped(session) ? skillsWithin(session.budget.left, ofControls, estimates) : null,
    skills: planned.map((job) => ({
      id: job.skill.id,
      calls: job.estimate.calls,
      cost_usd: priced(job.estimate),
      to_draft: draftOf(job).length > 0,
      power: powerOf(job, effect, powers),
      reach: jobReach(job, { runs: size.runs, decider, margin }),
    })),
  };
  return { plan, calls, ordered };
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
