import { findAgent } from "../agents/agent.ts";
import { asInstallable } from "../agents/skills.ts";
import type { Reason } from "../core/measurement.ts";
import { namesFolder } from "../core/placeholders.ts";
import { AGENT_DEFAULT, NO_JUDGE } from "../core/profile.ts";
import { PROTOCOL_VERSIONS } from "../core/protocol.ts";
import type { Task } from "../core/skill.ts";
import type { ArmSkill } from "../core/trial.ts";
import type { LibraryProfile } from "../library/config.ts";
import { answerObstacle, isSound } from "../runners/agent.ts";
import type { RunnerSpec } from "../runners/open.ts";
import { BUILTIN_TOOLS } from "../tools/builtins.ts";
import type { ResolvedRunner } from "./backend.ts";
import type { Session } from "./session.ts";
import { agentSpecOf, type ModelChoice, type ModelFlags, type ModelSource, prefixOf } from "./sources.ts";

interface ResolvedAgent {
  model: ModelSource;
  /** As the profile records it. */
  modelName: string;
  judge: ModelChoice;
  runner: Omit<ResolvedRunner, "toolset">;
  obstacle(skill: ArmSkill, tasks: Task[]): Reason | null;
}

/** A real agent as the runner. Its unit of storing and of spending is the whole trial. */
export async function resolveAgent(
  session: Session,
  runner: string,
  profile: LibraryProfile,
  options: ModelFlags & { shell?: boolean },
): Promise<ResolvedAgent> {
  const { baseUrl } = options;
  const { command } = session.context;
  const named = (options.model ?? profile?.model ?? AGENT_DEFAULT).replace(/^agent:([^/]*)(?:\/|$)/, (prefix, name) =>
    name === runner ? "" : prefix,
  );
  const recorded = named || AGENT_DEFAULT;
  const asked: RunnerSpec = { runner, model: recorded === AGENT_DEFAULT ? undefined : recorded, baseUrl, command };
  const agent = await findAgent(asked, session.context);
  const spec = { ...asked, shell: options.shell === true || agent.adapter.ownSandbox !== undefined };
  const own = agentSpecOf(runner, agent.model ?? undefined);
  const chosenByLibrary = options.model === undefined && recorded !== AGENT_DEFAULT;
  const model = await session.resolve({ spec: own, baseUrl, chosenByLibrary, startsAgent: true, price: options.price });

  const judgeSpec =
    options.judge ?? (recorded === (profile?.model ?? AGENT_DEFAULT) ? profile?.judge : undefined) ?? own;
  const sameAgent = prefixOf(judgeSpec) === prefixOf(own);
  const inherits = judgeSpec !== NO_JUDGE && (sameAgent || prefixOf(judgeSpec) === prefixOf(recorded));
  const judge: ModelChoice = {
    spec: judgeSpec,
    startsAgent: sameAgent,
    price: options.judgePrice,
    role: "judge",
    beside: { spec: own, baseUrl },
    baseUrl: options.judgeBaseUrl ?? (inherits ? baseUrl : undefined),
    chosenByLibrary: options.judge === undefined && (judgeSpec !== own || chosenByLibrary),
  };

  const identity = { runner, version: agent.version, model: agent.model, server: model.server };
  const installed = (skill: ArmSkill): object => {
    const asWritten = agent.adapter.placeholders?.pattern.test(skill.body) || namesFolder(skill.body);
    return { ...asInstallable(skill), ...(asWritten && { asWritten }) };
  };
  const cacheKey: ResolvedRunner["cacheKey"] = (trial) => ({
    ...identity,
    protocol: PROTOCOL_VERSIONS[trial.kind],
    ...(trial.kind === "answer"
      ? { shell: spec.shell, trial: { ...trial, skill: trial.skill && installed(trial.skill) } }
      : { trial }),
  });
  return {
    model,
    modelName: recorded,
    judge,
    runner: { spec, version: agent.version, cacheKey, isSound: (trial, result) => isSound(agent, trial, result) },
    obstacle: (skill, tasks) =>
      tasks
        .map(({ files, tools }) =>
          answerObstacle(agent.adapter, { skill, files, tools: tools ?? [...BUILTIN_TOOLS] }, spec.shell),
        )
        .find((failed) => failed !== null)?.failure ?? null,
  };
}
