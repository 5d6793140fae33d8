import type { Caveat, Column, Measurement, Reason } from "../../core/measurement.ts";
import type { Executor } from "../../engine/executor.ts";
import { readHistory } from "../../library/git.ts";
import { caveatsOf } from "../../score/caveats/caveats.ts";
import { SUITE_CUT } from "../../score/tasks.ts";
import { mergeFindings } from "../../store/merge.ts";
import { blankMeasurement, saveFindings } from "../save.ts";
import { keepAnswers } from "./answers-file.ts";
import { type ColumnContext, type ColumnResult, measureTrigger, measureUplift, type UpliftResult } from "./columns.ts";
import { WRITER } from "./drafts.ts";
import { isIncomplete } from "./gate.ts";
import type { BenchContext, Job } from "./job.ts";
import { experimentsOf, makeJob } from "./jobs.ts";
import { serverDigest } from "./origin.ts";
import type { PlannedJob } from "./plan.ts";
import type { BenchError, SkillReport } from "./report.ts";
import { eachWithinCaps } from "./schedule.ts";
import { type Results, skillReport } from "./skill-report.ts";
import { conditionsOf } from "./uplift-job.ts";

/** Measures the jobs that the caps allow, saving each skill as soon as it is done. */
export function measureJobs(
  jobs: PlannedJob[],
  executor: Executor,
  controls: ColumnContext["controls"],
  context: BenchContext,
): Promise<SkillReport[]> {
  const { library, session, runner, graders, decider, size, drafts } = context;
  const history = readHistory({ root: library.root, skills: jobs.map(({ skill }) => skill) });
  const measure = async (job: Job): Promise<SkillReport> => {
    const provenance: ColumnContext["provenance"] = async () => {
      const { commit = null, dirty = null } = (await history)?.bySkill.get(job.skill.id) ?? {};
      return {
        measured_at: new Date().toISOString().replace(/\.\d+/, ""),
        commit,
        // The history was read before the draft was written.
        dirty: dirty === false && drafts?.bySkill.has(job.skill.id) && !job.skill.suiteCopy ? true : dirty,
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
  };
  const draftAndMeasure = async (planned: Job): Promise<SkillReport> => {
    const pending = drafts?.bySkill.get(planned.skill.id);
    const [control, ...others] = planned.columns.flatMap(
      (column) => ("work" in planned[column] && controls[column]) || [],
    );
    if (pending && control?.ok === false && others.every(({ ok }) => !ok))
      return unstarted(planned, "control", control.failure, context);
    const draft = pending && (await pending.write(executor.context.model(WRITER)));
    if (draft?.ok === false) return unstarted(planned, "draft", draft.failure, context);
    const job = draft ? makeJob({ ...planned, skill: draft.value }, context) : planned;
    for (const experiment of experimentsOf(planned)) executor.progress.forget(experiment);
    for (const experiment of experimentsOf(job)) executor.progress.expect(experiment);
    return measure(job);
  };
  return eachWithinCaps({ executor, session }, jobs, draftAndMeasure, {
    skip: (job, reason) => unstarted(job, "plan", reason, context),
    failed: isIncomplete,
  });
}

/** Nothing was tried, so nothing is saved. */
function unstarted(
  job: Job,
  stage: BenchError["stage"],
  { code, message }: Reason,
  context: BenchContext,
): SkillReport {
  const result = (column: Column): ColumnResult<never> | undefined =>
    "work" in job[column]
      ? { reason: { code, message }, errors: [{ column, stage, code, message, count: 0 }], warnings: [] }
      : undefined;
  return skillReport(job, { trigger: result("trigger"), uplift: result("uplift") }, context);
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
