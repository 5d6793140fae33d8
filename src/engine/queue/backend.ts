import { digestOf } from "../../core/digest.ts";
import { BUILTIN_RUNNER } from "../../core/profile.ts";
import type { Backend, Setup } from "../backend.ts";
import type { Session } from "../session.ts";
import { Bus } from "./bus.ts";
import { Coordinator } from "./coordinator.ts";
import { PROTOCOL_VERSION, QUEUE_VERSION, type RunRequest } from "./protocol.ts";
import { openRelay } from "./relay.ts";

/** Steps out at once for each worker's slot. The spare ones wait in Redis, so that no slot waits for a job. */
const STEPS_PER_SLOT = 1.5;

/** Workers perform the steps. Planning, limits, the store, grading and scoring stay here. */
export async function queueBackend(url: string, session: Session, setup: Setup): Promise<Backend> {
  const { models, runner } = setup;
  const { read = false, write = false, hosts = [] } = runner?.grants ?? {};
  const request: RunRequest = {
    queue_version: QUEUE_VERSION,
    protocol_version: PROTOCOL_VERSION,
    runner: runner?.spec.runner ?? BUILTIN_RUNNER,
    shell: runner?.spec.shell === true,
    suite_commands: runner?.spec.suiteCommands === true,
    setup_network: runner?.spec.setupNetwork === true,
    models: Object.fromEntries(Object.entries(models).map(([role, { id, server }]) => [role, { id, server }])),
    timeout_ms: session.context.timeoutMs,
    toolset: runner?.toolset.spec ?? null,
    grants: { read, write, hosts: [...hosts] },
  };
  const bus = await Bus.open(url, session.context);
  const coordinator = new Coordinator(bus, {
    request,
    relay: await openRelay(session, setup, bus),
    emit: session.emit,
    signal: session.signal,
    onSlots: (slots) => session.setWorkerSteps(Math.max(1, Math.ceil(slots * STEPS_PER_SLOT))),
  });
  session.onClose(() => coordinator.close());
  await coordinator.start();
  const pending = new Map<string, Promise<unknown>>();
  return {
    // A worker opens every model before it accepts the run.
    open: async () => undefined,
    async perform(step, role) {
      const id = digestOf([role, step]).replace(":", "-");
      // Two skills may share a step, and so a job id. The second waits, and then finds the first one's replies stored.
      for (let twin = pending.get(id); twin; twin = pending.get(id)) await twin;
      const outcome = coordinator.perform(id, { role, step }).finally(() => pending.delete(id));
      pending.set(id, outcome);
      return outcome as ReturnType<Backend["perform"]>;
    },
  };
}
