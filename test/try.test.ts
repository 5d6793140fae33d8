import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { draftingServer } from "./support/drafting.ts";
import { ID, kindOf, PLANTED, plantedLibrary, plantedServer, plantedSuite } from "./support/planted.ts";
import { commitAll, project, writeFiles } from "./support/project.ts";
import { bytesUnder, host, published } from "./support/sites.ts";
import { newUser, skillsIn } from "./support/user.ts";

test("bench tries a skill of any source on the user's suite, and leaves nothing behind", async () => {
  const root = plantedLibrary();
  const site = await host(await published(root));
  writeFiles(root, { "skillgauge.yaml": "tools: [theirs.js]\n" });
  commitAll(root);
  const [temporary, server, before] = [project(), await plantedServer(), bytesUnder(root)];
  const user = newUser({ TMPDIR: temporary });
  writeFiles(user.cwd, { "mine.json": { tasks: plantedSuite(["win", "win", "loss"]).tasks } });
  const bench = (source: string, ...args: string[]) =>
    user.run("bench", source, "--skill", "meal-planner", ...server.flags, ...args);
  for (const source of [`file://${root}`, root]) {
    const { json } = await bench(source, "--suite", "mine.json", "--json");
    expect(json.skills).toMatchObject([{ id: "meal-planner", uplift: { wins: 2, ties: 0, losses: 1 } }]);
  }
  const { stdout } = await bench(site.url, "--suite", "mine.json");
  expect(stdout).toMatch(new RegExp(`Uplift +66.7.*skillgauge add ${site.url} meal-planner\n$`, "s"));
  expect(site.requests.at(-1)?.headers.dnt).toBe("1");
  expect((await bench(site.url, "--json")).json.error.code).toBe("no-suite");
  const cut = await bench(root, "--suite", "mine.json", "--max-calls", "12");
  expect(cut).toMatchObject({ code: 3, stderr: expect.stringContaining("No reply was kept") });
  expect(cut.stdout).not.toContain(temporary);
  expect([temporary, user.home, user.cwd].map((folder) => readdirSync(folder))).toEqual([[], [], ["mine.json"]]);
  expect(bytesUnder(root)).toEqual(before);
});

test("with no suite of the user's, it takes the source's", async () => {
  const root = plantedLibrary();
  const before = bytesUnder(root);
  const { json } = await (await plantedServer()).bench(project(), root, "--skill", ID);
  expect(json.skills).toMatchObject([PLANTED]);
  expect(bytesUnder(root)).toEqual(before);
});

test("bench --installed tries triggers among the skills that the agent lists, and again when those change", async () => {
  const [root, server, user] = [
    plantedLibrary(skillsIn("skills", ["never-installed"])),
    await plantedServer(),
    newUser(),
  ];
  await user.run("add", root, "meal-planner");
  await user.run("add", root, "grocery-list", "--global");
  writeFiles(user.home, skillsIn(".agents/skills", ["for-codex"]));
  const before = [bytesUnder(user.cwd), bytesUnder(user.at("~/.claude"))];
  const bench = (...args: string[]) => user.run("bench", "--installed", "--only", "trigger", ...server.flags, ...args);
  const { stdout } = await bench();
  expect(stdout).toMatch(/Trigger F1 +80\.0.*grocery-list took 1 prompt meant for meal-planner/s);
  expect(stdout).not.toMatch(/no tasks|needs uplift/);
  const listing = server.calls.findLast((call) => kindOf(call) === "trigger")?.raw;
  expect(["grocery-list", "never-installed", "for-codex"].map((name) => listing?.includes(name))).toEqual([
    true,
    false,
    false,
  ]);
  expect((await bench("meal-planner", "--json")).json).toMatchObject({
    skills: [{ trigger: { f1: 80 } }],
    calls: { made: 0 },
  });
  expect([bytesUnder(user.cwd), bytesUnder(user.at("~/.claude"))]).toEqual(before);

  writeFiles(user.cwd, skillsIn(".claude/skills", ["newcomer"]));
  await bench("meal-planner");
  expect(server.calls.at(-1)?.raw).toContain("newcomer");
  expect((await bench("--agent", "codex", "--json")).json.error.code).toBe("no-suite");
});

test("drafting and measuring a suite for an installed skill is no drift", async () => {
  const [server, user] = [await draftingServer(), newUser()];
  const site = await host(await published(plantedLibrary()));
  await user.run("add", site.url, "meal-planner", "--global");
  const size = ["--draft", "--max-tasks", "1", "--max-prompts", "2", "--runs", "1", ...server.flags];
  expect((await user.run("bench", "--installed", ...size, "--json")).json.skills).toMatchObject([
    { trigger: { f1: 100 } },
  ]);
  expect(readdirSync(user.at("~/.claude/skills/meal-planner"))).toEqual(["SKILL.md"]);
  expect((await user.run("bench", user.at("~/.claude/skills/meal-planner"), ...size)).code).toBe(0);
  expect(user.has("~/.claude/skills/meal-planner/benchmarks/prompts.json")).toBe(true);
  expect((await user.run("verify", "--json")).json).toMatchObject({ ok: true, skills: [{ changes: [] }] });
});
