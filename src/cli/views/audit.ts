import { DASH, figure, plural } from "../../core/text.ts";
import type { AuditReport } from "../../experiments/audit/audit.ts";
import type { FigureName } from "../../experiments/audit/figures.ts";
import { spendLine } from "../../score/words.ts";
import { table } from "../table.ts";
import { NEWLINE, style } from "../terminal.ts";
import { figureColumns } from "./models.ts";

const ROWS: [name: FigureName, title: string, meaning: string][] = [
  ["accuracy", "Accuracy", "right, over both orders; guessing gives 50"],
  ["both_orders", "Right in both orders", "what bench needs to count a win"],
  ["agreement", "Agreement", "the same answer won in both orders"],
  ["first_place_bias", "First-place bias", "0 is none; above 0 favours the first"],
  ["length_bias", "Length bias", "0 is none; above 0 favours the longer"],
];

const HEADINGS = {
  fit: style("green", "Fit to judge."),
  doubtful: style("yellow", "Doubtful."),
  unfit: style("red", "Unfit to judge."),
};

export function auditView(report: AuditReport): string {
  const { judge, pairs, partial, fitness, unmeasured, errors } = report;
  const rows = ROWS.map(([name, title, meaning]) => {
    const estimate = report[name];
    const show = (value: number): string => (name.endsWith("bias") && value > 0 ? "+" : "") + figure(value);
    if (estimate) return [title, show(estimate.value), estimate.interval.map(show).join(" to "), style("dim", meaning)];
    const reason = unmeasured[name];
    const isError = errors.some(({ code }) => code === reason?.code);
    return [title, DASH, DASH, isError ? `left open by an error (${reason?.code})` : (reason?.message ?? "")];
  });
  const size = partial
    ? `the first ${pairs.used} of ${plural(pairs.available, "pair")} (cut down)`
    : plural(pairs.used, "pair");
  return [
    `${style("bold", judge ?? "Recorded verdicts")} on ${size} from ${pairs.file ?? "the default, model-labelled set"}`,
    "",
    table([...figureColumns("Figure", ["Value", "95% interval"]), ""], rows),
    "",
    fitness
      ? `${HEADINGS[fitness.status]} ${fitness.findings.join(NEWLINE)}`
      : "Verdicts are missing, so whether the judge is fit stays open.",
    ...(fitness?.status === "fit" && pairs.file === null
      ? ["The default pairs are easy. For a harder test, give pairs from your own field with --pairs."]
      : []),
    ...(judge === null ? [] : [spendLine(report)]),
  ].join(NEWLINE);
}
