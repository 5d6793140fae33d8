import type { Diagnostic } from "../core/diagnostic.ts";
import type { Measurement, Profile } from "../core/measurement.ts";
import { compareText } from "../core/text.ts";
import type { MeasurementSummary } from "../score/columns.ts";
import { unsupportedFigures } from "../score/figures.ts";
import { promptFired } from "../score/votes.ts";
import { profileKey, readMeasurements } from "../store/measurements.ts";

export interface StoredMeasurement extends MeasurementSummary {
  file: string;
  /** The prompts that the skill missed, by the rival that fired on them. */
  taken: Map<string, string[]>;
}

export interface ProfileMeasurements {
  profile: Profile;
  bySkill: Map<string, StoredMeasurement>;
}

/** Every measurement under `out` without its evidence, by profile. `inspect` sees each one whole. */
export async function readProfiles(
  out: string,
  inspect?: (measurement: Measurement, file: string) => void,
): Promise<{ profiles: ProfileMeasurements[]; problems: Diagnostic[] }> {
  const profiles = new Map<string, ProfileMeasurements>();
  const problems: Diagnostic[] = [];
  for await (const read of readMeasurements(out)) {
    if ("problem" in read) {
      problems.push(read.problem);
      continue;
    }
    const { measurement, file } = read;
    inspect?.(measurement, file);
    const [message] = unsupportedFigures(measurement);
    if (message) {
      const fix = "Restore the file from git, or delete it and run `skillgauge bench`.";
      problems.push({
        skill: measurement.skill,
        severity: "error",
        code: "measurement-mismatch",
        file,
        line: 1,
        message,
        fix,
      });
      continue;
    }
    const key = profileKey(measurement.profile);
    const group = profiles.get(key) ?? { profile: measurement.profile, bySkill: new Map() };
    profiles.set(key, group);
    group.bySkill.set(measurement.skill, summarise(measurement, file));
  }
  return { profiles: [...profiles.values()], problems };
}

function summarise({ profile, unmeasured, trigger, uplift }: Measurement, file: string): StoredMeasurement {
  const taken = new Map<string, string[]>();
  for (const { prompt, should_trigger, runs } of trigger?.prompts ?? []) {
    if (!should_trigger || promptFired(runs, trigger?.runs ?? 0)) continue;
    for (const rival of new Set(runs.flatMap((run) => run?.rivals ?? [])))
      taken.set(rival, [...(taken.get(rival) ?? []), prompt]);
  }
  return {
    profile,
    unmeasured,
    file,
    taken,
    trigger: trigger && (({ prompts: _, ...rest }) => rest)(trigger),
    uplift: uplift && (({ tasks: _, ...rest }) => rest)(uplift),
  };
}

/** How much of the library a profile has current figures for. */
export interface Coverage {
  profile: Profile;
  skills: number;
  /** Columns measured in full count double. */
  columns: number;
}

/** Best first: the embedded model last, then by coverage. A profile with nothing current comes after all others. */
export function byCoverage(a: Coverage, b: Coverage): number {
  const rank = ({ profile, skills }: Coverage): number =>
    (skills === 0 ? 2 : 0) + (profile.model.startsWith("local:") ? 1 : 0);
  return (
    rank(a) - rank(b) ||
    b.skills - a.skills ||
    b.columns - a.columns ||
    compareText(profileKey(a.profile), profileKey(b.profile))
  );
}

/** Whether a profile has each of the parts that `wanted` names. */
export function matches(profile: Profile, wanted: Partial<Profile>): boolean {
  return (["runner", "model", "judge"] as const).every(
    (part) => wanted[part] === undefined || wanted[part] === profile[part],
  );
}
