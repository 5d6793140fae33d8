// What one tool call costs. Run `npm run build` first. Exits 1 if a target is missed.
import { closeSync, ftruncateSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRegistry } from "../dist/tools.js";

const SHOUT = `import { Skill } from "skillgauge/tools";
export default class extends Skill {
  createManifest() {
    const inputSchema = { type: "object", required: ["text"], properties: { text: { type: "string" } } };
    return { name: "shout", version: "1.0.0", description: "Upper-case a text", inputSchema };
  }
  async run(input) { return { success: true, data: input.get("text").toUpperCase() }; }
}`;

/** Each job's median time in ms, after as many calls to warm up. They take turns, so that they meet the same noise. */
async function medians(calls, jobs) {
  const times = jobs.map(() => []);
  for (let call = 0; call < 2 * calls; call++) {
    for (const [index, job] of jobs.entries()) {
      const start = performance.now();
      await job();
      times[index].push(performance.now() - start);
    }
  }
  return times.map((list) => list.slice(calls).sort((a, b) => a - b)[calls >> 1]);
}

/** The system calls with which write_file replaces a file. */
function overwrite(path, text) {
  const file = openSync(path, "r+");
  ftruncateSync(file);
  writeFileSync(file, text);
  closeSync(file);
}

const folder = mkdtempSync(join(tmpdir(), "skillgauge-bench-"));
try {
  process.chdir(folder);
  const text = "A line of ordinary text.\n".repeat(20);
  writeFileSync("shout.ts", SHOUT);
  writeFileSync("a.txt", text);
  const registry = await createRegistry({ files: ["shout.ts"] });
  const schema = { type: "object", required: ["id"], properties: { id: { type: "integer" } } };
  const cases = [
    { name: "read_file", input: { path: "a.txt" }, io: () => readFileSync("a.txt", "utf8") },
    { name: "write_file", input: { path: "a.txt", content: text }, io: () => overwrite("a.txt", text), calls: 500 },
    { name: "json_parse", input: { content: JSON.stringify({ id: 1, text }), schema } },
    { name: "diff", input: { original: text, modified: `${text}One more.\n` } },
    { name: "shout", input: { text }, calls: 200, target: 5 },
  ];
  const rows = {};
  for (const { name, input, io, calls = 3000, target = 0.1 } of cases) {
    const call = async () => {
      const { success, error } = await registry.run(name, input, { workingDirectory: folder, runId: "bench" });
      if (!success) throw new Error(error);
    };
    const [total, bare = 0] = await medians(calls, io ? [call, io] : [call]);
    const beyond = total - bare;
    rows[name] = { "call ms": +total.toFixed(4), "beyond I/O ms": +beyond.toFixed(4), "target ms": target };
    if (beyond >= target) process.exitCode = 1;
  }
  console.table(rows);
} finally {
  process.chdir(tmpdir());
  rmSync(folder, { recursive: true });
}
