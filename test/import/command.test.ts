import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { plant, suiteOf } from "../support/measured.ts";
import {
  answersIn,
  filesUnder,
  isControl,
  kindOf,
  measurementIn,
  plantedServer,
  promptOf,
  verdict,
} from "../support/planted.ts";
import { project, skillFile, writeFiles } from "../support/project.ts";
import { ferryLibrary, ITERATION, taskFolder, wonTasks } from "../support/workspaces.ts";

const ID = "skills/ferries";
const run = (cwd: string, ...args: string[]) => runCli([...args, "--json"], { cwd });

test("gives both verdicts from recorded grades, and a repeat changes no file", async () => {
  const root = ferryLibrary(wonTasks(7));
  const { code, json } = await run(root, "import", ".");
  expect([code, json.status, json.skipped, json.calls.made]).toEqual([0, "complete", [], 0]);
  expect(json.skills).toMatchObject([
    {
      id: ID,
      model: null,
      partial: false,
      uplift: { verdict: "helps", wins: 7, decided_by: "criteria" },
      on_suite: { verdict: "better", with_skill: 100, baseline: 50, tasks: 7, runs: 1, interval: null },
    },
  ]);
  expect(json.skills[0].criteria).toHaveLength(28);
  expect(measurementIn(root)).toMatchObject({
    schema_version: 2,
    profile: { runner: "imported" },
    uplift: { attempts: 1 },
  });
  const before = filesUnder(root);
  const again = await runCli(["import", "skills/ferries-workspace"], { cwd: root });
  expect(again.stdout).toMatch(
    /imported, with its recorded grades.*It helps.*the skill: 100\.0%.*no skill: 50\.0%.*already on file/s,
  );
  expect(filesUnder(root)).toEqual(before);
  expect((await run(root, "check")).code).toBe(0);
});

test("--out leaves the library untouched, and --margin sets what counts as the same", async () => {
  const marks = ["1110", "1110", "1110", "1110", "1110"];
  const [root, out] = [
    ferryLibrary(taskFolder(`${ITERATION}/eval-0`, { with_skill: marks, without_skill: marks })),
    project(),
  ];
  const before = filesUnder(root);
  const verdictAt = async (margin: string) =>
    (await run(root, "import", ".", "--out", out, "--margin", margin)).json.skills[0].on_suite.verdict;
  expect([await verdictAt("15"), await verdictAt("60")]).toEqual(["inconclusive", "same"]);
  expect([filesUnder(root), measurementIn(out).skill]).toEqual([before, ID]);
});

test("nothing to import is exit 2, with the reason", async () => {
  const none = await run(ferryLibrary({}), "import", ".");
  expect([none.code, none.json.error.code]).toEqual([2, "no-results"]);
  const lonely = await runCli(["import", "."], {
    cwd: ferryLibrary(taskFolder(`${ITERATION}/eval-0`, { with_skill: ["1111"] })),
  });
  expect([lonely.code, lonely.stdout]).toEqual([2, expect.stringContaining("eval-0: Only with_skill")]);
  const nameless = await runCli(["import", "."], { cwd: ferryLibrary(wonTasks(1, "workspace/iteration-1")) });
  expect([nameless.code, nameless.stderr]).toEqual([2, expect.stringContaining("--skill")]);
});

test("an import goes stale with the skill, and only new results make it current", async () => {
  const root = ferryLibrary(wonTasks(2));
  const staleness = async () => {
    await run(root, "import", ".");
    return (await run(root, "catalog")).json.skills[0].measurement.stale;
  };
  expect(await staleness()).toEqual([]);
  writeFiles(root, { [`${ID}/SKILL.md`]: skillFile("ferries", { body: "Mind the tide." }) });
  expect(await staleness()).toEqual(["uplift"]);
  writeFiles(root, wonTasks(3, "skills/ferries-workspace/iteration-2"));
  expect(await staleness()).toEqual([]);
});

test("an import earns no tier, is labelled, and displaces no profile that was measured here", async () => {
  const root = ferryLibrary({
    ...wonTasks(7),
    ...wonTasks(7, "skills/trains-workspace/iteration-1"),
    [`${ID}/benchmarks/prompts.json`]: suiteOf(10),
  });
  await run(root, "import", ".");
  expect(
    (await run(root, "check")).json.diagnostics.filter(({ code }: { code: string }) =>
      /^(tier|measurement)/.test(code),
    ),
  ).toEqual([]);
  writeFiles(root, { "tiers.yaml": "verified: [ferries]\n" });
  expect((await run(root, "catalog")).json.skills[0]).toMatchObject({
    tier: "community",
    tier_unmet: [expect.stringContaining("imported")],
  });
  expect((await runCli(["catalog"], { cwd: root })).stdout).toMatch(/ferries .*imported/);
  const dest = project();
  expect((await runCli(["add", root, "ferries", "--dest", dest], { cwd: dest })).stdout).toMatch(/Uplift .*imported/);
  await plant(root, (id) => (id === ID ? [{ tasks: "w" }] : []));
  const { profile, skills } = (await run(root, "catalog")).json;
  expect([profile.runner, skills[0].tier]).toEqual(["builtin", "verified"]);
});

test("--judge compares the recorded answers blind, as a profile of its own, and a repeat makes no call", async () => {
  const files = {
    ...wonTasks(7),
    [`${ITERATION}/eval-0/with_skill/outputs/response.md`]:
      "METHOD, using the ferries skill. Saved in eval-0/with_skill/outputs.",
  };
  delete files[`${ITERATION}/eval-6/without_skill/outputs/response.md`];
  const root = ferryLibrary(files);
  const server = await plantedServer((call) =>
    isControl(call) ? undefined : verdict(answersIn(call)[0].startsWith("Plain") ? "A" : "B"),
  );
  const judged = () => run(root, "import", ".", "--judge", "compat:j", "--base-url", server.baseUrl);
  await run(root, "import", ".");
  const { code, json } = await judged();
  expect([code, json.calls.made]).toEqual([0, 14]);
  expect(json.skills).toMatchObject([
    { profile: { runner: "imported", judge: "compat:j" }, uplift: { verdict: "hurts", losses: 6 } },
  ]);
  expect(json.skipped).toMatchObject([{ code: "no-text", file: `${ITERATION}/eval-6/without_skill/grading.json` }]);
  expect(new Set(server.calls.map(kindOf))).toEqual(new Set(["judge"]));
  expect(server.calls.map(promptOf).join()).not.toMatch(/with_skill|ferries skill|in line/);
  const saved = filesUnder(join(root, "measurements"));
  expect(Object.keys(saved)).toHaveLength(2);
  expect((await judged()).json.skills[0].uplift.reused).toBe(true);
  expect([server.calls.length, filesUnder(join(root, "measurements"))]).toEqual([14, saved]);
  expect((await run(root, "check")).code).toBe(0);
});

test("a judge that fails its control gives no figure", async () => {
  const root = ferryLibrary(wonTasks(2));
  const server = await plantedServer(() => verdict("A"));
  const { code, json } = await run(root, "import", ".", "--judge", "compat:j", "--judge-base-url", server.baseUrl);
  expect([code, server.calls.length]).toEqual([3, 2]);
  expect(json.skills).toMatchObject([
    { uplift: null, file: null, unmeasured: { quality_uplift: { code: "control-failed" } } },
  ]);
});

test("old results stay stale, whatever is imported between", async () => {
  const root = ferryLibrary({ ...wonTasks(2), ...wonTasks(6, "skills/ferries-workspace/iteration-2") });
  await run(root, "import", ".");
  writeFiles(root, { [`${ID}/SKILL.md`]: skillFile("ferries", { body: "Rewritten." }) });
  await run(root, "import", ".", "--iteration", "1");
  await run(root, "import", ".");
  const { skills } = (await run(root, "catalog")).json;
  expect(skills.find(({ id }) => id === ID).measurement).toMatchObject({ stale: ["uplift"], verdict: null });
});

test("a corrected prompt is imported", async () => {
  const root = ferryLibrary(wonTasks(2));
  await run(root, "import", ".");
  writeFiles(root, { [`${ITERATION}/eval-0/eval_metadata.json`]: { prompt: "Corrected" } });
  await run(root, "import", ".");
  expect(measurementIn(root).uplift.tasks[0].prompt).toBe("Corrected");
});

test("a skill's examples with and without it are part of it, unless they are graded", async () => {
  const examples = ["template.md", "with-skill/response.md", "without-skill/response.md"];
  const root = ferryLibrary(Object.fromEntries(examples.map((path) => [`${ID}/examples/${path}`, "Text."])));
  const installed = async () => {
    const dest = project();
    await runCli(["add", root, "ferries", "--dest", dest]);
    return Object.keys(filesUnder(join(dest, "ferries"))).length;
  };
  expect(await installed()).toBe(4);
  writeFiles(root, { [`${ID}/examples/with-skill/grading.json`]: { expectations: [] } });
  expect(await installed()).toBe(1);
});
