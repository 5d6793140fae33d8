import type { Env } from "../../core/environment.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { type Model, serviceAs } from "../../core/model.ts";
import { fail, type Outcome } from "../../core/outcome.ts";
import { BUILTIN_RUNNER } from "../../core/profile.ts";
import { openRunner } from "../../runners/open.ts";
import { isUsable, performStep, type Runner } from "../../runners/runner.ts";
import { buildToolset } from "../../tools/toolset.ts";
import { NO_RUNNER } from "../backend.ts";
import { JUDGE, MODEL } from "../experiment.ts";
import type { ModelSource } from "../sources.ts";
import { locate, type Permissions, permit, standingOf } from "./permissions.ts";
import {
  type Call,
  type Job,
  PROTOCOL_VERSION,
  QUEUE_VERSION,
  type RunRequest,
  runRequestSchema,
  versionsSchema,
} from "./protocol.ts";

/** Puts a call to the coordinator, and makes `attempt` as often as it says: perhaps never. */
export type Ask = <T>(
  call: Call,
  attempt: () => Promise<Outcome<T>>,
  usable: (value: T) => boolean,
) => Promise<Outcome<T>>;

export interface WorkerSettings {
  permissions: Permissions;
  env: Env;
  emit: Emit;
  signal: AbortSignal;
}

/** The models, runner and tool skills of one run, opened on a worker with its own keys. */
export interface WorkerRunner {
  label: string;
  perform(job: Job, ask: Ask): Promise<Outcome<unknown>>;
  close(): Promise<void>;
}

function readRequest(data: unknown): RunRequest {
  const { queue_version: queue, protocol_version: protocol } = versionsSchema.safeParse(data).data ?? {};
  const request = queue === QUEUE_VERSION && protocol === PROTOCOL_VERSION && runRequestSchema.safeParse(data).data;
  if (request) return request;
  throw new SkillgaugeError(
    "protocol-mismatch",
    `The run speaks protocol ${protocol} and queue format ${queue}, and this worker ${PROTOCOL_VERSION} and ${QUEUE_VERSION}.`,
    "Run the same skillgauge on the coordinator and its workers.",
  );
}

/** Throws the reason if this worker may not, or cannot, do the run. */
export async function openWorkerRunner(
  data: unknown,
  { permissions, env, emit, signal }: WorkerSettings,
): Promise<WorkerRunner> {
  const request = readRequest(data);
  permit(request, permissions);
  const context = { env, emit, signal, timeoutMs: request.timeout_ms, download: true };
  const located = new Map<string, Awaited<ReturnType<typeof locate>>>();
  for (const [role, address] of Object.entries(request.models))
    located.set(role, await locate(address, permissions, context, standingOf(role, request)));

  const closers: (() => void)[] = [];
  let runner = NO_RUNNER;
  if (request.toolset) {
    // The run's grants are used and not the worker's, so that a tool behaves the same on every machine.
    const { registry } = await buildToolset(request.toolset, request.grants);
    const { source, baseUrl } = located.get(MODEL) ?? {};
    const spec = {
      runner: request.runner,
      model: source?.id,
      baseUrl,
      shell: request.shell,
      suiteCommands: request.suite_commands,
      setupNetwork: request.setup_network,
      command: permissions.command,
    };
    runner = await openRunner(spec, { ...context, registry, onClose: (close) => closers.push(close) });
  }

  const models = new Map<string, Awaited<ReturnType<ModelSource["open"]>>>();
  const close = async (): Promise<void> => {
    for (const closer of closers) closer();
    for (const model of new Set(models.values())) await model.close?.();
  };
  try {
    for (const [role, { source }] of located) {
      const same = [...models.values()].find(({ id, server }) => id === source.id && server === source.server);
      models.set(role, same ?? (await source.open()));
    }
  } catch (error) {
    await close();
    throw error;
  }

  return {
    label: [...new Set([...models.values()].map(({ id }) => id))].join(", "),
    close,
    async perform({ role, step }, ask) {
      const own = models.get(role);
      if (!own) return fail("worker-failed", `The run has no model in the role ${role}.`);
      const asking = (opened: Model, mark: Pick<NonNullable<Call>, "player"> = {}): Model =>
        serviceAs(opened, (sent, options) =>
          ask(
            { request: sent, run: options.run, ...mark },
            () => opened.generate(sent, options),
            options.usable ?? (() => true),
          ),
        );
      const player = asking(models.get(JUDGE) ?? own, { player: true });
      // A real agent's whole trial is one call.
      const agent: Runner = (trial) =>
        ask(
          null,
          () => runner(trial, own, player),
          (result) => isUsable(trial, result),
        );
      return performStep(step, asking(own), player, request.runner === BUILTIN_RUNNER ? runner : agent);
    },
  };
}
