import { digestOf } from "../../core/digest.ts";
import type { Model, ModelReply } from "../../core/model.ts";
import { fail, type Outcome, succeed } from "../../core/outcome.ts";
import { BUILTIN_RUNNER } from "../../core/profile.ts";
import type { Trial } from "../../core/trial.ts";
import type { Crew } from "../../experiments/bench/crew.ts";
import { withRecall } from "../../store/cache.ts";
import type { Session, WithdrawableCall } from "../session.ts";
import type { Bus } from "./bus.ts";
import type { Relay } from "./lease.ts";

interface RelayedCall extends WithdrawableCall {
  attempt(): Promise<Outcome<ModelReply>>;
}

const NO_SUCH_CALL = fail("worker-failed", "A worker asked for a call that is no part of this run.");

/**
 * A worker's calls go through the same store, retries, limits and budget as local ones, under the same keys, and only
 * the attempt itself is made elsewhere. So every cap holds across all workers, and either kind of run reuses the other's
 * replies.
 */
export async function openRelay(crew: Crew, session: Session, out: string): Promise<(bus: Bus) => Relay> {
  const recall = await session.recall();
  const remote = ({ id, server, paid }: Crew["model"]): Promise<Model> =>
    session.govern({ id, server, paid, generate: (_request, options) => (options as RelayedCall).attempt() });
  const model = await remote(crew.model);
  const same = crew.judge?.id === model.id && crew.judge.server === model.server;
  const models = { model, judge: same ? model : crew.judge && (await remote(crew.judge)) };

  const attempts = new WeakMap<Trial, () => Promise<Outcome<never>>>();
  const attempt = async (trial: Trial): Promise<Outcome<never>> => attempts.get(trial)?.() ?? NO_SUCH_CALL;
  const { runner: name } = crew.profile;
  const bare = { name, version: crew.runnerVersion, trigger: attempt, answer: attempt };
  const agent = name === BUILTIN_RUNNER ? null : await crew.govern(bare);

  // A kept reply belongs to one store, and to one `--fresh` run in it.
  const keyOf = ({ id, server }: Model, call: unknown): string => digestOf([out, session.since, id, server, call]);

  return (bus) => async (call, trial, lease) => {
    if (call.to === "agent") {
      if (!agent || trial.kind === "judge") return NO_SUCH_CALL;
      const key = keyOf(model, [crew.shell, trial]);
      const kept = await bus.kept(key);
      attempts.set(trial, async () => (kept ? succeed(kept as never) : lease.attempt(key)));
      const outcome = await (trial.kind === "trigger" ? agent.trigger(trial) : agent.answer(trial));
      if (outcome.ok) bus.release(key);
      return outcome;
    }
    const target = models[call.to];
    if (!target) return NO_SUCH_CALL;
    const { request, run } = call;
    const key = keyOf(target, [request, run]);
    const kept = (await bus.kept(key)) as ModelReply | undefined;
    // It was paid for by a run that died before it could store it.
    if (kept) await withRecall({ ...target, generate: async () => succeed(kept) }, recall).generate(request, { run });
    const options: RelayedCall = {
      run,
      usable: () => lease.usable,
      withdrawn: () => lease.ended,
      attempt: () => lease.attempt(key),
    };
    const outcome = await target.generate(request, options);
    if (outcome.ok) bus.release(key);
    return outcome;
  };
}
