import { SkillgaugeError } from "../../core/errors.ts";
import type { Profile, UpliftColumn } from "../../core/measurement.ts";
import { CONTROL_FAILED } from "../../core/outcome.ts";
import { BUILTIN_RUNNER, NO_JUDGE } from "../../core/profile.ts";
import { compareText, plural } from "../../core/text.ts";
import type { Setup } from "../../engine/backend.ts";
import { Executor } from "../../engine/executor.ts";
import { JUDGE, MODEL } from "../../engine/experiment.ts";
import { type ResolvedProfile, resolveProfile } from "../../engine/profile.ts";
import { type Session, withSession } from "../../engine/session.ts";
import { gradersFor } from "../../graders/index.ts";
import { type Library, loadLibrary } from "../../library/library.ts";
import { filesOfModel, measurementReader } from "../../store/measurements.ts";
import { openToolset } from "../../tools/toolset.ts";
import { deciderOf, graderControl } from "../grading.ts";
import { storedMeasurement } from "../save.ts";
import { triggerControl } from "../trigger.ts";
import { type Baseline, readBaselines } from "./against.ts";
import { errorsOf } from "./columns.ts";
import { isIncomplete, judgeGate } from "./gate.ts";
import { type Job, makeJob } from "./jobs.ts";
import { COLUMNS, type MeasureContext, measureJobs } from "./measure.ts";
import { type BenchOptions, type BenchSettings, NO_COMPARISON, resolveOptions, type Scope } from "./options.ts";
import { planRun } from "./plan.ts";
import { type BenchError, type BenchReport, type Plan, type SkillReport, UNUSABLE } from "./report.ts";
import { skillReport, unloadableReport } from "./skill-report.ts";
import { type Selection, selectTargets } from "./targets.ts";

/** The failures that show a judge to be unfit, as opposed to out of reach. */
const UNFIT = new Set([CONTROL_FAILED, "judge-inconsistent", "no-verdict"]);

interface BenchRun extends Selection {
  library: Library;
  session: Session;
  settings: BenchSettings;
  /** `null` unless this is a comparison. */
  baselines: Map<string, Baseline> | null;
}

interface Measured {
  profile: Profile;
  plan: Plan;
  reports: SkillReport[];
  /** Why the run should go on without its judge. */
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
  first: ((library: Library, session: Session, settings: BenchSettings) => Promise<void>) | undefined,
  paths: string | string[],
  options: BenchOptions,
): Promise<BenchReport> {
  const settings = resolveOptions(options);
  const { scope, profile: flags } = settings;
  const library = await loadLibrary(paths, { cwd: scope.cwd });
  const { root, config } = library;
  const out = settings.out ?? root;
  const job = ["bench", [...library.selected], scope.against, options.only, flags.runner, flags.model, flags.judge];
  // An unfit judge is a finding: there is nothing left to resume.
  const isFinished = ({ skills }: BenchReport): boolean =>
    skills.filter(isIncomplete).every(({ errors }) => errors.every(({ code }) => UNFIT.has(code)));
  return withSession({ out, job, isFinished }, options, async (session) => {
    await first?.(library, session, settings);
    const selection = await selectTargets(library, scope);
    const skills = selection.targets.filter(({ unchanged }) => !unchanged).map(({ skill }) => skill);
    const baselines = scope.against === NO_COMPARISON ? null : await readBaselines(skills, library, scope);
    const toolset = await openToolset({
      root,
      out,
      files: config.tools,
      grants: flags.grants,
      writeLock: !settings.dryRun,
    });
    const resolved = await resolveProfile(session, library, toolset, flags);
    const run = { ...selection, library, session, settings, baselines };
    const judged = await measureUnder(resolved, run);
    const { unfit } = judged;
    if (!unfit) return conclude(judged, run);
    session.emit({
      type: "warning",
      message: `${unfit.message} Falling back to the suite's checks, which decide alone.`,
    });
    const checked = await measureUnder(
      { ...resolved, profile: { ...resolved.profile, judge: NO_JUDGE }, judge: null },
      run,
    );
    return conclude({ ...checked, reports: checked.reports.map((report) => unjudged(report, unfit)) }, run);
  });
}

async function measureUnder(resolved: ResolvedProfile, run: BenchRun): Promise<Measured> {
  const { library, session, settings, baselines } = run;
  const { profile, model, judge, runner } = resolved;
  const { scope, size, margin, onEvidence } = settings;
  const [read, price] = [await measurementReader(session.out), await session.price(model)];
  const graders = gradersFor(judge !== null);
  const context: MeasureContext = {
    ...resolved,
    root: library.root,
    session,
    graders,
    size,
    margin,
    onEvidence,
    price,
    read,
    comparison: baselines !== null,
  };
  const jobs = run.targets.map((target) => {
    const { id } = target.skill;
    const stored = baselines ? undefined : storedMeasurement(read, id, profile);
    const answered = (): UpliftColumn[] => (baselines ? [] : upliftOnFile(context, id));
    return makeJob(target, { ...context, library, baseline: baselines?.get(id) ?? null, stored, answered });
  });
  if (scope.changed === undefined && scope.shard === undefined) requireJobs(jobs);

  const [triggers, uplifts] = COLUMNS.map((column) => jobs.some((job) => "work" in job[column]));
  const setup: Setup = { models: { [MODEL]: model, ...(judge && uplifts && { [JUDGE]: judge }) }, runner };
  const controls = [triggers ? triggerControl(model.id) : undefined, uplifts ? graderControl(graders) : undefined];
  const { plan, calls } = await planRun(session, setup, {
    jobs,
    controls: controls.flatMap((control) => control ?? []),
    effect: settings.effect,
    rules: { runs: size.runs, decider: deciderOf(graders), margin },
  });
  if (settings.dryRun) return { profile, plan, reports: jobs.map((job) => skillReport(job, {}, context)) };

  session.emit({ type: "notice", message: announcement(plan, jobs, profile, scope) });
  const executor = new Executor(session, setup);
  await executor.prepare(calls);
  const [trigger, uplift] = await Promise.all(controls.map((control) => control && executor.run(control)));
  const hasChecks = (job: Job): boolean =>
    "work" in job.uplift && job.uplift.work.experiment.items.some(({ checks }) => checks.length > 0);
  const unfitIn = (errors: BenchError[]): BenchError | undefined =>
    errors.find(
      ({ column, code }) => column === "uplift" && UNFIT.has(code) && settings.fallbackToChecks && jobs.some(hasChecks),
    );
  const unfit = uplift?.ok === false && unfitIn(errorsOf("uplift", { control: [uplift.failure] }));
  if (unfit) return { profile, plan, reports: [], unfit };
  const reports = await measureJobs(jobs, executor, { trigger, uplift }, context);
  return { profile, plan, reports, unfit: unfitIn(reports.flatMap((report) => (report.uplift ? [] : report.errors))) };
}

function upliftOnFile({ session, read, profile }: MeasureContext, skill: string): UpliftColumn[] {
  return filesOfModel(session.out, skill, profile).flatMap((file) => {
    const found = read(file);
    const other = found && "measurement" in found ? found.measurement : undefined;
    return (other?.profile.runner === profile.runner && other.profile.model === profile.model && other.uplift) || [];
  });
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
  { shard }: Scope,
): string {
  const open = jobs.filter((job) => "work" in job.trigger || "work" in job.uplift).length;
  if (jobs.length === 0)
    return shard ? `Shard ${shard.index}/${shard.count} has no skill to measure.` : "No skill has changed.";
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
function unjudged(report: SkillReport, unfit: BenchError): SkillReport {
  if (report.unmeasured.quality_uplift?.code !== "no-checks") return report;
  const unmeasured = { ...report.unmeasured, quality_uplift: { code: unfit.code, message: unfit.message } };
  return { ...report, unmeasured, errors: [...report.errors, unfit] };
}

function conclude({ profile, plan, reports }: Measured, run: BenchRun): BenchReport {
  const { targets, broken, relisted, session, baselines } = run;
  const { scope, gate, dryRun } = run.settings;
  const skills = [...reports, ...broken.map(unloadableReport)].sort((a, b) => compareText(a.id, b.id));
  const byId = new Map(targets.map((target) => [target.skill.id, target]));
  const entries = skills.map((report) => {
    const { columns = ["trigger" as const], unchanged = false, faults = [] } = byId.get(report.id) ?? {};
    return { report, columns, suspects: relisted, unchanged, faults };
  });
  const unfinished = session.signal.aborted ? "interrupted" : "incomplete";
  return {
    schema_version: 1,
    status: dryRun ? "planned" : skills.some(isIncomplete) ? unfinished : "complete",
    profile,
    against: scope.against,
    skills,
    ...session.spending,
    plan,
    gate: gate && !dryRun ? judgeGate(entries, gate, baselines !== null) : null,
  };
}
