import { describeProfile } from "../../core/profile.ts";
import { DASH, excerpt, figure, plural } from "../../core/text.ts";
import type {
  BenchReport,
  GateReport,
  PricedArm,
  SkillReport,
  TriggerReport,
  UpliftReport,
} from "../../experiments/bench/report.ts";
import { criteriaLines } from "../../score/criteria-words.ts";
import { isDecisive, verdictLabel, verdictLines } from "../../score/verdict-words.ts";
import { baselineName, dollars, spendLine, withInterval } from "../../score/words.ts";
import { NEWLINE, style } from "../terminal.ts";
import { caveatLines } from "./caveats.ts";

const VERDICT_COLOURS = {
  helps: "green",
  hurts: "red",
  better: "cyan",
  worse: "red",
  same: "yellow",
  inconclusive: "yellow",
} as const;

export function benchView(report: BenchReport): string {
  const bare = report.skills.filter(({ unmeasured }) => unmeasured.quality_uplift?.code === "no-suite");
  const shown = report.skills.filter((skill) => !bare.includes(skill));
  const footer = [
    ...(bare.length > 0
      ? [`No suite, so not measured: ${excerpt(bare.map(({ id }) => id).join(", "), 300)}. --draft writes one.`]
      : []),
    `Profile: ${describeProfile(report.profile)}.`,
    ...(report.against === "none"
      ? []
      : [`Compared with ${baselineName(report.against)}: nothing was saved as a measurement.`]),
    ...(report.suite === undefined ? [] : [`Run on ${report.suite}: nothing was saved as a measurement.`]),
    spendLine(report),
    style("dim", `Brackets hold 95% intervals. ${DASH} means not measured.`),
  ];
  return [
    ...shown.map((skill) => skillView(skill, report.against)),
    footer.join(NEWLINE),
    ...(report.gate ? [gateView(report.gate)] : []),
  ].join(NEWLINE.repeat(2));
}

export function skillView(skill: SkillReport, against: string, source?: string): string {
  const { trigger, uplift, unmeasured } = skill;
  if (skill.name === null)
    return `${style("bold", skill.id)}${NEWLINE}  ${style("red", "Does not load:")} ${unmeasured.skill_score?.message}`;
  const row = (label: string, value: string, detail = ""): string =>
    `  ${label.padEnd(12)} ${value.padEnd(19)} ${detail}`.trimEnd();
  const label = skill.partial ? style("yellow", "  partial: a cut-down run, which counts towards no tier") : "";
  const explained = new Set(Object.values(unmeasured).map(({ message }) => message));
  const sections = [
    caveatLines(skill.caveats),
    uplift ? [...verdictLines({ ...skill, uplift }, against), ...upliftDetails(uplift, skill, against)] : [],
    criteriaLines(skill.criteria).map((line, index) => (index === 0 ? style("bold", line) : `  ${line}`)),
    trigger ? missLines(trigger) : [],
    uplift ? lostLines(uplift) : [],
    [
      ...skill.errors
        .filter(({ message }) => !explained.has(message))
        .map(({ message, count }) => `${style("red", `${plural(count, "trial")} failed:`)} ${message}`),
      ...skill.warnings.map((warning) => `${style("yellow", "warning:")} ${warning}`),
    ],
  ];
  return [
    style("bold", skill.id) + label + (source ? `  ${source}` : ""),
    row("Skill Score", withInterval(skill.skill_score, skill.skill_score_interval), unmeasured.skill_score?.message),
    row(
      "Uplift",
      withInterval(uplift?.win_rate, uplift?.interval),
      uplift ? verdictsCell(uplift, skill, against) + onFile(uplift) : unmeasured.quality_uplift?.message,
    ),
    row(
      "Trigger F1",
      withInterval(trigger?.f1, trigger?.interval),
      trigger ? triggerDetail(trigger, skill) : unmeasured.trigger_accuracy?.message,
    ),
    row("Efficiency", figure(skill.efficiency), `${plural(skill.context_tokens ?? 0, "token")} of context`),
    ...sections.filter((lines) => lines.length > 0).flatMap((lines) => ["", ...lines.map((line) => `  ${line}`)]),
  ].join(NEWLINE);
}

function verdictsCell({ verdict }: UpliftReport, { on_suite: suite }: SkillReport, against: string): string {
  const shown = against === "self" ? null : suite;
  const colour = verdict === "inconclusive" && isDecisive(shown) ? shown.verdict : verdict;
  return style(VERDICT_COLOURS[colour], verdictLabel(verdict, shown));
}

function onFile({ reused, measured_at }: TriggerReport | UpliftReport): string {
  return reused ? style("dim", ` (on file since ${measured_at.slice(0, 10)})`) : "";
}

function triggerDetail(
  trigger: TriggerReport,
  { trigger_before: before, trigger_change: change }: SkillReport,
): string {
  const shift =
    before && change !== null ? `; ${change >= 0 ? "+" : ""}${figure(change)} from ${figure(before.f1)}` : "";
  return `precision ${figure(trigger.precision)}, recall ${figure(trigger.recall)}${shift}${onFile(trigger)}`;
}

function armLine(
  name: string,
  { characters, input_tokens: input, output_tokens: output, checks_passed: checks, cost_usd: cost }: PricedArm,
): string {
  const whole = (value: number | null): string => (value === null ? DASH : String(Math.round(value)));
  const passed = checks === null ? "" : `, ${figure(checks)}% of checks passed`;
  return `Mean answer with ${name}: ${whole(characters)} characters, ${whole(input)} tokens in, ${whole(output)} out${cost ? `, ${dollars(cost)}` : ""}${passed}`;
}

function upliftDetails(
  uplift: NonNullable<SkillReport["uplift"]>,
  { on_suite: suite }: SkillReport,
  against: string,
): string[] {
  const same = uplift.undiscriminating.length;
  return [
    armLine("the skill", uplift.with_skill),
    armLine(baselineName(against), uplift.baseline),
    {
      checks: "The suite's checks decided alone; no judge read the answers.",
      criteria: `Criteria passed: ${figure(suite?.with_skill)}% with the skill, ${figure(suite?.baseline)}% with ${baselineName(against)}.`,
      judge: `The judge's two orders disagreed in ${uplift.splits} of ${plural(uplift.compared_runs, "run")}.`,
    }[uplift.decided_by],
    ...(same > 0 ? [`${plural(same, "task")} told the arms apart in no run:`] : []),
    ...uplift.undiscriminating.map((prompt) => `  ${quote(prompt)}`),
  ].map((line) => style("dim", line));
}

function quote(prompt: string): string {
  return `"${excerpt(prompt, 100)}"`;
}

function missLines({ misses }: TriggerReport): string[] {
  const group = (title: string, wanted: boolean): string[] => {
    const lines = misses
      .filter((miss) => miss.should_trigger === wanted)
      .map(
        ({ prompt, rivals }) =>
          `  ${quote(prompt)}${wanted && rivals.length > 0 ? style("dim", ` → ${rivals.join(", ")}`) : ""}`,
      );
    return lines.length > 0 ? [style("bold", title), ...lines] : [];
  };
  return [...group("Should have fired, and did not:", true), ...group("Fired, and should not have:", false)];
}

function lostLines({ lost, decided_by }: UpliftReport): string[] {
  if (lost.length === 0) return [];
  const title = decided_by === "judge" ? "Lost tasks (to the judge, the skill's answer was A):" : "Lost tasks:";
  return [
    style("bold", title),
    ...lost.flatMap(({ prompt, reason }) => [`  ${quote(prompt)}`, `    ${style("dim", excerpt(reason, 400))}`]),
  ];
}

function gateView({ status, skills }: GateReport): string {
  const colours = { passed: "green", failed: "red", incomplete: "yellow" } as const;
  const lines = skills.flatMap((skill) => [
    `  ${style(colours[skill.status], skill.status)} ${skill.id}`,
    ...skill.findings.map((finding) => `    ${finding}`),
  ]);
  return [style("bold", `Gate: ${style(colours[status], status)}`), ...lines].join(NEWLINE);
}
