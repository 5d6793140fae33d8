import { findAgent } from "../../agents/agent.ts";
import { asInstallable } from "../../agents/skills.ts";
import { NO_USAGE, type Usage } from "../../core/model.ts";
import { type Failed, INTERRUPTED, type Outcome } from "../../core/outcome.ts";
import { AGENT_DEFAULT, NO_JUDGE } from "../../core/profile.ts";
import { PROTOCOL_VERSION } from "../../core/protocol.ts";
import type { Runner } from "../../core/trial.ts";
import type { Session } from "../../engine/session.ts";
import { agentSpecOf, type ModelChoice, prefixOf } from "../../engine/sources.ts";
import type { LibraryProfile } from "../../library/config.ts";
import { answerObstacle } from "../../runners/agent.ts";
import { openRunner, type RunnerContext, type RunnerSpec } from "../../runners/open.ts";
import { NOT_STORED, type Recall } from "../../store/cache.ts";
import { BUILTIN_TOOLS } from "../../tools/builtins.ts";
import type { Cast } from "./crew.ts";
import type { BenchOptions } from "./options.ts";

type Trials = Pick<Runner, "trigger" | "answer">;

const NOTHING_STORED: Trials = { trigger: async () => NOT_STORED, answer: async () => NOT_STORED };

/** A real agent as the runner. Its unit of storing and of spending is the whole trial. */
export async function agentCast(
  session: Session,
  profile: LibraryProfile,
  options: BenchOptions & { runner: string },
  context: RunnerContext,
): Promise<Cast> {
  const { runner, baseUrl, command, cwd } = options;
  const named = (options.model ?? profile?.model ?? AGENT_DEFAULT).replace(/^agent:([^/]*)(?:\/|$)/, (prefix, name) =>
    name === runner ? "" : prefix,
  );
  const recorded = named || AGENT_DEFAULT;
  const asked: RunnerSpec = { runner, model: recorded === AGENT_DEFAULT ? undefined : recorded, baseUrl, command };
  const agent = await findAgent(asked, context);
  const spec = { ...asked, shell: options.shell === true || agent.adapter.ownSandbox !== undefined };
  const own = agentSpecOf(runner, agent.model ?? undefined);
  const chosenByLibrary = options.model === undefined && recorded !== AGENT_DEFAULT;
  const model = await session.resolve({ spec: own, baseUrl, command, cwd, chosenByLibrary, startsAgent: true });

  const judgeSpec =
    options.judge ?? (recorded === (profile?.model ?? AGENT_DEFAULT) ? profile?.judge : undefined) ?? own;
  const sameAgent = prefixOf(judgeSpec) === prefixOf(own);
  const inherits = judgeSpec !== NO_JUDGE && (sameAgent || prefixOf(judgeSpec) === prefixOf(recorded));
  const judge: ModelChoice = {
    spec: judgeSpec,
    command,
    cwd,
    startsAgent: sameAgent,
    baseUrl: options.judgeBaseUrl ?? (inherits ? baseUrl : undefined),
    chosenByLibrary: options.judge === undefined && (judgeSpec !== own || chosenByLibrary),
  };

  const identity = {
    runner,
    version: agent.version,
    model: agent.model,
    server: model.server,
    protocol: PROTOCOL_VERSION,
  };
  const stored = (trials: Trials, recall: Recall): Runner => ({
    name: runner,
    version: agent.version,
    trigger: (trial) =>
      recall(
        { ...identity, trial },
        () => trials.trigger(trial),
        ({ fired }) => fired || !trial.control,
      ),
    answer: (trial) =>
      recall(
        { ...identity, shell: spec.shell, trial: { ...trial, skill: trial.skill && asInstallable(trial.skill) } },
        () => trials.answer(trial),
      ),
  });
  return {
    spec,
    model,
    judge,
    modelName: recorded,
    obstacle: (skill, tasks) =>
      tasks
        .map(({ files, tools }) =>
          answerObstacle(agent.adapter, { skill, files, tools: tools ?? [...BUILTIN_TOOLS] }, spec.shell),
        )
        .find((failed) => failed !== null)?.failure ?? null,
    replay: stored(NOTHING_STORED, session.replayRecall()),
    open: () => openRunner(spec, context),
    govern: async (bare) => stored(counted(bare, session), await session.recall()),
  };
}

/** Each trial is one call against the budget, and none follows a fatal failure. */
function counted(runner: Runner, session: Session): Trials {
  let halted: Failed | undefined;
  async function call<T extends { usage: Usage }>(perform: () => Promise<Outcome<T>>): Promise<Outcome<T>> {
    if (halted) return halted;
    // An agent has no price, so --max-cost was refused and there is nothing to quote.
    const reservation = await session.budget.reserve(() => ({ likely: 0, ceiling: 0 }));
    if (!reservation.ok) return reservation;
    let spend = { failed: true, usage: NO_USAGE, cost: 0 as number | null };
    try {
      const outcome = await perform();
      if (outcome.ok) {
        spend = { failed: false, usage: outcome.value.usage, cost: null };
        session.emit({ type: "call", usage: outcome.value.usage });
      } else {
        spend.failed = outcome.failure.code !== INTERRUPTED.failure.code;
        if (outcome.failure.fatal) halted ??= outcome;
      }
      return outcome;
    } finally {
      await reservation.value.settle(spend);
    }
  }
  return { trigger: (trial) => call(() => runner.trigger(trial)), answer: (trial) => call(() => runner.answer(trial)) };
}
