import type { Model } from "../core/model.ts";
import { type Failed, INTERRUPTED } from "../core/outcome.ts";
import type { Step } from "../runners/runner.ts";
import {
  type Backend,
  contextOver,
  localBackend,
  type Perform,
  type Setup,
  sourceIn,
  withTrialCache,
} from "./backend.ts";
import { type AnyExperiment, type Experiment, JUDGE, MODEL, type RunContext, runExperiment } from "./experiment.ts";
import { type PlannedCall, type PlannedUse, planExperiments } from "./plan.ts";
import { Progress } from "./progress.ts";
import type { Session } from "./session.ts";
import type { ModelSource } from "./sources.ts";

/**
 * The step with the most still to follow it goes first, so that a run ends on triggers, which wait for nothing, and the
 * pipe stays full. This also sends requests that share a prefix together, which is what prompt caches need.
 */
const PRIORITY: Record<Step["kind"], number> = { answer: 2, agentic: 2, call: 1, trigger: 0 };

/** Runs any experiment, in this process or on the session's queue. */
export class Executor {
  readonly context: RunContext;
  readonly #session: Session;
  readonly #setup: Setup;
  readonly #cached: Perform;
  readonly progress: Progress;
  #backend: Promise<Backend> | undefined;
  #judgeDown: Failed | undefined;

  constructor(session: Session, setup: Setup) {
    this.#session = session;
    this.#setup = setup;
    this.progress = new Progress(session.emit);
    this.#cached = withTrialCache(
      setup,
      (model) => session.cache(model),
      async (step, role) => (await this.#open()).perform(step, role),
    );
    this.context = contextOver(setup, (step, role) => this.#perform(step, role));
  }

  /** The calls that these experiments still need. Progress is reported for those that were planned. */
  plan(experiments: AnyExperiment[]): Promise<PlannedCall[]> {
    for (const experiment of experiments) this.progress.expect(experiment);
    return planExperiments(this.#session, this.#setup, experiments);
  }

  /**
   * Gets the user's consent to the planned calls, and opens the models that are sure to be called, so that a missing key
   * is found before anything is spent. The others open if they are called.
   */
  async prepare(uses: PlannedUse[]): Promise<void> {
    await this.#session.consent.approve(
      uses.map(({ role, calls }) => ({ source: sourceIn(this.#setup, role), calls })),
    );
    const needed = new Set(uses.filter(({ certain }) => certain).map(({ role }) => role));
    for (const role of needed) await (await this.#open()).open(role);
  }

  /** It rejects only when the command cannot go on. A step that fails is part of the result. */
  run<Item, Run, Result>(experiment: Experiment<Item, Run, Result>): Promise<Result> {
    const once = (item: Item, number: number): Promise<Run> => {
      const advance = this.progress.follow(experiment, number);
      const perform: Perform = (step, role) => this.#perform(step, role).finally(() => advance(step.kind));
      return experiment.run(item, number, contextOver(this.#setup, perform)).finally(advance);
    };
    return this.consistently(() => runExperiment(experiment, once));
  }

  /** For experiments whose results are compared with each other: all of `work` has its replies from the same models. */
  consistently<T>(work: () => Promise<T>): Promise<T> {
    return this.#session.served.consistently(work);
  }

  /** The model that really answers in a role, if it says. */
  served(role: string): string | undefined {
    return this.#session.served.of(sourceIn(this.#setup, role));
  }

  /** Starts `work` on the next job whenever the backlog is short, so that jobs finish one after another. */
  async each<Job, Result>(jobs: Job[] | AsyncIterable<Job>, work: (job: Job) => Promise<Result>): Promise<Result[]> {
    const started: Promise<Result>[] = [];
    for await (const job of jobs) {
      for (const { server } of Object.values(this.#setup.models)) {
        const limiter = this.#session.limiter(server);
        await limiter.onSizeLessThan(2 * limiter.concurrency);
      }
      started.push(work(job));
      started.at(-1)?.catch(() => this.#session.abort());
    }
    await Promise.allSettled(started);
    return Promise.all(started);
  }

  #open(): Promise<Backend> {
    const { queue } = this.#session;
    this.#backend ??=
      queue === undefined
        ? Promise.resolve(localBackend(this.#session, this.#setup))
        : import("./queue/backend.ts").then(({ queueBackend }) => queueBackend(queue, this.#session, this.#setup));
    return this.#backend;
  }

  /** A step makes one call at a time, so limiting steps limits both the calls in flight and the open workspaces. */
  #perform(step: Step, role: string): ReturnType<Perform> {
    const start = async (): ReturnType<Perform> => {
      if (this.#session.signal.aborted) return INTERRUPTED;
      // An answer that nobody can judge would be paid for and change no figure.
      if (step.kind === "answer" && this.#judgeDown) return this.#judgeDown;
      try {
        const outcome = await this.#cached(step, role);
        if (role === JUDGE && !outcome.ok && outcome.failure.fatal) this.#judgeDown ??= outcome;
        return outcome;
      } catch (error) {
        this.#session.abort();
        throw error;
      }
    };
    return this.#session.limiter(sourceIn(this.#setup, role).server).add(start, { priority: PRIORITY[step.kind] });
  }
}

/** A model behind an executor of its own, for work that only makes calls: `most` at most. */
export async function openModel(session: Session, source: ModelSource, most: number): Promise<Model> {
  const executor = new Executor(session, { models: { [MODEL]: source } });
  await executor.prepare([{ role: MODEL, calls: most, certain: true }]);
  return executor.context.model(MODEL);
}
