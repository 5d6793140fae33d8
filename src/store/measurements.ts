import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import type { Diagnostic } from "../core/diagnostic.ts";
import { digestOf } from "../core/digest.ts";
import { writeJsonAtomic } from "../core/files.ts";
import type { Measurement, Profile } from "../core/measurement.ts";
import { BUILTIN_RUNNER } from "../core/profile.ts";
import { compareText } from "../core/text.ts";
import { outputPath } from "./output.ts";
import { readResultFile } from "./result-file.ts";

const FOLDER = "measurements";
const FILE_SUFFIX = /-[0-9a-f]{8}\.json$/;
/** Where `agentic` keeps its results. */
export const MODELS_FOLDER = `${FOLDER}/_models`;

export type MeasurementRead = { file: string; measurement: Measurement } | { file: string; problem: Diagnostic };

/** A file name that a person can read, made unique by a digest of `identity`. */
export function fileSlug(label: string, identity: unknown): string {
  const readable = label.toLowerCase().replace(/[^a-z0-9.]+/g, "-");
  return `${readable.slice(0, 60)}-${digestOf(identity).slice(-8)}`;
}

export function profileKey({ runner, model, judge, grader }: Profile): string {
  return fileSlug(runner === BUILTIN_RUNNER ? model : `${runner} ${model}`, [
    runner,
    model,
    judge,
    ...(grader ? [grader] : []),
  ]);
}

/** One file for each skill and profile, so that folders measured apart merge by copying. */
export function measurementFile(skill: string, profile: Profile): string {
  return [FOLDER, ...(skill === "." ? [] : [skill]), `${profileKey(profile)}.json`].join("/");
}

/** The id of the skill in whose folder a measurement file lies. */
export function skillOfFile(file: string): string {
  return file.split("/").slice(1, -1).join("/") || ".";
}

/** A file has the lowest format version that can hold it, so that an older release reads whatever it can. */
export function writeMeasurement(out: string, measurement: Measurement): void {
  const { skill, profile, uplift } = measurement;
  const cut = uplift?.tasks.some(({ runs }) =>
    runs.some((run) => run && (run.with_skill.uncut_characters ?? run.baseline.uncut_characters) !== undefined),
  );
  const weighted = uplift?.tasks.some(({ runs }) => runs.some((run) => run?.with_skill.weights));
  const schema_version =
    cut || weighted || profile.grader || uplift?.imported_from || uplift?.decided_by === "criteria" ? 2 : 1;
  writeJsonAtomic(outputPath(out, measurementFile(skill, profile)), { ...measurement, schema_version });
}

/** Every skill measurement under `out`, as paths from it. Links are not followed. */
export function listMeasurementFiles(out: string, folder = FOLDER): string[] {
  if (folder === FOLDER && !existsSync(outputPath(out, folder))) return [];
  return readdirSync(join(out, folder), { withFileTypes: true })
    .sort((a, b) => compareText(a.name, b.name))
    .flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory()) return listMeasurementFiles(out, path);
      return entry.isFile() && FILE_SUFFIX.test(entry.name) ? [path] : [];
    });
}

/** A skill's measurement files under every judge of this runner and model, and perhaps a few with similar names. */
export function filesOfModel(out: string, skill: string, profile: Profile): string[] {
  const stem = measurementFile(skill, profile).replace(FILE_SUFFIX, "");
  const folder = posix.dirname(stem);
  const names = existsSync(outputPath(out, folder)) ? readdirSync(join(out, folder)).sort(compareText) : [];
  return names.map((name) => `${folder}/${name}`).filter((file) => file.replace(FILE_SUFFIX, "") === stem);
}

export type MeasurementReader = (file: string) => MeasurementRead | null;

/** A reader of the files under `out`, which gives `null` for one that is not there. */
export async function measurementReader(out: string): Promise<MeasurementReader> {
  const { MEASUREMENT_VERSION: version, measurementSchema: schema } = await import("../core/measurement.ts");
  const fileOf = ({ skill, profile }: Measurement): string => measurementFile(skill, profile);
  const format = { noun: "measurement", command: "bench", version, schema, fileOf };
  return (file) => {
    const read = readResultFile(out, file, format);
    return read && ("value" in read ? { file, measurement: read.value } : { file, ...read });
  };
}
