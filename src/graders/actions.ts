import { posix } from "node:path";
import type { TranscriptEntry } from "../core/measurement.ts";
import { excerpt } from "../core/text.ts";
import type { TrialRecord } from "../core/trial.ts";
import { blind, mentions, toolCallsOf } from "./blind.ts";

const MAX_CALL_CHARACTERS = 500;
const MAX_CALLS = 100;
const SKILL_TOOL = /^(activate_)?skill$/i;

/** Whether a call names a file, by its name alone or by a wildcard in its folder. */
export function namesFile({ text }: TranscriptEntry, path: string): boolean {
  return mentions(text, posix.basename(path)) || text.includes(`${posix.dirname(path)}/*`);
}

/**
 * A trial's tool calls, one a line. Those that load a skill or read its documents would give the arm away, and are left
 * out. Running one of its scripts is part of the work, and stays, without the folder that the skill was installed in.
 */
export function actionsForJudge(trial: TrialRecord, skillNames: string[], skillFiles: string[]): string[] {
  const written = new Set(trial.files.map(({ path }) => posix.basename(path)));
  const documents = [...skillFiles, "SKILL.md"].filter(
    (path) => !path.startsWith("scripts/") && !written.has(posix.basename(path)),
  );
  const folders = ["\\.skill", ...skillNames.map((name) => `skills/${name.replace(/\W/g, "\\$&")}`)];
  const installed = new RegExp(String.raw`(?<![\w./~$-])[\w./~$-]{0,200}?(?:${folders.join("|")})/`, "g");
  const lines = toolCallsOf(trial)
    .filter((call) => !SKILL_TOOL.test(call.tool ?? "") && !documents.some((path) => namesFile(call, path)))
    .map(({ tool, text }) =>
      excerpt(`${tool} ${blind(text.replace(installed, ""), skillNames, "")}`, MAX_CALL_CHARACTERS),
    );
  return lines.length > MAX_CALLS ? [...lines.slice(0, MAX_CALLS), `[${lines.length - MAX_CALLS} more calls]`] : lines;
}

/** Scripts and assets are run or copied, not read. */
export function unopenedFiles(skillFiles: string[], trials: TrialRecord[]): string[] | undefined {
  if (trials.some(({ transcript }) => !transcript)) return undefined;
  const calls = trials.flatMap(toolCallsOf);
  return skillFiles.filter(
    (path) => !/^(scripts|assets)\/|^\./.test(path) && !calls.some((call) => namesFile(call, path)),
  );
}
