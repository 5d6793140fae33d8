import { groupBy } from "../../core/lists.ts";
import type { Column } from "../../core/measurement.ts";
import type { SkillReport } from "./report.ts";

export const METRIC: Record<Column, string> = { trigger: "trigger_accuracy", uplift: "quality_uplift" };

/** A sentence for each reason why one of these columns has no figure, which names the figures that it is about. */
export function notMeasured({ unmeasured }: SkillReport, columns: Column[] = ["uplift", "trigger"]): string[] {
  const missing = columns.filter((column) => unmeasured[METRIC[column]]);
  return [...groupBy(missing, (column) => unmeasured[METRIC[column]]?.message)].map(([message, [first, second]]) => {
    const subject = second ? "Uplift and trigger F1 were" : first === "uplift" ? "Uplift was" : "Trigger F1 was";
    return `${subject} not measured: ${message}`;
  });
}
