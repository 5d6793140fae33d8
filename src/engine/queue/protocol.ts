import { z } from "zod";
import type { ModelRequest } from "../../core/model.ts";
import type { Outcome } from "../../core/outcome.ts";
import { PROTOCOL_VERSIONS } from "../../core/protocol.ts";
import type { Step } from "../../runners/runner.ts";
import { lockSchema } from "../../tools/lockfile.ts";

/*
 * BullMQ hands out the steps, as jobs. All else is a conversation over pub/sub, in which the coordinator decides:
 *
 *   coordinator: offer (each second)    worker: status      a heartbeat, both ways
 *   coordinator: order                    worker: status      the worker accepts the run, or refuses it
 *   worker: call                        coordinator: result (stored, or over a limit) or go
 *   worker: attempted                   coordinator: result, or go again
 *   worker: done                        coordinator: stop
 *
 * Caps and replies thus live with the coordinator, where a restart of Redis cannot reset them. Pub/sub may drop a
 * message, so a worker repeats a question until it is answered, and the coordinator acts once on each step.
 */

/** Bump it with any change to the messages. Offers, statuses, orders and their two versions must keep their shape. */
export const QUEUE_VERSION = 2;

/** Versions only rise, so their sum changes with any of them. */
export const PROTOCOL_VERSION = Object.values(PROTOCOL_VERSIONS).reduce((sum, version) => sum + version);

export interface Job {
  role: string;
  step: Step;
  /** The digest of each list of files that Redis holds apart from the step. */
  stored?: Partial<Record<"files" | "skill" | "hidden", string>>;
}

export const TICK_MS = 1000;
/** A peer is gone after this many silent ticks. It counts heartbeats, so that a local pause does not time workers out. */
export const SILENT_TICKS = 6;

/** A model's `server` holds no credentials and no query. An agent's ends in its version. */
const addressSchema = z.object({ id: z.string(), server: z.string() });

export const versionsSchema = z.object({ queue_version: z.number(), protocol_version: z.number() });

/** What an `order` carries: all that a worker needs for one run, but for the trials. It names no file and no command line. */
export const runRequestSchema = versionsSchema.extend({
  runner: z.string(),
  shell: z.boolean(),
  suite_commands: z.boolean().default(false),
  setup_network: z.boolean().default(false),
  /** By role. */
  models: z.record(z.string(), addressSchema),
  timeout_ms: z.number().positive(),
  toolset: z
    .object({ lock: lockSchema, sources: z.array(z.object({ file: z.string(), text: z.string() })) })
    .nullable(),
  grants: z.object({ read: z.boolean(), write: z.boolean(), hosts: z.array(z.string()) }),
});

export type RunRequest = z.infer<typeof runRequestSchema>;
export type ModelAddress = z.infer<typeof addressSchema>;

const outcomeSchema: z.ZodType<Outcome<unknown>> = z.discriminatedUnion("ok", [
  z.object({ ok: z.literal(true), value: z.looseObject({}) }),
  z.object({ ok: z.literal(false), failure: z.looseObject({ code: z.string(), message: z.string() }) }),
]);

/**
 * One unit of spending: a request to the job's model, or to the one that plays the user, or `null` for a real agent's
 * whole trial. The player's calls may come in the middle of that.
 */
const callSchema = z
  .object({ request: z.custom<ModelRequest>(), run: z.number(), player: z.literal(true).optional() })
  .nullable();

const questionSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("call"), call: callSchema }),
  z.object({ kind: z.literal("attempted"), outcome: outcomeSchema, usable: z.boolean() }),
  z.object({ kind: z.literal("done"), outcome: outcomeSchema }),
]);

const replySchema = z.discriminatedUnion("kind", [
  /** Make one attempt, and keep its reply in Redis under `keep` in case the coordinator dies meanwhile. */
  z.object({ kind: z.literal("go"), keep: z.string() }),
  z.object({ kind: z.literal("result"), outcome: outcomeSchema }),
  z.object({ kind: z.literal("stop") }),
]);

const from = z.string().regex(/^[\w-]{1,64}$/);

/** A lease is one worker's turn at one job. Its questions are numbered from 0. */
const step = { from, lease: z.string(), step: z.number() };

export const messageSchema = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["offer", "end"]), from }),
  z.object({ type: z.literal("order"), from, order: z.unknown() }),
  z.object({
    type: z.literal("status"),
    from,
    name: z.string(),
    state: z.enum(["new", "opening", "ready", "leaving", "refused"]),
    slots: z.number().int().positive(),
    leases: z.array(z.string()),
    refusal: z.object({ code: z.string(), message: z.string(), hint: z.string() }).optional(),
  }),
  z.object({ type: z.literal("question"), ...step, job: z.string(), question: questionSchema }),
  z.object({ type: z.literal("reply"), ...step, reply: replySchema }),
]);

export type Message = z.infer<typeof messageSchema>;
export type Status = Extract<Message, { type: "status" }>;
export type Call = z.infer<typeof callSchema>;
export type Question = z.infer<typeof questionSchema>;
export type Reply = z.infer<typeof replySchema>;
