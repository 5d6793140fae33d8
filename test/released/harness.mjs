// Shared by the generator and the tests, so that the released build and today's meet the same conditions.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join, relative } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { transformSync } from "esbuild";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const FIXTURES = join(ROOT, "test/fixtures/v1");
/** Part of every cache key in the frozen store. Only the generator listens there. */
export const STORED_SERVER = "http://127.0.0.1:28411";
export const MEASURED_ON = "2026-01-20";
export const TODAY = "2026-01-21";

const CLOCK = new URL("clock.mjs", import.meta.url).href;
const KEYS = { ANTHROPIC_API_KEY: "dummy-key", OPENAI_API_KEY: "dummy-key", GEMINI_API_KEY: "dummy-key" };
const PLACES = { "trials.db": ".skillgauge/trials.db", "installs.db": ".skillgauge/installs.db" };

export const fixture = (name) => JSON.parse(readFileSync(join(FIXTURES, name), "utf8"));

/** Skills are kept packed in JSON, or they would be found as skills of this repository's own library. */
export function unpack(root, files) {
  for (const [path, { text, base64, executable }] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text ?? Buffer.from(base64, "base64"), { mode: executable ? 0o755 : 0o644 });
  }
}

/** Makes the frozen library under `home`, with the same commits every time, and copies the named fixtures into it. */
export function library(home, ...names) {
  const cwd = join(home, "library");
  for (const { date, files } of fixture("library.json")) {
    unpack(cwd, files);
    const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
    const git = (line) =>
      execFileSync("git", line.split(" "), { cwd, env: { ...env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } });
    git("-c init.defaultBranch=main init -q");
    git("add -A");
    git("-c user.name=Test -c user.email=test@example.com commit -q -m Test");
  }
  for (const name of names) cpSync(join(FIXTURES, name), join(cwd, PLACES[name] ?? name), { recursive: true });
  return cwd;
}

/** The bytes of each file under a folder, by its path, apart from git's, the databases and a built site. */
export function snapshot(root) {
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .filter((path) => !/^(\.git|\.skillgauge|site)\//.test(path));
  return new Map(paths.sort().map((path) => [path, readFileSync(join(root, path))]));
}

/** Starts Node in a folder that lies directly in a throwaway HOME. */
export function start(args, cwd, day = TODAY) {
  const env = { PATH: process.env.PATH, HOME: dirname(cwd), XDG_RUNTIME_DIR: dirname(cwd), ...KEYS };
  return spawn(process.execPath, ["--import", CLOCK, ...args], {
    cwd,
    env: { ...env, FIXTURE_NOW: `${day}T12:00:00Z` },
    stdio: ["ignore", "pipe", "pipe"],
  });
}

/** Gives the exit code, the JSON printed, and the paths of the files that changed. */
export async function run(script, args, cwd, { server = STORED_SERVER, day = TODAY } = {}) {
  const before = snapshot(cwd);
  const child = start([script, ...args.map((arg) => arg.replace("SERVER", server))], cwd, day);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (stdout === "") throw new Error(`No JSON from ${args.join(" ")}:\n${stderr}`);
  const wrote = [...snapshot(cwd)].flatMap(([path, bytes]) => (before.get(path)?.equals(bytes) ? [] : path));
  return { code, wrote, json: JSON.parse(stdout.replaceAll(dirname(cwd), "HOME")) };
}

/** Runs `work` with the document that `serve --json` printed. */
export async function serving(cli, cwd, { port = "0", day = TODAY }, work) {
  const child = start([cli, "serve", "--port", port, "--json"], cwd, day);
  const [stderr, closed] = [text(child.stderr), once(child, "close")];
  try {
    let stdout = "";
    for await (const chunk of child.stdout) {
      stdout += chunk;
      if (stdout.endsWith("}\n")) break;
    }
    if (stdout === "") throw new Error(await stderr);
    return await work(JSON.parse(stdout));
  } finally {
    child.kill();
    await closed;
  }
}

/** A loopback server that answers each `{ path, body }` with what `reply` gives, or with status 400. */
export async function listen(port, reply) {
  const server = createServer(async (request, response) => {
    const body = reply({ path: request.url, body: JSON.parse(await text(request)) });
    response.writeHead(body ? 200 : 400, { "content-type": "application/json" });
    response.end(JSON.stringify(body ?? { error: { message: "No reply is recorded for this request." } }));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => void server.close().closeAllConnections() };
}

/** Puts the frozen program in `home`, with the package at `root` installed beside it. Gives its JavaScript file. */
export function installProgram(home, root) {
  const source = readFileSync(join(FIXTURES, "program.mts"), "utf8");
  unpack(home, {
    "program.mts": { text: source },
    "program.mjs": { text: transformSync(source, { loader: "ts" }).code },
  });
  mkdirSync(join(home, "node_modules"));
  symlinkSync(root, join(home, "node_modules/skillgauge"));
  return join(home, "program.mjs");
}
