import { resolve } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Profile } from "../../core/measurement.ts";
import { BUILTIN_RUNNER, NO_JUDGE } from "../../core/profile.ts";
import { compareText, plural } from "../../core/text.ts";
import { openSession, type Session } from "../../engine/session.ts";
import { type Library, loadLibrary } from "../../library/library.ts";
import { measurementReader } from "../../store/measurements.ts";
import { openToolset, type Toolset } from "../../tools/toolset.ts";
import { CONTROL_FAILED } from "../controls.ts";
import { type Baseline, NO_COMPARISON, readBaselines } from "./against.ts";
import { assembleCrew } from "./crew.ts";
import { execute, prepare, type Run, storedMeasurement } from "./execute.ts";
import { isIncomplete, judgeGate } from "./gate.ts";
import { type Job, makeJob } from "./jobs.ts";
import { type BenchOptions, validateOptions } from "./options.ts";
import { planRun } from "./plan.ts";
import { type BenchError, type BenchReport, type Plan, type SkillReport, UNUSABLE } from "./report.ts";
import { takeShard } from "./shard.ts";
import { skillReport, unloadableReport } from "./skill-report.ts";
import { type Selection, selectSubjects } from "./targets.ts";

/** The failures that show a judge to be unfit, as opposed to out of reach. */
const UNFIT = new Set([CONTROL_FAILED, "judge-inconsistent", "no-verdict"]);

interface Setting extends Selection {
  library: Library;
  out: string;
  toolset: Toolset;
  session: Session;
  /** `null` unless this is a comparison. */
  baselines: Map<string, Baseline> | null;
  /** After a fall back to checks: why the judge was dropped. */
  unfit?: BenchError;
}

/**
 * Measures the skills that `targets` name and writes their measurements. It throws only when the run cannot go on:
 * a figure that could not be measured is `null` in the report, with its reason.
 */
export function bench(targets: string | string[] = ".", options: BenchOptions = {}): Promise<BenchReport> {
  return benchAfter(undefined, targets, options);
}

/** The same, once `first` has had the library and the session, as drafting needs. */
export async function benchAfter(
  first: ((library: Library, session: Session) => Promise<void>) | undefined,
  targets: string | string[],
  options: BenchOptions,
): Promise<BenchReport> {
  validateOptions(options);
  const { cwd = ".", against = NO_COMPARISON, dryRun = false } = options;
  const library = await loadLibrary(targets, { cwd: resolve(cwd) });
  const out = options.out === undefined ? library.root : resolve(cwd, options.out);
  const job = ["bench", [...library.selected], against, options.only, options.runner, options.model, options.judge];
  const session = await openSession(out, job, options);
  let report: BenchReport | undefined;
  try {
    await first?.(library, session);
    const selection = takeShard(await selectSubjects(library, options), options.shard);
    const skills = selection.subjects.filter(({ unchanged }) => !unchanged).map(({ skill }) => skill);
    const baselines = against === NO_COMPARISON ? null : await readBaselines(against, skills, library, options);
    const { root, config } = library;
    const toolset = await openToolset({ root, out, files: config.tools, grants: options.grants, writeLock: !dryRun });
    report = await pass({ ...selection, library, out, toolset, session, baselines }, options);
    return report;
  } finally {
    // An unfit judge is a finding: there is nothing left to resume.
    const open = report?.skills.filter(isIncomplete).flatMap(({ errors }) => errors);
    await session.close({ finished: open?.every(({ code }) => UNFIT.has(code)) ?? false });
  }
}

/** One pass under one profile. */
async function pass(setting: Setting, options: BenchOptions): Promise<BenchReport> {
  const { library, out, toolset, session, baselines } = setting;
  const { queue } = options;
  const crew =
    queue === undefined
      ? await assembleCrew(session, library, toolset, options)
      : await (await import("../../engine/queue/crew.ts")).queuedCrew(setting, { ...options, queue });
  const read = await measurementReader(out);
  const run: Run = {
    library,
    out,
    options,
    session,
    crew,
    read,
    toolset,
    price: await session.price(crew.model),
    comparison: baselines !== null,
  };
  const jobs = setting.subjects.map((subject) => {
    const { id } = subject.skill;
    return makeJob(subject, { ...run, baseline: baselines?.get(id) ?? null, stored: storedMeasurement(run, id) });
  });
  if (options.changed === undefined && options.shard === undefined) requireJobs(jobs);
  const { plan, uses } = await planRun(jobs, crew, session, options);
  if (options.dryRun)
    return conclude(
      setting,
      run,
      plan,
      jobs.map((item) => skillReport(item, {}, run)),
    );

  session.emit({ type: "notice", message: announcement(plan, jobs, crew.profile, options) });
  await session.approve(uses);
  const mayFallBack =
    options.fallbackToChecks &&
    jobs.some(({ uplift }) => "work" in uplift && uplift.work.items.some(({ checks }) => checks.length > 0));
  const fallBack = (unfit: BenchError): Promise<BenchReport> => {
    const message = `${unfit.message}\nFalling back to the suite's checks, which decide alone.`;
    session.emit({ type: "warning", message });
    return pass({ ...setting, unfit }, { ...options, judge: NO_JUDGE, fallbackToChecks: false });
  };
  const { scheduler, controls } = await prepare(jobs, run);
  if (mayFallBack && controls.uplift && UNFIT.has(controls.uplift.code)) {
    const { code, message } = controls.uplift;
    return fallBack({ column: "uplift", stage: "control", code, message, count: 1 });
  }
  const reports = await execute(jobs, run, scheduler, controls);
  const unfit = reports
    .flatMap(({ uplift, errors }) => (uplift ? [] : errors))
    .find(({ column, code }) => column === "uplift" && UNFIT.has(code));
  return mayFallBack && unfit ? fallBack(unfit) : conclude(setting, run, plan, reports);
}

function requireJobs(jobs: Job[]): void {
  const states = jobs.flatMap((job) => job.columns.map((column) => ({ id: job.skill.id, state: job[column] })));
  const reasons = states.flatMap(({ id, state }) => ("reason" in state ? [{ id, ...state.reason }] : []));
  const last = reasons.at(-1);
  if (last && (reasons.length === states.length || (jobs.length === 1 && UNUSABLE.has(last.code))))
    throw new SkillgaugeError(last.code, `${last.id} cannot be measured.`, last.message);
}

function announcement(
  { calls, cost_usd: cost }: Plan,
  jobs: Job[],
  { runner, model }: Profile,
  { shard }: BenchOptions,
): string {
  const open = jobs.filter((job) => "work" in job.trigger || "work" in job.uplift).length;
  if (jobs.length === 0)
    return shard === undefined ? "No skill has changed." : `Shard ${shard} has no skill to measure.`;
  if (open === 0) return "Nothing to run: every measurement asked for is current.";
  if (calls.most === 0) return `Scoring ${plural(open, "skill")} from stored replies: no call is needed.`;
  const range = calls.most > calls.least ? `, or up to ${calls.most} if runs disagree` : "";
  const price = cost && cost.most > 0 ? `, for roughly $${cost.least.toFixed(2)} to $${cost.most.toFixed(2)}` : "";
  const [where, more] =
    runner === BUILTIN_RUNNER
      ? [`on ${model}`, "Tool use adds more."]
      : [`in ${runner}`, "Each starts the agent once."];
  return `Measuring ${plural(open, "skill")} ${where}: about ${plural(calls.least, "call")}${range}${price}. ${more}`;
}

/** A skill with no checks to fall back on is left as the unfit judge left it: incomplete. */
function unjudged(report: SkillReport, unfit: BenchError | undefined): SkillReport {
  if (!unfit || report.unmeasured.quality_uplift?.code !== "no-checks") return report;
  const unmeasured = { ...report.unmeasured, quality_uplift: { code: unfit.code, message: unfit.message } };
  return { ...report, unmeasured, errors: [...report.errors, unfit] };
}

function conclude(
  { subjects, broken, relisted, unfit }: Setting,
  run: Run,
  plan: Plan,
  reports: SkillReport[],
): BenchReport {
  const { options, session } = run;
  const skills = [...reports.map((report) => unjudged(report, unfit)), ...broken.map(unloadableReport)].sort((a, b) =>
    compareText(a.id, b.id),
  );
  const byId = new Map(subjects.map((subject) => [subject.skill.id, subject]));
  const entries = skills.map((report) => ({
    report,
    columns: byId.get(report.id)?.columns ?? ["trigger" as const],
    suspects: relisted,
    unchanged: byId.get(report.id)?.unchanged ?? false,
    faults: byId.get(report.id)?.faults ?? [],
  }));
  const unfinished = options.signal?.aborted ? "interrupted" : "incomplete";
  return {
    schema_version: 1,
    status: options.dryRun ? "planned" : skills.some(isIncomplete) ? unfinished : "complete",
    profile: run.crew.profile,
    against: options.against ?? NO_COMPARISON,
    skills,
    ...session.spending,
    plan,
    gate: options.gate && !options.dryRun ? judgeGate(entries, options, run.comparison) : null,
  };
}
