import { resolve } from "node:path";
import type { Column, Profile, Reason } from "../../core/measurement.ts";
import { BUILTIN_RUNNER, NO_JUDGE } from "../../core/profile.ts";
import { PROTOCOL_VERSION } from "../../core/protocol.ts";
import type { Task } from "../../core/skill.ts";
import type { ArmSkill, Perform, Runner } from "../../core/trial.ts";
import type { Session } from "../../engine/session.ts";
import { chooseJudge, chooseModel, type ModelChoice, type ModelSource, needsFlag } from "../../engine/sources.ts";
import type { LibraryProfile } from "../../library/config.ts";
import type { Library } from "../../library/library.ts";
import { builtinRunner } from "../../runners/builtin.ts";
import { openRunner, type RunnerContext, type RunnerSpec } from "../../runners/open.ts";
import { performWith } from "../../runners/perform.ts";
import type { Recall } from "../../store/cache.ts";
import type { Toolset } from "../../tools/toolset.ts";
import type { BenchOptions } from "./options.ts";

/** Whoever answers and whoever judges: a profile, ready to be put to work. */
export interface Crew {
  profile: Profile;
  /** From this, `openRunner` builds the same runner elsewhere. */
  spec: RunnerSpec;
  runnerVersion: string | null;
  /** Whether the arms can run commands. */
  shell: boolean;
  model: Omit<ModelSource, "open">;
  judge: Omit<ModelSource, "open"> | null;
  /** Why the runner cannot be given this skill or these tasks, known before anything is spent. */
  obstacle(skill: ArmSkill, tasks: Task[]): Reason | null;
  /** Adds to a bare runner what applies to whole trials: for a real agent, the store and the budget. */
  govern(runner: Runner): Promise<Runner>;
  /** Performs trials from the store alone. */
  replay: Perform;
  /** Opens what these columns need, so that a missing key is found before any call is made. */
  connect(columns: Column[]): Promise<Perform>;
}

/** The part of a crew that depends on its runner. */
export interface Cast extends Pick<Crew, "spec" | "obstacle" | "govern"> {
  model: ModelSource;
  /** As the profile records it. */
  modelName: string;
  judge: ModelChoice;
  replay: Runner;
  open(): Promise<Runner>;
}

export async function assembleCrew(
  session: Session,
  library: Library,
  toolset: Toolset,
  options: BenchOptions,
): Promise<Crew> {
  const listed = library.config.profile?.runner ?? BUILTIN_RUNNER;
  if (options.runner === undefined && options.model === undefined && listed !== BUILTIN_RUNNER)
    throw needsFlag(`the runner ${listed}`, "start a real agent", `--runner ${listed}`);
  const runner = options.runner ?? BUILTIN_RUNNER;
  // The library's model and judge go with its runner, and may mean nothing to another.
  const profile = runner === listed ? library.config.profile : null;
  const { env, signal, timeoutMs } = session;
  const context = {
    env,
    signal,
    timeoutMs,
    registry: toolset.registry,
    cwd: options.cwd,
    hidden: hiddenFolders(library, options),
  };
  const cast =
    runner === BUILTIN_RUNNER
      ? await builtinCast(session, profile, options, { ...context, lockDigest: toolset.lockDigest })
      : await (await import("./agent-crew.ts")).agentCast(session, profile, { ...options, runner }, context);
  const { spec, model, obstacle, govern } = cast;
  const judge = cast.judge.spec === NO_JUDGE ? null : await session.resolve(cast.judge);
  const storedJudge = session.replay(judge ?? model);
  return {
    profile: { runner, model: cast.modelName, judge: judge?.id ?? NO_JUDGE },
    spec,
    runnerVersion: cast.replay.version,
    shell: spec.shell === true,
    model,
    judge,
    obstacle,
    govern,
    replay: performWith(cast.replay, storedJudge),
    connect: async (columns) =>
      performWith(
        await govern(await cast.open()),
        judge && columns.includes("uplift") ? await session.connect(judge) : storedJudge,
      ),
  };
}

/** They hold the suites and the measurements. */
function hiddenFolders({ root }: Library, { cwd = ".", out }: BenchOptions): string[] {
  return [root, ...(out === undefined ? [] : [resolve(cwd, out)])];
}

async function builtinCast(
  session: Session,
  profile: LibraryProfile,
  options: BenchOptions,
  { lockDigest, ...context }: RunnerContext & { lockDigest: string },
): Promise<Cast> {
  const extras = { command: options.command, cwd: options.cwd };
  const model = await session.resolve({ ...chooseModel(options, profile), ...extras });
  const spec = { runner: BUILTIN_RUNNER, model: model.id, baseUrl: options.baseUrl, shell: options.shell === true };
  // A command may print something else each time, and a plan must run none, so such an answer is also stored whole.
  const identity = { ...spec, baseUrl: undefined, server: model.server, protocol: PROTOCOL_VERSION, lockDigest };
  const stored = (runner: Runner, recall: Recall): Runner => ({
    ...runner,
    answer: (trial) =>
      recall({ ...identity, trial: { ...trial, skill: trial.skill && { ...trial.skill, text: undefined } } }, () =>
        runner.answer(trial),
      ),
  });
  const replay = builtinRunner(session.replay(model), context.registry);
  return {
    spec,
    model,
    modelName: model.id,
    judge: { ...chooseJudge(options, profile), ...extras },
    obstacle: () => null,
    replay: spec.shell ? stored(replay, session.replayRecall()) : replay,
    open: async () => openRunner(spec, { ...context, model: await session.connect(model) }),
    govern: async (runner) => (spec.shell ? stored(runner, await session.recall()) : runner),
  };
}
