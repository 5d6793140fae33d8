import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import {
  checkedLibrary,
  ID,
  kindOf,
  plantedLibrary,
  plantedServer,
  plantedSuite,
  promptOf,
  SKILL_FILE,
  SUITE_FILE,
} from "../support/planted.ts";
import { project, skillFile, writeFiles } from "../support/project.ts";

const CHECKS = [ID, "--judge", "none"];
const BETTER = "better on these 4 tasks, inconclusive in general";

test("four tasks are better on the suite wherever the result is shown, and earn no verdict in general", async () => {
  const [root, server] = [checkedLibrary(4), await plantedServer()];
  const { stdout } = await server.start(root, ...CHECKS, "--markdown", "report.md").done;
  const sentence =
    "Better on these 4 tasks: +25 points (0 to 54), p = 0.0015. Four tasks cannot show that it helps in general; add two more.";
  for (const text of [stdout, readFileSync(join(root, "report.md"), "utf8")]) {
    expect(text).toContain(sentence);
    expect(text).toContain(BETTER);
    expect(text).toContain("Criteria: 4 still failing, 4 gained, 8 passed either way.");
    expect(text).toMatch(/gained: .*METHOD.* \(tasks 1, 2, 3, 4: 0\/8 → 8\/8\)/);
    expect(text).not.toContain("Inconclusive");
  }

  const { json } = await server.bench(root, ...CHECKS, "--all-runs");
  const { on_suite, criteria, uplift } = json.skills[0];
  expect(on_suite).toMatchObject({ verdict: "better", points: 25, with_skill: 75, baseline: 50, tasks: 4, runs: 2 });
  expect([criteria.length, uplift.verdict]).toEqual([16, "inconclusive"]);
  const again = await server.bench(root, ...CHECKS, "--margin", "5");
  expect(again.json).toMatchObject({
    calls: { made: 0 },
    skills: [{ on_suite: { ...on_suite, margin: 5 }, criteria }],
  });

  const listed = async () =>
    (await runCli(["catalog", "--json"], { cwd: root })).json.skills.find(({ id }) => id === ID).measurement;
  expect(await listed()).toMatchObject({ verdict: "inconclusive", on_suite, criteria });
  expect((await runCli(["catalog"], { cwd: root })).stdout).toContain(BETTER);
  expect((await runCli(["add", root, ID, "--dest", project()])).stdout).toContain(BETTER);
  writeFiles(root, { [SKILL_FILE]: skillFile("meal-planner", { body: "Edited." }) });
  expect(await listed()).toMatchObject({ verdict: null, on_suite: null, criteria: null });
});

test("the gate fails on worse only when asked to", async () => {
  const [root, server] = [checkedLibrary(4), await plantedServer()];
  writeFiles(root, { [SKILL_FILE]: skillFile("meal-planner", { body: "No method." }) });
  const earlier = project({ "SKILL.md": skillFile("meal-planner", { body: "METHOD-1" }) });
  const compare = (...args: string[]) =>
    server.bench(root, ...CHECKS, "--only", "uplift", "--against", earlier, ...args);
  const passed = await compare("--gate");
  expect([passed.code, passed.json.gate.skills[0].findings.at(-1)]).toEqual([
    0,
    expect.stringContaining("--fail-on worse would"),
  ]);
  const failed = await compare("--gate", "--fail-on", "worse");
  expect([failed.code, failed.json.gate.skills[0].findings]).toEqual([
    1,
    ["Worse on these 4 tasks: -25 points (-54 to 0), p = 0.0015."],
  ]);
  const misused = await compare("--fail-on", "worse");
  expect([misused.code, misused.stderr + misused.stdout]).toEqual([2, expect.stringContaining("Add --gate.")]);
});

test("a shorter version is no worse once it has the runs that the plan and the result ask for", async () => {
  const [root, server] = [checkedLibrary(4), await plantedServer()];
  const longer = project({ "SKILL.md": skillFile("meal-planner", { body: "METHOD-1 ".padEnd(4 * 3684, "x") }) });
  const compare = async (...args: string[]) =>
    (await server.start(root, ...CHECKS, "--only", "uplift", "--against", longer, ...args).done).stdout;
  expect(await compare("--dry-run")).toContain(
    'Can reach "better" or "worse" on the suite. At best, "helps" or "hurts" takes 2 more tasks; "same" on the suite takes --runs 9.',
  );
  expect(await compare()).toContain("9 runs of each task would settle it (--runs 9).");
  expect(await compare("--runs", "9")).toContain("On these 4 tasks it is no worse, and 684 tokens shorter");
  expect(await compare("--margin", "30")).toContain("no worse");
});

test("an error in a run that could change the verdict leaves it open, and the next run makes it", async () => {
  const root = plantedLibrary({ [SUITE_FILE]: plantedSuite(["loss", "loss", "loss", "tie"]) });
  let errors = 1;
  const server = await plantedServer((call) =>
    kindOf(call) === "answer" && promptOf(call).includes("menu 0") && errors-- > 0 ? { status: 400 } : undefined,
  );
  const gated = () => server.bench(root, ID, "--only", "uplift", "--gate", "--fail-on", "worse", "--min-uplift", "0");
  expect(await gated()).toMatchObject({
    code: 3,
    json: { skills: [{ uplift: { losses: 3 }, on_suite: null, unmeasured: { on_suite: { code: "runs-missing" } } }] },
  });
  expect(await gated()).toMatchObject({ code: 1, json: { skills: [{ on_suite: { verdict: "worse" } }] } });
});
