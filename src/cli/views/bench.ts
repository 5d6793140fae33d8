import { describeProfile } from "../../core/profile.ts";
import { DASH, figure, plural } from "../../core/text.ts";
import { closingLines, editLines, findingGroups, nextStep } from "../../experiments/bench/findings.ts";
import type {
  BenchReport,
  GateReport,
  SkillReport,
  TriggerReport,
  UpliftReport,
} from "../../experiments/bench/report.ts";
import { someNames } from "../../score/name-words.ts";
import { noEffectNote } from "../../score/need-words.ts";
import { isDecisive, verdictLabel, verdictLines } from "../../score/verdict-words.ts";
import { baselineName, spendLine, withInterval } from "../../score/words.ts";
import { NEWLINE, style } from "../terminal.ts";
import { notReachedLines, summaryNotes, summarySteps, summaryTable, totalLines, verdictsOf } from "./bench-summary.ts";
import { caveatLines } from "./caveats.ts";

const DIFF_LINES = 16;

const VERDICT_COLOURS = {
  helps: "green",
  hurts: "red",
  better: "cyan",
  worse: "red",
  same: "yellow",
  inconclusive: "yellow",
} as const;

/** `steps` takes the place of the next steps, which are for a skill's author. */
export function benchView(
  report: BenchReport,
  flags: { verbose?: boolean; fresh?: boolean; out?: string; installed?: boolean },
  steps?: string,
): string {
  const { verbose, installed } = flags;
  const viewOf = (skill: SkillReport): string => skillView(skill, report.against, undefined, installed);
  const bare = report.skills.filter(({ unmeasured }) => unmeasured.quality_uplift?.code === "no-suite");
  const shown = report.skills.filter((skill) => !bare.includes(skill));
  const isMany = shown.length > 1;
  const detailed = isMany && !verbose ? [] : shown.filter(({ id }) => !report.not_reached.includes(id));
  const footer = [
    ...(bare.length > 0
      ? [`No suite, so not measured: ${someNames(bare.map(({ id }) => id))}. --draft writes one.`]
      : []),
    `Profile: ${describeProfile(report.profile)}.`,
    ...(report.against === "none"
      ? []
      : [`Compared with ${baselineName(report.against)}: nothing was saved as a measurement.`]),
    ...(report.suite === undefined ? [] : [`Run on ${report.suite}: nothing was saved as a measurement.`]),
    spendLine(report),
    style("dim", `Brackets hold 95% intervals. ${DASH} means not measured.`),
  ];
  const [totals, ...retire] = totalLines(report);
  const stepOf = (skill: SkillReport): string =>
    (steps === undefined && nextStep(skill, report.against, report.suite)) || "";
  const gate = report.gate ? gateView(report.gate, isMany && !verbose, report.not_reached) : "";
  const blocks = isMany
    ? [
        ...detailed.flatMap((skill) => [viewOf(skill), stepOf(skill) && `  ${stepOf(skill)}`]),
        summaryTable(shown, report),
        [...summaryNotes(shown, report, installed), ...notReachedLines(report)].join(NEWLINE),
        [style("bold", totals ?? ""), ...retire, ...footer].join(NEWLINE),
        gate,
        steps === undefined ? summarySteps(report, flags) : "",
      ]
    : [...detailed.map(viewOf), footer.join(NEWLINE), gate, ...shown.map(stepOf)];
  return [...blocks, steps].filter(Boolean).join(NEWLINE.repeat(2));
}

export function skillView(skill: SkillReport, against: string, source?: string, triggerOnly = false): string {
  const { trigger, uplift, unmeasured } = skill;
  if (skill.name === null)
    return `${style("bold", skill.id)}${NEWLINE}  ${style("red", "Does not load:")} ${unmeasured.skill_score?.message}`;
  const row = (label: string, value: string, detail = ""): string =>
    `  ${label.padEnd(12)} ${value.padEnd(19)} ${detail}`.trimEnd();
  const label = skill.partial ? style("yellow", "  partial: a cut-down run, which counts towards no tier") : "";
  const explained = new Set(Object.values(unmeasured).map(({ message }) => message));
  const sections = [
    caveatLines(skill.caveats),
    [...editLines(skill, against), ...(uplift ? verdictLines({ ...skill, uplift }, against) : [])],
    diffLines(skill.edit?.diff ?? ""),
    findingGroups(skill, against).flatMap(({ title, findings }) => [
      style("bold", title),
      ...findings.flatMap(({ text, reason }) => [`  ${text}`, ...(reason ? [`    ${style("dim", reason)}`] : [])]),
    ]),
    closingLines(skill, against).map((line) => style("dim", line)),
    [
      ...skill.errors
        .filter(({ message }) => !explained.has(message))
        .map(({ message, count }) => `${style("red", `${plural(count, "trial")} failed:`)} ${message}`),
      ...skill.warnings.map((warning) => `${style("yellow", "warning:")} ${warning}`),
    ],
  ];
  const scores = [
    row(
      "Skill Score",
      withInterval(skill.skill_score, skill.skill_score_interval),
      unmeasured.skill_score?.message ?? noEffectNote(verdictsOf(skill))?.sentence,
    ),
    row(
      "Uplift",
      withInterval(uplift?.win_rate, uplift?.interval),
      uplift ? verdictsCell(uplift, skill, against) + onFile(uplift) : unmeasured.quality_uplift?.message,
    ),
  ];
  return [
    style("bold", skill.id) + label + (source ? `  ${source}` : ""),
    ...(triggerOnly ? [] : scores),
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

function diffLines(diff: string): string[] {
  const lines = diff === "" ? [] : diff.split("\n");
  const colourOf = (line: string): "green" | "red" | "dim" =>
    /^\+(?!\+\+ new)/.test(line) ? "green" : /^-(?!-- old)/.test(line) ? "red" : "dim";
  return [
    ...lines.slice(0, DIFF_LINES).map((line) => style(colourOf(line), `│ ${line.slice(0, 160)}`)),
    ...(lines.length > DIFF_LINES
      ? [style("dim", `│ ${plural(lines.length - DIFF_LINES, "more line")}, which --open shows`)]
      : []),
  ];
}

/** With `brief`, a skill that passed is only counted. Those not reached are named above it. */
function gateView({ status, skills }: GateReport, brief: boolean, unreached: string[]): string {
  const colours = { passed: "green", failed: "red", incomplete: "yellow" } as const;
  const listed = skills.filter((skill) => !brief || skill.status !== "passed");
  const lines = listed
    .filter(({ id, status: own }) => own === "failed" || !unreached.includes(id))
    .flatMap((skill) => [
      `  ${style(colours[skill.status], skill.status)} ${skill.id}`,
      ...skill.findings.map((finding) => `    ${finding}`),
    ]);
  return [
    style("bold", `Gate: ${style(colours[status], status)}`),
    ...lines,
    ...(listed.length < skills.length
      ? [`  ${plural(skills.length - listed.length, "skill")} passed. --verbose says what a pass could have missed.`]
      : []),
  ].join(NEWLINE);
}
