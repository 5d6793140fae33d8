import { badOption, SkillgaugeError } from "../../core/errors.ts";
import type { Reason } from "../../core/measurement.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { estimateTokens, excerpt, plural } from "../../core/text.ts";
import type { ArmSkill } from "../../core/trial.ts";
import { Executor } from "../../engine/executor.ts";
import { JUDGE, MODEL } from "../../engine/experiment.ts";
import { resolveProfile } from "../../engine/profile.ts";
import { withSession } from "../../engine/session.ts";
import { readContent } from "../../library/content.ts";
import { loadLibrary, onlySkill } from "../../library/library.ts";
import { comparisonCaveats } from "../../score/caveats/caveats.ts";
import { DEFAULT_MARGIN } from "../../score/on-suite.ts";
import { armSkill } from "../../score/staleness.ts";
import { requireTasks } from "../../score/tasks.ts";
import { measurementReader } from "../../store/measurements.ts";
import { openToolset } from "../../tools/toolset.ts";
import type { BenchContext } from "../bench/job.ts";
import { makeJob } from "../bench/jobs.ts";
import { type BenchOptions, resolveOptions } from "../bench/options.ts";
import { conditionsOf } from "../bench/uplift-job.ts";
import { gradingFor, versionsOf } from "../grading.ts";
import type { Design } from "./arms.ts";
import { without } from "./cut.ts";
import { groupParts } from "./groups.ts";
import { measureAblation, unmeasuredFindings } from "./measure.ts";
import { type Part, partsOf } from "./parts.ts";
import { describePlan, planAblation } from "./plan.ts";
import type { AblationReport } from "./report.ts";
import { reachWarning } from "./verdicts.ts";
import { editableFile, writeCut } from "./write.ts";

/** Each option is the flag of the same name, which `--help` describes. */
export type AblateOptions = BenchOptions & { write?: boolean };

/** The report, and the skill as it was measured. */
export interface Ablation {
  report: AblationReport;
  full: ArmSkill;
  parts: Part[];
}

/** Measures the skill without each of its parts, finds a cut that holds, and with `write` applies it. */
export async function ablate(target: string, options: AblateOptions): Promise<Ablation> {
  const settings = resolveOptions({ ...options, grader: "criteria", only: "uplift" });
  const { flags } = settings;
  const library = await loadLibrary(target, { cwd: settings.scope.cwd, out: settings.out });
  const skill = onlySkill(library, target);
  requireTasks([skill], settings.size.tasks ?? []);
  if (options.write && settings.size.tasks)
    throw badOption("--write cannot go with --task: other tasks may need what is cut.", "Drop one of them.");
  if (options.write) editableFile(library, skill);
  const { root, config } = library;
  const out = settings.out ?? root;
  const toolset = await openToolset({ root, out, files: config.tools, grants: flags.grants, writeLock: false });
  const job = ["ablate", skill.id, flags.runner, flags.model, flags.judge];
  const isFinished = ({ report }: Ablation): boolean => report.status === "complete";
  return withSession({ out, job, isFinished }, options, async (session) => {
    const resolved = await resolveProfile(session, library, toolset, flags);
    const [read, price] = [await measurementReader(out), await session.price(resolved.model)];
    const rest = { library, session, read, price, comparison: true, unsaved: true };
    return runAblation(skill, { ...settings, ...resolved, ...gradingFor(resolved.profile), ...rest }, options);
  });
}

/** The tasks are those that `bench` would run, and what stops `bench` stops this. */
function designOf(skill: AgentSkill, context: BenchContext): { design: Design; warnings: string[] } {
  const { library, graders, decider, size, margin = DEFAULT_MARGIN } = context;
  const { uplift, warnings } = makeJob({ skill, columns: ["uplift"] }, context);
  if ("reason" in uplift) {
    const { code, message } = uplift.reason;
    const hint = code === "no-criteria" ? "No task has `criteria` or `checks` to be graded on. Add some." : message;
    throw new SkillgaugeError(code, `${skill.id} cannot be ablated.`, hint);
  }
  const content = readContent(library, skill);
  const full = armSkill(skill, content);
  const groups = groupParts(partsOf(full));
  if (groups.length === 0) {
    throw new SkillgaugeError(
      "no-sections",
      `${skill.file} is in one piece: it has no second section or paragraph, and no reference file.`,
      `Run \`skillgauge bench ${skill.id}\` to measure it whole.`,
    );
  }
  const tasks = "work" in uplift ? uplift.work.experiment.items : [];
  if (size.tasks) warnings.push("--task left tasks out, and they may need a part that is spare here.");
  const { runner } = context.runner.spec;
  const conditions = { decided_by: decider, graders: versionsOf(graders), ...conditionsOf(context) };
  const caveatsOf: Design["caveatsOf"] = (leads) =>
    comparisonCaveats(
      { skill, content },
      runner,
      leads.map(({ lacks, ...lead }) => {
        const arms = { with_skill: "the full skill's arm", baseline: `the arm without "${excerpt(lacks, 40)}"` };
        return { ...lead, ...conditions, arms };
      }),
    );
  return { design: { full, groups, tasks, graders, decider, runs: size.runs, margin, caveatsOf }, warnings };
}

async function runAblation(skill: AgentSkill, context: BenchContext, options: AblateOptions): Promise<Ablation> {
  const { library, session, profile, model, judge, runner, dryRun } = context;
  const { design, warnings } = designOf(skill, context);
  const { full, groups, tasks, runs, margin } = design;
  const setup = { models: { [MODEL]: model, ...(judge && { [JUDGE]: judge }) }, runner };
  const { plan, calls } = await planAblation(design, setup, context);
  const warn = (message: string): void => session.emit({ type: "warning", message });
  warnings.push(...reachWarning(plan.reach, runs));
  warnings.forEach(warn);
  const executor = new Executor(session, setup);
  if (!dryRun) {
    if (calls.length > 0) session.notice(`Ablating in ${plural(groups.length + 1, "arm")}: ${describePlan(plan)}`);
    await executor.prepare(calls);
  }
  const findings = dryRun
    ? unmeasuredFindings(design, { code: "dry-run", message: "This was a dry run." })
    : await executor.consistently(() => measureAblation(design, skill, executor, session));
  findings.warnings.forEach(warn);
  const parts = groups.flat();
  const cut = options.write ? parts.filter(({ name }) => findings.trimmed?.removed.includes(name)) : [];
  const refusal = cut.length > 0 ? await writeCut(library, skill, full, cut).then(() => null, refusalOf) : null;
  const unfinished = options.signal?.aborted ? "interrupted" : "incomplete";
  const report: AblationReport = {
    schema_version: 1,
    status: dryRun ? "planned" : findings.errors.length > 0 ? unfinished : "complete",
    skill: skill.id,
    file: skill.file,
    profile,
    tasks: tasks.length,
    runs,
    margin,
    context_tokens: skill.contextTokens,
    untested_tokens: estimateTokens(without(full, parts).body),
    ...findings,
    warnings: [...warnings, ...findings.warnings],
    written: cut.length > 0 && refusal === null,
    not_written: refusal,
    plan,
    ...session.spending,
    unmeasured: { ...findings.unmeasured, ...session.spending.unmeasured },
  };
  return { report, full, parts };
}

/** A refusal goes in the report, so that the verdicts that were paid for are still shown. */
function refusalOf(error: unknown): Reason {
  if (!(error instanceof SkillgaugeError)) throw error;
  const { code, message, hint } = error;
  return { code, message: code === "cannot-write" ? message : `${message} ${hint}` };
}
