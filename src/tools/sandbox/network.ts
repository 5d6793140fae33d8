import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { z } from "zod";
import { digestOf } from "../../core/digest.ts";
import { codeOf } from "../../core/errors.ts";
import { IGNORE_FILE, writeIgnoreFile, writeJsonAtomic } from "../../core/files.ts";
import { tryParseJson } from "../../core/json.ts";
import { confine } from "../builtins/confine-1.js";

const RECORDINGS = ".skillgauge/recordings";
const MAX_REPLY_BYTES = 1024 * 1024;
const TIMEOUT_MS = 10_000;

export interface HttpRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
}

const replySchema = z.object({
  status: z.number(),
  headers: z.array(z.tuple([z.string(), z.string()])),
  body: z.string(),
});
const recordingSchema = z.object({ schema_version: z.literal(1), reply: replySchema });

export type HttpReply = z.infer<typeof replySchema>;

/** Makes one request and follows no redirect. It checks no grant. */
export type Network = (request: HttpRequest) => Promise<HttpReply>;

/**
 * Makes each distinct request once and replays its reply ever after: from `out` if there is one, else from memory.
 * A request may hold a key, so only its digest is kept.
 */
export function recordedNetwork(out: string | undefined, fetch: typeof globalThis.fetch = globalThis.fetch): Network {
  const replies = new Map<string, Promise<HttpReply>>();
  const obtain = async (request: HttpRequest, key: string): Promise<HttpReply> => {
    const path = out === undefined ? undefined : recordingPath(out, key);
    const recorded = path !== undefined && existsSync(path) ? replay(path, key) : undefined;
    if (recorded !== undefined) return recorded;
    const reply = await send(request, fetch);
    if (out !== undefined && !isPassing(reply)) record(out, key, reply);
    return reply;
  };
  return async (request) => {
    const key = digestOf(request).slice("sha256:".length);
    const reply = replies.get(key) ?? obtain(request, key);
    replies.set(key, reply);
    if (await reply.then(isPassing, () => true)) replies.delete(key);
    return reply;
  };
}

/** An outage is not what the server has to say, and replaying one would make it permanent. */
function isPassing({ status }: HttpReply): boolean {
  return status === 408 || status === 429 || status >= 500;
}

function recordingPath(out: string, key: string): string {
  mkdirSync(out, { recursive: true });
  return confine(out, `${RECORDINGS}/${key}.json`).real;
}

function replay(path: string, key: string): HttpReply {
  const recording = recordingSchema.safeParse(tryParseJson(readFileSync(path, "utf8")));
  if (recording.success) return recording.data.reply;
  throw new Error(`the recording ${RECORDINGS}/${key}.json is damaged; delete it to record it again`);
}

function record(out: string, key: string, reply: HttpReply): void {
  try {
    writeJsonAtomic(recordingPath(out, key), { schema_version: 1, reply });
    writeIgnoreFile(confine(out, IGNORE_FILE).real);
  } catch (cause) {
    throw new Error(`the reply cannot be recorded in ${RECORDINGS}`, { cause });
  }
}

async function send({ url, ...init }: HttpRequest, fetch: typeof globalThis.fetch): Promise<HttpReply> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    const response = await fetch(url, { ...init, redirect: "manual", signal });
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) throw new Error("the reply is over the limit of 1 MiB");
      chunks.push(chunk);
    }
    const headers = [...response.headers].filter(([name]) => name !== "set-cookie");
    return { status: response.status, headers, body: Buffer.concat(chunks).toString("utf8") };
  } catch (error) {
    if (signal.aborted) throw new Error(`there was no reply within ${TIMEOUT_MS / 1000} s`);
    const code = error instanceof Error ? codeOf(error.cause) : undefined;
    throw code === undefined ? error : new Error(`the request failed with ${code}`);
  }
}
