import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { measurementFile } from "../src/store/measurements.ts";
import { runCli } from "./support/cli.ts";
import { filesUnder, ID, measurementIn, PLANTED, plantedLibrary, plantedServer } from "./support/planted.ts";
import { commitAll, git, project, skillFile, writeFiles } from "./support/project.ts";

test("lists every skill that loads, scored first and the rest by name, with a reason for each null", async () => {
  const root = plantedLibrary({
    "skills/apple/SKILL.md": skillFile("apple", { body: "🍎".repeat(43) }),
    "skills/apple/references/notes.md": "x".repeat(400),
    "skills/misnamed/SKILL.md": skillFile("zebra"),
    "skills/broken/SKILL.md": "No frontmatter.",
  });
  await (await plantedServer()).bench(root, ID);
  const { code, json, stderr } = await runCli(["catalog", "--json"], { cwd: root });
  expect(code).toBe(0);
  expect(json).toEqual(JSON.parse(readFileSync(join(root, "catalog.json"), "utf8")));
  expect(json).toMatchObject({ schema_version: 1, score_version: "v0", count: 4, rankings: [] });
  expect(json.skills).toMatchObject([
    { name: "meal-planner", has_benchmarks: true, metrics: { skill_score: 69 } },
    { name: "apple", category: null, context_tokens: 10, reference_tokens: 100, tier: "community", measurement: null },
    { name: "grocery-list", unmeasured: { quality_uplift: { code: "no-suite" }, updated: { code: "no-git" } } },
    { name: "zebra", tier: null },
  ]);
  for (const { metrics, unmeasured } of json.skills) {
    for (const [metric, value] of Object.entries(metrics)) expect(metric in unmeasured).toBe(value === null);
  }
  expect(stderr).toContain("skills/broken/SKILL.md");
  expect((await runCli(["catalog"], { cwd: root })).stdout).toMatch(
    /1 +meal-planner +🧪 Community +69\.0 +70\.0 \(37\.7–90\.6\) +80\.0 +3000 +50\.0 +— +—/,
  );
});

test("never mixes profiles: the flag, else the library's, else the widest with the embedded model last", async () => {
  const root = plantedLibrary();
  await (await plantedServer()).bench(root, ID);
  const full = measurementIn(root);
  const plant = (model: string, changes: object) => {
    const profile = { runner: "builtin", model, judge: model };
    writeFiles(root, { [measurementFile(ID, profile)]: { ...full, profile, ...changes } });
  };
  plant("local:small", {});
  plant("compat:m", { uplift: null });
  const catalog = async (...args: string[]) => (await runCli(["catalog", "--json", ...args], { cwd: root })).json;
  const scoreIn = ({ skills }: { skills: { id: string; metrics: { skill_score: number } }[] }) =>
    skills.find(({ id }) => id === ID)?.metrics.skill_score;
  const widest = await catalog();
  expect([widest.profile, scoreIn(widest), scoreIn(widest.rankings[0])]).toMatchObject([
    { model: "compat:m", chosen_by: "coverage" },
    null,
    69,
  ]);
  writeFiles(root, { "skillgauge.yaml": "profile: local:small" });
  expect(scoreIn(await catalog())).toBe(69);
  expect((await catalog("--model", "compat:typo")).error.code).toBe("unknown-profile");
  writeFiles(root, { "skillgauge.yaml": "profile: compat:next" });
  const unmeasured = await catalog();
  expect([scoreIn(unmeasured), unmeasured.rankings.length]).toEqual([null, 2]);
});

test("a shallow clone gives no wrong date, and is called out", async () => {
  const origin = plantedLibrary();
  commitAll(origin, "2026-01-15T23:30:00-05:00");
  commitAll(origin, "2026-06-01T12:00:00Z");
  expect((await runCli(["catalog", "--json", "--out", project()], { cwd: origin })).json.skills[0].updated).toBe(
    "2026-01-16",
  );
  const clone = project();
  git(clone, ["clone", "-q", "--depth", "1", pathToFileURL(origin).href, "."]);
  const { json, stderr } = await runCli(["catalog", "--json"], { cwd: clone });
  expect(json.skills[0]).toMatchObject({ updated: null, unmeasured: { updated: { code: "shallow-clone" } } });
  expect(stderr).toContain("--unshallow");
});

test("Markdown keeps an author's text as text", async () => {
  const root = project({ "a/SKILL.md": skillFile("'<b>[x](https://x.test)|@me #12'", { description: "Use when x." }) });
  await runCli(["catalog", "--markdown", "board.md"], { cwd: root });
  expect(filesUnder(root)["board.md"]).toContain(
    String.raw`| \<b\>\[x\](https:&#8203;//x.test)\|@&#8203;me \#&#8203;12 |`,
  );
});

test("a folder with no skill is exit 2, and nothing is written", async () => {
  const root = project();
  const { code, stderr } = await runCli(["catalog", root]);
  expect([code, filesUnder(root)]).toEqual([2, {}]);
  expect(stderr).toContain("SKILL.md");
});

test("the library entry measures and ranks, and exports nothing else", async () => {
  const entry = await import(new URL("../dist/index.js", import.meta.url).href);
  expect(Object.keys(entry).sort()).toEqual(["SkillgaugeError", "bench", "buildCatalog", "check", "loadLibrary"]);
  const [root, server] = [plantedLibrary(), await plantedServer()];
  const report = await entry.bench(ID, { cwd: root, model: "compat:m", baseUrl: server.baseUrl, env: {} });
  expect(report.skills).toMatchObject([PLANTED]);
  expect((await entry.buildCatalog(root)).skills[0].metrics.skill_score).toBe(69);
  await expect(entry.bench(root, { runs: 0 })).rejects.toBeInstanceOf(entry.SkillgaugeError);
});

test.each([
  ["edited figures", "measurement-mismatch", (text: string) => text.replace('"wins": 6', '"wins": 9')],
  ["a merge marker", "measurement-unreadable", (text: string) => `<<<<<<< HEAD\n${text}`],
])("a measurement with %s gives no figure and earns no tier", async (_, code, damage) => {
  const root = plantedLibrary({ "tiers.yaml": "verified: [meal-planner]" });
  const server = await plantedServer();
  await server.bench(root, ID);
  const file = measurementFile(ID, measurementIn(root).profile);
  writeFiles(root, { [file]: damage(readFileSync(join(root, file), "utf8")) });
  expect((await runCli(["catalog", "--json"], { cwd: root })).json.skills[1]).toMatchObject({
    tier: "community",
    metrics: { quality_uplift: null },
    unmeasured: { quality_uplift: { code } },
  });
  expect(await server.bench(root, ID, "--gate")).toMatchObject({ code: 2, json: { error: { code } } });
});

test("a part of the library does not replace the whole one's catalog", async () => {
  const root = plantedLibrary();
  await runCli(["catalog"], { cwd: root });
  expect((await runCli(["catalog", "--json"], { cwd: join(root, ID) })).json.count).toBe(1);
  expect(JSON.parse(filesUnder(root)["catalog.json"]!).count).toBe(2);
});
