import type { Reason } from "../../core/measurement.ts";
import type { Outcome } from "../../core/outcome.ts";
import { estimateTokens } from "../../core/text.ts";
import type { Perform, Trial } from "../../core/trial.ts";
import type { PlannedUse } from "../../engine/consent.ts";
import type { Session } from "../../engine/session.ts";
import { costOf } from "../../models/prices.ts";
import { detectableUplift, tasksNeeded } from "../../stats/power.ts";
import { round1 } from "../../stats/round.ts";
import { NOT_STORED } from "../../store/cache.ts";
import { controlJudge, controlTrigger } from "../controls.ts";
import type { Crew } from "./crew.ts";
import type { Job } from "./jobs.ts";
import { jobReach } from "./reach.ts";
import type { Plan, Range, SkillPlan } from "./report.ts";
import { firstRuns, runPrompt, runTask } from "./runs.ts";

/** Until a skill has been measured, this share of its tasks is taken to tie. */
export const ASSUMED_TIE_RATE = 0.3;
const DEFAULT_EFFECT = 70;

/** Tokens: the fixed wording and tools of each kind of request, and the length assumed for its reply. */
const OVERHEAD = { trigger: 150, answer: 400, judge: 150 };
const REPLY = { trigger: 100, answer: 600, judge: 120 };

/** A call that is not in the store. It is `certain` unless an earlier run may make it needless. */
interface Call {
  role: "model" | "judge";
  input: number;
  output: number;
  certain: boolean;
}

function inputTokens(trial: Trial): number {
  const texts =
    trial.kind === "trigger"
      ? [trial.prompt, ...trial.listing.flatMap(({ name, description }) => [name, description])]
      : trial.kind === "answer"
        ? [trial.prompt, trial.skill?.body ?? ""]
        : [trial.task, ...trial.criteria, trial.a, trial.b];
  return texts.reduce((sum, text) => sum + estimateTokens(text), OVERHEAD[trial.kind]);
}

/** Replays one prompt, task or control through the real protocol, and lists the calls that the store could not supply. */
async function missingCalls(
  crew: Crew,
  together: number,
  replay: (perform: Perform) => Promise<unknown>,
  runs = Number.POSITIVE_INFINITY,
): Promise<Call[]> {
  const missing: (Omit<Call, "certain"> & { run: number })[] = [];
  const unanswered = new Set<number>();
  await replay((async (trial: Trial): Promise<Outcome<unknown>> => {
    const outcome = await crew.replay(trial);
    if (outcome.ok || outcome.failure.code !== NOT_STORED.failure.code) return outcome;
    // The second draw of `--against self` is numbered after the first.
    const run = trial.run > runs ? trial.run - runs : trial.run;
    missing.push({
      role: trial.kind === "judge" ? "judge" : "model",
      input: inputTokens(trial),
      output: REPLY[trial.kind],
      run,
    });
    if (trial.kind === "answer" && crew.judge && !unanswered.has(run)) {
      unanswered.add(run);
      const verdict = {
        role: "judge",
        input: OVERHEAD.judge + estimateTokens(trial.prompt) + 2 * REPLY.answer,
        output: REPLY.judge,
        run,
      } as const;
      missing.push(verdict, verdict);
    }
    return outcome;
  }) as Perform);
  const firstOpen = Math.max(together, Math.min(...missing.map(({ run }) => run)));
  return missing.map(({ run, ...call }) => ({ ...call, certain: run <= firstOpen }));
}

async function callsFor({ trigger, uplift }: Job, crew: Crew): Promise<Call[]> {
  const calls: Call[] = [];
  if ("work" in trigger) {
    const { items, setup, before } = trigger.work;
    const differs = before && JSON.stringify(before.listing) !== JSON.stringify(setup.listing);
    for (const version of differs ? [setup, before] : [setup]) {
      for (const item of items)
        calls.push(
          ...(await missingCalls(crew, firstRuns("prompt", setup), (perform) => runPrompt(perform, item, version))),
        );
    }
  }
  if ("work" in uplift) {
    const { items, setup } = uplift.work;
    for (const item of items)
      calls.push(
        ...(await missingCalls(crew, firstRuns("task", setup), (perform) => runTask(perform, item, setup), setup.runs)),
      );
  }
  return calls;
}

type Totals = Record<"calls" | "input" | "output", Range>;

function emptyTotals(): Totals {
  return { calls: { least: 0, most: 0 }, input: { least: 0, most: 0 }, output: { least: 0, most: 0 } };
}

function addTo(totals: Totals, { input, output, certain }: Call): void {
  for (const bound of certain ? (["least", "most"] as const) : (["most"] as const)) {
    totals.calls[bound]++;
    totals.input[bound] += input;
    totals.output[bound] += output;
  }
}

/** What a run still has to call, what that costs, and what its suites can show. */
export async function planRun(
  jobs: Job[],
  crew: Crew,
  session: Session,
  { effect = DEFAULT_EFFECT, margin }: { effect?: number; margin?: number },
): Promise<{ plan: Plan; uses: PlannedUse[] }> {
  const totals = { all: emptyTotals(), model: emptyTotals(), judge: emptyTotals() };
  const count = (calls: Call[]): Range => {
    for (const call of calls) for (const sum of [totals.all, totals[call.role]]) addTo(sum, call);
    return { least: calls.filter(({ certain }) => certain).length, most: calls.length };
  };
  if (jobs.some((job) => "work" in job.trigger))
    count(await missingCalls(crew, 1, (perform) => controlTrigger(perform, "")));
  if (crew.judge && jobs.some((job) => "work" in job.uplift))
    count(await missingCalls(crew, 1, (perform) => controlJudge(perform, "")));
  const skills: SkillPlan[] = [];
  const powers = new Map<string, SkillPlan["power"]>();
  for (const job of jobs)
    skills.push({
      id: job.skill.id,
      calls: count(await callsFor(job, crew)),
      power: powerOf(job, effect, powers),
      reach: jobReach(job, margin),
    });

  const roles = [
    { source: crew.model, ...totals.model },
    ...(crew.judge ? [{ source: crew.judge, ...totals.judge }] : []),
  ];
  const cost: Range = { least: 0, most: 0 };
  let unpriced: Reason | undefined;
  for (const { source, calls, input, output } of roles.filter(({ calls }) => calls.most > 0)) {
    const price = await session.price(source);
    if (!price) unpriced = { code: "unknown-price", message: `${source.id} has no known price.` };
    for (const bound of ["least", "most"] as const) {
      const mean = { input: input[bound] / calls[bound], output: output[bound] / calls[bound], cached: 0 };
      if (calls[bound] > 0) cost[bound] += calls[bound] * (costOf(price, mean) ?? 0);
    }
  }
  return {
    plan: {
      calls: totals.all.calls,
      input_tokens: totals.all.input,
      output_tokens: totals.all.output,
      assumed_answer_tokens: REPLY.answer,
      cost_usd: unpriced ? null : { least: Number(cost.least.toPrecision(3)), most: Number(cost.most.toPrecision(3)) },
      unmeasured: unpriced ? { cost_usd: unpriced } : {},
      skills,
    },
    uses: roles.map(({ source, calls }) => ({ source, calls: calls.most })),
  };
}

function powerOf({ uplift, tieRate }: Job, effect: number, known: Map<string, SkillPlan["power"]>): SkillPlan["power"] {
  if ("reason" in uplift) return null;
  const tasks =
    "work" in uplift ? uplift.work.items.length : uplift.report.wins + uplift.report.ties + uplift.report.losses;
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
