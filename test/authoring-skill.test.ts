import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Command } from "commander";
import { expect, test } from "vitest";
import { packagePath } from "../src/core/package.ts";
import { runCli } from "./support/cli.ts";
import { commitAll, project } from "./support/project.ts";

const ID = "authoring/improve-skill";
const ROOT = packagePath(".");
const TEXT = readFileSync(packagePath(`${ID}/SKILL.md`), "utf8");
const LINES = TEXT.match(/(?<=^|`)skillgauge [^`\n]+/gm) ?? [];

const program = new Command();
for (const file of readdirSync(packagePath("src/cli/commands"))) {
  const exported = await import(packagePath(`src/cli/commands/${file}`));
  for (const name of Object.keys(exported)) if (name.startsWith("register")) exported[name](program, () => {});
}
const commandNamed = (name?: string) => program.commands.find((command) => command.name() === name);

function repository() {
  const root = project();
  for (const path of ["authoring", "skills", "skillgauge.yaml", "tiers.yaml"])
    cpSync(join(ROOT, path), join(root, path), { recursive: true });
  commitAll(root);
  return root;
}

test("it is labelled as model-written, and check finds nothing", async () => {
  const { code, json } = await runCli(["check", ID, "--json"], { cwd: repository() });
  expect([code, json.skills.length, json.diagnostics]).toEqual([0, 1, []]);
  expect(TEXT).toContain("metadata:\n  authorship: model-written\n");
});

test("the catalog lists the starter skills alone, unless it is asked for this one", async () => {
  const cwd = repository();
  const idsIn = async (path: string): Promise<string[]> =>
    (await runCli(["catalog", path, "--json"], { cwd })).json.skills.map(({ id }: { id: string }) => id);
  expect(await idsIn(ID)).toEqual([ID]);
  expect(await idsIn(".")).toEqual(Array(8).fill(expect.stringMatching(/^skills\//)));
});

test.each([
  ["a checkout", () => ROOT],
  ["a git address", () => pathToFileURL(repository()).href],
])("add installs it by name from %s", async (_, source) => {
  const cwd = project();
  expect((await runCli(["add", source(), "improve-skill"], { cwd })).code).toBe(0);
  expect(readFileSync(join(cwd, ".claude/skills/improve-skill/SKILL.md"), "utf8")).toBe(TEXT);
});

test.for(LINES)("`%s` is a command with those flags and values", (line) => {
  const [, name, ...args] = line.split(" ");
  expect(commandNamed(name)?.exitOverride().parseOptions(args)).toEqual({ operands: ["SKILL"], unknown: [] });
});

test("each flag that it names outside a command is one of bench", () => {
  expect(LINES).toContain("skillgauge bench SKILL --grader criteria --against git:HEAD --json");
  const named = LINES.reduce((text, line) => text.replace(line, ""), TEXT).match(/--[a-z][a-z-]*/g) ?? [];
  expect(named).toContain("--fresh");
  expect(commandNamed("bench")?.options.map(({ long }) => long)).toEqual(expect.arrayContaining(named));
});
