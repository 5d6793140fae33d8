// The embedded model against llama.cpp's own server, on the same weights, requests and threads. It needs `llama-server`.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CLI, freePort, ratio, start, timeNode, withScratch } from "./support.mjs";

const skillFolder = (id) => fileURLToPath(new URL(`../skills/${id}`, import.meta.url));
const CACHE = process.env.SKILLGAUGE_CACHE_DIR ?? join(homedir(), ".cache/skillgauge");
const WEIGHTS = join(CACHE, "models/smollm2-360m.gguf");
const THREADS = process.env.SKILLGAUGE_THREADS ?? String(availableParallelism());
/** As the embedded model samples and ends a reply. */
const SAMPLING = "--temp 0.2 --top-p 0.9 --top-k 50 --min-p 0 --n-predict 400".split(" ");

/** `shift-log` holds no tools, so both engines read the same prompts. With tools, the embedded model reads a routing prompt too. */
const SKILLS = { "with no tools": "writing/shift-log", "with tools": "coding/commit-messages" };

export async function measureEmbedded() {
  if (spawnSync("llama-server", ["--version"]).status !== 0 || !existsSync(WEIGHTS))
    throw new Error(`The embedded benchmark needs llama-server, and ${WEIGHTS}, which \`npm start\` downloads.`);
  const rows = [];
  for (const [label, id] of Object.entries(SKILLS)) {
    const bench = (cwd, ...model) => {
      const args = [CLI, "bench", skillFolder(id), "--only", "uplift", "--judge", "none", "--out", cwd, "--json"];
      return timeNode([...args, ...model], { cwd, env: { SKILLGAUGE_CACHE_DIR: CACHE, SKILLGAUGE_THREADS: THREADS } });
    };
    const ours = await withScratch((cwd) => bench(cwd, "--model", "local:smollm2-360m"));
    const theirs = await withScratch(async (cwd) => {
      const [children, port] = [[], await freePort()];
      try {
        const command = ["llama-server", "--model", WEIGHTS, "--threads", THREADS, "--port", port, ...SAMPLING];
        await start(children, cwd, command, "listening on");
        return await bench(cwd, "--model", "compat:m", "--base-url", `http://127.0.0.1:${port}/v1`);
      } finally {
        for (const child of children) child.kill("SIGKILL");
      }
    });
    const result = ratio(`The embedded model against llama-server, ${label}`, ours, theirs, 1.15);
    const tokens = [ours, theirs].map(({ stdout }) => JSON.stringify(JSON.parse(stdout).tokens)).join(" against ");
    rows.push({ ...result, detail: `${result.detail}; ${THREADS} threads; tokens ${tokens}` });
  }
  return rows;
}
