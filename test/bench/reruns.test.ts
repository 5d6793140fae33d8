import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import {
  BODY,
  DESCRIPTION,
  ID,
  isControl,
  kindOf,
  measurementIn,
  PLANTED,
  plantedLibrary,
  plantedServer,
  SKILL_FILE,
} from "../support/planted.ts";
import { skillFile, writeFiles } from "../support/project.ts";

async function measured(...args: string[]) {
  const root = plantedLibrary();
  const server = await plantedServer();
  await server.bench(root, ID, ...args);
  server.calls.length = 0;
  const entry = async () =>
    (await runCli(["catalog", "--json"], { cwd: root })).json.skills.find(({ id }: { id: string }) => id === ID);
  return { root, server, entry };
}

test("an identical run makes no call, with the store, the measurement or both", async () => {
  const { root, server } = await measured();
  const first = measurementIn(root);
  expect((await server.bench(root, ID)).json).toMatchObject({ skills: [PLANTED], calls: { made: 0 } });
  expect(measurementIn(root)).toEqual(first);
  rmSync(join(root, "measurements"), { recursive: true });
  expect((await server.bench(root, ID, "--dry-run")).json.plan.calls).toEqual({ least: 0, most: 0 });
  expect((await server.bench(root, ID)).json).toMatchObject({ skills: [PLANTED], calls: { made: 0, reused: 101 } });
  rmSync(join(root, ".skillgauge"), { recursive: true });
  expect((await server.bench(root, ID)).json).toMatchObject({ skills: [PLANTED], calls: { made: 0, reused: 0 } });
  expect(server.calls).toEqual([]);
});

test("a body edit makes uplift stale, and reruns only the with-skill answers and their judging", async () => {
  const { root, server, entry } = await measured();
  writeFiles(root, {
    [SKILL_FILE]: skillFile("meal-planner", { description: DESCRIPTION, body: BODY.replace("-1", "-2") }),
  });
  expect(await entry()).toMatchObject({
    metrics: { skill_score: null, quality_uplift: null, trigger_accuracy: 80 },
    unmeasured: { quality_uplift: { code: "stale" } },
    measurement: { stale: ["uplift"], verdict: null, uplift_interval: null },
  });
  expect((await server.bench(root, ID, "--dry-run")).json.plan.calls.least).toBe(60);
  expect((await server.bench(root, ID)).json.skills[0]).toMatchObject(PLANTED);
  expect(server.calls).toHaveLength(20 + 36);
  for (const call of server.calls) expect(call.raw).toContain("METHOD-2");
});

test("a description edit makes triggers stale, and reruns only them", async () => {
  const { root, server, entry } = await measured();
  writeFiles(root, {
    [SKILL_FILE]: skillFile("meal-planner", { description: "Plan meals. Use when hungry.", body: BODY }),
  });
  expect(await entry()).toMatchObject({
    metrics: { quality_uplift: 70, trigger_accuracy: null },
    measurement: { stale: ["trigger"] },
  });
  expect((await server.bench(root, ID)).json.skills[0]).toMatchObject(PLANTED);
  expect(server.calls.map(kindOf)).toEqual(Array(22).fill("trigger"));
});

test("line ends, licence, metadata and rivals make nothing stale; a reference file does", async () => {
  const { root, server, entry } = await measured();
  const text = readFileSync(join(root, SKILL_FILE), "utf8").replace(
    "---\n\n",
    "license: MIT\nmetadata:\n  author: x\n---\n\n",
  );
  writeFiles(root, {
    [SKILL_FILE]: text.replaceAll("\n", "\r\n"),
    [`${ID}/LICENSE.txt`]: "MIT",
    "skills/new/SKILL.md": skillFile("new"),
  });
  expect((await entry()).metrics.skill_score).toBe(69);
  expect((await server.bench(root, ID)).json).toMatchObject({
    calls: { made: 0 },
    skills: [{ warnings: [expect.stringContaining("rivals have changed")] }],
  });
  writeFiles(root, { [`${ID}/references/a.md`]: "New." });
  expect((await entry()).measurement.stale).toEqual(["uplift"]);
});

test("another judge reuses the answers, and gets a ranking of its own", async () => {
  const { root, server } = await measured();
  expect((await server.bench(root, ID, "--judge", "compat:j")).json.skills[0]).toMatchObject(PLANTED);
  expect(new Set(server.calls.map(kindOf))).toEqual(new Set(["judge"]));
  const catalog = (await runCli(["catalog", "--json", "--judge", "compat:j"], { cwd: root })).json;
  expect(catalog).toMatchObject({
    profile: { judge: "compat:j", chosen_by: "flag" },
    rankings: [{ judge: "compat:m", skills: [{ id: ID }] }],
  });
});

test("--fresh makes every call again and shows as another attempt; a cut-off one resumes", async () => {
  const { root, server, entry } = await measured();
  expect((await server.bench(root, ID, "--fresh")).json.calls).toEqual({ made: 101, reused: 0, failed: 0 });
  expect((await entry()).measurement.attempts).toBe(2);
  await server.bench(root, ID, "--fresh", "--max-calls", "40");
  expect((await server.bench(root, ID, "--fresh")).json.calls).toEqual({ made: 61, reused: 40, failed: 0 });
});

test("--all-runs gives the same figures, and skipping saves over 30% of its calls", async () => {
  const [skipping, all] = [plantedLibrary(), plantedLibrary()];
  const server = await plantedServer();
  const few = (await server.bench(skipping, ID)).json.calls.made;
  const many = (await server.bench(all, ID, "--all-runs")).json.calls.made;
  for (const column of ["trigger", "uplift"])
    expect(measurementIn(skipping)[column].figures).toEqual(measurementIn(all)[column].figures);
  expect(many).toBe(3 + 33 + 60 + 60);
  expect(few / many).toBeLessThan(0.7);
});

test("a cut-down run is partial, earns no tier, and never replaces a full one", async () => {
  const { root, server, entry } = await measured("--runs", "1", "--max-tasks", "4");
  writeFiles(root, { "tiers.yaml": "verified: [meal-planner]" });
  expect(await entry()).toMatchObject({
    metrics: { quality_uplift: 100 },
    measurement: { partial: true, tasks: 4 },
    tier_basis: "unmeasured",
  });
  await server.bench(root, ID);
  expect(await entry()).toMatchObject({
    measurement: { partial: false, tasks: 10 },
    tier: "verified",
    tier_basis: "provisional",
  });
  expect(server.calls.some(isControl)).toBe(false);
  const full = measurementIn(root);
  const { json } = await server.bench(root, ID, "--fresh", "--max-prompts", "2", "--max-tasks", "3");
  expect(json.skills[0]).toMatchObject({
    partial: true,
    skill_score: null,
    uplift: { wins: 3 },
    unmeasured: { skill_score: { code: "suite-too-small" } },
  });
  expect(json.skills[0].warnings.join()).toContain("was not saved");
  expect(measurementIn(root)).toEqual(full);
});
