import { readdirSync, readFileSync } from "node:fs";
import { Command } from "commander";
import { expect, test } from "vitest";
import { packagePath } from "../src/core/package.ts";

const read = (path: string) => readFileSync(packagePath(path), "utf8");
const PAGES = readdirSync(packagePath("docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

function flagsOf(command: Command): { command: string; flag: string }[] {
  const own = command.options.map(({ long, flags }) => ({ command: command.name(), flag: long ?? flags }));
  return [...own, ...command.commands.flatMap(flagsOf)];
}

test("the docs mention every flag of every command", async () => {
  const program = new Command();
  for (const file of readdirSync(packagePath("src/cli/commands"))) {
    const exported = await import(packagePath(`src/cli/commands/${file}`));
    for (const name of Object.keys(exported)) if (name.startsWith("register")) exported[name](program, () => {});
  }
  const flags = flagsOf(program);
  expect(flags).toContainEqual({ command: "run", flag: "--input" });
  const mentioned = new Set(PAGES.flatMap((page) => read(page).match(/--[a-z][a-z\d-]*/g) ?? []));
  expect(flags.filter(({ flag }) => !mentioned.has(flag))).toEqual([]);
});
