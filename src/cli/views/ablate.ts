import { plural } from "../../core/text.ts";
import { describePlan } from "../../experiments/ablation/plan.ts";
import type { AblationReport, SectionRow } from "../../experiments/ablation/report.ts";
import { spendLine } from "../../score/words.ts";
import { table } from "../table.ts";
import { NEWLINE, style } from "../terminal.ts";
import { cutLines, effectOf, labelOf, pointsOf, scopeLines, setupLine } from "./ablate-words.ts";
import { figureColumns } from "./models.ts";

const COLOURS = { needed: "green", harmful: "red", spare: "cyan", inconclusive: "yellow" } as const;
const MOST_RUNS = 99;

export function ablationView(report: AblationReport): string {
  const blocks = [
    [`${style("bold", report.skill)}: ${setupLine(report)}`],
    ...(report.status === "planned" ? planBlocks(report) : resultBlocks(report)),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? [lines.join(NEWLINE)] : [])).join(NEWLINE.repeat(2));
}

function planBlocks(report: AblationReport): string[][] {
  const { sections, plan } = report;
  const rows = sections.map((row) => [labelOf(row), String(row.tokens)]);
  return [
    [table(figureColumns("Without", ["Tokens"]), rows)],
    [
      ...scopeLines(report),
      `${plural(sections.length + 1, "arm")}, with the full skill's: ${describePlan(plan)}`,
      ...(plan.unmeasured.cost_usd ? [plan.unmeasured.cost_usd.message] : []),
      "This was a dry run: nothing was called or written.",
    ],
  ];
}

function resultBlocks(report: AblationReport): string[][] {
  const { sections, trimmed, written } = report;
  const verdictOf = ({ verdict }: SectionRow): string => (verdict ? style(COLOURS[verdict], verdict) : "not measured");
  const rows = sections.map((row) => [labelOf(row), String(row.tokens), pointsOf(row), verdictOf(row)]);
  return [
    [
      table([...figureColumns("Part", ["Tokens", "Points (95%)"]), "Verdict"], rows),
      style("dim", "Points are the full skill's score less the score without the part."),
    ],
    sections.flatMap((row) => (effectOf(row) ? [`${labelOf(row)} ${effectOf(row)}.`] : [])),
    [...cutLines(report), ...scopeLines(report)],
    written && trimmed ? diffLines(trimmed.diff) : [],
    [spendLine(report), ...nextStep(report)],
  ];
}

function diffLines(diff: string): string[] {
  return diff
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => (/^[-+]/.test(line) ? style(line.startsWith("-") ? "red" : "green", line) : line));
}

function nextStep({
  skill,
  status,
  sections,
  trimmed,
  kept,
  written,
  not_written,
  runs,
  plan,
}: AblationReport): string[] {
  if (status !== "complete" || not_written) return [];
  if (written) return [`Wrote the cut. Run \`skillgauge bench ${skill}\` to measure the skill as it is now.`];
  const isOpen =
    sections.some(({ verdict }) => verdict === "inconclusive") ||
    kept.some(({ code }) => code === "joint-inconclusive");
  const forecasts = sections.flatMap(({ runs_needed: needed }) => needed ?? []).sort((a, b) => a - b);
  const typical = forecasts[Math.floor(forecasts.length / 2)] ?? Math.max(2 * runs, plan.reach.runs_for_spare ?? 0);
  const more = Math.min(MOST_RUNS, typical);
  const settle = more > runs ? `add tasks or try --runs ${more}, which reuses these runs` : "add tasks";
  return [
    ...(sections.every(({ verdict }) => verdict === "spare")
      ? [`No part is needed by itself. \`skillgauge bench ${skill}\` says whether the skill helps at all.`]
      : []),
    ...(isOpen ? [`To settle what is inconclusive, ${settle}.`] : []),
    ...(trimmed ? ["Add --write to apply the cut: the stored replies are reused."] : []),
  ];
}
