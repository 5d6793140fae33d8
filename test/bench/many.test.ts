import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { draftingServer, isWriting } from "../support/drafting.ts";
import { BODY, filesUnder, isControl, plantedServer, plantedSuite, promptOf } from "../support/planted.ts";
import { project, skillFile, writeFiles } from "../support/project.ts";

const file = (name: string, body = BODY) => ({ [`skills/${name}/SKILL.md`]: skillFile(name, { body: name + body }) });
const skill = (name: string, outcome = "win", tasks = 3) => ({
  ...file(name),
  [`skills/${name}/benchmarks/prompts.json`]: plantedSuite(Array(tasks).fill(outcome), `${name}-dinner`),
});
const libraryOf = (...skills: object[]) => project(Object.assign({ "skillgauge.yaml": "" }, ...skills));
const UPLIFT = ["--only", "uplift"];
const measured = ({ skills }: { skills: { name: string; uplift: { reused: boolean } | null }[] }) =>
  skills.filter(({ uplift }) => uplift?.reused === false).map(({ name }) => name);

// A task takes 8 calls, so a skill of three takes 24. The control takes 2.
test("a cap finishes whole skills, never-measured and then stale ones, and spends nothing on the rest", async () => {
  const [server, root] = [await plantedServer(), libraryOf(skill("a"), skill("b"))];
  await server.bench(root, ...UPLIFT);
  writeFiles(root, { ...file("b", `${BODY} New.`), ...skill("c"), ...skill("d", "win", 9), ...skill("e") });
  server.calls.length = 0;
  const { code, json } = await server.bench(root, ...UPLIFT, "--fresh", "--max-calls", "80");
  expect([code, measured(json), json.not_reached]).toEqual([3, ["b", "c", "e"], ["skills/a", "skills/d"]]);
  expect([server.calls.length, json.plan.within_cap.most]).toEqual([74, 3]);
  expect(json.skills[3].unmeasured.quality_uplift.code).toBe("max-calls");
  expect(Object.keys(filesUnder(root)).filter((path) => path.startsWith("measurements/skills/d/"))).toEqual([]);

  // The cap holds no skill that is left, and repeating the command still finishes it.
  const again = () => server.bench(root, ...UPLIFT, "--max-calls", "40");
  expect([(await again()).code, (await again()).code]).toEqual([3, 0]);
});

test("a cost cap goes by what finished skills really cost", async () => {
  const server = await plantedServer((call) =>
    promptOf(call).startsWith("Write") ? { text: "The same answer.", outputTokens: 10_000 } : undefined,
  );
  const root = libraryOf(...[..."abcde"].map((name) => skill(name)));
  // Each skill is planned at about $0.01 and costs $0.12.
  const { json } = await server.bench(root, ...UPLIFT, "--price", "0,1", "--max-cost", "0.3", "--concurrency", "2");
  expect([measured(json), json.not_reached.length]).toEqual([["a", "b"], 3]);
  expect(json.cost_usd).toBeCloseTo(0.24, 2);
});

test("many skills get a row each and totals, and their findings with --verbose", async () => {
  const server = await plantedServer();
  const root = libraryOf(skill("a"), skill("b", "tie", 10), skill("c", "loss", 6), file("d"));
  const bench = async (...args: string[]) => (await runCli(["bench", ...server.flags, ...args], { cwd: root })).stdout;
  const brief = await bench();
  expect(brief).toMatch(/^b +\(no effect\) 35\.0 +50\.0 .*the same on these 10 tasks/m);
  expect(brief).toContain("4 skills: 1 better, 1 with no effect, 1 worse, 1 with no uplift measured.");
  expect(brief).toContain("The model does as well without this skill, on its own tasks: b.");
  expect(brief).not.toContain("Lost tasks");
  expect(await bench("--verbose")).toMatch(/Lost tasks.*4 skills: 1 better/s);
});

test("a dry run prices suites that are not written, and a capped run drafts only what it measures", async () => {
  const [server, root] = [await draftingServer(), libraryOf(file("a"), file("b"), file("c"))];
  const flags = ["--draft", "--max-tasks", "3", "--max-prompts", "5"];
  const before = filesUnder(root);
  const { plan } = (await server.bench(root, ...flags, "--dry-run")).json;
  // For each skill: 5 calls to draft, 20 for triggers and 24 for uplift.
  expect(plan).toMatchObject({
    calls: { least: 150 },
    cost_usd: null,
    unmeasured: { cost_usd: { code: "unknown-price" } },
    drafting: { suites: 3, calls: { least: 15 }, cost_usd: null, assumed: { tasks: 3, prompts: 5 } },
  });
  expect([server.calls, filesUnder(root)]).toEqual([[], before]);

  const { json } = await server.bench(root, ...flags, "--max-calls", "140");
  expect([measured(json), json.not_reached]).toEqual([["a", "b"], ["skills/c"]]);
  expect(server.calls.filter(isWriting).some((call) => promptOf(call).startsWith("Skill: c"))).toBe(false);
  expect(server.calls.some(({ raw }) => raw.includes("Unwritten"))).toBe(false);
  const { skills } = (await runCli(["catalog", "--json"], { cwd: root })).json;
  expect(skills.map(({ measurement }) => measurement?.stale)).toEqual([[], [], undefined]);
});

test("a skill whose draft fails does not stop the others, nor make them look cheap", async () => {
  const server = await draftingServer(undefined, (call) =>
    promptOf(call).startsWith("Skill: a") ? { text: "No." } : undefined,
  );
  const root = libraryOf(...[..."abcdef"].map((name) => file(name)));
  const bench = () => server.bench(root, "--draft", ...UPLIFT, "--max-tasks", "3", "--max-calls", "70");
  const { code, json } = await bench();
  expect([code, measured(json), json.skills[0].errors]).toMatchObject([3, ["b", "c"], [{ stage: "draft" }]]);
  expect(json.not_reached).toEqual(["skills/d", "skills/e", "skills/f"]);
  // Its stored replies now fail it with no call at all.
  const again = (await bench()).json;
  expect([measured(again), again.not_reached]).toEqual([["d", "e"], ["skills/f"]]);
});

test("the totals say where a result is partial, has a caveat or is missing", async () => {
  const server = await plantedServer();
  const root = libraryOf(skill("a", "tie", 14), skill("b", "tie", 10), skill("c", "tie", 10), {
    "skills/b/scripts/plan.sh": "true",
  });
  const run = async (...args: string[]) => (await runCli(args, { cwd: root })).stdout;
  const doubted = "on their own tasks: a, b, c. Read with care for a, b: partial, without-scripts.";
  const brief = await run("bench", ...server.flags, ...UPLIFT, "--max-tasks", "10", "--fresh");
  expect(brief).toContain(doubted);
  expect(brief).toContain("--open in place of --fresh");
  expect(await run("catalog", "--verdict", "same")).toContain(doubted);
  await run("bench", "a", "--model", "compat:new", "--base-url", server.baseUrl, "--only", "trigger");
  expect(await run("catalog", "--model", "compat:new", "--compare", "compat:m")).toContain(
    "1 with no current uplift on one model or both, so need is not compared.",
  );
});

test("after a failed control nothing is drafted, and the next step is neither to approve nor to repeat", async () => {
  const server = await draftingServer(undefined, (call) => (isControl(call) ? { text: "No." } : undefined));
  const { code, stdout } = await server.start(libraryOf(file("a"), file("b")), "--draft").done;
  expect([code, server.calls.filter(isWriting)]).toEqual([3, []]);
  expect(stdout).toContain("Next: change the model or the judge");
  expect(stdout).not.toContain("--approve");
});
