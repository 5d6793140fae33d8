import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { packTar, type TarHeader } from "modern-tar";
import { onTestFinished } from "vitest";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { INDEX_PATH, INDEX_SCHEMA } from "../../src/catalog/discovery.ts";
import { sha256 } from "../../src/core/digest.ts";
import { writeDistribution } from "../../src/publish/distribution.ts";
import { startCli } from "./cli.ts";
import { project } from "./project.ts";

export { INDEX_PATH };

/** By path from the site's address: a body, or a status with a redirect's location. */
export type Pages = Record<string, string | Uint8Array | { status: number; location?: string }>;

/** Every file under a folder, by its path from there. */
export function bytesUnder(root: string) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [path.slice(root.length + 1), readFileSync(path)]));
}

/** A static host on loopback, under a sub-path. `pages` may be changed while it runs. */
export async function host(pages: Pages) {
  const requests: { path: string; headers: IncomingHttpHeaders }[] = [];
  const server = createServer(({ url = "", headers }, response) => {
    requests.push({ path: url, headers });
    const page = (url.startsWith("/sub/path/") && pages[url.slice("/sub/path/".length)]) || { status: 404 };
    if (typeof page === "string" || page instanceof Uint8Array) response.end(page);
    else response.writeHead(page.status, page.location ? { location: page.location } : {}).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/sub/path`, pages, requests };
}

/** What `site` publishes for installing, without the page. */
export async function published(root: string): Promise<Pages> {
  const { catalog, library } = await openCatalog(root, {});
  const dest = project({ "catalog.json": catalog });
  await writeDistribution({ library, catalog, dest });
  return bytesUnder(dest);
}

/** A site with only the standard index. Each key is an artifact's file name, which starts with its skill's name. */
export function standardSite(artifacts: Record<string, string | Uint8Array>, more: object = {}): Pages {
  const skills = Object.entries(artifacts).map(([url, bytes]) => ({
    name: url.split(".")[0],
    type: url.endsWith(".md") ? "skill-md" : "archive",
    description: "A skill.",
    url,
    digest: sha256(bytes),
    ...more,
  }));
  return {
    [INDEX_PATH]: JSON.stringify({ $schema: INDEX_SCHEMA, skills }),
    ...Object.fromEntries(Object.entries(artifacts).map(([url, bytes]) => [`.well-known/agent-skills/${url}`, bytes])),
  };
}

export async function tarGz(...members: (Omit<TarHeader, "size"> & { body?: string | Uint8Array })[]) {
  const entries = members.map(({ body = "", ...header }) => ({
    header: { ...header, size: Buffer.byteLength(body) },
    body: Buffer.from(body),
  }));
  return gzipSync(await packTar(entries), { level: 1 });
}

/** Runs the built `serve` on a free port. Servers that share `keys` are on the same machine. */
export async function startServe(root: string, args: string[] = [], keys = project()) {
  const run = startCli(["serve", root, "--port", "0", "--json", ...args], { env: { XDG_RUNTIME_DIR: keys } });
  const ended = run.done.then(({ stderr }) => Promise.reject(new Error(stderr)));
  while (!run.output.stdout.endsWith("}\n")) await Promise.race([once(run.child.stdout, "data"), ended]);
  const { url, port } = JSON.parse(run.output.stdout);
  const json = async (path: string) => JSON.parse(await (await fetch(`${url}/${path}`)).text());
  return { ...run, url, port, json, installs: async () => (await json("installs.json")).installs };
}
