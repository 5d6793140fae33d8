import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { draftingServer } from "../support/drafting.ts";
import { filesUnder, ID, plantedLibrary, plantedSuite, SUITE_FILE } from "../support/planted.ts";
import { project, skillFile } from "../support/project.ts";

const SIZE = ["--prompts", "5", "--tasks", "3"];
const ids = (list: { skill: string }[]) => list.map(({ skill }) => skill);

test("a folder's missing suites are drafted whole under a cap, and nobody's own suite is replaced", async () => {
  const server = await draftingServer();
  const root = plantedLibrary({
    "skills/bare/SKILL.md": skillFile("bare"),
    "skills/broken/SKILL.md": "No frontmatter",
    "skills/torn/SKILL.md": skillFile("torn"),
    "skills/torn/benchmarks/prompts.json": "{",
  });
  const before = filesUnder(root);
  const draft = (...args: string[]) =>
    runCli(["draft", ".", ...server.flags, ...SIZE, "--json", ...args], { cwd: root });
  const capped = await draft("--max-calls", "8");
  expect([capped.code, ids(capped.json.skills), ids(capped.json.skipped)]).toEqual([
    3,
    ["skills/bare"],
    ["skills/broken", "skills/torn"],
  ]);
  expect(capped.json).toMatchObject({
    not_reached: ["skills/kitchen/grocery-list"],
    unchanged: [ID],
    calls: { made: 5 },
  });
  expect(await draft("--force")).toMatchObject({ code: 2, json: { error: { code: "several-skills" } } });
  const rest = await draft();
  expect([rest.code, ids(rest.json.skills)]).toEqual([0, ["skills/kitchen/grocery-list"]]);
  expect(filesUnder(root)).toMatchObject(before);
  expect(await draft()).toMatchObject({ code: 0, json: { skills: [], calls: { made: 0 } } });
});

test("--approve removes only the mark, wherever the draft is, and names what it could not edit", async () => {
  const suite = plantedSuite();
  const out = project({ "skills/kitchen/grocery-list/benchmarks/prompts.json": { ...suite, draftedBy: "m" } });
  const root = plantedLibrary({
    [SUITE_FILE]: { drafted_by: "m", ...suite },
    "skills/yaml/SKILL.md": skillFile("yaml"),
    "skills/yaml/evals/evals.yaml": "drafted_by: m\nevals:\n  - {prompt: Plan a dinner, expected_output: A menu}\n",
  });
  const approve = (...args: string[]) => runCli(["draft", "--approve", "--out", out, "--json", ...args], { cwd: root });
  expect(ids((await approve("grocery-list")).json.approved)).toEqual(["skills/kitchen/grocery-list"]);
  const { code, json } = await approve();
  expect([code, ids(json.approved), ids(json.skipped)]).toEqual([2, [ID], ["skills/yaml"]]);
  const approved = JSON.stringify(suite, null, 2);
  expect([filesUnder(root)[SUITE_FILE], ...Object.values(filesUnder(out))]).toEqual([approved, approved]);
});
