import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { CriterionGrade } from "../core/measurement.ts";
import { fail, INTERRUPTED, type Outcome, succeed } from "../core/outcome.ts";
import type { Check } from "../core/skill.ts";
import { excerpt } from "../core/text.ts";
import type { Scenario } from "../core/trial.ts";
import { LIMITS } from "../library/limits.ts";
import { type Checked, checkedBy, describeCheck, runChecks } from "../library/suites/checks.ts";
import { type CommandResult, runCommand } from "../workspace/commands.ts";
import { asCheckedFile } from "../workspace/document-text.ts";
import { asFileData, listEntries, listFiles, replaceFiles, type Start, startingFiles } from "../workspace/files.ts";
import type { Sandbox } from "../workspace/sandbox/sandbox.ts";
import { missingProgram } from "./missing-program.ts";

const OUTPUT_CHARACTERS = 3600;

interface Place {
  sandbox: Sandbox;
  workspace: string;
  start: Start;
  /** The files that the arm wrote, or `null` where none has worked. */
  written: string[] | null;
  signal: AbortSignal;
  timeoutMs: number;
}

/** The result of each of a scenario's checks in a workspace. Files are looked at before any command can change them. */
export async function inspect(scenario: Scenario, place: Place): Promise<Outcome<CriterionGrade[]>> {
  const { checks = [], hiddenFiles = [] } = scenario.inspection ?? {};
  const { sandbox, workspace, start, written, signal, timeoutMs } = place;
  const started = (): string[] =>
    [...start.files, ...(start.folder ? listEntries(start.folder) : [])].map(({ path }) => path);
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
    const run = (line: string): Promise<CommandResult> =>
      runCommand(sandbox, { line, workspace, alias: start.folder, signal, timeoutMs, kept: OUTPUT_CHARACTERS });
    const { succeeded, output, ending } = await run(check.run);
    if (signal.aborted) return INTERRUPTED;
    const named = `The check \`${excerpt(check.run, 100)}\``;
    if (ending.how === "timeout") {
      const fix = "Raise --timeout or, to have a hang count as a failure, start the check with `timeout SECONDS`.";
      return fail("timeout", `${named} did not end in ${timeoutMs / 1000} s. ${fix}`);
    }
    // A check may have silenced the shell's own complaint.
    const [first] = ending.how === "exited" && ending.code === 127 ? (/^[\w.+-]+(?= )/.exec(check.run) ?? []) : [];
    const complaint = first ? (await run(`type -t ${first} || ${first}`)).output : "";
    const missing = !succeeded && missingProgram(`${output}\n${complaint}`, { scenario, started, written });
    if (missing) {
      const fix = "Install it in a system folder such as /usr/bin, or have the task's set-up provide it.";
      return fail("missing-program", `${named} needs ${missing}, which the sandbox lacks. ${fix}`);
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
