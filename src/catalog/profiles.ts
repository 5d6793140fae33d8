import type { Diagnostic } from "../core/diagnostic.ts";
import type { Measurement, Profile } from "../core/measurement.ts";
import { IMPORTED_RUNNER, type WantedProfile } from "../core/profile.ts";
import { compareText } from "../core/text.ts";
import { answerReasons } from "../score/caveats/answers.ts";
import type { CaveatReasons } from "../score/caveats/kinds.ts";
import { type MeasurementSummary, MISMATCH, withoutRuns } from "../score/columns.ts";
import { unsupportedFigures } from "../score/figures.ts";
import { NO_SUITE_FIGURES, type SuiteFigures, suiteFigures } from "../score/on-suite.ts";
import { triggerMisses } from "../score/votes.ts";
import { profileKey, readMeasurements } from "../store/measurements.ts";
import type { Catalog, CatalogRow } from "./schema.ts";

export interface StoredMeasurement extends MeasurementSummary {
  file: string;
  suite: SuiteFigures;
  ofAnswers: CaveatReasons;
  /** The prompts that the skill missed, by the rival that fired on them. */
  taken: Map<string, string[]>;
}

export interface ProfileMeasurements {
  profile: Profile;
  bySkill: Map<string, StoredMeasurement>;
}

/** Sees a measurement whole, with its path from the output folder and the figures that its evidence does not give. */
export type Inspect = (measurement: Measurement, file: string, unsupported: string[]) => void;

/** Every measurement under `out` without its evidence, by profile. */
export async function readProfiles(
  out: string,
  inspect?: Inspect,
): Promise<{ profiles: ProfileMeasurements[]; problems: Diagnostic[] }> {
  const profiles = new Map<string, ProfileMeasurements>();
  const problems: Diagnostic[] = [];
  for await (const read of readMeasurements(out)) {
    if ("problem" in read) {
      problems.push(read.problem);
      continue;
    }
    const { measurement, file } = read;
    const unsupported = unsupportedFigures(measurement);
    inspect?.(measurement, file, unsupported);
    const [message] = unsupported;
    if (message) {
      const fix = "Restore the file from git, or delete it and run `skillgauge bench`.";
      problems.push({
        skill: measurement.skill,
        severity: "error",
        code: MISMATCH,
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

function summarise(measurement: Measurement, file: string): StoredMeasurement {
  const { trigger, uplift } = measurement;
  const taken = new Map<string, string[]>();
  for (const { prompt, should_trigger, rivals } of trigger ? triggerMisses(trigger) : []) {
    if (!should_trigger) continue;
    for (const rival of rivals) taken.set(rival, [...(taken.get(rival) ?? []), prompt]);
  }
  return {
    ...withoutRuns(measurement),
    file,
    taken,
    suite: uplift ? suiteFigures(uplift) : NO_SUITE_FIGURES,
    ofAnswers: uplift ? answerReasons(uplift) : {},
  };
}

/** How much of the library a profile has current figures for. */
export interface Coverage {
  profile: Profile;
  skills: number;
  /** Columns measured in full count double. */
  columns: number;
}

/** Best first: imports after what was measured here, the embedded model last, then by coverage. A profile with nothing current comes after all others. */
export function byCoverage(a: Coverage, b: Coverage): number {
  const rank = ({ profile, skills }: Coverage): number =>
    (skills === 0 ? 3 : 0) + (profile.runner === IMPORTED_RUNNER ? 1 : profile.model.startsWith("local:") ? 2 : 0);
  return (
    rank(a) - rank(b) ||
    b.skills - a.skills ||
    b.columns - a.columns ||
    compareText(profileKey(a.profile), profileKey(b.profile))
  );
}

/** Whether a profile has each of the parts that `wanted` names. */
export function matches(profile: Profile, wanted: WantedProfile): boolean {
  const parts = { ...profile, grader: profile.grader ?? "pairwise" };
  return (["runner", "model", "judge", "grader"] as const).every(
    (part) => wanted[part] === undefined || wanted[part] === parts[part],
  );
}

/** Which rival fired on the prompts that each of these skills missed. */
export function rivalryOf(group: ProfileMeasurements | undefined, rows: CatalogRow[]): Catalog["rivalry"] {
  return rows
    .filter(({ metrics }) => metrics.trigger_accuracy !== null)
    .flatMap(({ id }) =>
      [...(group?.bySkill.get(id)?.taken ?? [])].map(([rival, prompts]) => ({ skill: id, rival, prompts })),
    );
}
