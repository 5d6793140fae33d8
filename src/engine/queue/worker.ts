import { once } from "node:events";
import { hostname } from "node:os";
import PQueue from "p-queue";
import type { Env } from "../../core/environment.ts";
import type { Emit } from "../../core/events.ts";
import { shareSignal } from "../../core/signal.ts";
import { plural } from "../../core/text.ts";
import { Bus, PASSWORD_VARIABLE } from "./bus.ts";
import { checkPermissions, type Permissions } from "./permissions.ts";
import { type Message, SILENT_TICKS, TICK_MS } from "./protocol.ts";
import { type WorkerContext, WorkerSession } from "./worker-session.ts";

interface WorkerOptions {
  queue: string;
  /** Trials at once, over all runs. */
  concurrency: number;
  permissions: Permissions;
  env: Env;
  emit: Emit;
  /** Ends the worker, once the trials in hand are finished. */
  signal: AbortSignal;
}

/** Performs the trials of every run that it is permitted to, until `signal` aborts. Gives how many it performed. */
export async function runWorker({
  queue,
  concurrency,
  permissions,
  env,
  emit,
  signal,
}: WorkerOptions): Promise<number> {
  checkPermissions(permissions);
  const bus = await Bus.open(queue, { env, emit });
  const ending = new AbortController();
  shareSignal(ending.signal);
  let trials = 0;
  const context: WorkerContext = {
    bus,
    permissions,
    emit,
    signal: ending.signal,
    env: { ...env, [PASSWORD_VARIABLE]: undefined },
    name: `${hostname()}:${process.pid}`,
    slots: new PQueue({ concurrency }),
    onTrial: () => trials++,
  };
  const sessions = new Map<string, WorkerSession>();
  const closings = new Set<Promise<void>>();

  function drop(run: string, tidy: () => Promise<void>): void {
    const closing = sessions.get(run)?.abandon().then(tidy);
    sessions.delete(run);
    if (closing) closings.add(closing);
    void closing?.then(() => closings.delete(closing));
  }

  function receive(message: Message): void {
    const run = message.from;
    if (message.type === "offer" && !sessions.has(run) && !signal.aborted)
      sessions.set(run, new WorkerSession(run, context));
    const session = sessions.get(run);
    if (!session) return;
    session.silent = 0;
    if (message.type === "offer") session.report();
    else if (message.type === "order") session.accept(message.order);
    else if (message.type === "reply") session.receive(message);
    else if (message.type === "end") drop(run, () => bus.discard(run));
  }

  const timer = setInterval(() => {
    // While Redis is away, silence says nothing about a coordinator.
    if (!bus.connected && !signal.aborted) return;
    for (const [run, session] of sessions) {
      if (++session.silent <= SILENT_TICKS) session.tick();
      else drop(run, () => bus.sweep([run]));
    }
  }, TICK_MS);

  try {
    await bus.listen("workers", receive);
    emit({
      type: "notice",
      message: `Worker ${context.name} is listening on ${bus.address}, with ${plural(concurrency, "slot")}.`,
    });
    if (!signal.aborted) await once(signal, "abort");
    if (context.slots.pending > 0)
      emit({
        type: "notice",
        message: `Finishing ${plural(context.slots.pending, "trial")}. Press Ctrl-C again to stop at once.`,
      });
    await Promise.all([...sessions.values()].map((session) => session.leave()));
    await Promise.all(closings);
    return trials;
  } finally {
    clearInterval(timer);
    ending.abort();
    bus.close();
  }
}
