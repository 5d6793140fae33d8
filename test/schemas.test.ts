import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { JSON_SCHEMAS } from "../scripts/json-schemas.ts";
import { loadLibrary } from "../src/library/library.ts";
import { readTiers } from "../src/library/tiers-file.ts";
import { project, skillFile } from "./support/project.ts";

const accepts = (name, value) => new Ajv().validate(JSON.parse(JSON_SCHEMAS[`${name}.schema.json`]!), value);

test("schemas/ is up to date; if not, run `npm run schemas`", () => {
  const onDisk = readdirSync("schemas").map((name) => [name, readFileSync(`schemas/${name}`, "utf8")]);
  expect(Object.fromEntries(onDisk)).toEqual(JSON_SCHEMAS);
});

test.each([
  [
    "config",
    { schema_version: 1, profile: { runner: "builtin", model: "m", judge: "j" }, exclude: ["x"], tools: ["t.ts"] },
    true,
  ],
  ["config", { profile: "m", severities: { secret: "error" }, tiers: { require_helps: true } }, true],
  ["config", { base_url: "x" }, false],
  ["config", { exclude: "x" }, false],
  ["tiers", { core: ["a"], verified: null }, true],
  ["tiers", { gold: ["a"] }, false],
  ["suite", { should_trigger: ["x"], tasks: [{ prompt: "x", criteria: [], checks: [{ type: "json" }] }] }, true],
  ["suite", { tasks: [{ prompt: "x", criteria: [], checks: [{ type: "shell" }] }] }, false],
])("the %s schema and the reader agree on %j", async (name, value, valid) => {
  const path = { config: "skillgauge.yaml", tiers: "tiers.yaml", suite: "a/benchmarks/prompts.json" }[name]!;
  const library = await loadLibrary(
    project({ "a/SKILL.md": skillFile("a"), [path]: name === "suite" ? value : stringify(value) }),
  );
  const diagnostics = [library, library.skills[0]!, readTiers(library)].flatMap((part) => part.diagnostics);
  expect([accepts(name, value), diagnostics.length === 0]).toEqual([valid, valid]);
});
