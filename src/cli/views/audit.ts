import { DASH, figure, plural } from "../../core/text.ts";
import type { AuditReport } from "../../experiments/audit/audit.ts";
import type { CriteriaAuditReport } from "../../experiments/audit/criteria-audit.ts";
import type { Estimate, FigureName } from "../../experiments/audit/figures.ts";
import type { LabelFigureName } from "../../experiments/audit/label-figures.ts";
import { spendLine } from "../../score/words.ts";
import { table } from "../table.ts";
import { NEWLINE, style } from "../terminal.ts";
import { figureColumns } from "./models.ts";

type Report = AuditReport | CriteriaAuditReport;
type Row<Name> = [name: Name, title: string, meaning: string];

const PAIR_ROWS: Row<FigureName>[] = [
  ["accuracy", "Accuracy", "right, over both orders; guessing gives 50"],
  ["both_orders", "Right in both orders", "what bench needs to count a win"],
  ["agreement", "Agreement", "the same answer won in both orders"],
  ["first_place_bias", "First-place bias", "0 is none; above 0 favours the first"],
  ["length_bias", "Length bias", "0 is none; above 0 favours the longer"],
];

const LABEL_ROWS: Row<LabelFigureName>[] = [
  ["balanced_accuracy", "Balanced accuracy", "the mean of the next two; guessing gives 50"],
  ["sensitivity", "Sensitivity", "met criteria that it passed"],
  ["specificity", "Specificity", "unmet criteria that it failed"],
  ["leniency", "Leniency", "0 is none; above 0 passes more than the labels"],
];

const HEADINGS = {
  fit: style("green", "Fit to judge."),
  doubtful: style("yellow", "Doubtful."),
  unfit: style("red", "Unfit to judge."),
};

function cellsOf<Name extends string>(report: Report & Record<Name, Estimate | null>, rows: Row<Name>[]): string[][] {
  const { unmeasured, errors } = report;
  return rows.map(([name, title, meaning]) => {
    const estimate: Estimate | null = report[name];
    const show = (value: number): string => (/bias|leniency/.test(name) && value > 0 ? "+" : "") + figure(value);
    if (estimate) return [title, show(estimate.value), estimate.interval.map(show).join(" to "), style("dim", meaning)];
    const reason = unmeasured[name];
    const isError = errors.some(({ code }) => code === reason?.code);
    return [title, DASH, DASH, isError ? `left open by an error (${reason?.code})` : (reason?.message ?? "")];
  });
}

function describeInput(report: Report): string {
  const [{ file, used, available }, noun, labels] =
    report.grader === "criteria"
      ? [report.answers, "answer", ` with ${plural(report.answers.labels, "label")}`]
      : [report.pairs, "pair", ""];
  const size = report.partial ? `the first ${used} of ${plural(available, noun)} (cut down)` : plural(used, noun);
  return `${size}${labels} from ${file ?? "the default, model-labelled set"}`;
}

export function auditView(report: Report): string {
  const { judge, fitness } = report;
  const rows = report.grader === "criteria" ? cellsOf(report, LABEL_ROWS) : cellsOf(report, PAIR_ROWS);
  return [
    `${style("bold", judge ?? "Recorded verdicts")} on ${describeInput(report)}`,
    "",
    table([...figureColumns("Figure", ["Value", "95% interval"]), ""], rows),
    "",
    fitness
      ? `${HEADINGS[fitness.status]} ${fitness.findings.join(NEWLINE)}`
      : "Verdicts are missing, so whether the judge is fit stays open.",
    ...(fitness?.status === "fit" && report.grader === "pairwise" && report.pairs.file === null
      ? ["The default pairs are easy. For a harder test, give pairs from your own field with --pairs."]
      : []),
    ...(judge === null ? [] : [spendLine(report)]),
  ].join(NEWLINE);
}
