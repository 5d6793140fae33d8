// Writes test/fixtures/v1 with a released build: node test/released/generate/main.mjs PATH/TO/dist
import assert from "node:assert/strict";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import Sqlite from "libsql";
import {
  FIXTURES,
  installProgram,
  library,
  listen,
  MEASURED_ON,
  run,
  STORED_SERVER,
  serving,
  snapshot,
  unpack,
} from "../harness.mjs";
import { argsOf, READING, SAVING, SENDING, UNSAVED, WIRES } from "./commands.mjs";
import { COMMITS } from "./library.mjs";
import { scriptedModel } from "./model.mjs";

assert(process.argv[2], "Give the dist folder of a released build.");
const cli = resolve(process.argv[2], "cli.js");
const { port } = new URL(STORED_SERVER);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "skillgauge-freeze-")));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const home = () => mkdtempSync(join(scratch, "home-"));
const save = (name, value) => unpack(FIXTURES, { [name]: { text: `${JSON.stringify(value, null, "\t")}\n` } });
const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const saveLines = (name, rows) => unpack(FIXTURES, { [name]: { text: lines(rows) } });
const keep = (root, name) => cpSync(join(root, name), join(FIXTURES, name), { recursive: true });

/** Folds the write-ahead log into the file, so that the file alone is the database. */
function keepDatabase(root, name) {
  const database = new Sqlite(join(root, ".skillgauge", name));
  database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  database.close();
  keep(join(root, ".skillgauge"), name);
}

async function record(name, line, cwd, options) {
  const args = argsOf(line);
  const result = await run(cli, args, cwd, options);
  const expected = { error: 2, "gate-failed": 1 }[name] ?? 0;
  assert.equal(result.code, expected, `${line}: ${JSON.stringify(result.json)}`);
  return { name, args, ...result };
}

async function measure() {
  const cwd = library(home());
  const server = await listen(port, scriptedModel().reply);
  const all = async (commands) => {
    for (const [name, line] of Object.entries(commands)) await record(name, line, cwd, { day: MEASURED_ON });
  };
  await all({ ...SAVING, ...WIRES, catalog: "catalog" });
  for (const name of ["measurements", "modellens.lock", "catalog.json"]) keep(cwd, name);
  await all(UNSAVED);
  keepDatabase(cwd, "trials.db");
  server.close();
}

async function install() {
  const cwd = library(home(), "measurements", "modellens.lock");
  const project = join(home(), "project");
  mkdirSync(project);
  const day = MEASURED_ON;
  await serving(cli, cwd, { port, day }, ({ url }) => record("add", `add ${url} meal-planner`, project, { day }));
  keepDatabase(cwd, "installs.db");
  keep(project, "skillgauge.lock");
  const files = [...snapshot(project)]
    .filter(([path]) => path !== "skillgauge.lock")
    .map(([path, bytes]) => {
      const executable = (statSync(join(project, path)).mode & 0o100) > 0;
      return [path, { base64: bytes.toString("base64"), executable }];
    });
  save("installed.json", { files: Object.fromEntries(files), verify: await record("verify", "verify", project) });
}

async function recordEach(file, commands, names, extra = "") {
  const rows = [];
  for (const [name, line] of Object.entries(commands)) {
    const cwd = library(home(), ...names);
    rows.push(await record(name, line + extra, cwd));
    if (name === "draft") save("drafted.json", JSON.parse(readFileSync(join(cwd, rows.at(-1).wrote.at(-1)), "utf8")));
  }
  saveLines(file, rows);
}

async function recordRequests() {
  const [rows, sent] = [[], []];
  for (const [name, line] of Object.entries(SENDING)) {
    const { exchanges, reply } = scriptedModel();
    const server = await listen(0, reply);
    rows.push(await record(name, line, library(home()), { server: server.url }));
    server.close();
    sent.push(...[...exchanges.values()].map((exchange) => ({ name, ...exchange })));
  }
  writeFileSync(join(FIXTURES, "requests.jsonl.gz"), gzipSync(lines(sent)));
  saveLines("runs/from-nothing.jsonl", rows);
}

save("library.json", COMMITS);
await measure();
await install();
const SAVED = ["measurements", "modellens.lock", "catalog.json"];
await recordEach("runs/from-measurements.jsonl", SAVING, SAVED, " --max-calls 0");
await recordEach("runs/reading.jsonl", READING, SAVED);
await recordEach("runs/from-store.jsonl", { ...SAVING, ...WIRES, ...UNSAVED }, ["trials.db"], " --max-calls 0");
await recordRequests();

const user = home();
const program = installProgram(user, resolve(cli, "../.."));
save("program-output.json", (await run(program, ["SERVER/v1"], library(user, "trials.db", "modellens.lock"))).json);
