import { type Model, serviceAs } from "../core/model.ts";
import { fail, type Outcome } from "../core/outcome.ts";
import { BUILTIN_RUNNER } from "../core/profile.ts";
import { openRunner, type RunnerContext, type RunnerSpec } from "../runners/open.ts";
import { isUsable, performStep, type ResultOf, type Runner, type Step, type Trial } from "../runners/runner.ts";
import type { Cache } from "../store/cache.ts";
import type { Grants } from "../tools/skill.ts";
import type { Toolset } from "../tools/toolset.ts";
import { JUDGE, MODEL, type RunContext } from "./experiment.ts";
import type { Session } from "./session.ts";
import type { ModelSource } from "./sources.ts";

/** A runner whose identity is settled, not yet opened. */
export interface ResolvedRunner extends Pick<RunnerContext, "hidden"> {
  spec: RunnerSpec;
  /** A real agent's version. */
  version: string | null;
  toolset: Toolset;
  grants?: Grants;
  /** All that determines a trial which is stored whole; `null` for one that its stored replies give again. */
  cacheKey(trial: Trial): object | null;
  /** Whether a stored trial may be reused. */
  isSound?(trial: Trial, result: ResultOf<Trial>): boolean;
}

/** What an executor works with. One that only makes calls needs no runner. */
export interface Setup {
  /** By role. */
  models: Record<string, ModelSource>;
  runner?: ResolvedRunner;
}

/** Where steps are performed. */
export interface Backend {
  open(role: string): Promise<unknown>;
  perform: Perform;
}

export const NO_RUNNER: Runner = async () => fail("no-runner", "This run has no runner for trials.");

/** The model that answers stands in for a role that has none of its own. */
export function sourceIn({ models }: Setup, role: string): ModelSource {
  const source = models[role] ?? models[MODEL];
  if (!source) throw new Error(`No model has the role ${role}.`);
  return source;
}

/** The role that plays the user in a trial of the model in `role`. Without a judge, no task that has one is run. */
export function playerRole({ models }: Setup, role: string): string {
  return JUDGE in models ? JUDGE : role;
}

export function isAgent({ runner }: Setup): boolean {
  return runner !== undefined && runner.spec.runner !== BUILTIN_RUNNER;
}

export type Perform = (step: Step, role: string) => Promise<Outcome<ResultOf<Step>>>;

export function contextOver(setup: Setup, perform: Perform): RunContext {
  const context: RunContext = {
    perform: <S extends Step>(step: S, role = MODEL) => perform(step, role) as Promise<Outcome<ResultOf<S>>>,
    model: (role): Model =>
      serviceAs(sourceIn(setup, role), (request, options) =>
        context.perform({ kind: "call", request, ...options }, role),
      ),
  };
  return context;
}

/** Stores a trial whole, where its runner says that its replies alone would not give it again. */
export function withTrialCache(setup: Setup, cacheOf: (model: ModelSource) => Cache, perform: Perform): Perform {
  return (step, role) => {
    const produce = (): ReturnType<Perform> => perform(step, role);
    const key = step.kind !== "call" && setup.runner?.cacheKey(step);
    if (!key) return produce();
    const usable = (result: ResultOf<Step>): boolean =>
      isUsable(step, result) && setup.runner?.isSound?.(step, result as ResultOf<Trial>) !== false;
    return cacheOf(sourceIn(setup, role))(key, produce, usable);
  };
}

/** Makes a call to the judge from within a trial, which holds a place on the model's server already. */
export function withinTrial<T>(session: Session, setup: Setup, call: () => Promise<T>): Promise<T> {
  const limiter = session.limiter(sourceIn(setup, JUDGE).server);
  return limiter === session.limiter(sourceIn(setup, MODEL).server) ? call() : limiter.add(call, { priority: 3 });
}

export function localBackend(session: Session, setup: Setup): Backend {
  const playerFor = (role: string): Model => {
    const judge = session.model(sourceIn(setup, playerRole(setup, role)));
    return serviceAs(judge, (request, options) => withinTrial(session, setup, () => judge.generate(request, options)));
  };
  let opened: Promise<Runner> | undefined;
  async function open(): Promise<Runner> {
    if (!setup.runner) return NO_RUNNER;
    const { spec, toolset, hidden } = setup.runner;
    const runner = await openRunner(spec, {
      ...session.context,
      hidden,
      registry: toolset.registry,
      onClose: (close) => session.onClose(close),
    });
    if (!isAgent(setup)) return runner;
    const source = sourceIn(setup, MODEL);
    const agent = await session.metered(
      serviceAs(source, (trial: Trial) => runner(trial, session.model(source), playerFor(MODEL))),
    );
    return (trial) => agent.generate(trial, { run: trial.run });
  }
  const runner = (): Promise<Runner> => (opened ??= open());
  return {
    async open(role) {
      if (role !== MODEL || !isAgent(setup)) await session.open(sourceIn(setup, role));
      if (role === MODEL) await runner();
    },
    perform: (step, role) =>
      performStep(step, session.model(sourceIn(setup, role)), playerFor(role), async (...given) =>
        (await runner())(...given),
      ),
  };
}
