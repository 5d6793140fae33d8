import type { Profile, UpliftColumn } from "../../core/measurement.ts";
import { IMPORTED_RUNNER, UNRECORDED_MODEL } from "../../core/profile.ts";
import type { SkillContent } from "../../core/skill.ts";
import type { ArmSkill } from "../../core/trial.ts";
import { readContent } from "../../library/content.ts";
import { readHistory } from "../../library/git.ts";
import type { Library } from "../../library/library.ts";
import { caveatsOf } from "../../score/caveats/caveats.ts";
import { answersOf, SIDES } from "../../score/scores.ts";
import { armSkill, columnDigest, hasCurrentVersions } from "../../score/staleness.ts";
import { filesOfModel, type MeasurementReader, measurementFile, measurementReader } from "../../store/measurements.ts";
import { importPins } from "../../store/merge.ts";
import type { ColumnContext, ColumnResult } from "../bench/columns.ts";
import { type SkillReport, upliftFindings } from "../bench/report.ts";
import { skillReport } from "../bench/skill-report.ts";
import { saveFindings, storedMeasurement } from "../save.ts";
import type { Recorded } from "./recorded.ts";

export interface ImportTarget {
  library: Library;
  out: string;
  margin: number | undefined;
}

export interface ImportJob extends Recorded, ImportTarget {
  read: MeasurementReader;
  profile: Profile;
  content: SkillContent;
  given: ArmSkill;
  /** Of the skill as it was when these results were first imported, and whether it has changed since. */
  digest: string;
  stale: boolean;
  provenance: Awaited<ReturnType<ColumnContext["provenance"]>>;
  /** The column on file, if it was made from these very results. */
  stored: ColumnResult<UpliftColumn> | undefined;
}

export interface ImportedSkill extends SkillReport, Pick<Recorded, "model" | "against"> {
  profile: Profile;
  imported_from: string;
  /** The measurement, from the output folder; `null` if none was saved. */
  file: string | null;
}

const NO_TRIGGERS = { code: "not-run", message: "An import has no trigger prompts." };
const STALE =
  "The skill or its tasks changed after these results were first imported, so their measurement stays stale. Record new ones.";

export async function makeJobs(
  recorded: Recorded[],
  target: ImportTarget,
  grading: Pick<Profile, "judge" | "grader">,
): Promise<ImportJob[]> {
  const { library, out } = target;
  const history = await readHistory({ root: library.root, skills: recorded.map(({ skill }) => skill) });
  const read = await measurementReader(out);
  return recorded.map((each) => {
    const { skill, model, against, tasks, date = new Date() } = each;
    const profile = { runner: IMPORTED_RUNNER, model: model ?? UNRECORDED_MODEL, ...grading };
    const content = readContent(library, skill);
    const stored = against === "none" ? storedMeasurement(read, skill.id, profile)?.uplift : undefined;
    const isSame =
      stored?.imported_digest === each.importedDigest &&
      stored.tasks.every(({ prompt }, at) => prompt === tasks[at]?.prompt);
    // Old results stay pinned to the skill as it was, or importing them again would pass them off as current.
    const first = filesOfModel(out, skill.id, profile)
      .map((file) => read(file))
      .map((found) =>
        found && "measurement" in found ? importPins(found.measurement)[each.importedDigest] : undefined,
      )
      .find(Boolean);
    const { commit = null, dirty = null } = first ?? history?.bySkill.get(skill.id) ?? {};
    const digest = columnDigest("uplift", skill, content);
    return {
      ...each,
      ...target,
      read,
      profile,
      content,
      given: armSkill(skill, content),
      digest: first?.content_digest ?? digest,
      stale: first !== undefined && first.content_digest !== digest,
      provenance: {
        measured_at: date.toISOString().replace(/\.\d+/, ""),
        commit,
        dirty,
        runner_version: null,
        lock_digest: "",
        skill_digest: first?.skill_digest ?? content.digest,
        attempts: 1,
        runs: Math.max(...new Set(tasks.flatMap((task) => SIDES.map((side) => answersOf(task, side).length)))),
        all_runs: false,
      },
      stored: isSame && hasCurrentVersions("uplift", stored) ? { column: stored, errors: [], warnings: [] } : undefined,
    };
  });
}

/** Saves a job's result, unless it is a comparison or is on file already, and reports it. */
export function finishJob(job: ImportJob, result: ColumnResult<UpliftColumn>): ImportedSkill {
  const { skill, content, model, against, profile, folder, margin } = job;
  const [comparison, reused] = [against !== "none", job.stored !== undefined];
  let { column = null } = result;
  if (column && !reused) {
    const warnings = [...job.warnings, ...(column.warnings ?? [])];
    Object.assign(column, { imported_from: folder, imported_digest: job.importedDigest, warnings });
    if (!comparison) column = saveFindings(job, { skill, content, profile }, { uplift: { column } }).measurement.uplift;
  }
  const uplift = result.reason ? { reason: result.reason } : { report: upliftFindings(result.column, reused, margin) };
  const caveats = caveatsOf(job, { profile, trigger: null, uplift: column });
  const row = { skill, trigger: { reason: NO_TRIGGERS }, uplift, caveats, warnings: job.stale ? [STALE] : [] };
  return {
    ...skillReport(row, { uplift: result }, { comparison, price: null, margin }),
    model,
    profile,
    against,
    imported_from: folder,
    file: column && !comparison ? measurementFile(skill.id, profile) : null,
  };
}
