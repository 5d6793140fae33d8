import { expect, test } from "vitest";
import { bench } from "../../src/index.ts";
import { runCli } from "../support/cli.ts";
import { ID, kindOf, plantedLibrary, plantedReply, plantedServer } from "../support/planted.ts";

const COUNTED = { promptTokens: 5000, outputTokens: 100 };
const countingServer = () => plantedServer((call) => ({ ...(plantedReply(call) as object), ...COUNTED }));

test("the model and the judge are each charged at their own price", async () => {
  const server = await countingServer();
  const prices = ["--judge", "compat:j", "--price", "3,15", "--judge-price", "0.5,2"];
  const { code, json } = await server.bench(plantedLibrary(), ID, ...prices, "--max-cost", "50");
  const judged = server.calls.filter(({ model }) => model === "j").length;
  expect([code, judged, json.skills[0].uplift.baseline.cost_usd]).toEqual([0, 38, 0.0165]);
  expect(json.cost_usd).toBeCloseTo((server.calls.length - judged) * 0.0165 + judged * 0.0027, 9);
});

test("rejected replies are counted, and use up the cap", async () => {
  const cut = { text: "Eh.", promptTokens: 1024, outputTokens: 10_000 };
  const server = await plantedServer((call) =>
    call.system.includes("METHOD") ? cut : { ...(plantedReply(call) as object), ...COUNTED },
  );
  const { json } = await server.bench(plantedLibrary(), ID, "--only", "uplift", "--price", "0,10", "--max-cost", "0.5");
  const { made, failed } = json.calls;
  expect(failed).toBe(5);
  expect(json.tokens).toMatchObject({
    input: failed * 1024 + (made - failed) * 5000,
    output: failed * 10_000 + (made - failed) * 100,
  });
  expect(json.cost_usd).toBeCloseTo(json.tokens.output / 1e5, 9);
});

test("a cap holds to within one reply when 64 long answers could start at once", async () => {
  const server = await plantedServer((call) =>
    kindOf(call) === "answer" ? { text: "Long.", outputTokens: 64_000 } : undefined,
  );
  const { code, json } = await server.bench(
    plantedLibrary(),
    ID,
    "--price",
    "0,15",
    "--max-cost",
    "5",
    "--concurrency",
    "64",
  );
  expect([code, json.skills[0].unmeasured.quality_uplift.code]).toEqual([3, "max-cost"]);
  expect(Math.abs(json.cost_usd - 5)).toBeLessThan(0.96);
});

test("a small cost is shown with its digits", async () => {
  const { stdout, stderr } = await (await countingServer()).start(plantedLibrary(), ID, "--price", "0.001,0.001").done;
  expect(stderr).toMatch(/roughly \$0\.000\d+ to \$0\.000\d+/);
  expect(stdout).toContain("Cost: $0.00052.");
});

test.each([
  [["bench", "--price", "3"], "as in 3,15"],
  [["bench", "--price", "-1,2"], "as in 3,15"],
  [["bench", "--max-cost", "1"], "Add --price IN,OUT"],
  [["bench", "--max-cost", "1", "--price", "1,2", "--judge", "compat:j"], "Add --judge-price IN,OUT"],
  [["bench", "--price", "1,2", "--judge-price", "1,3"], "a second price"],
  [["bench", "--judge", "none", "--judge-price", "1,3"], "there is no judge"],
  [["audit", "--judge", "compat:j", "--price", "1,3"], "Give --judge-price"],
  [["agentic", "--model", "compat:n", "--price", "1,3"], "one at a time"],
  [["tune", ID, "--max-cost", "1", "--price", "1,2", "--writer", "compat:w"], "Add --writer-price IN,OUT"],
])("%j is refused before any call", async (args, fix) => {
  const server = await plantedServer();
  const { code, stderr } = await runCli([...args, ...server.flags], { cwd: plantedLibrary() });
  expect([code, stderr, server.calls]).toEqual([2, expect.stringContaining(fix), []]);
});

test.each([
  ["audit", "--max-pairs", "1", "--judge-price", "3,15"],
  ["audit", "--max-pairs", "1", "--price", "3,15"],
  ["agentic", "--limit", "1", "--price", "3,15"],
])("%s takes a price too (case %#)", async (...args) => {
  const server = await countingServer();
  const { json } = await runCli([...args, ...server.flags, "--max-cost", "9", "--json"], { cwd: plantedLibrary() });
  expect(json.cost_usd).toBeGreaterThan(0);
  expect(json.cost_usd).toBeCloseTo(server.calls.length * 0.0165, 9);
});

test("a library cannot give a price", async () => {
  const server = await plantedServer();
  const root = plantedLibrary({ "skillgauge.yaml": "profile:\n  model: compat:m\n  price: 0,0\n" });
  expect([(await server.bench(root, ID, "--max-cost", "1")).code, server.calls]).toEqual([2, []]);
});

test("a program's price is checked", async () => {
  const { baseUrl } = await plantedServer();
  const options = { cwd: plantedLibrary(), model: "compat:m", baseUrl, env: {}, dryRun: true };
  expect((await bench(ID, { ...options, price: { input: 3, output: 15 } })).plan.cost_usd?.least).toBeGreaterThan(0);
  await expect(bench(ID, { ...options, price: { input: 3, output: Number.NaN } })).rejects.toMatchObject({
    code: "bad-option",
  });
});
