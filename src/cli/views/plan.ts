import { BUILTIN_RUNNER, describeProfile } from "../../core/profile.ts";
import { DASH, excerpt, figure, plural } from "../../core/text.ts";
import type { BenchReport, Range, SkillPlan } from "../../experiments/bench/report.ts";
import type { Reach } from "../../score/on-suite.ts";
import { dollars } from "../../score/words.ts";
import { table } from "../table.ts";
import { NEWLINE, style } from "../terminal.ts";

function range({ least, most }: Range, show = (value: number): string => value.toLocaleString("en-US")): string {
  return least === most ? show(least) : `${show(least)}–${show(most)}`;
}

function planRow({ id, calls, power }: SkillPlan): string[] {
  if (!power) return [id, range(calls), DASH, DASH, DASH, DASH];
  const ties = `${Math.round(100 * power.tie_rate)}% ${power.tie_rate_measured ? "measured" : "assumed"}`;
  const detectable = power.detectable_uplift === null ? "none" : figure(power.detectable_uplift);
  return [
    id,
    range(calls),
    String(power.tasks),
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

/** One line for all the skills that can reach the same verdicts. */
function reachLines(skills: SkillPlan[]): string[] {
  const groups = new Map<string, string[]>();
  for (const { id, reach, power } of skills) {
    if (!reach || !power) continue;
    const sentence = reachSentence(reach, power.tasks);
    groups.set(sentence, groups.get(sentence) ?? []);
    groups.get(sentence)?.push(id);
  }
  return [...groups].map(([sentence, ids]) => `${excerpt(ids.join(", "), 200)}: ${sentence}`);
}

export function planView({ plan, profile, skills }: BenchReport): string {
  const effect = plan.skills.find(({ power }) => power)?.power?.effect;
  const titles = ["Calls", "Tasks", "Ties", "Detects", effect === undefined ? "Tasks needed" : `Tasks for ${effect}`];
  const price = plan.cost_usd ? range(plan.cost_usd, dollars) : `${DASH} ${plan.unmeasured.cost_usd?.message}`;
  const notes = skills.flatMap(({ id, unmeasured, warnings }) =>
    [unmeasured.quality_uplift, unmeasured.trigger_accuracy]
      .flatMap((reason) => (reason && reason.code !== "dry-run" && reason.code !== "not-run" ? [reason.message] : []))
      .concat(warnings)
      .map((message) => `${id}: ${message}`),
  );
  return [
    table(
      [{ title: "Skill" }, ...titles.map((title) => ({ title, align: "right" as const }))],
      plan.skills.map(planRow),
    ),
    "",
    ...reachLines(plan.skills),
    ...new Set(notes),
    `Profile: ${describeProfile(profile)}.`,
    `Calls still needed: ${range(plan.calls)}, controls included. The low end is when runs agree; tool use and retries add more.`,
    `Tokens: about ${range(plan.input_tokens)} in and ${range(plan.output_tokens)} out, taking an answer to be ${plural(plan.assumed_answer_tokens, "token")}.`,
    ...(profile.runner === BUILTIN_RUNNER
      ? []
      : [`A call is one run of ${profile.runner}, whose own prompt and turns come on top of these tokens.`]),
    `Price: ${price}`,
    style(
      "dim",
      '"Detects" is the smallest true uplift that would get the verdict "helps" four times in five; 50 is no effect.',
    ),
    "This was a dry run: nothing was called or written.",
  ].join(NEWLINE);
}
