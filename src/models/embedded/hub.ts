import { createHash } from "node:crypto";
import { createReadStream, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Agent, fetch, type Response } from "undici";
import type { Env } from "../../core/environment.ts";
import { codeOf, messageOf, SkillgaugeError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { proxyAgent } from "../../core/proxy.ts";
import type { ListedModel } from "./list.ts";

const TIMEOUTS = { headersTimeout: 30_000, bodyTimeout: 30_000 };
const ATTEMPTS = 3;
const MAX_REDIRECTS = 5;
const PROGRESS_BYTES = 1 << 20;

interface Remote {
  url: URL;
  size: number | null;
  /** The SHA-256 of a large file or the git blob id of a small one, where the hub gives it. */
  checksum: string | null;
}

type Send = (url: URL, init: { method?: "HEAD"; redirect?: "manual"; range?: number }) => Promise<Response>;

/** An answer that asking again would not change. */
class PermanentError extends Error {}

/**
 * Puts verified copies of a repository's files in `folder`, going on from whatever an earlier try left there.
 * node-llama-cpp's own downloader ignores the proxy variables and checks no checksum.
 */
export async function downloadFiles(
  model: ListedModel,
  files: string[],
  folder: string,
  { env, emit, signal }: { env: Env; emit: Emit; signal: AbortSignal },
): Promise<void> {
  const endpoint = (env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const dispatcher = (await proxyAgent(env, TIMEOUTS)) ?? new Agent(TIMEOUTS);
  const send: Send = (url, { range, ...init }) => {
    const headers = { "accept-encoding": "identity", ...(range ? { range: `bytes=${range}-` } : {}) };
    return fetch(url, { ...init, headers, dispatcher, signal });
  };
  try {
    for (const file of files) {
      // The small files pass too quickly for a bar of their own.
      const report = (received: number, total: number | null): void => {
        if (!file.endsWith(".json")) emit({ type: "download", name: model.name, received, total });
      };
      await withRetries(signal, async () => {
        const remote = await locate(hubUrl(`${endpoint}/${model.repository}/resolve/main/${file}`), send);
        await download(remote, join(folder, file), send, report);
      });
    }
  } catch (error) {
    if (isDiskError(error)) throw error;
    const reason = messageOf(error instanceof Error && error.cause ? error.cause : error) || codeOf(error);
    throw new SkillgaugeError(
      "download-failed",
      `Cannot download local:${model.name} from ${model.repository}: ${reason ?? "no connection"}.`,
      "Run the command again to resume, set HF_ENDPOINT to a mirror, or name another model with --model.",
      { cause: error },
    );
  } finally {
    await dispatcher.destroy();
  }
}

function hubUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new PermanentError("HF_ENDPOINT must be an http or https address with no user name or password");
}

function isDiskError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}

async function withRetries(signal: AbortSignal, attempt: () => Promise<void>): Promise<void> {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (count === ATTEMPTS || signal.aborted || error instanceof PermanentError || isDiskError(error)) throw error;
      await setTimeout(250 * count, undefined, { signal });
    }
  }
}

function statusError({ status }: Response): Error {
  const Kind = status === 429 || status >= 500 ? Error : PermanentError;
  return new Kind(`the hub answered HTTP ${status}`);
}

/** The hub states size and checksum on its redirect. The ETag of the storage behind it is some other hash. */
async function locate(url: URL, send: Send): Promise<Remote> {
  let next = url;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await send(next, { method: "HEAD", redirect: "manual" });
    if (response.status >= 400) throw statusError(response);
    const { headers, ok } = response;
    const tag = headers.get("x-linked-etag") ?? (ok && hops === 0 ? headers.get("etag") : null);
    const location = headers.get("location");
    if (tag === null && !ok && location !== null) {
      next = new URL(location, next);
      continue;
    }
    const size = headers.get("x-linked-size") ?? (ok ? headers.get("content-length") : null);
    return { url, size: Number(size) || null, checksum: tag?.match(/\b([0-9a-f]{64}|[0-9a-f]{40})\b/)?.[1] ?? null };
  }
  throw new PermanentError("the hub redirects without end");
}

async function download(
  remote: Remote,
  target: string,
  send: Send,
  report: (received: number, total: number | null) => void,
): Promise<void> {
  // Named by its checksum, so that the bytes of two revisions never meet. With none, nothing is resumed.
  const part = `${target}.${remote.checksum ?? "unverified"}`;
  // A file that was complete when an earlier process stopped is only verified again.
  if (existsSync(target)) renameSync(target, part);
  let received = remote.checksum && existsSync(part) ? statSync(part).size : 0;
  if (received !== remote.size) {
    if (remote.size === null || received > remote.size) received = 0;
    const response = await send(remote.url, { range: received });
    if (!response.ok || !response.body) throw statusError(response);
    if (response.status !== 206) received = 0;
    report(received, remote.size);
    const file = await open(part, received > 0 ? "a" : "w");
    try {
      let reported = received;
      for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
        await file.appendFile(chunk);
        received += chunk.length;
        if (received - reported < PROGRESS_BYTES || received === remote.size) continue;
        reported = received;
        report(received, remote.size);
      }
      await file.sync();
    } finally {
      await file.close();
    }
  }
  if (remote.size !== null && received < remote.size) throw new Error("the file arrived incomplete");
  if (received !== (remote.size ?? received) || !(await matches(part, received, remote.checksum))) {
    rmSync(part);
    throw new Error("the file does not match the hub's size and checksum");
  }
  renameSync(part, target);
  report(received, received);
}

async function matches(path: string, size: number, checksum: string | null): Promise<boolean> {
  if (checksum === null) return true;
  const hash = checksum.length === 64 ? createHash("sha256") : createHash("sha1").update(`blob ${size}\0`);
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk);
  return hash.digest("hex") === checksum;
}
