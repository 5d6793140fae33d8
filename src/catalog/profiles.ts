import { join } from "node:path";
import type { Diagnostic } from "../core/diagnostic.ts";
import { fileVersion } from "../core/files.ts";
import type { Measurement, Profile } from "../core/measurement.ts";
import { getOrCreate } from "../core/memo.ts";
import { IMPORTED_RUNNER, type WantedProfile } from "../core/profile.ts";
import { compareText } from "../core/text.ts";
import { answerReasons } from "../score/caveats/answers.ts";
import type { CaveatReasons } from "../score/caveats/kinds.ts";
import { type MeasurementSummary, MISMATCH, withoutRuns } from "../score/columns.ts";
import { unsupportedFigures } from "../score/figures.ts";
import { NO_SUITE_FIGURES, type SuiteFigures, suiteFigures } from "../score/on-suite.ts";
import { triggerMisses } from "../score/votes.ts";
import {
  listMeasurementFiles,
  type MeasurementRead,
  type MeasurementReader,
  measurementReader,
  profileKey,
} from "../store/measurements.ts";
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

type Summary = { skill: string; stored: StoredMeasurement } | { problem: Diagnostic };

/** By file, for a caller that reads again and again: only the files that have changed are then opened. */
export type Summaries = Map<string, { version: string; summary: Summary | null }>;

/** Every measurement under `out` without its evidence, by profile. */
export async function readProfiles(
  out: string,
  { inspect, summaries }: { inspect?: Inspect; summaries?: Summaries },
): Promise<{ profiles: ProfileMeasurements[]; problems: Diagnostic[] }> {
  const profiles = new Map<string, ProfileMeasurements>();
  const problems: Diagnostic[] = [];
  let read: MeasurementReader | undefined;
  for (const file of listMeasurementFiles(out)) {
    read ??= await measurementReader(out);
    const [known, version] = [summaries?.get(file), summaries ? fileVersion(join(out, file)) : ""];
    const summary = known?.version === version ? known.summary : summaryOf(read(file), inspect);
    summaries?.set(file, { version, summary });
    if (summary === null) continue;
    if ("problem" in summary) problems.push(summary.problem);
    else {
      const { profile } = summary.stored;
      const group = getOrCreate(profiles, profileKey(profile), () => ({ profile, bySkill: new Map() }));
      group.bySkill.set(summary.skill, summary.stored);
    }
  }
  return { profiles: [...profiles.values()], problems };
}

function summaryOf(read: MeasurementRead | null, inspect?: Inspect): Summary | null {
  if (!read || "problem" in read) return read;
  const { measurement, file } = read;
  const { skill } = measurement;
  const unsupported = unsupportedFigures(measurement);
  inspect?.(measurement, file, unsupported);
  const [message] = unsupported;
  if (!message) return { skill, stored: summarise(measurement, file) };
  const fix = "Restore the file from git, or delete it and run `skillgauge bench`.";
  return { problem: { skill, severity: "error", code: MISMATCH, file, line: 1, message, fix } };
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
