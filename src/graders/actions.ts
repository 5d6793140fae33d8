import { posix } from "node:path";
import type { TranscriptEntry } from "../core/measurement.ts";
import { excerpt, mentions } from "../core/text.ts";
import { commonToolName } from "../core/tool-names.ts";
import type { TrialRecord } from "../core/trial.ts";
import { blind, toolCallsOf } from "./blind.ts";

const MAX_CALL_CHARACTERS = 500;
const MAX_CALLS = 100;

/**
 * Whether a call names one of the skill's files, by its name alone or by a wildcard in its folder. Where one of the
 * task's own files could be meant as well, it takes the whole path.
 */
function namesFile({ text }: TranscriptEntry, path: string, others: string[] = []): boolean {
  const [name, folder] = [posix.basename(path), posix.dirname(path)];
  if (folder !== "." && text.includes(`${folder}/*`) && !others.some((it) => posix.dirname(it) === folder)) return true;
  if (!others.some((it) => posix.basename(it) === name)) return mentions(text, name);
  return mentions(text, others.some((it) => mentions(it, path)) ? `.skill/${path}` : path);
}

/**
 * A trial's tool calls, one a line. Those that load a skill or read its documents would give the arm away, and are left
 * out. Running one of its scripts is part of the work, and stays, without the folder that the skill was installed in.
 */
export function actionsForJudge(
  trial: TrialRecord,
  skillNames: string[],
  skillFiles: string[],
  inputs: string[] = [],
): string[] {
  const others = [...inputs, ...trial.files.map(({ path }) => path)];
  const documents = [...skillFiles, "SKILL.md"].filter((path) => !path.startsWith("scripts/"));
  const isOfSkill = (call: TranscriptEntry): boolean =>
    commonToolName(call.tool ?? "") === "activate_skill" ||
    (commonToolName(call.tool ?? "") !== "write_file" && documents.some((path) => namesFile(call, path, others)));
  const folders = ["\\.skill", ...skillNames.map((name) => `skills/${name.replace(/\W/g, "\\$&")}`)];
  const installed = new RegExp(String.raw`(?<![\w./~$-])[\w./~$-]{0,200}?(?:${folders.join("|")})/`, "g");
  const lines = toolCallsOf(trial)
    .filter((call) => !isOfSkill(call))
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
