import { resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import { groupBy } from "../../core/lists.ts";
import type { UpliftColumn } from "../../core/measurement.ts";
import { type Spending, UNSPENT } from "../../core/model.ts";
import { type GraderName, NO_JUDGE, RECORDED_JUDGE } from "../../core/profile.ts";
import type { SessionOptions } from "../../engine/session.ts";
import type { ModelFlags } from "../../engine/sources.ts";
import type { Skip } from "../../importers/source.ts";
import { upliftFigures } from "../../score/figures.ts";
import { protocolOf } from "../../score/staleness.ts";
import { type ColumnResult, unmeasured } from "../bench/columns.ts";
import { withChance } from "../bench/skill-report.ts";
import { capEvidence } from "../evidence-limits.ts";
import { finishJob, type ImportedSkill, type ImportJob, makeJobs } from "./jobs.ts";
import { openImport } from "./open.ts";
import { readRecorded } from "./recorded.ts";

export interface ImportOptions extends SessionOptions, Omit<ModelFlags, "model"> {
  skill?: string;
  grader?: GraderName;
  iteration?: number;
  margin?: number;
  out?: string;
}

export interface ImportReport extends Spending {
  schema_version: 1;
  /** `empty`: results were found, and none could be imported. */
  status: "complete" | "incomplete" | "interrupted" | "empty";
  skills: ImportedSkill[];
  skipped: Skip[];
}

/** Turns the results that another tool recorded at or below `path` into measurements. */
export async function importResults(path: string, options: ImportOptions): Promise<ImportReport> {
  const { cwd = ".", iteration, margin, grader } = options;
  const judge = options.judge === NO_JUDGE ? undefined : options.judge;
  if (grader && judge === undefined)
    throw new SkillgaugeError(
      "bad-option",
      "--grader is given, and there is no judge.",
      "Add --judge MODEL, or drop it to use the recorded grades.",
    );
  const opened = await openImport(path, options.skill, cwd, options.out);
  const { recorded, skipped } = await readRecorded(opened, { iteration, judge, grader });
  if (recorded.length + skipped.length === 0) {
    const hint = "Name a workspace: a folder with runs such as iteration-1/eval-0/with_skill/grading.json.";
    throw new SkillgaugeError("no-results", `No recorded results were found in ${path}.`, hint);
  }
  const { library } = opened;
  const target = { library, out: options.out === undefined ? library.root : resolve(cwd, options.out), margin };
  const { skills, ...spending } =
    judge === undefined || recorded.length === 0
      ? {
          skills: (await makeJobs(recorded, target, { judge: RECORDED_JUDGE })).map((job) =>
            finishJob(job, job.stored ?? scored(job)),
          ),
          ...UNSPENT,
        }
      : await (await import("./judge.ts")).judgeRecorded(recorded, target, { ...options, judge });
  const unfinished = options.signal?.aborted ? "interrupted" : "incomplete";
  const status = skills.length === 0 ? "empty" : skills.every(({ uplift }) => uplift) ? "complete" : unfinished;
  return { schema_version: 1, status, skills: rankedApart(skills), skipped, ...spending };
}

/** Each model's results are a ranking of their own, and so are comparisons with an old version. */
function rankedApart(skills: ImportedSkill[]): ImportedSkill[] {
  const rankings = [...groupBy(skills, ({ model, against }) => `${against} ${model}`).values()];
  const marked = new Map(
    rankings.flatMap((own) => withChance(own).map((skill, index) => [own[index], skill] as const)),
  );
  return skills.map((skill) => marked.get(skill) ?? skill);
}

/** The column that the recorded grades give. */
function scored({ tasks, provenance, digest }: ImportJob): ColumnResult<UpliftColumn> {
  const figures = upliftFigures(tasks, { runs: provenance.runs, decider: "criteria" });
  if (!figures.ok) return unmeasured("uplift", "judge", figures.failure);
  const column: UpliftColumn = {
    ...provenance,
    protocol_version: protocolOf("uplift"),
    content_digest: digest,
    all_runs: true,
    partial: false,
    warnings: capEvidence(tasks),
    decided_by: "criteria",
    graders: {},
    shell: false,
    figures: figures.value,
    tasks,
  };
  return { column, errors: [], warnings: [] };
}
