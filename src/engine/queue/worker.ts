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
import { Shift, type Station } from "./shift.ts";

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
  const station: Station = {
    bus,
    permissions,
    emit,
    signal: ending.signal,
    env: { ...env, [PASSWORD_VARIABLE]: undefined },
    name: `${hostname()}:${process.pid}`,
    slots: new PQueue({ concurrency }),
    onTrial: () => trials++,
  };
  const shifts = new Map<string, Shift>();
  const departures = new Set<Promise<void>>();

  function drop(run: string, tidy: () => Promise<void>): void {
    const departure = shifts.get(run)?.abandon().then(tidy);
    shifts.delete(run);
    if (departure) departures.add(departure);
    void departure?.then(() => departures.delete(departure));
  }

  function receive(message: Message): void {
    const run = message.from;
    if (message.type === "offer" && !shifts.has(run) && !signal.aborted) shifts.set(run, new Shift(run, station));
    const shift = shifts.get(run);
    if (!shift) return;
    shift.silent = 0;
    if (message.type === "offer") shift.report();
    else if (message.type === "order") shift.take(message.order);
    else if (message.type === "ruling") shift.hear(message);
    else if (message.type === "end") drop(run, () => bus.discard(run));
  }

  const timer = setInterval(() => {
    // While Redis is away, silence says nothing about a coordinator.
    if (!bus.connected && !signal.aborted) return;
    for (const [run, shift] of shifts) {
      if (++shift.silent <= SILENT_TICKS) shift.tick();
      else drop(run, () => bus.sweep([run]));
    }
  }, TICK_MS);

  try {
    await bus.listen("workers", receive);
    emit({
      type: "notice",
      message: `Worker ${station.name} is listening on ${bus.address}, with ${plural(concurrency, "slot")}.`,
    });
    if (!signal.aborted) await once(signal, "abort");
    if (station.slots.pending > 0)
      emit({
        type: "notice",
        message: `Finishing ${plural(station.slots.pending, "trial")}. Press Ctrl-C again to stop at once.`,
      });
    await Promise.all([...shifts.values()].map((shift) => shift.leave()));
    await Promise.all(departures);
    return trials;
  } finally {
    clearInterval(timer);
    ending.abort();
    bus.close();
  }
}
