import { unescape as decode } from "node:querystring";
import { isLoopback } from "../core/address.ts";
import type { Env } from "../core/environment.ts";
import { messageOf, SkillgaugeError } from "../core/errors.ts";
import { proxyAgent } from "../core/proxy.ts";
import { megabytes } from "../library/limits.ts";

export interface DownloadOptions {
  env: Env;
  signal?: AbortSignal;
  fetch?: typeof fetch;
  /** Nothing will be installed, so a site should not count the download. */
  dryRun?: boolean;
}

/** `url` is where the redirects ended. `bytes` is empty unless the status is 200. */
export type Download = (url: URL, limit: number) => Promise<{ status: number; url: URL; bytes: Buffer }>;

const MAX_REDIRECTS = 10;
const SILENCE_MS = 60_000;

/** An address as it may be printed or stored. */
export function publicUrl(url: URL): string {
  return `${url.origin}${url.pathname}`;
}

/** Downloads for one site. A user name and password in its address go to its own origin and to no other. */
export function downloader(site: URL, { env, signal, dryRun, fetch: fetcher }: DownloadOptions): Download {
  const login = site.username || site.password ? decode(`${site.username}:${site.password}`) : null;
  const untracked = dryRun || !["", "0", "false"].includes(env.DO_NOT_TRACK ?? "");
  const headersFor = ({ origin }: URL): Record<string, string> => ({
    "user-agent": "skillgauge",
    ...(untracked && { dnt: "1" }),
    ...(login !== null &&
      origin === site.origin && { authorization: `Basic ${Buffer.from(login).toString("base64")}` }),
  });

  return async (first, limit) => {
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(new Error(`no answer for ${SILENCE_MS / 1000} s`)), SILENCE_MS);
    const stop = signal ? AbortSignal.any([signal, silence.signal]) : silence.signal;
    try {
      let url = first;
      for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        if (url.protocol !== "https:" && url.protocol !== site.protocol)
          throw new Error(`it leads from ${site.protocol} to ${url.protocol}`);
        const request = { headers: headersFor(url), redirect: "manual", signal: stop } as const;
        const response = await (fetcher ?? (await fetchFor(url, env)))(publicUrl(url) + url.search, request);
        const { status, body } = response;
        if (status === 200 && body) return { status, url, bytes: await readBody(body, limit, () => timer.refresh()) };
        await body?.cancel();
        const location = response.headers.get("location");
        if (status < 300 || status > 399 || location === null) return { status, url, bytes: Buffer.alloc(0) };
        url = new URL(location, url);
      }
      throw new Error("it redirects without end");
    } catch (error) {
      signal?.throwIfAborted();
      const cause = messageOf(error instanceof Error ? (error.cause ?? error) : error) || "the connection failed";
      throw downloadError(first, cause);
    } finally {
      clearTimeout(timer);
    }
  };
}

export function downloadError(url: URL, cause: string): SkillgaugeError {
  const shown = /^https?:$/.test(url.protocol) ? publicUrl(url) : `a ${url.protocol} address`;
  const hint = "Nothing was changed. Check the address and the connection, then try again.";
  return new SkillgaugeError("download-failed", `Cannot download ${shown}: ${cause.replace(/\.$/, "")}.`, hint);
}

async function readBody(body: AsyncIterable<Uint8Array>, limit: number, onData: () => void): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > limit) throw new Error(`it is over the limit of ${megabytes(limit)}`);
    chunks.push(chunk);
    onData();
  }
  return Buffer.concat(chunks);
}

/** Node's own `fetch` ignores the proxy variables. */
async function fetchFor(url: URL, env: Env): Promise<typeof fetch> {
  const dispatcher = isLoopback(url.hostname) ? null : await proxyAgent(env);
  if (!dispatcher) return fetch;
  const { default: undici } = await import("undici");
  const proxied = (address: string, request: object): unknown => undici.fetch(address, { ...request, dispatcher });
  return proxied as typeof fetch;
}
