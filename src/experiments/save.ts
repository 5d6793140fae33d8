import { digestOf } from "../core/digest.ts";
import { SkillgaugeError } from "../core/errors.ts";
import type { Column, Measurement, Profile } from "../core/measurement.ts";
import { caveatsOf, currentColumns, type Subject } from "../score/caveats/caveats.ts";
import { withParts } from "../score/changed-parts.ts";
import { unsupportedFigures } from "../score/figures.ts";
import { type MeasurementReader, measurementFile, writeMeasurement } from "../store/measurements.ts";
import { type Findings, mergeFindings } from "../store/merge.ts";

/** An unreadable file may be a merge conflict or a newer format, so it is never written over. */
export function storedMeasurement(read: MeasurementReader, skill: string, profile: Profile): Measurement | undefined {
  const found = read(measurementFile(skill, profile));
  if (found && "problem" in found)
    throw new SkillgaugeError(found.problem.code, `${found.file}: ${found.problem.message}`, found.problem.fix);
  const [unsupported] = found ? unsupportedFigures(found.measurement) : [];
  if (unsupported)
    throw new SkillgaugeError(
      "measurement-mismatch",
      `${found?.file}: ${unsupported}`,
      "Restore the file from git, or delete it.",
    );
  return found?.measurement;
}

export function blankMeasurement(skill: string, profile: Profile): Measurement {
  return { schema_version: 1, skill, profile, caveats: [], unmeasured: {}, trigger: null, uplift: null };
}

/** Changes with every save that measured anything. */
export function revisionOf({ trigger, uplift }: Measurement): string {
  return [trigger, uplift]
    .map((column) => `${column?.measured_at} ${column?.attempts} ${column?.content_digest}`)
    .join();
}

/**
 * Folds findings into the file as it is now. `known` is its revision when the run began: another process may have saved
 * the other column since, or this one from the same replies, which is no second attempt.
 */
export function saveFindings(
  { out, read }: { out: string; read: MeasurementReader },
  { profile, known, ...subject }: Subject & { profile: Profile; known?: string },
  findings: Findings,
): { measurement: Measurement; kept: Column[] } {
  const skill = subject.skill.id;
  const stored = storedMeasurement(read, skill, profile);
  const undated = (column: object | null | undefined): string =>
    digestOf({ ...column, measured_at: null, attempts: null, suite_attempts: null, content_parts: null });
  const isNew = (name: Column): boolean =>
    !stored?.[name] || revisionOf(stored) === known || undated(stored[name]) !== undated(findings[name]?.column);
  const news = {
    trigger: isNew("trigger") ? findings.trigger : undefined,
    uplift: isNew("uplift") ? findings.uplift : undefined,
  };
  const { measurement, kept } = mergeFindings(stored ?? blankMeasurement(skill, profile), news);
  if ((measurement.trigger || measurement.uplift) && JSON.stringify(stored) !== JSON.stringify(measurement))
    writeMeasurement(out, {
      ...withParts(measurement, subject.skill, subject.content),
      caveats: caveatsOf(subject, currentColumns(subject, measurement)),
    });
  return { measurement, kept };
}
