import PQueue from "p-queue";
import type { Env } from "../../core/environment.ts";
import { SkillgaugeError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import type { Model } from "../../core/model.ts";
import type { Outcome } from "../../core/outcome.ts";
import { BUILTIN_RUNNER, describeProfile, NO_JUDGE } from "../../core/profile.ts";
import { PROTOCOL_VERSION } from "../../core/protocol.ts";
import type { Runner, Trial } from "../../core/trial.ts";
import { builtinRunner } from "../../runners/builtin.ts";
import { openRunner } from "../../runners/open.ts";
import { performWith } from "../../runners/perform.ts";
import { openShellTool } from "../../runners/shell-tool.ts";
import { buildToolset } from "../../tools/toolset.ts";
import type { ModelSource } from "../sources.ts";
import { locate, type Permissions, permit } from "./permissions.ts";
import { type Call, type Order, orderSchema, QUEUE_VERSION, versionsSchema } from "./protocol.ts";

/** Puts a call to the coordinator, and makes `attempt` as often as it says: perhaps never. */
export type Ask = <T>(
  call: Call,
  attempt: () => Promise<Outcome<T>>,
  usable: (value: T) => boolean,
) => Promise<Outcome<T>>;

export interface KitContext {
  permissions: Permissions;
  env: Env;
  emit: Emit;
  signal: AbortSignal;
}

/** The models, runner and tool skills of one run, opened on a worker with its own keys. */
export interface Kit {
  label: string;
  perform(trial: Trial, ask: Ask): Promise<Outcome<unknown>>;
  close(): Promise<void>;
}

function readOrder(data: unknown): Order {
  const { queue_version: queue, protocol_version: protocol } = versionsSchema.safeParse(data).data ?? {};
  const order = queue === QUEUE_VERSION && protocol === PROTOCOL_VERSION && orderSchema.safeParse(data).data;
  if (order) return order;
  throw new SkillgaugeError(
    "protocol-mismatch",
    `The run speaks protocol ${protocol} and queue format ${queue}, and this worker ${PROTOCOL_VERSION} and ${QUEUE_VERSION}.`,
    "Run the same skillgauge on the coordinator and its workers.",
  );
}

/** Throws the reason if this worker may not, or cannot, do the run. */
export async function openKit(data: unknown, { permissions, env, emit, signal }: KitContext): Promise<Kit> {
  const order = readOrder(data);
  permit(order, permissions);
  const context = { env, emit, signal, timeoutMs: order.timeout_ms, download: true };
  const { source, baseUrl } = await locate(order.model, permissions, context);
  const judgeSource = order.judge && (await locate(order.judge, permissions, context)).source;
  // The run's grants are used and not the worker's, so that a tool behaves the same on every machine.
  const { registry } = await buildToolset(order.toolset, order.grants);
  const spec = { runner: order.runner, model: source.id, baseUrl, shell: order.shell, command: permissions.command };

  const opened: Awaited<ReturnType<ModelSource["open"]>>[] = [];
  const close = async (): Promise<void> => {
    for (const model of opened) await model.close?.();
  };
  const engine = new PQueue({ concurrency: 1 });
  async function open(to: "model" | "judge", from: ModelSource): Promise<(ask: Ask) => Model> {
    const { id, server, paid } = from;
    const model = opened.find((other) => other.id === id && other.server === server) ?? (await from.open());
    if (!opened.includes(model)) opened.push(model);
    const generate: Model["generate"] = (request, options) =>
      server === "embedded" ? engine.add(() => model.generate(request, options)) : model.generate(request, options);
    return (ask) => ({
      id,
      server,
      paid,
      generate: (request, options) =>
        ask({ to, request, run: options.run }, () => generate(request, options), options.usable ?? (() => true)),
    });
  }
  async function openBuiltin(): Promise<(ask: Ask) => Runner> {
    const extra = order.shell ? [await openShellTool(context)] : [];
    const model = await open("model", source);
    return (ask) => builtinRunner(model(ask), registry, extra);
  }

  try {
    const runner =
      order.runner === BUILTIN_RUNNER ? await openBuiltin() : asking(await openRunner(spec, { ...context, registry }));
    const judge = await open("judge", judgeSource ?? source);
    return {
      label: describeProfile({ runner: order.runner, model: source.id, judge: judgeSource?.id ?? NO_JUDGE }),
      perform: async (trial, ask) => performWith(runner(ask), judge(ask))(trial),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A real agent's whole trial is one call. */
function asking(agent: Runner): (ask: Ask) => Runner {
  return (ask) => ({
    name: agent.name,
    version: agent.version,
    trigger: (trial) =>
      ask(
        { to: "agent" },
        () => agent.trigger(trial),
        ({ fired }) => fired || !trial.control,
      ),
    answer: (trial) =>
      ask(
        { to: "agent" },
        () => agent.answer(trial),
        () => true,
      ),
  });
}
