import { SkillgaugeError } from "../core/errors.ts";
import type { Column, Profile } from "../core/measurement.ts";
import type { Model } from "../core/model.ts";
import { BUILTIN_RUNNER, NO_JUDGE } from "../core/profile.ts";
import type { Perform } from "../core/trial.ts";
import type { Library } from "../library/library.ts";
import { builtinRunner } from "../runners/builtin.ts";
import { performWith } from "../runners/perform.ts";
import type { Toolset } from "../tools/toolset.ts";
import type { BenchOptions } from "./options.ts";
import type { Session } from "./session.ts";
import { chooseJudge, chooseModel, type ModelSource, needsFlag } from "./sources.ts";

/** Whoever answers and whoever judges: a profile, ready to be put to work. */
export interface Crew {
  profile: Profile;
  runnerVersion: string | null;
  /** Whether the arms can run commands. */
  shell: boolean;
  model: Omit<ModelSource, "open">;
  judge: Omit<ModelSource, "open"> | null;
  /** Performs trials from the store alone. */
  replay: Perform;
  /** Opens what these columns need, so that a missing key is found before any call is made. */
  connect(columns: Column[]): Promise<Perform>;
}

export async function assembleCrew(
  session: Session,
  library: Library,
  toolset: Toolset,
  options: BenchOptions,
): Promise<Crew> {
  const { profile } = library.config;
  const runner = options.runner ?? BUILTIN_RUNNER;
  if (options.runner === undefined && options.model === undefined && (profile?.runner ?? runner) !== runner) {
    throw needsFlag(`the runner ${profile?.runner}`, "start a real agent", `--runner ${profile?.runner}`);
  }
  if (runner !== BUILTIN_RUNNER)
    throw new SkillgaugeError("unknown-runner", `There is no runner called ${runner}.`, `Use ${BUILTIN_RUNNER}.`);
  const model = await session.resolve(chooseModel(options, profile));
  const judgeChoice = chooseJudge(options, profile);
  const judge = judgeChoice.spec === NO_JUDGE ? null : await session.resolve(judgeChoice);
  const performer = (answering: Model, judging = answering): Perform =>
    performWith(builtinRunner(answering, toolset.registry), judging);
  return {
    profile: { runner, model: model.id, judge: judge?.id ?? NO_JUDGE },
    runnerVersion: null,
    shell: false,
    model,
    judge,
    replay: performer(session.replay(model), session.replay(judge ?? model)),
    connect: async (columns) =>
      performer(
        await session.connect(model),
        judge && columns.includes("uplift") ? await session.connect(judge) : undefined,
      ),
  };
}
