// How many downloads a second `serve` holds on loopback, and whether each is still counted after it is killed.
// Every request is another client, so each one is a write. Build first, then: node benchmarks/serve.mjs [downloads]
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { Agent, get } from "node:http";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const DOWNLOADS = Number(process.argv[2] ?? 20_000);
const SKILLS = 50;
const CONNECTIONS = 32;
const TARGET = 1000;
const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

const root = mkdtempSync(join(tmpdir(), "skillgauge-benchmark-"));
const library = join(root, "library");
const servers = [];

async function start() {
  const child = spawn(process.execPath, [CLI, "serve", library, "--port", "0", "--trust-proxy", "--json"], {
    env: { PATH: process.env.PATH, XDG_RUNTIME_DIR: root },
    stdio: ["ignore", "pipe", "ignore"],
  });
  servers.push(child);
  const closed = once(child, "close");
  const [output] = await Promise.race([once(child.stdout, "data"), closed]);
  if (!Buffer.isBuffer(output)) throw new Error("serve did not start. Run `npm run build` first.");
  return { child, closed, url: JSON.parse(output).url };
}

async function download(url, agent, index) {
  const headers = { "x-forwarded-for": `10.${index >> 16}.${(index >> 8) & 255}.${index & 255}` };
  const address = `${url}/.well-known/agent-skills/skill-${index % SKILLS}.tar.gz`;
  const [response] = await once(get(address, { agent, headers }), "response");
  if (response.statusCode !== 200) throw new Error(`${address} answered ${response.statusCode}.`);
  let size = 0;
  response.on("data", (chunk) => {
    size += chunk.length;
  });
  await once(response, "end");
  return size;
}

/** Downloads numbered from `first`, on connections that are kept or made anew for each. */
async function load(url, first, keepAlive) {
  const agent = new Agent({ keepAlive });
  const times = [];
  let next = 0;
  let bytes = 0;
  const started = performance.now();
  const connection = async () => {
    while (next < DOWNLOADS) {
      const sent = performance.now();
      const size = await download(url, agent, first + next++);
      bytes += size;
      times.push(performance.now() - sent);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  const rate = Math.round((DOWNLOADS * 1000) / (performance.now() - started));
  agent.destroy();
  times.sort((a, b) => a - b);
  const at = (share) => times[Math.floor(share * times.length)].toFixed(1);
  console.log(
    `${keepAlive ? "Kept connections" : "A connection each"}: ${rate} downloads/s of ${Math.round(bytes / DOWNLOADS)} bytes, median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms`,
  );
  return rate;
}

try {
  for (let index = 0; index < SKILLS; index++) {
    const folder = join(library, `skill-${index}`);
    mkdirSync(folder, { recursive: true });
    const body = randomBytes(8000).toString("base64");
    writeFileSync(join(folder, "SKILL.md"), `---\nname: skill-${index}\ndescription: A skill.\n---\n${body}\n`);
  }
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}; ${CONNECTIONS} clients at a time`);
  const server = await start();
  const rates = [await load(server.url, 0, true), await load(server.url, DOWNLOADS, false)];
  server.child.kill("SIGKILL");
  await server.closed;
  const { installs } = await (await fetch(`${(await start()).url}/installs.json`)).json();
  const counted = Object.values(installs).reduce((sum, count) => sum + count, 0);
  console.log(`Counted after a kill: ${counted} of ${2 * DOWNLOADS}`);
  if (counted !== 2 * DOWNLOADS || Math.min(...rates) < TARGET) {
    console.error(`Missed: the target is ${TARGET} downloads/s with every one counted.`);
    process.exitCode = 1;
  }
} finally {
  for (const child of servers) child.kill("SIGKILL");
  rmSync(root, { recursive: true, force: true });
}
