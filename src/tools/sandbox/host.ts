import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { excerpt } from "../../core/text.ts";
import { run as readFile } from "../builtins/read_file-1.0.0.js";
import { run as writeFile } from "../builtins/write_file-1.0.0.js";
import type { Grants, SkillContext, SkillOutput } from "../skill.ts";
import type { HttpReply, HttpRequest, Network } from "./network.ts";

const MAX_REQUESTS = 200;
const MAX_FETCHES = 20;
const MAX_REDIRECTS = 5;

const requestSchema = z.union([
  z.tuple([z.literal("readFile"), z.string()]),
  z.tuple([z.literal("writeFile"), z.string(), z.string()]),
  z.tuple([
    z.literal("fetch"),
    z.string(),
    z.object({
      method: z.string().toUpperCase().default("GET"),
      headers: z.record(z.string(), z.string()).default({}),
      body: z.string().optional(),
    }),
  ]),
]);

export interface Access {
  /** What the manifest asks for. */
  asked: Grants;
  /** What the user granted. */
  granted: Grants;
  network: Network;
}

/** Serves one call's requests. A refusal is a failure that the script may catch; going over a limit ends the call. */
export function hostFor(access: Access, context: SkillContext): (request: unknown[]) => Promise<SkillOutput> {
  let [requests, fetches] = [0, 0];
  return async (raw) => {
    if (++requests > MAX_REQUESTS) throw new Error(`it made over ${MAX_REQUESTS} file and network requests`);
    if (raw[0] === "fetch" && ++fetches > MAX_FETCHES) throw new Error(`it made over ${MAX_FETCHES} network requests`);
    const { data: request } = requestSchema.safeParse(raw);
    if (request === undefined) return { success: false, error: "Paths, contents, bodies and headers must be text." };
    if (request[0] === "readFile") return refusal("read", access) ?? readFile({ path: request[1] }, context);
    if (request[0] === "writeFile") {
      return refusal("write", access) ?? writeFile({ path: request[1], content: request[2] }, context);
    }
    try {
      return { success: true, data: await follow({ url: request[1], ...request[2] }, access) };
    } catch (error) {
      return { success: false, error: `Cannot fetch ${excerpt(request[1], 200)}: ${messageOf(error)}.` };
    }
  };
}

function refusal(right: "read" | "write", { asked, granted }: Access): SkillOutput | undefined {
  if (asked[right] && granted[right]) return undefined;
  const cause = asked[right] ? `that needs --allow-${right}` : `the manifest does not ask for permissions.${right}`;
  return { success: false, error: `Not allowed to ${right} files: ${cause}.` };
}

/** Each hop of a redirect needs the same permission as the first. */
async function follow(request: HttpRequest, access: Access, hops = 0): Promise<HttpReply> {
  if (!URL.canParse(request.url)) throw new Error("that is not a URL");
  const url = new URL(request.url);
  if (url.protocol !== "http:" && url.protocol !== "https:") throw new Error("only http and https are allowed");
  if (!names(access.asked.hosts, url)) throw new Error(`the manifest does not list ${url.host} in permissions.hosts`);
  if (!names(access.granted.hosts, url)) throw new Error(`that needs --allow-host ${url.host}`);
  const reply = await access.network({ ...request, url: url.href });
  const location = reply.headers.find(([name]) => name === "location")?.[1];
  if (location === undefined || ![301, 302, 303, 307, 308].includes(reply.status)) return reply;
  if (hops === MAX_REDIRECTS) throw new Error("it redirects too often");
  const next = new URL(location, url);
  const headers = next.origin === url.origin ? request.headers : {};
  const repeated = reply.status >= 307 ? request : { method: "GET" };
  return follow({ ...repeated, url: next.href, headers }, access, hops + 1);
}

function names(hosts: readonly string[] = [], url: URL): boolean {
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  return hosts.some((host) => [url.hostname, `${url.hostname}:${port}`].includes(host.toLowerCase()));
}
