import { createReadStream, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { INSTALLS_PATH } from "../../catalog/installs.ts";
import type { Catalog } from "../../catalog/schema.ts";
import { messageOf } from "../../core/errors.ts";
import { canonicalAddress, isLoopback } from "../address.ts";
import { withInstalls } from "../counts.ts";
import { DISCOVERY_FOLDER, entryFinder, INDEX_PATH, type IndexEntry } from "../discovery.ts";
import type { InstallCounter } from "./counter.ts";

export interface AppOptions {
  /** The built site. */
  folder: string;
  catalog: Catalog;
  counter: InstallCounter;
  trustProxy: boolean;
  /** Refuses other host names, so that a web page cannot reach a private library by pointing its own name here. */
  localOnly: boolean;
  warn: (message: string) => void;
}

type Env = { Bindings: HttpBindings };

const STREAMED_BYTES = 256 * 1024;
const COMMON = { "x-content-type-options": "nosniff", "cache-control": "no-cache" };
const LOCAL_ONLY = "This server answers to localhost only. Start it with --trust-proxy if it is behind a proxy.\n";

export function createApp({ folder, catalog, counter, trustProxy, localOnly, warn }: AppOptions): Hono<Env> {
  // A request only ever picks from this list: no part of it becomes a path on disk.
  const files = new Map(listFiles(folder, ""));
  const archives = archivesOf(folder, catalog);
  const warned = new Set<string>();
  const warnOnce = (message: string): void => {
    if (!warned.has(message)) warn(message);
    warned.add(message);
  };
  const live = (render: (counts: Map<string, number>) => unknown): (() => Response) => {
    let last: { totals: unknown; text: string } | undefined;
    return () => {
      const totals = counter.totals();
      if (last?.totals !== totals) {
        const counts = new Map([...archives.values()].map((id) => [id, totals.get(id) ?? 0]));
        last = { totals, text: `${JSON.stringify(render(counts))}\n` };
      }
      return new Response(last.text, { headers: { ...COMMON, "content-type": "application/json" } });
    };
  };

  const app = new Hono<Env>();
  app.use(async (c, next) =>
    localOnly && !isLoopback(new URL(c.req.url).hostname) ? c.text(LOCAL_ONLY, 403) : next(),
  );
  app.get(
    "/catalog.json",
    live((counts) => withInstalls(catalog, counts)),
  );
  app.get(
    `/${INSTALLS_PATH}`,
    live((counts) => ({ schema_version: 1, installs: Object.fromEntries(counts) })),
  );
  app.get("*", (c) => {
    const path = c.req.path === "/" ? "/index.html" : c.req.path;
    const file = files.get(path);
    if (file === undefined) return c.text("Not found.\n", 404);
    const skill = archives.get(path);
    const isHead = c.req.method === "HEAD";
    const response = fileResponse(file, isHead, skill === undefined ? {} : { "cache-control": "no-store" });
    const client = skill === undefined || isHead ? null : clientOf(c, trustProxy);
    try {
      if (skill !== undefined && client !== null) counter.record(skill, client);
    } catch (error) {
      warnOnce(`Downloads are served but not counted: ${messageOf(error)}.`);
    }
    return response;
  });
  app.all("*", (c) => c.text("Only GET and HEAD are allowed.\n", 405, { allow: "GET, HEAD" }));
  app.onError((error, c) => {
    warnOnce(`A request failed: ${messageOf(error)}.`);
    return c.text("The server failed. Its log says why.\n", 500);
  });
  return app;
}

function listFiles(folder: string, route: string): [route: string, file: string][] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry): [string, string][] => {
    const [inner, path] = [`${route}/${entry.name}`, join(folder, entry.name)];
    return entry.isDirectory() ? listFiles(path, inner) : entry.isFile() ? [[inner, path]] : [];
  });
}

/** Skill ids by the route of their archives. */
function archivesOf(folder: string, { skills }: Catalog): Map<string, string> {
  const index = JSON.parse(readFileSync(join(folder, INDEX_PATH), "utf8")) as { skills: IndexEntry[] };
  const entryOf = entryFinder(index.skills, skills);
  return new Map(
    skills.flatMap((skill): [string, string][] => {
      const entry = entryOf(skill);
      return entry ? [[`/${DISCOVERY_FOLDER}/${entry.url}`, skill.id]] : [];
    }),
  );
}

function fileResponse(file: string, isHead: boolean, more: Record<string, string>): Response {
  const { size } = statSync(file);
  const type = getMimeType(file) ?? "text/plain; charset=utf-8";
  const headers = { ...COMMON, "content-type": type, "content-length": String(size), ...more };
  if (isHead) return new Response(null, { headers });
  const body = size > STREAMED_BYTES ? (Readable.toWeb(createReadStream(file)) as ReadableStream) : readFileSync(file);
  return new Response(body, { headers });
}

/** The client's address, or `null` if it asks not to be counted. */
function clientOf({ req, env }: Context<Env>, trustProxy: boolean): string | null {
  if (req.header("dnt") === "1" || req.header("sec-gpc") === "1") return null;
  // The proxy adds the last entry. Those before it are the client's own word.
  const forwarded = trustProxy ? req.header("x-forwarded-for")?.split(",").at(-1) : undefined;
  return canonicalAddress(forwarded ?? "") ?? canonicalAddress(env.incoming.socket.remoteAddress ?? "");
}
