import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { compress } from "hono/compress";
import { streamSSE } from "hono/streaming";
import { INSTALLS_PATH } from "../../catalog/installs.ts";
import { canonicalAddress, isLoopback } from "../../core/address.ts";
import { messageOf } from "../../core/errors.ts";
import { withInstalls } from "../counts.ts";
import { BUILD_HEADER, type BuildEvent, EVENTS_PATH } from "../site/data.ts";
import type { InstallCounter } from "./counter.ts";
import type { LiveSite } from "./live-site.ts";

interface AppOptions {
  site: LiveSite;
  counter: InstallCounter;
  trustProxy: boolean;
  /** Refuses other host names, so that a web page cannot reach a private library by pointing its own name here. */
  localOnly: boolean;
  warn: (message: string) => void;
}

type Env = { Bindings: HttpBindings };

const COMMON = { "x-content-type-options": "nosniff", "cache-control": "no-cache" };
const LOCAL_ONLY = "This server answers to localhost only. Start it with --trust-proxy if it is behind a proxy.\n";

export function createApp({ site, counter, trustProxy, localOnly, warn }: AppOptions): Hono<Env> {
  const warned = new Set<string>();
  const warnOnce = (message: string): void => {
    if (!warned.has(message)) warn(message);
    warned.add(message);
  };
  const live = (render: (counts: Map<string, number>) => unknown): (() => Response) => {
    let last: { totals: unknown; id: string; text: string } | undefined;
    return () => {
      const [totals, { id, archives }] = [counter.totals(), site.build];
      if (last?.totals !== totals || last.id !== id) {
        const counts = new Map([...archives.values()].map((id) => [id, totals.get(id) ?? 0]));
        last = { totals, id, text: `${JSON.stringify(render(counts))}\n` };
      }
      return new Response(last.text, {
        headers: { ...COMMON, "content-type": "application/json", [BUILD_HEADER]: id },
      });
    };
  };

  const app = new Hono<Env>();
  app.use(async (c, next) =>
    localOnly && !isLoopback(new URL(c.req.url).hostname) ? c.text(LOCAL_ONLY, 403) : next(),
  );
  app.use(compress());
  app.get(`/${EVENTS_PATH}`, (c) => {
    // Without this, nginx holds events back until its buffer is full.
    c.header("x-accel-buffering", "no");
    return streamSSE(c, async (stream) => {
      const gone = new AbortController();
      stream.onAbort(() => gone.abort());
      await site.follow(gone.signal, ({ problems, ...state }) => {
        // A message may quote a file that the site does not publish.
        const event: BuildEvent = { ...state, problems: localOnly ? problems : [] };
        stream.writeSSE({ data: JSON.stringify(event), retry: 1000 });
      });
    });
  });
  app.get(
    "/catalog.json",
    live((counts) => withInstalls(site.build.catalog, counts)),
  );
  app.get(
    `/${INSTALLS_PATH}`,
    live((counts) => ({ schema_version: 1, installs: Object.fromEntries(counts) })),
  );
  app.get("*", async (c) => {
    const path = c.req.path === "/" ? "/index.html" : c.req.path;
    const { archives, respond } = site.build;
    const skill = archives.get(path);
    const isHead = c.req.method === "HEAD";
    // A cache between the client and here would hide downloads from the count.
    const response = respond(path, isHead, skill === undefined ? COMMON : { ...COMMON, "cache-control": "no-store" });
    if (!response) return c.text("Not found.\n", 404);
    const client = skill === undefined || isHead ? null : clientOf(c, trustProxy);
    if (skill !== undefined && client !== null)
      await counter
        .record(skill, client)
        .catch((error: unknown) => warnOnce(`Downloads are served but not counted: ${messageOf(error)}.`));
    return response;
  });
  app.all("*", (c) => c.text("Only GET and HEAD are allowed.\n", 405, { allow: "GET, HEAD" }));
  app.onError((error, c) => {
    warnOnce(`A request failed: ${messageOf(error)}.`);
    return c.text("The server failed. Its log says why.\n", 500);
  });
  return app;
}

/** The client's address, or `null` if it asks not to be counted. */
function clientOf({ req, env }: Context<Env>, trustProxy: boolean): string | null {
  if (req.header("dnt") === "1" || req.header("sec-gpc") === "1") return null;
  // The proxy adds the last entry. Those before it are the client's own word.
  const forwarded = trustProxy ? req.header("x-forwarded-for")?.split(",").at(-1) : undefined;
  return canonicalAddress(forwarded ?? "") ?? canonicalAddress(env.incoming.socket.remoteAddress ?? "");
}
