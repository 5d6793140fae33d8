import { badOption } from "../core/errors.ts";
import type { Profile, Reason } from "../core/measurement.ts";
import { namesFolder } from "../core/placeholders.ts";
import { BUILTIN_RUNNER, type GraderName, graderPart, NO_JUDGE } from "../core/profile.ts";
import { PROTOCOL_VERSIONS } from "../core/protocol.ts";
import type { Task } from "../core/skill.ts";
import type { ArmSkill } from "../core/trial.ts";
import type { Library } from "../library/library.ts";
import type { Grants } from "../tools/skill.ts";
import type { Toolset } from "../tools/toolset.ts";
import type { ResolvedRunner } from "./backend.ts";
import type { Session } from "./session.ts";
import { chooseJudge, chooseModel, type ModelFlags, type ModelSource, needsFlag } from "./sources.ts";

export interface ProfileFlags extends ModelFlags {
  runner?: string;
  grader?: GraderName;
  shell?: boolean;
  /** Gives the tasks' set-ups the network. */
  setupNetwork?: boolean;
  grants?: Grants;
}

/** A profile with its models and its runner settled. */
export interface ResolvedProfile {
  profile: Profile;
  model: ModelSource;
  judge: ModelSource | null;
  runner: ResolvedRunner;
  /** Why the runner cannot be given this skill or these tasks, known before anything is spent. */
  obstacle(skill: ArmSkill, tasks: Task[]): Reason | null;
}

export async function resolveProfile(
  session: Session,
  library: Library,
  toolset: Toolset,
  flags: ProfileFlags,
): Promise<ResolvedProfile> {
  const listed = library.config.profile?.runner ?? BUILTIN_RUNNER;
  if (flags.runner === undefined && flags.model === undefined && listed !== BUILTIN_RUNNER)
    throw needsFlag(`the runner ${listed}`, "start a real agent", `--runner ${listed}`);
  const runner = flags.runner ?? BUILTIN_RUNNER;
  // The library's model and judge go with its runner, and may mean nothing to another.
  const named = runner === listed ? library.config.profile : null;
  const agent =
    runner === BUILTIN_RUNNER
      ? null
      : await (await import("./agent-runner.ts")).resolveAgent(session, runner, named, flags);
  const model = agent?.model ?? (await session.resolve(chooseModel(flags, named)));
  const choice = agent?.judge ?? chooseJudge(flags, named);
  if (choice.spec === NO_JUDGE && choice.price)
    throw badOption("--judge-price is given, and there is no judge.", "Drop it.");
  const judge = choice.spec === NO_JUDGE ? null : await session.resolve(choice);
  const own = agent?.runner ?? builtin(toolset, flags.shell ? model : null);
  const { shell: suiteCommands, setupNetwork } = flags;
  return {
    profile: {
      runner,
      model: agent?.modelName ?? model.id,
      judge: judge?.id ?? NO_JUDGE,
      ...graderPart(flags.grader ?? library.config.profile?.grader),
    },
    model,
    judge,
    runner: {
      ...own,
      spec: { ...own.spec, suiteCommands, setupNetwork },
      cacheKey(trial) {
        const key = own.cacheKey(trial);
        return key && setupNetwork && "setup" in trial ? { ...key, setupNetwork } : key;
      },
      toolset,
      grants: flags.grants,
      // They hold the suites and the measurements.
      hidden: [...new Set([library.root, session.out])],
    },
    obstacle: agent?.obstacle ?? (() => null),
  };
}

/** `withShell` is the model, if it can run commands. */
export function builtin(toolset: Toolset, withShell: ModelSource | null = null): ResolvedRunner {
  const spec = { runner: BUILTIN_RUNNER, shell: withShell !== null };
  return {
    spec,
    version: null,
    toolset,
    // A command may print something else each time, and a plan must run none, so such an answer is stored whole.
    cacheKey(trial) {
      if (!withShell || trial.kind !== "answer") return null;
      const given = { ...trial, skill: trial.skill && { ...trial.skill, text: undefined } };
      const { id: model, server } = withShell;
      return {
        ...spec,
        model,
        server,
        protocol: PROTOCOL_VERSIONS.answer,
        lockDigest: toolset.lockDigest,
        trial: given,
        ...(namesFolder(trial.skill?.body ?? "") && { asWritten: true }),
      };
    },
  };
}
