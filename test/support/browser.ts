import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
};

export const CHROME =
  process.env.CHROME_PATH ||
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find(existsSync);

export const NO_CHROME = "Chromium is not on PATH, and CHROME_PATH is not set.";

export function launch(): Promise<Browser> {
  if (!CHROME) throw new Error(NO_CHROME);
  return chromium.launch({ executablePath: CHROME });
}

/** A plain static host on loopback, with no rewrites, that holds `folder` under a sub-path. */
export async function host(folder: string) {
  const base = "/some/where/";
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url!, "http://127.0.0.1");
    const file = join(folder, pathname.slice(base.length) || "index.html");
    const body = pathname.startsWith(base) ? await readFile(file).catch(() => null) : null;
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(file)] ?? "application/octet-stream" });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${base}`,
    close: () => void server.close().closeAllConnections(),
  };
}
