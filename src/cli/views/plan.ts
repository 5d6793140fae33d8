import { BUILTIN_RUNNER, describeProfile } from "../../core/profile.ts";
import { DASH, figure, plural } from "../../core/text.ts";
import { capSentence, range, roughDollars } from "../../experiments/bench/plan-words.ts";
import type { BenchReport, Plan, SkillPlan } from "../../experiments/bench/report.ts";
import { namer } from "../../score/name-words.ts";
import type { Reach } from "../../score/on-suite.ts";
import { right, table } from "../table.ts";
import { NEWLINE, style } from "../terminal.ts";
import { byMessage } from "./library.ts";

function rounded(tokens: number): string {
  return tokens.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

function planRow(name: string, { calls, cost_usd: cost, to_draft: toDraft, power }: SkillPlan): string[] {
  const spend = [range(calls), cost ? range(cost, roughDollars) : DASH];
  if (!power) return [name, ...spend, DASH, DASH, DASH, DASH];
  const ties = `${Math.round(100 * power.tie_rate)}% ${power.tie_rate_measured ? "measured" : "assumed"}`;
  const detectable = power.detectable_uplift === null ? "none" : figure(power.detectable_uplift);
  return [
    name,
    ...spend,
    `${power.tasks}${toDraft ? "*" : ""}`,
    ties,
    detectable,
    power.tasks_needed === null ? "over 2,000" : String(power.tasks_needed),
  ];
}

function reachSentence({ verdicts, runs_for_better: better, runs_for_same: same }: Reach, tasks: number): string {
  const runs = (count: number | null): string => (count === null ? "more tasks" : `--runs ${count}`);
  const kinds = [
    ["helps", '"helps" or "hurts"', plural(6 - tasks, "more task")],
    ["better", '"better" or "worse" on the suite', runs(better)],
    ["same", '"same" on the suite', runs(same)],
  ] as const;
  const within = kinds.filter(([verdict]) => verdicts.includes(verdict)).map(([, name]) => name);
  const beyond = kinds
    .filter(([verdict]) => !verdicts.includes(verdict))
    .map(([, name, takes]) => `${name} takes ${takes}`);
  return `Can reach ${within.join(", and ") || "no verdict"}.${beyond.length > 0 ? ` At best, ${beyond.join("; ")}.` : ""}`;
}

function draftingLines({ drafting }: Plan): string[] {
  if (!drafting) return [];
  const { suites, calls, cost_usd: cost, assumed } = drafting;
  const sizes = [
    assumed.tasks > 0 && `${plural(assumed.tasks, "task")} of ${assumed.task_tokens} tokens`,
    assumed.prompts > 0 && `${assumed.prompts} + ${assumed.prompts} prompts of ${assumed.prompt_tokens} tokens`,
  ];
  return [
    `* This is an estimate: ${plural(suites, "suite is", "suites are")} still to be drafted. It counts each skill's real text and rivals, and takes a missing list to be ${sizes.filter(Boolean).join(", or ")}. --max-tasks and --max-prompts set that size.`,
    `Drafting takes ${range(calls)} calls${cost ? ` and ${range(cost, roughDollars)}` : ""}, which the totals include.`,
  ];
}

export function planView({ plan, profile, skills }: BenchReport): string {
  const effect = plan.skills.find(({ power }) => power)?.power?.effect;
  const nameOf = namer(skills);
  const open = plan.skills.filter(({ calls }) => calls.most > 0).length;
  const titles = [
    "Calls",
    "Price",
    "Tasks",
    "Ties",
    "Detects",
    effect === undefined ? "Tasks needed" : `Tasks for ${effect}`,
  ];
  const price = plan.cost_usd
    ? range(plan.cost_usd, roughDollars)
    : `${DASH} ${plan.unmeasured.cost_usd?.message} --price and --judge-price give one.`;
  const notes = skills.flatMap(({ id, unmeasured, warnings }) =>
    [unmeasured.quality_uplift, unmeasured.trigger_accuracy]
      .flatMap((reason) => (reason && reason.code !== "dry-run" && reason.code !== "not-run" ? [reason.message] : []))
      .concat(warnings)
      .map((message) => ({ name: nameOf(id), message })),
  );
  const reach = plan.skills.flatMap(({ id, reach: own, power }) =>
    own && power ? { name: nameOf(id), message: reachSentence(own, power.tasks) } : [],
  );
  return [
    table(
      [{ title: "Skill" }, ...titles.map(right)],
      plan.skills.map((skill) => planRow(nameOf(skill.id), skill)),
    ),
    "",
    style(
      "dim",
      '"Detects" is the smallest true uplift that would get the verdict "helps" with 80% power; 50 is no effect.',
    ),
    ...byMessage([...reach, ...notes]),
    ...draftingLines(plan),
    "",
    `Profile: ${describeProfile(profile)}.`,
    `Calls still needed: ${range(plan.calls)}, controls included. The low end is when runs agree; tool use and retries add more.`,
    `Tokens: about ${range(plan.input_tokens, rounded)} in and ${range(plan.output_tokens, rounded)} out, taking an answer to be ${plural(plan.assumed_answer_tokens, "token")}.`,
    ...(profile.runner === BUILTIN_RUNNER
      ? []
      : [`A call is one run of ${profile.runner}, whose own prompt and turns come on top of these tokens.`]),
    style("bold", `Price: ${price}`),
    ...(plan.within_cap && open > 1 ? [capSentence(plan.within_cap, open)] : []),
    "This was a dry run: nothing was called or written.",
    ...(open > 0
      ? [
          `Next: run it without --dry-run${open > 1 && !plan.within_cap ? "; under --max-cost or --max-calls it finishes whole skills" : ""}.`,
        ]
      : []),
  ].join(NEWLINE);
}
