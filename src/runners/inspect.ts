import { lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { CriterionGrade } from "../core/measurement.ts";
import { fail, INTERRUPTED, type Outcome, succeed } from "../core/outcome.ts";
import type { Check } from "../core/skill.ts";
import { excerpt } from "../core/text.ts";
import type { Scenario } from "../core/trial.ts";
import { LIMITS } from "../library/limits.ts";
import { type Checked, checkedBy, describeCheck, runChecks } from "../library/suites/checks.ts";
import { runCommand } from "../workspace/commands.ts";
import { asCheckedFile } from "../workspace/document-text.ts";
import { asFileData, listEntries, listFiles, replaceFiles, type Start, startingFiles } from "../workspace/files.ts";
import type { Sandbox } from "../workspace/sandbox/sandbox.ts";

const OUTPUT_CHARACTERS = 3600;

/** How shells, `env`, `make` and Python say that a program is not installed. */
const NOT_FOUND =
  /^\S+: (?:line )?\d+: ([\w.+-]+): (?:command )?not found$|^\S*(?:env|make): ['‘]?([\w.+-]+)['’]?: No such file or directory$|^\S*python\S*: No module named (pytest)$/gm;
/** With these a command can run what an arm wrote by its bare name. */
const EXTENDS_SHELL = /\bsource\s|\bPATH=|(?:^|[;&]\s*)\.\s/m;

interface Place {
  sandbox: Sandbox;
  workspace: string;
  start: Start;
  /** No arm has worked there. */
  untouched?: boolean;
  signal: AbortSignal;
  timeoutMs: number;
}

/** The result of each of a scenario's checks in a workspace. Files are looked at before any command can change them. */
export async function inspect(scenario: Scenario, place: Place): Promise<Outcome<CriterionGrade[]>> {
  const { checks = [], hiddenFiles = [] } = scenario.inspection ?? {};
  const { sandbox, workspace, start, signal, timeoutMs } = place;
  const changes = changesIn(checks, place);
  replaceFiles(workspace, hiddenFiles);
  const passes = await runChecks(checks, { text: "", files: await filesIn(checks, workspace), ...changes });
  const grades: CriterionGrade[] = [];
  for (const [at, check] of checks.entries()) {
    const criterion = describeCheck(check);
    if (check.type !== "command") {
      grades.push({ criterion, pass: passes[at] === true });
      continue;
    }
    const command = { line: check.run, workspace, alias: start.folder, signal, timeoutMs, kept: OUTPUT_CHARACTERS };
    const { succeeded, output } = await runCommand(sandbox, command);
    if (signal.aborted) return INTERRUPTED;
    const missing = succeeded ? undefined : missingProgram(output, scenario, place);
    if (missing) {
      const fix = "Install it in a system folder such as /usr/bin, or have the task's set-up provide it.";
      const message = `The check \`${excerpt(check.run, 100)}\` needs ${missing}, which the sandbox lacks. ${fix}`;
      return fail("missing-program", message);
    }
    grades.push({ criterion, pass: succeeded, ...(output && { reasoning: output }) });
  }
  return succeed(grades);
}

function changesIn(checks: Check[], { workspace, start }: Place): Pick<Checked, "given" | "changed"> {
  const wanted = checks.filter(({ type }) => type === "file_unchanged");
  if (wanted.length === 0) return {};
  const [isChecked, present] = [checkedBy(wanted), new Set(listFiles(workspace))];
  const given = [...startingFiles(start)].filter(([path]) => isChecked(path));
  const changed = given.filter(([path, read]) => !present.has(path) || !read().equals(bytesOf(workspace, path)));
  return { given: given.map(([path]) => path), changed: changed.map(([path]) => path) };
}

async function filesIn(checks: Check[], workspace: string): Promise<Checked["files"]> {
  if (checks.every(({ type }) => type === "command")) return [];
  const isRead = checkedBy(checks.filter((check) => "file" in check));
  const files: Checked["files"] = [];
  for (const path of listFiles(workspace).filter(checkedBy(checks)))
    files.push(await asCheckedFile(asFileData(path, isRead(path) ? bytesOf(workspace, path) : UNREAD)));
  return files;
}

/** Stands for a file that is there, and has no text to test. */
const UNREAD = Buffer.of(0);

function bytesOf(workspace: string, path: string): Buffer {
  return lstatSync(join(workspace, path)).size > LIMITS.fileBytes ? UNREAD : readFileSync(join(workspace, path));
}

/** A program that the task counts on and the machine lacks. One that an arm removed, or called of its own accord, is its loss. */
function missingProgram(output: string, scenario: Scenario, { start, untouched }: Place): string | undefined {
  const { prompt, files, setup = [], inspection: { checks = [], hiddenFiles = [] } = {} } = scenario;
  const tests = [
    ...checks.map((check) => (check.type === "command" ? check.run : "")),
    ...hiddenFiles.map(({ content }) => content),
  ];
  const names = (texts: string[], name: string): boolean =>
    texts.some((text) => text.split(/[^\w.+-]+/).includes(name));
  const wasThere = (name: string): boolean =>
    [...files, ...(start.folder ? listEntries(start.folder) : [])].some(({ path }) => posix.basename(path) === name);
  return [...new Set([...output.matchAll(NOT_FOUND)].map((match) => match.slice(1).join("")))].find((name) => {
    if (prompt.includes(name) && tests.some((text) => EXTENDS_SHELL.test(text))) return false;
    return untouched || (names([...tests, ...setup, ...files.map(({ content }) => content)], name) && !wasThere(name));
  });
}
