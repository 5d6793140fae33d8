import { unescape as decode } from "node:querystring";
import request from "undici/lib/api/api-request.js";
import Agent from "undici/lib/dispatcher/agent.js";
import type { Env } from "../core/environment.ts";
import { INTERRUPTED, succeed } from "../core/outcome.ts";
import { proxyAgent } from "../core/proxy.ts";
import { shareSignal } from "../core/signal.ts";
import type { Endpoint, Post } from "./endpoint.ts";
import { httpFailure, networkFailure, timeoutFailure } from "./failures.ts";

export interface TransportOptions {
  env: Env;
  timeoutMs: number;
  signal: AbortSignal;
}

// undici's own limits of 300 s are off: a slow or queued local model exceeds them.
const LIMITS = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: 64 * 2 ** 20 };
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Requests go to the endpoint's origin alone, and no redirect is followed, so a key cannot travel elsewhere. */
export async function createPost(endpoint: Endpoint, { env, timeoutMs, signal }: TransportOptions): Promise<Post> {
  const { origin, search, username, password } = endpoint.url;
  const dispatcher = (endpoint.paid && (await proxyAgent(env, LIMITS))) || new Agent(LIMITS);
  const login = username || password ? Buffer.from(decode(`${username}:${password}`)).toString("base64") : null;
  const secrets = secretsOf(endpoint, login);
  // A stand-in key such as "none" or "anything" is also a word that an answer may use.
  const realSecrets = secrets.filter((secret) => secret.length >= (/^[a-z]+$/i.test(secret) ? 16 : 8));
  shareSignal(signal);

  return async (url, headers, body) => {
    if (signal.aborted) return INTERRUPTED;
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const timer = setTimeout(abort, Math.min(timeoutMs, LONGEST_TIMER_MS));
    signal.addEventListener("abort", abort);
    try {
      const response = await request.call(dispatcher, {
        origin,
        path: url.slice(origin.length) + search,
        method: "POST",
        headers: login === null ? headers : { authorization: `Basic ${login}`, ...headers },
        body,
        signal: controller.signal,
      });
      const text = await response.body.text();
      const failure = httpFailure(endpoint, { status: response.statusCode, headers: response.headers, text }, (said) =>
        redact(said, secrets),
      );
      return failure ?? succeed(redact(text, realSecrets));
    } catch (error) {
      if (signal.aborted) return INTERRUPTED;
      return controller.signal.aborted ? timeoutFailure(endpoint, timeoutMs) : networkFailure(endpoint, error);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  };
}

/** Each secret in the forms in which a server might echo it, longest first. */
function secretsOf({ key, url }: Endpoint, login: string | null): string[] {
  const inQuery = [...url.searchParams].filter(([name]) => /key|token|secret|sig|pass|auth|code/i.test(name));
  const secrets = [key, login, decode(url.password || url.username), ...inQuery.map(([, value]) => value)];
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
