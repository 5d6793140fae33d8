import { unescape as decode } from "node:querystring";
import { setImmediate } from "node:timers/promises";
import type { Dispatcher } from "undici";
import request from "undici/lib/api/api-request.js";
import Agent from "undici/lib/dispatcher/agent.js";
import type { Env } from "../core/environment.ts";
import { codeOf } from "../core/errors.ts";
import { billed, INTERRUPTED, succeed } from "../core/outcome.ts";
import { proxyAgent } from "../core/proxy.ts";
import { shareSignal } from "../core/signal.ts";
import { joinStream } from "./anthropic-stream.ts";
import { startDeadline } from "./deadline.ts";
import type { Endpoint, Post } from "./endpoint.ts";
import { httpFailure, networkFailure, timeoutFailure } from "./failures.ts";
import { usageIn } from "./reported-usage.ts";
import { tooLarge } from "./whole-reply.ts";

export interface TransportOptions {
  env: Env;
  timeoutMs: number;
  signal: AbortSignal;
}

// undici's own limits of 300 s are off: a slow or queued local model exceeds them.
const LIMITS = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: 64 * 2 ** 20 };
const SECRET_NAME = /key|token|secret|sig|pass|auth|code|cookie|credential/i;

/** Requests go to the endpoint's origin alone, and no redirect is followed, so a key cannot travel elsewhere. */
export async function createPost(endpoint: Endpoint, { env, timeoutMs, signal }: TransportOptions): Promise<Post> {
  const { origin, search, username, password } = endpoint.url;
  const dispatcher = (endpoint.paid && (await proxyAgent(env, LIMITS))) || new Agent(LIMITS);
  const login = username || password ? Buffer.from(decode(`${username}:${password}`)).toString("base64") : null;
  const secrets = secretsOf(endpoint, login);
  const unquoted = [...secrets, ...formsOf(Object.values(endpoint.headers))];
  // A stand-in key such as "none" or "anything" is also a word that an answer may use.
  const realSecrets = secrets.filter((secret) => secret.length >= (/^[a-z]+$/i.test(secret) ? 16 : 8));
  shareSignal(signal);
  let turn: Promise<void> = Promise.resolve();

  return async (url, headers, body) => {
    if (signal.aborted) return INTERRUPTED;
    const deadline = startDeadline(origin, timeoutMs, signal);
    let answered = false;
    const chunks: Buffer[] = [];
    try {
      const response = await request.call(dispatcher, {
        origin,
        path: url.slice(origin.length) + search,
        method: "POST",
        headers: { ...(login && { authorization: `Basic ${login}` }), ...headers, ...endpoint.headers },
        body,
        signal: deadline.signal,
      });
      const streamed =
        endpoint.api === "anthropic" && /^text\/event-stream/.test(`${response.headers["content-type"]}`);
      const text = streamed ? await readStream(response, chunks, deadline.restart) : await response.body.text();
      // undici writes requests at the end of a turn of the event loop. With one reply a turn, none waits for a batch.
      turn = turn.then(() => setImmediate());
      await turn;
      const failure = httpFailure(endpoint, { status: response.statusCode, headers: response.headers, text }, (said) =>
        redact(said, unquoted),
      );
      answered = failure === null;
      return failure ? billed(failure, usageIn(text)) : succeed(redact(text, realSecrets));
    } catch (error) {
      const soFar = usageIn(joinStream(Buffer.concat(chunks).toString()));
      if (signal.aborted) return billed(INTERRUPTED, soFar);
      if (codeOf(error) === "UND_ERR_RES_EXCEEDED_MAX_SIZE") return billed(tooLarge(endpoint, "over 64 MB"), soFar);
      return billed(
        deadline.signal.aborted ? timeoutFailure(endpoint, timeoutMs) : networkFailure(endpoint, error),
        soFar,
      );
    } finally {
      deadline.end(answered);
    }
  };
}

/** A reply that is still being written is not timed out. Pings do not count. */
async function readStream(
  { body }: Dispatcher.ResponseData,
  chunks: Buffer[],
  onProgress: () => void,
): Promise<string> {
  for await (const chunk of body) {
    chunks.push(chunk);
    if (chunk.includes("content_block_")) onProgress();
  }
  return joinStream(Buffer.concat(chunks).toString());
}

function secretsOf({ key, url, headers }: Endpoint, login: string | null): string[] {
  const named = [...url.searchParams, ...Object.entries(headers)].filter(([name]) => SECRET_NAME.test(name));
  const values = named.map(([, value]) => value.replace(/^(?:Bearer|Basic) +/i, ""));
  return formsOf([key, login, decode(url.password || url.username), ...values]);
}

/** Each secret in the forms in which a server might echo it, longest first. */
function formsOf(secrets: (string | null)[]): string[] {
  const forms = secrets.flatMap((secret) => {
    if (secret === null || secret.length < 4) return [];
    const inJson = JSON.stringify(secret).slice(1, -1);
    return [secret, inJson, inJson.replaceAll("/", "\\/"), encodeURIComponent(secret)];
  });
  return [...new Set(forms)].sort((a, b) => b.length - a.length);
}

function redact(text: string, secrets: string[]): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
}
