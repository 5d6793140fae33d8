import { expect, test } from "vitest";
import { runCli } from "./support/cli.ts";
import { project, skillFile } from "./support/project.ts";
import { startHub, tinyCheckpoint } from "./support/tiny-model.ts";

test("with no model named, bench downloads the first one to be had, runs it, and records which", async () => {
  const hub = await startHub({ "HuggingFaceTB/SmolLM2-360M-Instruct": tinyCheckpoint() });
  const task = { prompt: "Hi.", criteria: ["c"], checks: [{ type: "min_length", value: 1 }], tools: [] };
  const root = project({ "SKILL.md": skillFile("greet"), "benchmarks/prompts.json": { tasks: [task] } });
  const { json, stderr } = await runCli(["bench", "--judge", "none", "--runs", "1", "--json"], {
    cwd: root,
    env: { HF_ENDPOINT: hub.url },
  });
  expect(stderr).toContain("Trying local:smollm2-360m");
  expect(json).toMatchObject({
    profile: { model: "local:smollm2-360m" },
    calls: { made: 2, failed: 0 },
    cost_usd: 0,
    skills: [{ partial: true }],
  });
});
