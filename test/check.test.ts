import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "./support/cli.ts";
import { git, project, skillFile } from "./support/project.ts";

test("--json lists every skill file, loadable or not, and an error is exit 1", async () => {
  const suite = { should_trigger: ["a", "b"], should_not_trigger: ["c"], tasks: [] };
  const cwd = project({
    "a/SKILL.md": skillFile("a"),
    "a/benchmarks/prompts.json": suite,
    "b/SKILL.md": "",
    "tiers.yaml": "",
  });
  const all = await runCli(["check", "--json"], { cwd });
  expect(all.code).toBe(1);
  expect(all.json.skills).toEqual([
    { id: "a", name: "a", loadable: true, suite: { tasks: 0, should_trigger: 2, should_not_trigger: 1 } },
    { id: "b", name: null, loadable: false, suite: null },
  ]);
  expect(all.json.diagnostics.at(-1)).toMatchObject({
    skill: "b",
    severity: "error",
    code: "frontmatter-missing",
    file: "b/SKILL.md",
    line: 1,
  });
  const one = await runCli(["check", "a"], { cwd });
  expect(one.code).toBe(0);
  expect(one.stdout).toMatch(/Checked 1 skill \(1 with a suite\): 0 errors/);
});

test("SARIF and annotations give paths from the repository, and a name cannot forge a command", async () => {
  const root = project({
    "lib/skillgauge.yaml": "",
    "lib/a, b/SKILL.md": skillFile('"x\\n::error::y"', { description: "Use when asked." }),
  });
  git(root, ["init", "-q"]);
  const sarif = await runCli(["check", join(root, "lib"), "--format", "sarif"]);
  expect(sarif.json.runs[0].results[0]).toMatchObject({
    ruleId: "name-invalid",
    level: "error",
    locations: [{ physicalLocation: { artifactLocation: { uri: "lib/a%2C%20b/SKILL.md" }, region: { startLine: 2 } } }],
  });
  const github = await runCli(["check", join(root, "lib"), "--format", "github"]);
  expect(github.stdout.match(/^::.*?::/gm)).toEqual([
    "::error file=lib/a%2C b/SKILL.md,line=2,title=name-invalid::",
    "::error file=lib/a%2C b/SKILL.md,line=2,title=name-mismatch::",
  ]);
});

test("--fix says what it changed, and a lock that does not match fails the gate", async () => {
  const cwd = project({ "a/SKILL.md": "---\nname: a\ndescription: Use when: asked\n---\nGo.\n" });
  const fixed = await runCli(["check", "--fix"], { cwd });
  expect([fixed.code, fixed.stderr]).toEqual([0, "Fixed a/SKILL.md\n"]);
  const out = project({ "modellens.lock": { skills: {}, mode: "strict" } });
  const locked = await runCli(["check", "--out", out, "--json"], { cwd });
  expect([locked.code, locked.json.diagnostics[0].code]).toEqual([1, "lock-unlisted"]);
});

test.each([
  [["check"], "no-skills"],
  [["check", "nowhere"], "path-not-found"],
])("%j with nothing to check is exit 2", async (args, code) => {
  const result = await runCli([...args, "--json"]);
  expect([result.code, result.json.error.code]).toEqual([2, code]);
});
