import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { runCli } from "../support/cli.ts";
import { project } from "../support/project.ts";
import { startScriptedServer } from "../support/scripted-server.ts";
import { expectAccessible, PHONE, publish, textOf, useBrowser } from "./support.ts";

const visit = useBrowser();
const read = (path: string) => [{ skill: "read_file", input: { path } }];

test("models are scored by kind of task, with the calls of each failure, and cut-down runs come last", async () => {
  const task = (path: string, tag: string) => ({
    id: `read-${path}`,
    tags: [tag],
    task: `Read ${path}`,
    files: { [path]: path },
    available_skills: ["read_file"],
    expected_actions: read(path),
  });
  const root = project({ "own.json": [task("a", "easy"), task("b", "hard")] });
  const server = await startScriptedServer(() => ({ text: JSON.stringify({ actions: read("a") }) }));
  const agentic = (...args: string[]) =>
    runCli(["agentic", "--base-url", server.baseUrl, "--model", "compat:m", ...args], { cwd: root });
  await agentic("--limit", "1");
  // As an earlier release wrote it.
  const folder = join(root, "measurements/_models");
  const file = join(folder, readdirSync(folder)[0]!);
  const older = (key: string, value: unknown) => (["expected", "cut_from"].includes(key) ? undefined : value);
  writeFileSync(file, JSON.stringify(JSON.parse(readFileSync(file, "utf8"), older)));
  await agentic("--tasks", "own.json", "--limit", "1");
  await agentic("--tasks", "own.json");

  const page = await visit(`${await publish(root)}#/models`, PHONE);
  await textOf(page, "h2").toMatch(/^own: [^,]*\nown: .*, first 1 of 2 tasks\ntool-use: .*, first 1 of \d\d tasks$/);
  await textOf(page, ".kinds tbody tr").toMatch(/^easy1100\.0 .*\nhard185\.0 /);
  await page.getByText("compat:m lost points on 1 of 2 tasks").click();
  await textOf(page, "[open] .answer").toMatch(
    /^Expectedread_file\(\{\s+"path": "b"\s+\}\)\nActualread_file\(\{\s+"path": "a"/,
  );
  await textOf(page, ".failures:not([open]) .answer:first-child").toContain("notes.txt");
  await expectAccessible(page);
});
