import { rmSync } from "node:fs";
import { writeFileAtomic } from "../../core/files.ts";
import type { AnswerEvidence, Profile, TaskEvidence } from "../../core/measurement.ts";
import { excerpt } from "../../core/text.ts";
import { measurementFile } from "../../store/measurements.ts";
import { outputPath } from "../../store/output.ts";
import { capEvidence } from "../evidence-limits.ts";
import type { UpliftResult } from "./columns.ts";

/**
 * An uplift with no figure is not saved, so its answers could be read nowhere. They go in a file beside the store until
 * there is one. Gives the warning that names the file.
 */
export function keepAnswers(
  out: string,
  skill: string,
  profile: Profile,
  { column, unscored = [] }: UpliftResult,
): string[] {
  const name = measurementFile(skill, profile).replace(/^[^/]*(.*)\.json$/s, ".skillgauge/answers$1.md");
  const path = outputPath(out, name);
  if (column) rmSync(path, { force: true });
  if (!unscored.some(({ runs }) => runs.some(Boolean))) return [];
  capEvidence(unscored);
  writeFileAtomic(path, `${[`# Answers for ${excerpt(skill, 200)}`, ...unscored.flatMap(taskBlocks)].join("\n\n")}\n`);
  return [`Uplift has no figure, but the answers that did arrive can be read in ${path}`];
}

function taskBlocks({ prompt, runs }: TaskEvidence, index: number): string[] {
  const runBlocks = runs.flatMap((run, at) => {
    const title = `### Run ${at + 1}`;
    if (!run) return [title, "An error ended it."];
    const verdicts = run.verdicts.flatMap((verdict, order) =>
      verdict
        ? [`The judge, with the skill's answer as ${"AB"[order]}, chose ${verdict.winner}:`, quoted(verdict.reasoning)]
        : [],
    );
    return [
      title,
      ...answerBlocks("With the skill", run.with_skill),
      ...answerBlocks("Baseline", run.baseline),
      ...verdicts,
    ];
  });
  return [`## Task ${index + 1}`, quoted(prompt), ...runBlocks];
}

function answerBlocks(arm: string, { text, files }: AnswerEvidence): string[] {
  const written = files.map((file) => quoted(`[File ${file.path}]\n${file.text ?? file.extracted ?? "[Binary]"}`));
  return [`${arm}:`, quoted(text), ...written];
}

/** As a code block, so that no text of a model's or a suite's is read as markup or as a terminal's command. */
function quoted(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, "").replace(/^/gm, "    ");
}
