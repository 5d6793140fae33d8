import type { Caveat, Column, Measurement } from "../../core/measurement.ts";
import type { Executor } from "../../engine/executor.ts";
import { readHistory } from "../../library/git.ts";
import { caveatsOf } from "../../score/caveats/caveats.ts";
import { SUITE_CUT } from "../../score/tasks.ts";
import { mergeFindings } from "../../store/merge.ts";
import { blankMeasurement, saveFindings } from "../save.ts";
import { keepAnswers } from "./answers-file.ts";
import { type ColumnContext, measureTrigger, measureUplift, type UpliftResult } from "./columns.ts";
import type { BenchContext, Job } from "./job.ts";
import { serverDigest } from "./origin.ts";
import type { SkillReport } from "./report.ts";
import { type Results, skillReport } from "./skill-report.ts";
import { conditionsOf } from "./uplift-job.ts";

/** Measures the jobs, saving each skill as soon as it is done. */
export function measureJobs(
  jobs: Job[],
  executor: Executor,
  controls: ColumnContext["controls"],
  context: BenchContext,
): Promise<SkillReport[]> {
  const { library, session, runner, graders, decider, size } = context;
  const history = readHistory({ root: library.root, skills: jobs.map(({ skill }) => skill) });
  return executor.each(jobs, async (job) => {
    const provenance: ColumnContext["provenance"] = async () => {
      const { commit = null, dirty = null } = (await history)?.bySkill.get(job.skill.id) ?? {};
      return {
        measured_at: new Date().toISOString().replace(/\.\d+/, ""),
        commit,
        dirty,
        runner_version: runner.version,
        server_digest: serverDigest(context.model),
        lock_digest: runner.toolset.lockDigest,
        skill_digest: job.content.digest,
        attempts: 1,
        runs: size.runs,
        all_runs: size.allRuns,
      };
    };
    const onRecorded = (answers: number): void => session.countReused(answers);
    const column = { executor, controls, graders, decider, conditions: conditionsOf(context), provenance, onRecorded };
    const [uplift, trigger] = await Promise.all([
      "work" in job.uplift ? measureUplift(job.uplift.work, column) : cutSuite(job),
      "work" in job.trigger ? measureTrigger(job.trigger.work, column) : undefined,
    ]);
    const { kept, caveats } = save(job, { trigger, uplift }, context);
    uplift?.warnings.push(...keepAnswers(session.out, job.skill.id, context.profile, uplift));
    const report = skillReport({ ...job, caveats }, { trigger, uplift }, context);
    report.warnings.push(
      ...kept.map((name) => `This cut-down ${name} run was not saved, because a full one is on file.`),
    );
    return report;
  });
}

/** That no task could run is saved as a failure is, so that the catalog says it too. */
function cutSuite({ uplift }: Job): UpliftResult | undefined {
  const isCut = "reason" in uplift && uplift.reason.code === SUITE_CUT;
  return isCut ? { reason: uplift.reason, errors: [], warnings: [] } : undefined;
}

/** Gives the columns that were measured but not saved, and the caveats of those that the report shows. */
function save(
  job: Job,
  results: Results,
  { session, read, profile, unsaved, onEvidence }: BenchContext,
): { kept: Column[]; caveats: Caveat[] } {
  if (!results.trigger && !results.uplift && !onEvidence) return { kept: [], caveats: job.caveats };
  const { skill, content, known } = job;
  const { measurement, kept } = unsaved
    ? mergeFindings(blankMeasurement(skill.id, profile), results)
    : session.exclusively(() => saveFindings({ out: session.out, read }, { skill, content, profile, known }, results));
  const shown = <C extends Column>(column: C): Measurement[C] =>
    "report" in job[column] || (results[column]?.column && !kept.includes(column))
      ? measurement[column]
      : ((results[column]?.column ?? null) as Measurement[C]);
  const evidence = { ...measurement, trigger: shown("trigger"), uplift: shown("uplift") };
  const caveats = caveatsOf(job, evidence);
  onEvidence?.({ ...evidence, caveats });
  return { kept, caveats };
}
