import type { Column, Measurement, Reason, TriggerColumn, UpliftColumn } from "../core/measurement.ts";
import { taskWording } from "../core/text.ts";

/** What a run found out about one skill. A column that it did not run is absent. */
export type Findings = { [C in Column]?: { column?: NonNullable<Measurement[C]>; reason?: Reason } };

/**
 * Folds a run into the skill's measurement. A failure replaces no figure, and a cut-down column no full one.
 * `kept` lists the columns that were measured and not taken for that reason.
 */
export function mergeFindings(stored: Measurement, findings: Findings): { measurement: Measurement; kept: Column[] } {
  const unmeasured = { ...stored.unmeasured };
  const earlier = { ...stored.earlier_attempts };
  const kept: Column[] = [];
  const merge = <C extends TriggerColumn | UpliftColumn>(
    name: Column,
    old: C | null,
    found: { column?: C; reason?: Reason } = {},
  ): C | null => {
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
    if (old) earlier[old.content_digest] = old.attempts;
    const attempts = (earlier[column.content_digest] ?? 0) + 1;
    delete earlier[column.content_digest];
    const ofSuite =
      old && sameSuite(old, column) ? (old.suite_attempts ?? old.attempts) + Number(!fillsOut(old, column)) : attempts;
    return { ...column, attempts, ...(ofSuite !== attempts && { suite_attempts: ofSuite }) };
  };
  const trigger = merge("trigger", stored.trigger, findings.trigger);
  const uplift = merge("uplift", stored.uplift, findings.uplift);
  const earlier_attempts = Object.keys(earlier).length > 0 ? earlier : undefined;
  const replaced = uplift?.imported_digest !== stored.uplift?.imported_digest;
  const earlier_imports = replaced && stored.uplift?.imported_digest ? importPins(stored) : stored.earlier_imports;
  return { measurement: { ...stored, unmeasured, trigger, uplift, earlier_attempts, earlier_imports }, kept };
}

/** The version of the skill that each import in a measurement, present or replaced, was pinned to. */
export function importPins({
  uplift,
  earlier_imports: earlier,
}: Measurement): NonNullable<Measurement["earlier_imports"]> {
  if (!uplift?.imported_digest) return { ...earlier };
  const { imported_digest, content_digest, skill_digest, commit, dirty } = uplift;
  return { ...earlier, [imported_digest]: { content_digest, skill_digest, commit, dirty } };
}

/** More runs or tasks of a cut-down run reuse its replies, so they are no second try. */
function fillsOut(...columns: [TriggerColumn | UpliftColumn, TriggerColumn | UpliftColumn]): boolean {
  const [old, now] = columns;
  const [before = 0, after = 0] = columns.map(
    (each) => each.runs * ("tasks" in each ? each.tasks : each.prompts).length,
  );
  return old.partial && old.content_digest === now.content_digest && after > before;
}

/** They share half of the smaller one's prompts, so that rewording or adding a task does not restart the count. */
function sameSuite(...columns: [TriggerColumn | UpliftColumn, TriggerColumn | UpliftColumn]): boolean {
  const [before = [], now = []] = columns.map((column) =>
    ("tasks" in column ? column.tasks : column.prompts).map(({ prompt }) => taskWording(prompt)),
  );
  const known = new Set(before);
  return 2 * now.filter((prompt) => known.has(prompt)).length >= Math.min(before.length, now.length);
}
