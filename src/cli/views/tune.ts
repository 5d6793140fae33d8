import type { Practice } from "../../authoring/tune/practice.ts";
import type { TuneReport } from "../../authoring/tune/report.ts";
import type { Comparison } from "../../authoring/tune/scoring.ts";
import type { Entry } from "../../authoring/tune/search.ts";
import { excerpt, figure, plural } from "../../core/text.ts";
import { spendLine, withInterval } from "../../score/words.ts";
import { table } from "../table.ts";
import { NEWLINE, style } from "../terminal.ts";
import { figureColumns } from "./models.ts";

const DROPPED: Record<Practice["dropped"][number]["reason"], string> = {
  "in-suite": "in the suite",
  "in-other-suite": "in a neighbour's suite",
  repeat: "repeated",
  contradiction: "on both sides",
};

export function tuneView(report: TuneReport): string {
  const { skill, model, writer, runs, status, plan } = report;
  const by = writer === model ? "" : `, written by ${writer}`;
  const heading = [`${style("bold", skill)} on ${model}${by}, ${plural(runs, "run")} a prompt`, ...promptLines(report)];
  const sections =
    status === "planned"
      ? [heading, [`Calls: up to about ${plan.most_calls}. This was a dry run: nothing was called or written.`]]
      : [heading, candidateLines(report), result(report), [...writeLine(report), spendLine(report)]];
  return sections.flatMap((lines) => (lines.length > 0 ? [lines.join(NEWLINE)] : [])).join(NEWLINE.repeat(2));
}

function promptLines({ prompts: { file, training, validation, test, dropped } }: TuneReport): string[] {
  if (training === null) return [];
  const left = Object.entries(DROPPED).flatMap(([reason, words]) => {
    const count = dropped.filter((item) => item.reason === reason).length;
    return count > 0 ? [`${count} ${words}`] : [];
  });
  return [
    `Prompts: ${training} to train on and ${validation} to validate on (${file ?? "model-written"}); the suite's ${test} to test on.`,
    ...(left.length > 0 ? [`Left out of practice: ${left.join(", ")}.`] : []),
  ];
}

function candidateLines({ original, candidates }: TuneReport): string[] {
  if (!original.validation) return [];
  const row = (name: string, { description, training, validation }: Entry, status: string): string[] => [
    name,
    figure(training?.f1),
    figure(validation?.f1),
    status,
    excerpt(description, 56),
  ];
  return [
    table(
      [...figureColumns("Candidate", ["Training F1", "Validation F1"]), "Result", "Description"],
      [row("original", original, ""), ...candidates.map((item, index) => row(String(index + 1), item, item.status))],
    ),
    ...candidates.flatMap(({ status, reason }, index) =>
      status === "rejected" ? [`Candidate ${index + 1} is rejected: ${reason?.message}`] : [],
    ),
  ];
}

function result({ file, status, original, winner, test, unmeasured }: TuneReport): string[] {
  if (winner === null) {
    return [status === "complete" ? `The description stays. ${unmeasured.winner?.message}` : "No winner was decided."];
  }
  const diff = [
    style("bold", `--- ${file}`),
    ...original.description.split("\n").map((line) => style("red", `- ${line}`)),
    style("green", `+ ${winner}`),
    "",
  ];
  if (!test) return [...diff, "The test on the suite did not finish."];
  const [before, after] = [test.before, test.after].map(({ f1, interval }) => withInterval(f1, interval));
  return [...diff, `F1 on the suite: ${before} before, ${after} after.`, verdictLine(test)];
}

function verdictLine({ verdict, change, fixed, broken, p_value: p }: Comparison): string {
  const changed = fixed.length + broken.length;
  if (changed === 0) return `${style("yellow", "Within noise.")} No prompt of the suite changed its result.`;
  const record = `It fixed ${plural(fixed.length, "prompt")} and broke ${broken.length}`;
  if (verdict !== "within-noise") {
    const word = verdict === "better" ? style("green", "Better.") : style("red", "Worse.");
    return `${word} ${record}, which chance would rarely give (p = ${p}).`;
  }
  const why =
    changed < 6
      ? "a verdict takes at least 6 changed prompts"
      : p > 0.05
        ? `chance could give that (p = ${p})`
        : "F1 did not move the same way";
  return `${style("yellow", `The ${change > 0 ? "gain" : "change"} is within noise.`)} ${record}; ${why}.`;
}

function writeLine({ skill, file, test, written, not_written: refusal }: TuneReport): string[] {
  if (written) return [`Wrote ${file}. Run \`skillgauge bench ${skill} --only trigger\` to publish its new F1.`];
  if (refusal) return [refusal.code === "worse-on-suite" ? refusal.message : "Nothing was written."];
  if (!test) return [];
  return test.change < 0
    ? ["Keep the original: the winner's F1 on the suite is lower."]
    : ["Nothing was written. Add --write to apply it: the stored replies are reused."];
}
