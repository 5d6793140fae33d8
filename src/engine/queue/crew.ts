import { digestOf } from "../../core/digest.ts";
import type { Column } from "../../core/measurement.ts";
import type { Outcome } from "../../core/outcome.ts";
import { BUILTIN_RUNNER } from "../../core/profile.ts";
import { PROTOCOL_VERSION } from "../../core/protocol.ts";
import type { Perform, Trial } from "../../core/trial.ts";
import { assembleCrew, type Crew } from "../../experiments/bench/crew.ts";
import type { BenchOptions } from "../../experiments/bench/options.ts";
import type { Library } from "../../library/library.ts";
import type { Toolset } from "../../tools/toolset.ts";
import type { Session } from "../session.ts";
import { Bus, queueAddress } from "./bus.ts";
import { Coordinator } from "./coordinator.ts";
import { type Order, type Place, QUEUE_VERSION } from "./protocol.ts";
import { openRelay } from "./relay.ts";

/** Trials out at once for each worker's slot. The spare ones wait in Redis, so that no slot waits for a job. */
const TRIALS_PER_SLOT = 1.5;

interface Setting {
  session: Session;
  library: Library;
  out: string;
  toolset: Toolset;
}

/** The local crew, with its trials performed by workers. Planning, limits, the store and scoring stay here. */
export async function queuedCrew(
  { session, library, out, toolset }: Setting,
  options: BenchOptions & { queue: string },
): Promise<Crew> {
  queueAddress(options.queue);
  session.handOver(1);
  const crew = await assembleCrew(session, library, toolset, options);
  const { read = false, write = false, hosts = [] } = options.grants ?? {};
  const placeOf = ({ id, server }: Place): Place => ({ id, server });

  async function connect(columns: Column[]): Promise<Perform> {
    const order: Order = {
      queue_version: QUEUE_VERSION,
      protocol_version: PROTOCOL_VERSION,
      runner: crew.profile.runner,
      shell: crew.shell,
      model: placeOf(crew.model),
      judge: crew.judge && columns.includes("uplift") ? placeOf(crew.judge) : null,
      timeout_ms: session.timeoutMs,
      toolset: toolset.spec,
      grants: { read, write, hosts: [...hosts] },
    };
    const relayOver = await openRelay(crew, session, out);
    const bus = await Bus.open(options.queue, session);
    const coordinator = new Coordinator(bus, {
      order,
      relay: relayOver(bus),
      emit: session.emit,
      signal: session.signal,
      onSlots: (slots) => session.handOver(Math.max(1, Math.ceil(slots * TRIALS_PER_SLOT))),
    });
    session.onClose(() => coordinator.close());
    await coordinator.start();
    const perform = oneAtATime(coordinator);
    // The relay governs a real agent's trials, when a worker is ready to start one.
    if (order.runner !== BUILTIN_RUNNER) return perform;
    const runner = await crew.govern({ name: order.runner, version: null, trigger: perform, answer: perform });
    return ((trial: Trial) => (trial.kind === "answer" ? runner.answer(trial) : perform(trial))) as Perform;
  }
  return { ...crew, connect };
}

/** Two skills may share a trial, and so a job id. The second waits, and then finds the first one's replies stored. */
function oneAtATime(coordinator: Coordinator): Perform {
  const out = new Map<string, Promise<unknown>>();
  return (async (trial: Trial): Promise<Outcome<unknown>> => {
    const id = digestOf(trial).replace(":", "-");
    for (let twin = out.get(id); twin; twin = out.get(id)) await twin;
    const outcome = coordinator.perform(id, trial).finally(() => out.delete(id));
    out.set(id, outcome);
    return outcome;
  }) as Perform;
}
