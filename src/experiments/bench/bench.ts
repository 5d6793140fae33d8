import { relative } from "node:path";
import { SkillgaugeError } from "../../core/errors.ts";
import type { LanguageModel } from "../../core/model.ts";
import { BUILTIN_RUNNER, NO_JUDGE } from "../../core/profile.ts";
import { compareText, formatCount, plural } from "../../core/text.ts";
import { Executor } from "../../engine/executor.ts";
import { JUDGE, MODEL } from "../../engine/experiment.ts";
import { resolveProfile } from "../../engine/profile.ts";
import { withSession } from "../../engine/session.ts";
import type { ModelSource } from "../../engine/sources.ts";
import { loadLibrary } from "../../library/library.ts";
import { requireTasks } from "../../score/tasks.ts";
import { measurementReader } from "../../store/measurements.ts";
import { openToolset } from "../../tools/toolset.ts";
import { graderControl, gradingFor } from "../grading.ts";
import { triggerControl } from "../trigger.ts";
import { readBaselines } from "./against.ts";
import { errorsOf } from "./columns.ts";
import { type Drafter, WRITER } from "./drafts.ts";
import { isIncomplete, judgeGate } from "./gate.ts";
import type { BenchContext, Job } from "./job.ts";
import { experimentsOf, makeJob } from "./jobs.ts";
import { nameLanguageModels } from "./language-models.ts";
import { measureJobs } from "./measure.ts";
import { type BenchOptions, NO_COMPARISON, resolveOptions } from "./options.ts";
import { planRun } from "./plan.ts";
import { capSentence, roughDollars } from "./plan-words.ts";
import { type BenchError, type BenchReport, type Plan, type SkillReport, UNFIT, UNUSABLE } from "./report.ts";
import { skillReport, unloadableReport, withChance } from "./skill-report.ts";
import { type Selection, selectTargets, unusedSuites } from "./targets.ts";

interface Measured {
  context: BenchContext;
  plan: Plan;
  reports: SkillReport[];
  /** Why the run should go on without its judge. */
  unfit?: BenchError;
}

/**
 * Measures the skills that `targets` name and writes their measurements. It throws only when the run cannot go on:
 * a figure that could not be measured is `null` in the report, with its reason.
 */
export async function bench(
  targets: string | string[] = ".",
  options: BenchOptions<string | LanguageModel> = {},
): Promise<BenchReport> {
  return benchAfter(undefined, targets, nameLanguageModels(options));
}

/** The same, with `drafter` supplying what the suites lack. */
export async function benchAfter(
  drafter: Drafter | undefined,
  paths: string | string[],
  options: BenchOptions,
): Promise<BenchReport> {
  const settings = resolveOptions(options);
  const { scope, flags } = settings;
  const library = await loadLibrary(paths, { cwd: scope.cwd, out: settings.out });
  if (scope.suite !== undefined) (await import("../../library/suite-file.ts")).useSuiteFile(library, scope.suite);
  const { root, config } = library;
  const out = settings.out ?? root;
  const job = ["bench", [...library.selected], scope.against, options.only, flags.runner, flags.model, flags.judge];
  if (flags.grader) job.push(flags.grader);
  // An unfit judge is a finding: there is nothing left to resume.
  const isFinished = ({ skills }: BenchReport): boolean =>
    skills.filter(isIncomplete).every(({ errors }) => errors.every(({ code }) => UNFIT.has(code)));
  return withSession({ out, job, isFinished }, options, async (session) => {
    const drafts = await drafter?.(library, session, settings);
    for (const message of unusedSuites(library)) session.emit({ type: "warning", message });
    const selection = await selectTargets(library, scope);
    const skills = selection.targets.filter(({ unchanged }) => !unchanged).map(({ skill }) => skill);
    requireTasks(skills, settings.size.tasks ?? []);
    const baselines = scope.against === NO_COMPARISON ? null : await readBaselines(skills, library, scope);
    const comparison = baselines !== null;
    const writeLock = !settings.dryRun;
    const toolset = await openToolset({ root, out, files: config.tools, grants: flags.grants, writeLock });
    const resolved = await resolveProfile(session, library, toolset, flags);
    const [read, price] = [await measurementReader(out), await session.price(resolved.model)];
    const measureUnder = (judge: ModelSource | null): Promise<Measured> => {
      const profile = { ...resolved.profile, judge: judge?.id ?? NO_JUDGE };
      const grading = {
        profile,
        judge,
        ...gradingFor(profile),
        comparison,
        unsaved: comparison || scope.suite !== undefined,
      };
      const context = { ...settings, ...resolved, ...grading, library, session, read, price, baselines, drafts };
      return measure(
        selection.targets.map((target) => makeJob(target, context)),
        context,
      );
    };
    const judged = await measureUnder(resolved.judge);
    const { unfit } = judged;
    if (!unfit) return conclude(judged, selection);
    const message = `${unfit.message} Falling back to the suite's checks, which decide alone.`;
    session.emit({ type: "warning", message });
    const checked = await measureUnder(null);
    return conclude({ ...checked, reports: checked.reports.map((report) => unjudged(report, unfit)) }, selection);
  });
}

async function measure(jobs: Job[], context: BenchContext): Promise<Measured> {
  const { session, scope, model, judge, runner, graders, drafts } = context;
  if (scope.changed === undefined && scope.shard === undefined) requireJobs(jobs);
  const [triggers, uplifts] = [jobs.some((job) => "work" in job.trigger), jobs.some((job) => "work" in job.uplift)];
  const executor = new Executor(session, {
    models: { [MODEL]: model, ...(judge && uplifts && { [JUDGE]: judge }), ...(drafts && { [WRITER]: drafts.writer }) },
    runner,
  });
  const controls = [triggers ? triggerControl(model.id) : undefined, uplifts ? graderControl(graders) : undefined];
  const { plan, calls, ordered } = await planRun(
    executor,
    jobs,
    controls.filter((each) => each !== undefined),
    context,
  );
  if (context.dryRun) return { context, plan, reports: jobs.map((job) => skillReport(job, {}, context)) };

  session.notice(announcement(plan, jobs, context));
  const writing = plan.drafting && { role: WRITER, calls: plan.drafting.calls.most, certain: false };
  await executor.prepare(writing ? [...calls, writing] : calls);
  const beyondCap = ordered
    .filter(({ estimate }) => estimate.calls.most > 0)
    .slice(plan.within_cap?.most ?? jobs.length);
  for (const experiment of beyondCap.flatMap(experimentsOf)) executor.progress.forget(experiment);
  const [trigger, uplift] = await Promise.all(controls.map((control) => control && executor.run(control)));
  const tasks = jobs.flatMap((job) => ("work" in job.uplift ? job.uplift.work.experiment.items : []));
  const mayFallBack = context.fallbackToChecks && tasks.some(({ checks }) => checks.length > 0);
  const unfitIn = (errors: BenchError[]): BenchError | undefined =>
    errors.find(({ column, code }) => mayFallBack && column === "uplift" && UNFIT.has(code));
  const unfit = uplift?.ok === false && unfitIn(errorsOf("uplift", { control: [uplift.failure] }));
  if (unfit) return { context, plan, reports: [], unfit };
  const reports = await measureJobs(ordered, executor, { trigger, uplift }, context);
  return { context, plan, reports, unfit: unfitIn(reports.flatMap((report) => (report.uplift ? [] : report.errors))) };
}

function requireJobs(jobs: Job[]): void {
  const states = jobs.flatMap((job) => job.columns.map((column) => ({ id: job.skill.id, state: job[column] })));
  const reasons = states.flatMap(({ id, state }) => ("reason" in state ? [{ id, ...state.reason }] : []));
  const last = reasons.at(-1);
  if (last && (reasons.length === states.length || (jobs.length === 1 && UNUSABLE.has(last.code))))
    throw new SkillgaugeError(last.code, `${last.id} cannot be measured.`, last.message);
}

function announcement(
  { calls, cost_usd: cost, drafting, within_cap: within }: Plan,
  jobs: Job[],
  { profile, scope }: BenchContext,
): string {
  const [{ runner, model }, { shard }] = [profile, scope];
  const open = jobs.filter((job) => "work" in job.trigger || "work" in job.uplift).length;
  if (jobs.length === 0)
    return shard ? `Shard ${shard.index}/${shard.count} has no skill to measure.` : "No skill has changed.";
  if (open === 0) return "Nothing to run: every measurement asked for is current.";
  if (calls.most === 0) return `Scoring ${plural(open, "skill")} from stored replies: no call is needed.`;
  const range = calls.most > calls.least ? `, or up to ${formatCount(calls.most)} if runs disagree` : "";
  const price = cost && cost.most > 0 ? `, for roughly ${roughDollars(cost.least)} to ${roughDollars(cost.most)}` : "";
  const [where, more] =
    runner === BUILTIN_RUNNER
      ? [`on ${model}`, "Tool use adds more."]
      : [`in ${runner}`, "Each starts the agent once."];
  const verb = drafting ? `Drafting ${plural(drafting.suites, "suite")} and measuring` : "Measuring";
  const cap = within && open > 1 && within.least < open ? ` ${capSentence(within, open)}` : "";
  return `${verb} ${plural(open, "skill")} ${where}: about ${plural(calls.least, "call")}${range}${price}. ${more}${cap}`;
}

/** A skill with no checks to fall back on is left as the unfit judge left it: incomplete. */
function unjudged(report: SkillReport, unfit: BenchError): SkillReport {
  if (report.unmeasured.quality_uplift?.code !== "no-checks") return report;
  const unmeasured = { ...report.unmeasured, quality_uplift: { code: unfit.code, message: unfit.message } };
  return { ...report, unmeasured, errors: [...report.errors, unfit] };
}

function conclude({ context, plan, reports }: Measured, { targets, broken, relisted }: Selection): BenchReport {
  const { session, profile, scope, gate, dryRun, comparison } = context;
  const skills = [...withChance(reports), ...broken.map(unloadableReport)].sort((a, b) => compareText(a.id, b.id));
  const byId = new Map(targets.map((target) => [target.skill.id, target]));
  const entries = skills.map((report) => {
    const { columns = ["trigger" as const], unchanged = false, faults = [] } = byId.get(report.id) ?? {};
    return { report, columns, suspects: relisted, unchanged, faults };
  });
  const unfinished = session.signal.aborted ? "interrupted" : "incomplete";
  const gated = gate && !dryRun ? judgeGate(entries, gate, comparison) : null;
  return {
    schema_version: 1,
    status: dryRun ? "planned" : skills.some(isIncomplete) || gated?.status === "incomplete" ? unfinished : "complete",
    profile,
    against: scope.against,
    ...(scope.suite !== undefined && { suite: relative(scope.cwd, scope.suite) }),
    skills,
    not_reached: skills.filter(({ errors }) => errors.some(({ stage }) => stage === "plan")).map(({ id }) => id),
    ...session.spending,
    plan,
    gate: gated,
  };
}
