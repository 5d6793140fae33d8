// What a user pays for: calls after an edit, and input tokens that the vendor's cache does not hold.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { CONCURRENCY, DELAY_MS } from "./harness.mjs";
import { withModelServer } from "./model-server.mjs";
import { CLI, row, timeNode, withScratch, writeSkill, writeSuite } from "./support.mjs";
import { withVendorServer } from "./vendor-server.mjs";

const KEYS = { ANTHROPIC_API_KEY: "dummy", OPENAI_API_KEY: "dummy" };
/** 5,000 tokens. */
const LONG_BODY_WORDS = 2830;

async function bench(cwd, model, baseUrl, ...flags) {
  const args = [CLI, "bench", "--model", model, "--base-url", baseUrl, "--only", "uplift", "--json", ...flags];
  return JSON.parse((await timeNode(args, { cwd, env: KEYS })).stdout);
}

/** Without the triggers, which an edit of the body never runs again and which would flatter the ratio. */
function editRow() {
  return withScratch((root) =>
    withModelServer({ delayMs: 0 }, async ({ baseUrl }) => {
      const skill = writeSkill(root, 0);
      writeSuite(skill, 0, 20);
      const calls = async () => (await bench(root, "compat:m", baseUrl, "--grader", "criteria")).calls.made;
      const first = await calls();
      appendFileSync(join(skill.folder, "SKILL.md"), "One more rule.\n");
      const second = await calls();
      return row("Calls for a body edit under --grader criteria, against the first run", second / first, "×", {
        most: 0.5,
        detail: `${second} against ${first}`,
      });
    }),
  );
}

function cacheRow(model) {
  return withScratch((root) =>
    withVendorServer(DELAY_MS, async ({ baseUrl, calls }) => {
      writeSuite(writeSkill(root, 0, LONG_BODY_WORDS), 0, 20, () => ({
        checks: [{ type: "contains", value: "Answer" }],
      }));
      await bench(root, model, baseUrl, "--judge", "none", "--concurrency", CONCURRENCY);
      const skilled = calls.filter(({ prompt }) => prompt.includes("METHOD"));
      const [cached, tokens] = ["cached", "tokens"].map((key) => skilled.reduce((sum, call) => sum + call[key], 0));
      return row(`The skill arm's input tokens read from the cache, ${model}`, (100 * cached) / tokens, "%", {
        least: 80,
        detail: `${cached} of ${tokens}, in ${skilled.length} calls`,
      });
    }),
  );
}

export async function measureCost() {
  const rows = [await editRow()];
  for (const model of ["anthropic:claude-sonnet-4-5", "openai:gpt-5", "openai:gpt-5.6"])
    rows.push(await cacheRow(model));
  return rows;
}
