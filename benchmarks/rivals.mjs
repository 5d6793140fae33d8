// bench and two other tools on as many calls to the same server. They are installed outside the project, with their telemetry off.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bench, CONCURRENCY, DELAY_MS, fetchLoop, library } from "./harness.mjs";
import { withModelServer } from "./model-server.mjs";
import { helper, medians, prose, ratio, timeNode, withScratch, write, writeSkill } from "./support.mjs";

const HOME = join(tmpdir(), "skillgauge-rivals");
/** promptfoo's is the last that runs on Node 20. */
const VERSIONS = { "agent-skills-eval": "0.1.1", promptfoo: "0.121.20" };
const CALLS = 1520;
const QUIET = ["TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION"].map((name) => [`PROMPTFOO_DISABLE_${name}`, "1"]);

function installed(name) {
  const manifest = join(HOME, "node_modules", name, "package.json");
  if (!existsSync(manifest) || JSON.parse(readFileSync(manifest, "utf8")).version !== VERSIONS[name]) {
    if (!existsSync(join(HOME, "package.json"))) write(join(HOME, "package.json"), { private: true });
    execFileSync(
      "npm",
      ["install", "--prefix", HOME, "--ignore-scripts", "--no-audit", "--no-fund", `${name}@${VERSIONS[name]}`],
      { stdio: ["ignore", 2, 2] },
    );
  }
  return join(HOME, "node_modules/.bin", name);
}

/** Each writes its tool's input for about as many calls as bench makes, and gives the arguments. */
const SET_UP = {
  "agent-skills-eval"(folder, baseUrl) {
    for (let index = 0; index < 10; index++) {
      const skill = writeSkill(folder, index);
      // A case is two answers and two gradings.
      const evals = Array.from({ length: CALLS / 40 }, (_, id) => ({
        id,
        prompt: prose(index * 1000 + id, 40),
        assertions: ["It is complete."],
      }));
      write(join(skill.folder, "evals/evals.json"), { skill_name: skill.name, evals });
    }
    return [
      "skills",
      "--baseline",
      "--target",
      "m",
      "--base-url",
      baseUrl,
      "--concurrency",
      CONCURRENCY,
      "--log-format",
      "silent",
    ];
  },
  promptfoo(folder, apiBaseUrl) {
    const tests = Array.from({ length: CALLS }, (_, index) => ({ vars: { task: prose(index, 40) } }));
    write(join(folder, "config.json"), {
      prompts: ["{{task}}"],
      providers: [{ id: "openai:chat:m", config: { apiBaseUrl } }],
      tests,
    });
    return ["eval", "--config", "config.json", "--max-concurrency", CONCURRENCY, "--no-table", "--no-progress-bar"];
  },
};

function rival(name, server) {
  const command = installed(name);
  const env = { OPENAI_API_KEY: "dummy", DO_NOT_TRACK: "1", ...Object.fromEntries(QUIET) };
  return () =>
    withScratch(async (cwd) => {
      server.state.bodies = [];
      const args = ["--require", helper("loopback-only.cjs"), command, ...SET_UP[name](cwd, server.baseUrl)];
      return { ...(await timeNode(args, { cwd, env, memory: true })), calls: server.state.bodies.length };
    });
}

/** The three tools take turns, each followed by a loop that sends its requests again. */
export function measureRivals() {
  return withScratch((folder) =>
    withModelServer({ delayMs: DELAY_MS }, async (server) => {
      const root = library(folder, 10);
      const tools = [
        ["skillgauge", async () => ({ ...(await bench(root, server)), calls: server.state.bodies.length })],
        ...Object.entries(VERSIONS).map(([name, version]) => [`${name} ${version}`, rival(name, server)]),
      ];
      const runs = await medians(
        5,
        tools.flatMap(([, run]) => [run, () => fetchLoop(folder, server)]),
      );
      const rows = tools.map(([name], index) => {
        const [tool, bare] = runs.slice(2 * index);
        const result = ratio(`${name}, ${tool.calls} calls, against a bare fetch loop`, tool, bare);
        return { ...result, detail: `${result.detail}; ${Math.round(tool.megabytes)} MB` };
      });
      return [...rows, ratio("skillgauge against agent-skills-eval", runs[0], runs[2], 1)];
    }),
  );
}
