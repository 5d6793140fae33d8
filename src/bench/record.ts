import type { Column, Measurement, Pin, Reason } from "../core/measurement.ts";

/** What a run found out about one skill. A column that it did not run is absent. */
export type Findings = { [C in Column]?: { column?: NonNullable<Measurement[C]>; reason?: Reason } };

/**
 * Folds a run into the skill's measurement. A failure replaces no figure, and a cut-down column no full one.
 * `kept` lists the columns that were measured and not taken for that reason.
 */
export function mergeFindings(stored: Measurement, findings: Findings): { measurement: Measurement; kept: Column[] } {
  const unmeasured = { ...stored.unmeasured };
  const kept: Column[] = [];
  const merge = <C extends Pin>(name: Column, old: C | null, found: { column?: C; reason?: Reason } = {}): C | null => {
    const { column, reason } = found;
    if (!column) {
      if (!old && reason) unmeasured[name] = reason;
      return old;
    }
    if (column.partial && old && !old.partial) {
      kept.push(name);
      return old;
    }
    delete unmeasured[name];
    return { ...column, attempts: old?.content_digest === column.content_digest ? old.attempts + 1 : 1 };
  };
  const trigger = merge("trigger", stored.trigger, findings.trigger);
  const uplift = merge("uplift", stored.uplift, findings.uplift);
  return { measurement: { ...stored, unmeasured, trigger, uplift }, kept };
}
