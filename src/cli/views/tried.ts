import { groupBy } from "../../core/lists.ts";
import { plural } from "../../core/text.ts";
import type { BenchReport } from "../../experiments/bench/report.ts";
import { withoutCredentials } from "../../install/library-source.ts";
import { shellWord } from "../../install/paths.ts";
import { NEWLINE, style } from "../terminal.ts";

export function triedSteps({ skills }: BenchReport, address: string, names: string[]): string {
  const command = `skillgauge add ${[withoutCredentials(address), ...names].map(shellWord).join(" ")}`;
  const isWorse = skills.some(
    ({ uplift, on_suite: suite }) => uplift?.verdict === "hurts" || suite?.verdict === "worse",
  );
  return isWorse
    ? "Nothing was installed. On this result, leave it that way."
    : `Nothing was installed. To install it: ${command}`;
}

/** Which skills took another's prompts, or fired on those meant for none. */
export function collisionSteps({ skills }: BenchReport): string {
  const lines = skills.flatMap(({ id, trigger }) => {
    const missed = trigger?.misses.filter((miss) => miss.should_trigger) ?? [];
    const wrong = (trigger?.misses.length ?? 0) - missed.length;
    const takers = groupBy(
      missed.flatMap(({ rivals }) => rivals),
      (name) => name,
    );
    return [
      ...[...takers].map(([rival, { length }]) => `  ${rival} took ${plural(length, "prompt")} meant for ${id}`),
      ...(wrong > 0 ? [`  ${id} fired on ${plural(wrong, "prompt")} not meant for it`] : []),
    ];
  });
  const measured = skills.filter(({ trigger }) => trigger).length;
  if (lines.length === 0) return measured > 0 ? `No collision on the prompts of ${plural(measured, "skill")}.` : "";
  const next =
    "Next: `skillgauge list --usage` shows which of each pair you use, and `skillgauge remove NAME` removes the other.";
  return [style("bold", "Collisions"), ...lines, next].join(NEWLINE);
}
