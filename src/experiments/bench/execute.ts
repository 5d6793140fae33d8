import { SkillgaugeError } from "../../core/errors.ts";
import type { Column, Measurement } from "../../core/measurement.ts";
import { PROTOCOL_VERSION } from "../../core/protocol.ts";
import type { Session } from "../../engine/session.ts";
import { type History, readHistory } from "../../library/git.ts";
import type { Library } from "../../library/library.ts";
import type { Price } from "../../models/prices.ts";
import { unsupportedFigures } from "../../score/figures.ts";
import { type MeasurementReader, measurementFile, writeMeasurement } from "../../store/measurements.ts";
import { mergeFindings } from "../../store/merge.ts";
import type { Toolset } from "../../tools/toolset.ts";
import { controlJudge, controlTrigger } from "../controls.ts";
import { type ColumnContext, measureTrigger, measureUplift, type SkillPin } from "./columns.ts";
import type { Crew } from "./crew.ts";
import type { Job } from "./jobs.ts";
import { Meter } from "./meter.ts";
import type { BenchOptions } from "./options.ts";
import type { SkillReport } from "./report.ts";
import { Scheduler } from "./scheduler.ts";
import { type Results, skillReport } from "./skill-report.ts";

/** All that one pass over the skills works with. */
export interface Run {
  library: Library;
  out: string;
  options: BenchOptions;
  session: Session;
  crew: Crew;
  toolset: Toolset;
  /** The price of the model that answers. */
  price: Price | null;
  read: MeasurementReader;
  /** A comparison reads and writes no measurement. */
  comparison: boolean;
}

/** An unreadable file may be a merge conflict or a newer format, so it is never written over. */
export function storedMeasurement({ read, crew, comparison }: Run, skill: string): Measurement | undefined {
  const found = comparison ? null : read(measurementFile(skill, crew.profile));
  if (found && "problem" in found)
    throw new SkillgaugeError(found.problem.code, `${found.file}: ${found.problem.message}`, found.problem.fix);
  const [unsupported] = found ? unsupportedFigures(found.measurement) : [];
  if (unsupported)
    throw new SkillgaugeError(
      "measurement-mismatch",
      `${found?.file}: ${unsupported}`,
      "Restore the file from git, or delete it.",
    );
  return found?.measurement;
}

type Controls = ColumnContext["controls"];

/** Opens the models and runs the control of each column that has work. */
export async function prepare(
  jobs: Job[],
  { crew, session }: Run,
): Promise<{ scheduler: Scheduler; controls: Controls }> {
  const columns = (["trigger", "uplift"] as const).filter((column) => jobs.some((job) => "work" in job[column]));
  const scheduler = new Scheduler(columns.length > 0 ? await crew.connect(columns) : crew.replay, crew, session);
  const [trigger, uplift] = await Promise.all([
    columns.includes("trigger") ? controlTrigger(scheduler.perform, crew.model.id) : null,
    columns.includes("uplift") && crew.judge ? controlJudge(scheduler.perform, crew.judge.id) : null,
  ]);
  scheduler.rethrow();
  return { scheduler, controls: { trigger, uplift } };
}

/** Measures the jobs, saving each skill as soon as it is done. */
export async function execute(jobs: Job[], run: Run, scheduler: Scheduler, controls: Controls): Promise<SkillReport[]> {
  const history = readHistory({ root: run.library.root, skills: jobs.map(({ skill }) => skill) });
  const meter = new Meter(jobs, controls, run.session.emit);
  const measure = async (job: Job): Promise<SkillReport> => {
    const pin = async (): Promise<SkillPin> => pinOf(job, run, await history);
    const context: ColumnContext = { perform: scheduler.perform, meter, controls, shell: run.crew.shell, pin };
    const [uplift, trigger] = await Promise.all([
      "work" in job.uplift ? measureUplift(job.uplift.work, context) : undefined,
      "work" in job.trigger ? measureTrigger(job.trigger.work, context) : undefined,
    ]);
    const kept = save(job, { trigger, uplift }, run);
    const report = skillReport(job, { trigger, uplift }, run);
    report.warnings.push(
      ...kept.map((column) => `This cut-down ${column} run was not saved, because a full one is on file.`),
    );
    return report;
  };
  const reports: Promise<SkillReport | undefined>[] = [];
  for (const job of jobs) {
    await scheduler.room();
    reports.push(measure(job).catch((error: unknown) => void scheduler.crash(error)));
  }
  const finished = await Promise.all(reports);
  scheduler.rethrow();
  return finished.filter((report) => report !== undefined);
}

function pinOf({ skill, skillDigest }: Job, { crew, toolset }: Run, history: History | null): SkillPin {
  const { commit = null, dirty = null } = history?.bySkill.get(skill.id) ?? {};
  return {
    measured_at: new Date().toISOString().replace(/\.\d+/, ""),
    commit,
    dirty,
    protocol_version: PROTOCOL_VERSION,
    runner_version: crew.runnerVersion,
    lock_digest: toolset.lockDigest,
    skill_digest: skillDigest,
    attempts: 1,
  };
}

/** Gives the columns that were measured but not saved. */
function save(job: Job, results: Results, run: Run): Column[] {
  if (!results.trigger && !results.uplift && !run.options.onEvidence) return [];
  const { id } = job.skill;
  const blank: Measurement = {
    schema_version: 1,
    skill: id,
    profile: run.crew.profile,
    unmeasured: {},
    trigger: null,
    uplift: null,
  };
  // The file is read again under the lock, since another process may have saved the other column meanwhile.
  return run.session.exclusively(() => {
    const stored = storedMeasurement(run, id);
    const { measurement, kept } = mergeFindings(stored ?? blank, results);
    const changed = !stored || JSON.stringify(stored) !== JSON.stringify(measurement);
    if (!run.comparison && changed && (measurement.trigger || measurement.uplift))
      writeMeasurement(run.out, measurement);
    const shown = <C extends Column>(column: C): Measurement[C] =>
      "report" in job[column] || (results[column]?.column && !kept.includes(column))
        ? measurement[column]
        : ((results[column]?.column ?? null) as Measurement[C]);
    run.options.onEvidence?.({ ...measurement, trigger: shown("trigger"), uplift: shown("uplift") });
    return kept;
  });
}
