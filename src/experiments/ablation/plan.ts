import { formatCount, plural } from "../../core/text.ts";
import type { Setup } from "../../engine/backend.ts";
import { Executor } from "../../engine/executor.ts";
import type { PlannedCall } from "../../engine/plan.ts";
import { dollars } from "../../score/words.ts";
import type { BenchContext } from "../bench/job.ts";
import { planRun } from "../bench/plan.ts";
import type { Range } from "../bench/report.ts";
import { graderControl } from "../grading.ts";
import { type Design, freshExperiment, removalsExperiment } from "./arms.ts";
import type { AblationReport } from "./report.ts";
import { reachOf } from "./verdicts.ts";

type AblationPlan = AblationReport["plan"];

/** The calls still needed and their price. The joint removals depend on the verdicts, so theirs is an upper estimate. */
export async function planAblation(
  design: Design,
  setup: Setup,
  context: BenchContext,
): Promise<{ plan: AblationPlan; calls: PlannedCall[] }> {
  const { groups, tasks, runs, margin, graders } = design;
  // An executor of its own, so that progress does not wait for runs that may never be made.
  const executor = new Executor(context.session, setup);
  const single = await planRun(executor, [], [graderControl(graders), removalsExperiment(design)], context);
  // The full skill, every candidate at once, the harmful ones alone, and one attempt for each candidate.
  const all = groups.flat();
  const joint = await planRun(executor, [], [freshExperiment(design, [[], all, all, ...groups])], context);
  const total = (first: Range, second: Range): Range => ({
    least: first.least,
    most: Number((first.most + second.most).toPrecision(12)),
  });
  const [a, b] = [single.plan, joint.plan];
  return {
    plan: {
      calls: total(a.calls, b.calls),
      input_tokens: total(a.input_tokens, b.input_tokens),
      output_tokens: total(a.output_tokens, b.output_tokens),
      assumed_answer_tokens: a.assumed_answer_tokens,
      cost_usd: a.cost_usd && b.cost_usd && total(a.cost_usd, b.cost_usd),
      unmeasured: { ...a.unmeasured, ...b.unmeasured },
      reach: reachOf(tasks.length, groups.length, runs, margin),
    },
    // A run that is stored whole must not ask for consent. Each joint removal asks for its own.
    calls: single.calls.length === 0 ? [] : [...single.calls, ...joint.calls.map((it) => ({ ...it, certain: false }))],
  };
}

export function describePlan({ calls, cost_usd: cost }: AblationPlan): string {
  const price = cost && cost.most > 0 ? `, for roughly ${dollars(cost.least)} to ${dollars(cost.most)}` : "";
  const more = formatCount(calls.most - calls.least);
  return `${plural(calls.least, "call")}, and up to ${more} more to check a cut${price}. Tool use adds more.`;
}
