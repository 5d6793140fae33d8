import { describeDiagnostic } from "../../core/diagnostic.ts";
import type { Measurement, TaskEvidence } from "../../core/measurement.ts";
import { describeProfile } from "../../core/profile.ts";
import type { AgentSkill, Task } from "../../core/skill.ts";
import { compareText } from "../../core/text.ts";
import { listMeasurementFiles, measurementReader, skillOfFile } from "../../store/measurements.ts";

/** The tasks on which the arms differed, and the measurement that showed it, in words. */
export interface Examples {
  tasks: Task[];
  measurement: string;
}

/**
 * From the skill's newest uplift under any profile, or `null` if it has none. A stale one counts, for the tasks that are
 * still there. Losses are taken as wins are: choosing wins alone would build the verdict into the suite.
 */
export async function findExamples(
  skill: AgentSkill,
  tasks: Task[],
  out: string,
  warn: (message: string) => void,
): Promise<Examples | null> {
  const read = await measurementReader(out);
  const measurements: Measurement[] = [];
  for (const file of listMeasurementFiles(out).filter((each) => skillOfFile(each) === skill.id)) {
    const found = read(file);
    if (found && "problem" in found) warn(describeDiagnostic(found.problem));
    else if (found) measurements.push(found.measurement);
  }
  const dateOf = ({ uplift }: Measurement): string => uplift?.measured_at ?? "";
  const newest = measurements.sort((a, b) => compareText(dateOf(a), dateOf(b))).at(-1);
  if (!newest?.uplift) return null;
  const differed = new Set(newest.uplift.tasks.filter(isUntied).map(({ prompt }) => prompt));
  return {
    tasks: tasks.filter(({ prompt }) => differed.has(prompt)),
    measurement: `the measurement of ${dateOf(newest).slice(0, 10)} (${describeProfile(newest.profile)})`,
  };
}

const isUntied = ({ outcome }: TaskEvidence): boolean => outcome !== "tie";
