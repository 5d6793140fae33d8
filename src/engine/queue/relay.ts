import { digestOf } from "../../core/digest.ts";
import { type CallOptions, type Model, type ModelReply, serviceAs } from "../../core/model.ts";
import { fail, type Outcome, succeed } from "../../core/outcome.ts";
import type { ResultOf, Trial } from "../../runners/runner.ts";
import { withCache } from "../../store/cache.ts";
import { isAgent, type Setup, sourceIn, withinTrial } from "../backend.ts";
import { JUDGE, MODEL } from "../experiment.ts";
import type { Session } from "../session.ts";
import type { Bus } from "./bus.ts";
import type { Relay } from "./lease.ts";

interface RelayedCall<Reply> extends CallOptions<Reply> {
  attempt(): Promise<Outcome<Reply>>;
}

const NO_SUCH_CALL = fail("worker-failed", "A worker asked for a call that is no part of this run.");

function attempt<Reply>(_request: unknown, options: CallOptions<Reply>): Promise<Outcome<Reply>> {
  return (options as RelayedCall<Reply>).attempt();
}

/**
 * A worker's calls go through the same store, retries and budget as local ones, under the same keys, and only the
 * attempt itself is made elsewhere. So every cap holds across all workers, and either kind of run reuses the other's
 * replies.
 */
export async function openRelay(session: Session, setup: Setup, bus: Bus): Promise<Relay> {
  const agent =
    isAgent(setup) && (await session.metered(serviceAs<Trial, ResultOf<Trial>>(sourceIn(setup, MODEL), attempt)));
  return async (call, { role, step }, lease) => {
    const source = sourceIn(setup, call?.player ? JUDGE : role);
    // A reply that Redis keeps belongs to one store, and to one `--fresh` run in it.
    const key = digestOf([
      session.out,
      session.since,
      source.id,
      source.server,
      call ?? [setup.runner?.spec.shell, step],
    ]);
    // If there is one, it was paid for by a run that died before it could store it.
    const kept = await bus.kept(key);
    if (lease.ended) return lease.ended;
    let outcome: Outcome<unknown> = NO_SUCH_CALL;
    if (call) {
      const { request, run } = call;
      const wanted = (step.kind === "call" && step.usable) || (() => true);
      const orphan: Model = serviceAs(source, async () => succeed(kept as ModelReply));
      if (kept) await withCache(orphan, session.cache(source)).generate(request, { run, usable: wanted });
      const options: RelayedCall<ModelReply> = {
        run,
        usable: (reply) => lease.usable && wanted(reply),
        attempt: () => lease.attempt(key),
      };
      const relayed = session.model({ ...source, open: async () => serviceAs(source, attempt) });
      const generate = (): Promise<Outcome<ModelReply>> => relayed.generate(request, options);
      outcome = await (call.player ? withinTrial(session, setup, generate) : generate());
    } else if (agent && step.kind !== "call") {
      const options: RelayedCall<ResultOf<Trial>> = {
        run: step.run,
        attempt: async () => (kept ? succeed(kept as ResultOf<Trial>) : lease.attempt(key)),
      };
      outcome = await agent.generate(step, options);
    }
    if (outcome.ok) bus.release(key);
    return outcome;
  };
}
