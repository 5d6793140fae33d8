import { resolve } from "node:path";
import { AGENTIC_VERSION, type AgenticMode, type AgenticResult } from "../../core/agentic.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Spending } from "../../core/model.ts";
import { openSession, type Session, type SessionOptions } from "../../engine/session.ts";
import { chooseModel, type ModelChoice, type ModelSource } from "../../engine/sources.ts";
import { type LibraryProfile, libraryAround } from "../../library/config.ts";
import { agenticFigures } from "../../score/agentic.ts";
import { agenticFile, readAgenticResult, writeAgenticResult } from "../../store/agentic.ts";
import type { Grants } from "../../tools/skill.ts";
import { missingGrants, openToolset } from "../../tools/toolset.ts";
import { callsNeeded, type Exam, sit, type TaskError } from "./exam.ts";
import { AGENTIC_PROTOCOL } from "./protocol.ts";
import { loadTaskSet, type TaskSet } from "./task-set.ts";

interface AgenticOptions extends SessionOptions {
  path: string;
  out?: string;
  /** With none, the library's profile names the model, or else the embedded one runs. */
  models: string[];
  baseUrl?: string;
  command?: string;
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

interface Job {
  session: Session;
  exam: Exam;
  out: string;
  lockDigest: string;
}

/** Scores each model on the same tasks, and keeps each complete result. */
export async function agentic(options: AgenticOptions): Promise<AgenticReport> {
  const { mode, runs, grants } = options;
  const { root, config } = libraryAround(options.path);
  const out = resolve(options.out ?? root);
  const toolset = await openToolset({ root, out, files: config.tools, grants, writeLock: !options.dryRun });
  const taskSet = loadTaskSet(options.tasks, toolset.registry, options.limit);
  requireGrants(taskSet, grants);
  const choices = modelChoices(options, config.profile);
  const session = await openSession(out, ["agentic", choices, mode, runs, taskSet.digest], options);
  const job = { session, exam: { taskSet, mode, runs }, out, lockDigest: toolset.lockDigest };
  let finished = false;
  try {
    const sources = new Map<string, ModelSource>();
    for (const choice of choices) {
      const source = await session.resolve({ ...choice, command: options.command });
      sources.set(source.id, source);
    }
    const models = await measureAll(job, [...sources.values()], options);
    finished = models.every(({ result }) => result !== null);
    return { taskSet, models, spending: session.spending };
  } finally {
    await session.close({ finished });
  }
}

async function measureAll(
  job: Job,
  sources: ModelSource[],
  { fresh, dryRun }: SessionOptions,
): Promise<ModelOutcome[]> {
  const { session, exam } = job;
  const plans = [];
  for (const source of sources) {
    const { file, result } = stored(job, source.id);
    const current = !fresh && result !== null && result.runs >= exam.runs ? result : null;
    if (current) session.emit({ type: "notice", message: `${source.id} is already measured; --fresh asks again.` });
    plans.push({ source, current, file, calls: current ? 0 : await callsNeeded(session.replay(source), exam) });
  }
  if (!dryRun) await session.approve(plans);
  // Every key is checked before the first call is paid for.
  const due = dryRun ? [] : plans.filter(({ current }) => current === null);
  for (const { source } of due) await session.connect(source);
  const total = due.length * exam.taskSet.tasks.length * exam.runs;
  let done = 0;
  const advance = (): void => session.emit({ type: "progress", done: ++done, total });
  return Promise.all(
    plans.map(async ({ source, current, file, calls: plannedCalls }): Promise<ModelOutcome> => {
      const outcome = { model: source.id, result: current, file: current && file, errors: [], plannedCalls };
      if (current || dryRun) return outcome;
      const { evidence, errors } = await sit(
        await session.connect(source),
        exam,
        session.concurrency(source.server),
        advance,
      );
      if (errors.length > 0) return { ...outcome, errors };
      return { ...outcome, ...session.exclusively(() => keep(job, source.id, evidence)) };
    }),
  );
}

/** Writes a result, unless one with more runs is there. */
function keep(job: Job, model: string, tasks: AgenticResult["tasks"]): Pick<ModelOutcome, "result" | "file"> {
  const { taskSet, mode, runs } = job.exam;
  const { file, result: earlier } = stored(job, model);
  const result: AgenticResult = {
    schema_version: AGENTIC_VERSION,
    model,
    mode,
    task_set: { name: taskSet.name, digest: taskSet.digest },
    measured_at: new Date().toISOString(),
    protocol_version: AGENTIC_PROTOCOL,
    lock_digest: job.lockDigest,
    attempts: (earlier?.attempts ?? 0) + 1,
    runs,
    figures: agenticFigures(tasks),
    tasks,
  };
  if (earlier && earlier.runs > runs) {
    job.session.emit({ type: "notice", message: `${model} keeps its stored result, which has ${earlier.runs} runs.` });
    return { result, file: null };
  }
  writeAgenticResult(job.out, result);
  return { result, file };
}

/** The model's result on these tasks under today's protocol. A file that cannot be read is never overwritten. */
function stored({ out, exam }: Job, model: string): { file: string; result: AgenticResult | null } {
  const file = agenticFile({ model, mode: exam.mode, task_set: exam.taskSet });
  const read = readAgenticResult(out, file);
  if (read && "problem" in read) {
    throw new SkillgaugeError(read.problem.code, `${file}: ${read.problem.message}`, read.problem.fix);
  }
  if (read?.result.protocol_version !== AGENTIC_PROTOCOL) return { file, result: null };
  return { file, result: { ...read.result, figures: agenticFigures(read.result.tasks) } };
}

/** As with a judge, `--base-url` goes only to models with the first one's prefix, or to `compat:` if there is one. */
function modelChoices({ models, baseUrl }: AgenticOptions, profile: LibraryProfile): ModelChoice[] {
  if (models.length === 0) return [chooseModel({ baseUrl }, profile)];
  const prefixes = models.map((spec) => spec.split(":", 1)[0]);
  const addressed = prefixes.includes("compat") ? "compat" : prefixes[0];
  return models.map((spec, index) => ({ spec, baseUrl: prefixes[index] === addressed ? baseUrl : undefined }));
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
