import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { hostname } from "node:os";
import { dirname, join, resolve } from "node:path";
import { getRequestListener } from "@hono/node-server";
import type { CatalogOptions } from "../../catalog/catalog.ts";
import { isLoopback } from "../../core/address.ts";
import { sha256 } from "../../core/digest.ts";
import { type Env, hasEnded } from "../../core/environment.ts";
import { codeOf, messageOf, SkillgaugeError } from "../../core/errors.ts";
import { locate } from "../../library/discover/targets.ts";
import { outputPath } from "../../store/output.ts";
import { createApp } from "./app.ts";
import { InstallCounter } from "./counter.ts";
import { keyFolder } from "./day-key.ts";
import { type LiveSite, liveSite } from "./live-site.ts";

interface ServeOptions extends Pick<CatalogOptions, "model" | "judge" | "grader" | "runner" | "out"> {
  host: string;
  port: number;
  trustProxy?: boolean;
  env: Env;
  now: () => Date;
  warn: (message: string) => void;
}

export interface Serving {
  url: string;
  port: number;
  /** The skills on the leaderboard. */
  count: number;
  close(): Promise<void>;
}

const GRACE_MS = 2000;
const DAY_CHECK_MS = 60_000;

/** Serves the library's site, and builds it again whenever the library changes. */
export async function serve(target: string, options: ServeOptions): Promise<Serving> {
  const { host, trustProxy = false, warn } = options;
  const { root } = locate([target], process.cwd());
  const out = resolve(options.out ?? root);
  const counter = new InstallCounter(out, { keys: keyFolder(options.env), now: options.now });
  const folder = siteFolder(out);
  const release = (): void => {
    counter.close();
    rmSync(folder, { recursive: true, force: true });
  };
  let site: LiveSite | undefined;
  try {
    site = await liveSite(target, { ...options, folder: join(folder, "site"), watched: [root, out] });
    const app = createApp({ site, counter, trustProxy, localOnly: isLoopback(host) && !trustProxy, warn });
    const server = createServer(getRequestListener(app.fetch));
    const { address, port } = await listen(server, options);
    const timer = setInterval(() => {
      try {
        counter.turnDay();
      } catch (error) {
        warn(`The last day's marks could not be deleted: ${messageOf(error)}.`);
      }
    }, DAY_CHECK_MS);
    const close = async (): Promise<void> => {
      clearInterval(timer);
      await site?.close();
      const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await once(server.close(), "close");
      clearTimeout(deadline);
      release();
    };
    const reachable = ["0.0.0.0", "::"].includes(address) ? "127.0.0.1" : address;
    return {
      url: `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`,
      port,
      count: site.build.catalog.count,
      close,
    };
  } catch (error) {
    await site?.close();
    release();
    throw error;
  }
}

async function listen(server: Server, { host, port }: ServeOptions): Promise<AddressInfo> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening");
    return server.address() as AddressInfo;
  } catch (error) {
    const cause = codeOf(error) === "EADDRINUSE" ? "the port is in use" : messageOf(error);
    const hint = "Choose another --port (0 picks a free one), and a --host that is an address of this machine.";
    throw new SkillgaugeError("cannot-listen", `Cannot listen on ${host}, port ${port}: ${cause}.`, hint);
  }
}

/** This process's own copy of the site, away from any cleaner of temporary files. Those of dead servers are removed. */
function siteFolder(out: string): string {
  const prefix = `serve-${sha256(hostname()).slice(-8)}-`;
  const own = outputPath(out, `.skillgauge/${prefix}${process.pid}`);
  for (const name of readdirSync(dirname(own))) {
    const pid = name.startsWith(prefix) ? Number(name.slice(prefix.length)) : 0;
    if (pid > 0 && hasEnded(pid)) rmSync(join(dirname(own), name), { recursive: true, force: true });
  }
  return own;
}
