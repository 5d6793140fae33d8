import { resolve } from "node:path";
import { AGENTIC_VERSION, type AgenticMode, type AgenticResult } from "../../core/agentic.ts";
import { badOption, SkillgaugeError } from "../../core/errors.ts";
import type { Spending } from "../../core/model.ts";
import { PROTOCOL_VERSIONS } from "../../core/protocol.ts";
import { Executor } from "../../engine/executor.ts";
import { builtin } from "../../engine/profile.ts";
import { type Session, type SessionOptions, withSession } from "../../engine/session.ts";
import { chooseModel, type ModelChoice, type ModelSource } from "../../engine/sources.ts";
import { type LibraryProfile, libraryAround } from "../../library/config.ts";
import type { TokenPrice } from "../../models/prices.ts";
import { agenticFigures } from "../../score/agentic.ts";
import { agenticFile, readAgenticResult, writeAgenticResult } from "../../store/agentic.ts";
import type { Grants } from "../../tools/skill.ts";
import { missingGrants, openToolset } from "../../tools/toolset.ts";
import { type AgenticDesign, agenticExperiment, type TaskError } from "./experiment.ts";
import { loadTaskSet, type TaskSet } from "./task-set.ts";

export interface AgenticOptions extends SessionOptions {
  out?: string;
  /** With none, the library's profile names the model, or else the embedded one runs. */
  model?: string[];
  baseUrl?: string;
  price?: TokenPrice;
  mode: AgenticMode;
  runs: number;
  tasks?: string;
  limit?: number;
  grants?: Grants;
}

export interface ModelOutcome {
  model: string;
  /** `null` after any error, and in a dry run for a model that has yet to be measured. */
  result: AgenticResult | null;
  /** Where the result is kept, from the output folder. */
  file: string | null;
  errors: TaskError[];
  /** The most calls that were still needed at the start. */
  plannedCalls: number;
}

export interface AgenticReport {
  taskSet: TaskSet;
  models: ModelOutcome[];
  spending: Spending;
}

interface Job extends AgenticDesign {
  session: Session;
  lockDigest: string;
}

/** Scores each model on the same tasks, and keeps each complete result. */
export async function agentic(path: string, options: AgenticOptions): Promise<AgenticReport> {
  const { mode, runs, grants } = options;
  const { root, config } = libraryAround(path);
  const out = resolve(options.out ?? root);
  const toolset = await openToolset({ root, out, files: config.tools, grants, writeLock: !options.dryRun });
  const taskSet = loadTaskSet(options.tasks, toolset.registry, options.limit);
  requireGrants(taskSet, grants);
  const choices = modelChoices(options, config.profile);
  const job = ["agentic", choices, mode, runs, taskSet.digest];
  const isFinished = ({ models }: AgenticReport): boolean => models.every(({ result }) => result !== null);
  return withSession({ out, job, isFinished }, options, async (session) => {
    // Each model's role is its id.
    const sources: Record<string, ModelSource> = {};
    for (const choice of choices) {
      const source = await session.resolve(choice);
      sources[source.id] = source;
    }
    const executor = new Executor(session, { models: sources, runner: { ...builtin(toolset), grants } });
    const design = { session, taskSet, mode, runs, lockDigest: toolset.lockDigest };
    const plans = [];
    for (const model of Object.keys(sources)) {
      const { file, result } = stored(design, model);
      const current = !options.fresh && result !== null && result.runs >= runs ? { file, result } : null;
      if (current) session.notice(`${model} is already measured; --fresh asks again.`);
      const experiment = agenticExperiment(design, model);
      plans.push({ model, current, experiment, calls: current ? [] : await executor.plan([experiment]) });
    }
    if (!options.dryRun) await executor.prepare(plans.flatMap(({ calls }) => calls));
    const models = plans.map(async ({ model, current, experiment, calls }): Promise<ModelOutcome> => {
      const outcome = { model, result: null, file: null, errors: [], plannedCalls: calls.length, ...current };
      if (current || options.dryRun) return outcome;
      const { evidence, errors } = await executor.run(experiment);
      if (errors.length > 0) return { ...outcome, errors };
      return { ...outcome, ...session.exclusively(() => keep(design, model, evidence, executor.served(model))) };
    });
    return { taskSet, models: await Promise.all(models), spending: session.spending };
  });
}

/** Writes a result, unless one with more runs is there. */
function keep(
  job: Job,
  model: string,
  tasks: AgenticResult["tasks"],
  served?: string,
): Pick<ModelOutcome, "result" | "file"> {
  const { taskSet, mode, runs } = job;
  const { file, result: earlier } = stored(job, model);
  const result: AgenticResult = {
    schema_version: AGENTIC_VERSION,
    model,
    served,
    mode,
    task_set: { name: taskSet.name, digest: taskSet.digest },
    cut_from: taskSet.cutFrom,
    measured_at: new Date().toISOString(),
    protocol_version: PROTOCOL_VERSIONS.agentic,
    lock_digest: job.lockDigest,
    attempts: (earlier?.attempts ?? 0) + 1,
    runs,
    figures: agenticFigures(tasks),
    tasks,
  };
  if (earlier && earlier.runs > runs) {
    job.session.notice(`${model} keeps its stored result, which has ${earlier.runs} runs.`);
    return { result, file: null };
  }
  writeAgenticResult(job.session.out, result);
  return { result, file };
}

/** The model's result on these tasks under today's protocol. A file that cannot be read is never overwritten. */
function stored({ session, mode, taskSet }: Job, model: string): { file: string; result: AgenticResult | null } {
  const file = agenticFile({ model, mode, task_set: taskSet });
  const read = readAgenticResult(session.out, file);
  if (read && "problem" in read) {
    throw new SkillgaugeError(read.problem.code, `${file}: ${read.problem.message}`, read.problem.fix);
  }
  if (read?.result.protocol_version !== PROTOCOL_VERSIONS.agentic) return { file, result: null };
  return { file, result: { ...read.result, figures: agenticFigures(read.result.tasks) } };
}

/** As with a judge, `--base-url` and `--header` go only to models with the first one's prefix, or to `compat:` if there is one. */
function modelChoices({ model: models = [], baseUrl, price }: AgenticOptions, profile: LibraryProfile): ModelChoice[] {
  if (models.length === 0) return [chooseModel({ baseUrl, price }, profile)];
  if (price && new Set(models).size > 1)
    throw badOption("--price is one model's, and several are named.", "Run them one at a time: each result is kept.");
  const prefixes = models.map((spec) => spec.split(":", 1)[0]);
  const addressed = prefixes.includes("compat") ? "compat" : prefixes[0];
  const beside = { spec: models[prefixes.indexOf(addressed ?? "")] ?? null, baseUrl };
  return models.map((spec, index) => (prefixes[index] === addressed ? { spec, baseUrl, price } : { spec, beside }));
}

/** Without its grants a tool fails for the model and the expected plan alike, which would pass for success. */
function requireGrants({ tasks }: TaskSet, grants: Grants | undefined): void {
  for (const { task, registry } of tasks) {
    for (const name of task.available_skills) {
      const flags = missingGrants(registry.get(name).manifest, grants);
      if (flags.length === 0) continue;
      const message = `Task ${task.id} uses ${name}, which asks for more than has been granted.`;
      throw new SkillgaugeError("needs-grant", message, `Add ${flags.join(" ")} if you want that.`);
    }
  }
}
