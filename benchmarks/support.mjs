// What the benchmarks share: scratch folders, timed processes, generated libraries and the rows that they report.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

export function helper(name) {
  return fileURLToPath(new URL(`helpers/${name}`, import.meta.url));
}

/** src/stats, which the package does not export. */
export async function importStats() {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    stdin: {
      contents: ["moments", "on-suite", "random", "uplift"].map((name) => `export * from "./${name}.ts";`).join(""),
      resolveDir: fileURLToPath(new URL("../src/stats", import.meta.url)),
    },
    bundle: true,
    format: "esm",
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

export async function withScratch(work) {
  const folder = mkdtempSync(join(tmpdir(), "skillgauge-benchmark-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content, null, 2));
}

/** Runs Node with a clean environment. It gives the wall time, the peak memory if asked, and stdout. */
export async function timeNode(args, { cwd, env, memory = false }) {
  const peakFile = join(cwd, ".peak");
  const start = performance.now();
  const child = spawn(process.execPath, [...(memory ? ["--require", helper("peak.cjs")] : []), ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, PEAK_FILE: peakFile, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [stdout, stderr] = [[], []];
  child.stdout.on("data", (chunk) => stdout.push(chunk));
  child.stderr.on("data", (chunk) => stderr.push(chunk));
  const [code] = await once(child, "close");
  const seconds = (performance.now() - start) / 1000;
  const output = Buffer.concat(stdout).toString();
  if (code !== 0)
    throw new Error(`node ${args.join(" ")} exited with ${code}:\n${Buffer.concat(stderr)}${output.slice(-2000)}`);
  return { seconds, megabytes: memory ? Number(readFileSync(peakFile, "utf8")) / 1024 : null, stdout: output };
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Starts a process and waits until it prints `ready`. */
export function start(children, cwd, [program, ...args], ready) {
  const child = spawn(program, args, { cwd, env: { PATH: process.env.PATH, HOME: cwd } });
  children.push(child);
  return new Promise((resolve, reject) => {
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        output += text;
        if (output.includes(ready)) resolve();
      });
    }
    child.on("error", reject).on("close", () => reject(new Error(`${program} ended:\n${output}`)));
  });
}

/** Each job's median run. The jobs take turns, so that they meet the same noise. */
export async function medians(rounds, jobs) {
  const runs = jobs.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, job] of jobs.entries()) runs[index].push(await job());
  }
  return runs.map((list) => list.sort((a, b) => a.seconds - b.seconds)[rounds >> 1]);
}

/** One line of the report. `most` or `least` is the target, if there is one. */
export function row(work, figure, unit, { most, least, detail = "" } = {}) {
  const target = most === undefined ? (least === undefined ? "" : `≥ ${least}${unit}`) : `≤ ${most}${unit}`;
  const met = !(figure > most || figure < least);
  return { work, figure: `${Number(figure.toPrecision(3))}${unit}`, target, met, detail };
}

export function ratio(work, ours, theirs, most) {
  return row(work, ours.seconds / theirs.seconds, "×", {
    most,
    detail: `${ours.seconds.toPrecision(3)} s against ${theirs.seconds.toPrecision(3)} s`,
  });
}

const SYLLABLES = ["ba", "do", "fi", "ga", "ko", "lu", "me", "na", "pe", "ri", "so", "tu", "ve", "wa", "yo", "zi"];

/** Seeded text over 4,096 made-up words, the common ones far more so, as in prose. */
export function prose(seed, words) {
  let state = Math.imul(seed + 1, 2654435761);
  const word = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const rank = Math.floor(4096 ** (state / 2 ** 32));
    return [rank & 15, (rank >> 4) & 15, rank >> 8].map((index) => SYLLABLES[index]).join("");
  };
  return Array.from({ length: words }, (_, index) => word() + (index % 14 === 13 ? ".\n" : " "))
    .join("")
    .trim();
}

export function oneLine(seed, words) {
  return prose(seed, words).replace(/\.?\n/g, " ");
}

/** By default a skill of the median public size: a body of 3,000 characters. */
export function writeSkill(root, index, words = 420) {
  const name = `skill-${index}`;
  const folder = join(root, "skills", `group-${index % 100}`, name);
  const description = `Use when the user asks about ${oneLine(index, 24)}`;
  const field = index % 2 ? `>\n  ${description}` : description;
  write(
    join(folder, "SKILL.md"),
    `---\nname: ${name}\ndescription: ${field}\nlicense: MIT\n---\n\n# METHOD\n\n${prose(index + 1e6, words)}\n`,
  );
  return { name, folder };
}

export function writeSuite({ name, folder }, index, tasks, fieldsOf = () => ({})) {
  const prompts = (side) => Array.from({ length: 10 }, (_, n) => `${side} ${name} ${oneLine(index * 100 + n, 10)}`);
  write(join(folder, "benchmarks/prompts.json"), {
    should_trigger: prompts("For"),
    should_not_trigger: prompts("Near"),
    tasks: Array.from({ length: tasks }, (_, n) => ({
      prompt: `Task ${n} of ${name}: ${prose(index * 1000 + n, 40)}`,
      criteria: ["It is complete."],
      ...fieldsOf(n),
    })),
  });
}

export function commit(root, paths) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=B", "-c", "user.email=b@example.com", "-c", "gc.auto=0", ...args], {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: root },
    });
  git("-c", "init.defaultBranch=main", "init", "-q");
  git("add", ...paths);
  git("commit", "-qm", "Add skills");
}

/** Runs `work` with the base URL of an HTTP server, which listens on loopback until then. */
export async function withListening(server, work) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    return await work(`http://127.0.0.1:${server.address().port}/v1`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}
