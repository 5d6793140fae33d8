import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, test } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { project } from "../../../test/support/project.ts";
import { startHub } from "../../../test/support/tiny-model.ts";
import { installCommand } from "../../core/package.ts";
import { threadCounter } from "./threads.ts";

const ENGINE = `node-llama-cpp@${manifest.peerDependencies["node-llama-cpp"]}`;

test("the install command fits where skillgauge is installed", () => {
  const root = project({ "app/package.json": {} });
  const local = `npm install --save-dev --save-exact --prefix "${join(root, "app")}" ${ENGINE}`;
  expect(installCommand(ENGINE, join(root, "lib/node_modules/skillgauge"))).toBe(`npm install --global ${ENGINE}`);
  expect(installCommand(ENGINE, join(root, "app/node_modules/skillgauge"))).toBe(local);
  expect(installCommand(ENGINE, join(root, "app"))).toBe(local);
});

test("threads follow the cores that other programs leave free", () => {
  const reading = { clock: 0, ours: 0 };
  const threads = threadCounter(undefined, 4, () => ({ ...reading }));
  const after = (ms: number, freeCores: number) => {
    reading.clock += ms;
    reading.ours += ms * freeCores;
    return threads();
  };
  expect([after(1000, 3.9), after(1000, 2.4), after(1000, 0.3), after(10, 4), after(1000, 16)]).toEqual([
    4, 2, 1, 1, 4,
  ]);
});

test("SKILLGAUGE_THREADS fixes the count", () => {
  expect(threadCounter("3", 8)()).toBe(3);
  for (const bad of ["0", "many", "1.5"]) expect(() => threadCounter(bad, 8)).toThrow("SKILLGAUGE_THREADS");
});

test("with no engine, a dry run works and a real one says what to install before it downloads", async () => {
  const hub = await startHub({});
  const root = project({
    "package.json": { type: "module" },
    "main.js": `import { resolveEmbeddedModel as resolve } from "./dist/index.js";
      const options = { env: process.env, emit() {}, signal: new AbortController().signal, download: true };
      console.log((await resolve(null, { ...options, download: false })).id);
      await resolve(null, options).catch((error) => console.log(error.code));
      await (await resolve("smollm2-135m", options)).open().catch((error) => console.log(error.hint));`,
  });
  const entryPoints = [join(import.meta.dirname, "index.ts")];
  const outdir = join(root, "dist");
  await build({
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    packages: "external",
    format: "esm",
    platform: "node",
  });
  const env = { HF_ENDPOINT: hub.url, SKILLGAUGE_CACHE_DIR: root };
  const { stdout } = await promisify(execFile)(process.execPath, ["main.js"], { cwd: root, env });
  expect(stdout.split("\n")).toEqual([
    "local:qwen3-0.6b",
    "engine-missing",
    expect.stringContaining(`npm install --save-dev --save-exact ${ENGINE}`),
    "",
  ]);
  expect(hub.requests).toEqual([]);
});
