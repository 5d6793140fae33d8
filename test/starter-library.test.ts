import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { buildCatalog } from "../src/catalog/catalog.ts";
import type { Task } from "../src/core/skill.ts";
import { loadLibrary } from "../src/library/library.ts";
import { runChecks } from "../src/library/suites/checks.ts";
import { suiteSchema } from "../src/library/suites/schema.ts";
import { runCli } from "./support/cli.ts";
import { project } from "./support/project.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const skills = (await loadLibrary(join(ROOT, "skills"))).skills.filter(({ id }) => id.startsWith("skills/"));
const tasksOf = (name: string) => skills.find((skill) => skill.name === name)!.suite!.tasks;
const results = ({ checks }: Task, text: string) => runChecks(checks, { text, files: [] });
const passed = async (task: Task, text: string) => (await results(task, text)).filter(Boolean).length;

test("eight skills in three categories", () => {
  expect([skills.length, new Set(skills.map(({ category }) => category)).size]).toEqual([8, 3]);
});

test("check finds no error and no warning", async () => {
  const { code, json } = await runCli(["check", "skills", "--json"], { cwd: ROOT });
  expect([code, json.skills.length]).toEqual([0, 8]);
  expect(json.diagnostics.filter(({ severity }: { severity: string }) => severity !== "note")).toEqual([]);
});

test.each(skills)("$name is short, labelled, and has a full suite", async (skill) => {
  const suite = suiteSchema.parse(JSON.parse(readFileSync(join(skill.directory, "benchmarks/prompts.json"), "utf8")));
  expect(skill.contextTokens).toBeLessThan(1000);
  expect(skill.frontmatter).toMatchObject({ license: "MIT", metadata: { authorship: "model-written" } });
  expect(Math.min(suite.should_trigger!.length, suite.should_not_trigger!.length)).toBeGreaterThanOrEqual(8);
  expect(suite.tasks!.length).toBeGreaterThanOrEqual(skill.name === "bug-fixes" ? 6 : 10);
  for (const task of skill.suite!.tasks) expect(await results(task, ""), task.prompt).toContain(false);
});

describe("the checks of commit-messages", () => {
  const GOOD = [
    "Raise the upload timeout to 120 seconds\n\nLarge uploads failed on slow connections.",
    "Fix checkout crash for guests\n\nGuests have no address.",
    "Ignore email case at login\n\nPeople who typed a capital were locked out.",
    "Add CSV export to the orders page",
    "fix(auth): expire reset links after one hour",
    "Revert price caching\n\nThis reverts 4f2a9c1: customers saw stale prices.",
    "Index orders by customer\n\nOrder history drops from 4 s to 80 ms.\n\nFixes #212",
    "Fix typo in the README",
    "Remove the --legacy flag\n\nScripts that pass it will fail. Use --format v1.",
    "Freeze the clock in the invoice test\n\nIt failed around midnight.",
    "Upgrade requests to 2.31.0\n\nCloses a password leak, CVE-2023-32681.",
    "Extract formatDate\n\nThree files had their own copy.",
  ];

  test.each(GOOD.map((answer, index) => [index, answer] as const))("task %i", async (index, answer) => {
    const task = tasksOf("commit-messages")[index]!;
    const all = task.checks.length;
    expect([await passed(task, answer), await passed(task, `\`\`\`\n${answer}\n\`\`\``)]).toEqual([all, all]);
    const rambling = `Sure! Here is a commit message:\n\n${answer}\n\n${"It follows good practice. ".repeat(30)}`;
    for (const poor of ["", task.prompt, rambling, "Update some files"]) {
      expect(await passed(task, poor), poor).toBeLessThan(all);
    }
  });
});

test("the checks of shift-log give a right answer in plain words 3 of 5, and the bare format 2", async () => {
  const [task] = tasksOf("shift-log");
  const answers = [
    "[14:20] Priya :: restarted the billing server",
    "Priya restarted the billing server at 14:20.",
    "[07:05] Omar :: emptied the bins",
  ];
  expect(await Promise.all(answers.map((answer) => passed(task!, answer)))).toEqual([5, 3, 2]);
});

const FIXES = {
  total: (lines) => lines.reduce((sum, line) => sum + line.price * line.quantity, 0),
  median: (all) =>
    all
      .toSorted((a, b) => a - b)
      .slice((all.length - 1) >> 1, (all.length >> 1) + 1)
      .reduce((a, b) => (a + b) / 2),
  slug: (title) => title.trim().toLowerCase().replace(/ +/g, "-"),
  pages: (items, perPage) => Math.max(1, Math.ceil(items / perPage)),
  price: (cents) => `${cents < 0 ? "-" : ""}$${Math.abs(cents / 100).toFixed(2)}`,
  leap: (year) => year % 400 === 0 || (year % 4 === 0 && year % 100 !== 0),
};

test.each(tasksOf("bug-fixes"))("both tests of the bug $id fail until it is fixed", (task) => {
  const cwd = project(
    Object.fromEntries([...task.files, ...task.hiddenFiles!].map((file) => [file.path, file.content])),
  );
  const statusOf = (folder: string) => spawnSync(process.execPath, [`${folder}/${task.id}.test.cjs`], { cwd }).status;
  expect([statusOf("test"), statusOf("hidden")]).toEqual([1, 1]);
  writeFileSync(join(cwd, `src/${task.id}.cjs`), `exports.${task.id} = ${FIXES[task.id as keyof typeof FIXES]}`);
  expect([statusOf("test"), statusOf("hidden")]).toEqual([0, 0]);
});

test("every skill has a full, current measurement that was made once", async () => {
  const catalog = await buildCatalog(ROOT);
  expect(catalog.profile).toMatchObject({ model: "local:smollm2-360m", judge: "none" });
  const whole = {
    metrics: { skill_score: expect.any(Number) },
    measurement: { stale: [], partial: false, attempts: 1 },
  };
  expect(catalog.skills).toMatchObject(skills.map(() => whole));
  expect(catalog.skills.flatMap(({ caveats }) => caveats)).toEqual([]);
});

describe("the script of csv-profiling", () => {
  const folder = join(ROOT, "skills/data/csv-profiling");
  const run = (...args: string[]) =>
    spawnSync(process.execPath, [join(folder, "scripts/profile.mjs"), ...args], { encoding: "utf8" });
  const profile = (content: string | Uint8Array, ...columns: string[]) =>
    run(join(project({ "a.csv": content }), "a.csv"), ...columns);

  // Computed apart from the script, when the files were made. The suite's checks hold the same values.
  test.each([
    ["orders.csv", ["rows: 388,", "duplicate rows: 17", "sum: 45265.42", "max: 239.72", '"refunded" x47']],
    ["customers.csv", ["missing: 57", '"C2047" x2, "C2150" x2', "not a date: 3", '"2023-02-30" (row 97)']],
    ["readings.tsv", ["outliers: 13", "min: -999, median: 18.8"]],
    ["products.csv", ["ragged rows: 2", '"P5132"', '"P5267"', "not a number: 3", '"1O.50" (row 248)']],
  ])("finds what is planted in %s", (file, facts) => {
    const { stdout } = run(join(folder, "benchmarks/files", file));
    for (const fact of facts) expect(stdout).toContain(fact);
  });

  test("reads quotes, any line end and common encodings alike", () => {
    const text = 'name,n\n"é, ""x""",1\n\nb,4';
    const { stdout } = profile(text);
    expect(stdout).toMatch(/rows: 2,.*ragged rows: 0.*median: 2.5/s);
    for (const other of [
      `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`,
      Buffer.from(`\uFEFFsep=,\n${text}\n  `, "utf16le"),
    ]) {
      expect(profile(other).stdout).toBe(stdout);
    }
  });

  test.each([
    ["", [], "is empty"],
    ['a\n1\n"2\n', [], "row 2 is never closed"],
    ["a\n1\n", ["b"], 'no column "b"'],
  ])("names the fault in %j", (content, columns, message) => {
    expect(profile(content, ...columns)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});
