import { resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Profile, UpliftColumn } from "../../core/measurement.ts";
import { NO_USAGE, type Spending } from "../../core/model.ts";
import { IMPORTED_RUNNER, RECORDED_JUDGE, UNRECORDED_MODEL } from "../../core/profile.ts";
import type { SessionOptions } from "../../engine/session.ts";
import type { Skip } from "../../importers/source.ts";
import { readContent } from "../../library/content.ts";
import { upliftFigures } from "../../score/figures.ts";
import { columnDigest } from "../../score/staleness.ts";
import { measurementFile, writeMeasurement } from "../../store/measurements.ts";
import type { SkillReport } from "../bench/report.ts";
import { skillReport } from "../bench/skill-report.ts";
import { openImport } from "./open.ts";
import { readRecorded } from "./recorded.ts";

export interface ImportOptions extends SessionOptions {
  skill?: string;
  iteration?: number;
  margin?: number;
  judge?: string;
  out?: string;
}
interface ImportedSkill extends SkillReport {
  model: string | null;
  profile: Profile;
  against: string;
  imported_from: string;
  file: string | null;
}
export interface ImportReport extends Spending {
  schema_version: 1;
  status: string;
  skills: ImportedSkill[];
  skipped: Skip[];
}

export async function importResults(path: string, options: ImportOptions): Promise<ImportReport> {
  const opened = await openImport(path, options.skill, ".");
  const { recorded, skipped } = await readRecorded(opened, options);
  if (recorded.length + skipped.length === 0) throw new SkillgaugeError("no-results", "none", "");
  const skills = recorded
    .filter((r) => r.tasks.length > 0)
    .map(({ skill, model, tasks, against, folder, warnings, digest }) => {
      const content = readContent(opened.library, skill);
      const runs = Math.max(...tasks.map((t) => t.runs.length));
      const f = upliftFigures(tasks, { runs, decider: "criteria" });
      if (!f.ok) throw new Error(f.failure.message);
      const profile = { runner: IMPORTED_RUNNER, model: model ?? UNRECORDED_MODEL, judge: RECORDED_JUDGE };
      const column: UpliftColumn = {
        measured_at: "2026-01-01T00:00:00Z",
        commit: null,
        dirty: null,
        protocol_version: 1,
        runner_version: null,
        lock_digest: "",
        content_digest: columnDigest("uplift", skill, content),
        skill_digest: content.digest,
        attempts: 1,
        runs,
        all_runs: true,
        partial: false,
        warnings,
        decided_by: "criteria",
        imported_from: folder,
        imported_digest: digest,
        shell: false,
        figures: f.value,
        tasks,
      };
      if (against === "none")
        writeMeasurement(resolve(options.out ?? opened.library.root), {
          schema_version: 2,
          skill: skill.id,
          profile,
          unmeasured: {},
          trigger: null,
          uplift: column,
        });
      const row = skillReport(
        {
          skill,
          warnings: [],
          trigger: { reason: { code: "not-run", message: "An import has no triggers." } },
          uplift: { work: {} },
        } as never,
        { uplift: { column, errors: [], warnings: [] } },
        { comparison: against !== "none", price: null, options },
      );
      return {
        ...row,
        model,
        profile,
        against,
        imported_from: folder,
        file: against === "none" ? measurementFile(skill.id, profile) : null,
      };
    });
  return {
    schema_version: 1,
    status: skills.length ? "complete" : "empty",
    skills,
    skipped,
    calls: { made: 0, reused: 0, failed: 0 },
    tokens: NO_USAGE,
    cost_usd: 0,
    unmeasured: {},
  };
}
