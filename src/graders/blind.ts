import { posix } from "node:path";
import type { FileEvidence, TranscriptEntry } from "../core/measurement.ts";
import { getOrCreate } from "../core/memo.ts";
import type { Image } from "../core/model.ts";
import type { Task } from "../core/skill.ts";
import { compareText, escaped, excerpt, mentions } from "../core/text.ts";
import type { TrialRecord } from "../core/trial.ts";
import { fileEvidence, firstOf } from "./record.ts";

export const MAX_FILE_CHARACTERS = 24_000;
export const MAX_ANSWER_CHARACTERS = 100_000;
export const MAX_INPUT_CHARACTERS = 8_000;
/** For all of a task's inputs. Those that fit in it together are all shown. */
export const MAX_INPUTS_CHARACTERS = 40_000;
const MAX_LISTED_FILES = 200;

const LEAD_IN = String.raw`(?:(?:using|following|applying|per|as per|according to|based on|thanks to|with|via|from)[ \t]+)?`;
const ARTICLE = String.raw`(?:(?:the|my|this|your)[ \t]+)?`;
/** "As the skill instructs", "the skill's guidelines", "per this skill". */
const UNNAMED = String.raw`(?:as[ \t]+)?(?:the|this)[ \t]+skill(?:['’]s\b|[ \t]+(?:instructs|says|suggests|recommends|requires|specifies|instructions|guidelines|guidance)\b)|(?:using|following|applying|per|according to|based on)[ \t]+(?:the|this)[ \t]+skill(?=[,.:])`;
const MARK = "[\"'`*“”‘’]{0,3}";

/** Removes what names a skill as a skill. The bare name stays, since it may be an ordinary word. */
export function blind(text: string, names: string[], prompt: string): string {
  if (!/\bskill\b|技能/i.test(text)) return text;
  const name = `(?:${names.map((item) => escaped(item).replaceAll("-", "[- ]")).join("|")})`;
  const phrases = [
    String.raw`${MARK}[\w./~-]{0,200}${name}/SKILL\.md${MARK}`,
    String.raw`${MARK}/?${name}${MARK}[ \t]+(?:agent[ \t]+)?skill\b(?:['’]s)?${MARK}`,
    String.raw`skill(?::[ \t]*|[ \t]+(?:called|named)[ \t]+|[ \t]+(?=["'\x60*“‘]))${MARK}${name}(?![\w-])${MARK}`,
    String.raw`${MARK}${name}${MARK}[ \t]*技能`,
    String.raw`the[ \t]+skill[ \t]+${name}(?![\w-])`,
    // A task about skills, of either kind, may need these words in its answer.
    ...(/skill/i.test(prompt) ? [] : [UNNAMED]),
    ...(/SKILL\.md/i.test(prompt) ? [] : [String.raw`${MARK}SKILL\.md${MARK}`]),
  ];
  return text.replace(
    new RegExp(String.raw`(?<![\w-])${LEAD_IN}${ARTICLE}(?:${phrases.join("|")})[,:]?[ \t]*`, "gi"),
    "",
  );
}

function fileBlock(file: FileEvidence, limit: number): string {
  const { path, size_bytes: size, type } = file;
  const text = file.text ?? file.extracted;
  if (text === undefined) return `[File ${path}: ${type}, ${size} bytes]`;
  const heading = type === undefined ? path : `${path}: ${type}, ${size} bytes. Its text, without layout:`;
  return `[File ${heading}]\n${firstOf(text, limit)}`;
}

/** As many blocks as fit in `room`, in their order, and then the paths of the files left out. */
function fitted(files: FileEvidence[], limit: number, room: number, unwanted: FileEvidence[] = []): string[] {
  let left = room;
  const [blocks, rest]: [string[], FileEvidence[]] = [[], []];
  for (const file of files) {
    const block = fileBlock(file, limit);
    if (block.length > left) rest.push(file);
    else {
      blocks.push(block);
      left -= block.length;
    }
  }
  const unshown = [...rest, ...unwanted].map(({ path }) => path);
  return [...blocks, ...pathList("[Files not shown]", unshown)];
}

function pathList(heading: string, paths: string[]): string[] {
  const lines = paths.slice(0, MAX_LISTED_FILES).map((path) => excerpt(path, 120));
  const more = paths.length > lines.length ? [`and ${paths.length - lines.length} more`] : [];
  return paths.length === 0 ? [] : [[heading, ...lines, ...more].join("\n")];
}

/** An answer as the judge reads it: any conversation, the final text, and the files written and deleted. */
export function answerForJudge(trial: TrialRecord, names: string[], prompt: string): string {
  const { text, files, deleted = [] } = trial;
  const start = [...conversationOf(trial), firstOf(text.trim(), MAX_ANSWER_CHARACTERS)].join("\n\n");
  const blocks = fitted(files, MAX_FILE_CHARACTERS, MAX_ANSWER_CHARACTERS - start.length);
  return blind([start, ...blocks, ...pathList("[Files deleted]", deleted)].join("\n\n"), names, prompt).trim();
}

/** What the user and the assistant said to each other before the final text. */
function conversationOf({ transcript = [] }: TrialRecord): string[] {
  const said = transcript
    .slice(0, transcript.findLastIndex(({ role }) => role === "user") + 1)
    .filter(({ role, tool }, at, all) => role === "user" || (tool === undefined && all[at + 1]?.role === "user"))
    .map(
      ({ role, text }) => `[${role === "user" ? "User" : "Assistant"}]\n${firstOf(text.trim(), MAX_INPUT_CHARACTERS)}`,
    );
  return said.length === 0 ? [] : [firstOf(said.join("\n\n"), MAX_INPUTS_CHARACTERS), "[Assistant's last message]"];
}

/** An answer's images, to follow a judge's prompt. */
export function imagesForJudge({ images = [] }: TrialRecord, whose: string): Image[] {
  return images.map((image) => ({ ...image, label: `The file ${excerpt(image.label, 120)} of ${whose}:` }));
}

export function isReadWhole({ text, files }: Pick<TrialRecord, "text" | "files">): boolean {
  const size = files.reduce((sum, file) => sum + fileBlock(file, Number.POSITIVE_INFINITY).length, text.trim().length);
  return (
    size <= MAX_ANSWER_CHARACTERS &&
    files.every((file) => (file.text ?? file.extracted ?? "").length <= MAX_FILE_CHARACTERS)
  );
}

const inputs = new WeakMap<Task, Promise<FileEvidence[]>>();

/**
 * The task with its input files, without which the judge could not tell a right answer from a wrong one. Of more than
 * fit, it gets those that the task names, then those that an arm changed or opened, and a list of the rest.
 */
export async function taskForJudge(task: Task, trials: TrialRecord[]): Promise<string> {
  const given = await getOrCreate(inputs, task, () => Promise.all(task.files.map(fileEvidence)));
  // Sorted, so that their order does not say which arm opened them.
  const prepared = trials.flatMap((trial) => trial.prepared ?? []).sort((a, b) => compareText(a.path, b.path));
  const files = prepared.length > 0 ? [...new Map([...given, ...prepared].map((it) => [it.path, it])).values()] : given;
  const all = files.map((file) => fileBlock(file, MAX_INPUT_CHARACTERS));
  if (all.reduce((sum, { length }) => sum + length, 0) <= MAX_INPUTS_CHARACTERS)
    return [task.prompt, ...all].join("\n\n");
  const wording = [task.prompt, ...task.criteria].join("\n");
  const changed = new Set(
    trials.flatMap(({ files: written, deleted = [] }) => [...written.map(({ path }) => path), ...deleted]),
  );
  const calls = trials.flatMap((trial) => toolCallsOf(trial).map(({ text }) => text)).join("\n");
  const wanted = new Set([
    ...files.filter(({ path }) => mentions(wording, path)),
    ...files.filter(({ path }) => mentions(wording, posix.basename(path))),
    ...files.filter(({ path }) => changed.has(path)),
    ...files.filter(({ path }) => mentions(calls, path)),
  ]);
  const blocks = fitted(
    [...wanted],
    MAX_INPUT_CHARACTERS,
    MAX_INPUTS_CHARACTERS,
    files.filter((file) => !wanted.has(file)),
  );
  return [task.prompt, ...blocks].join("\n\n");
}

export function toolCallsOf({ transcript = [] }: Pick<TrialRecord, "transcript">): TranscriptEntry[] {
  return transcript.filter(({ role, tool }) => role === "assistant" && tool);
}

/** Writes a prompt's sections. Only its own tags are escaped, so that code and markup reach the judge as written. */
export function tagged(tags: string): (tag: string, text: string) => string {
  const opening = new RegExp(String.raw`<(?=[\s/]{0,20}(?:${tags})\b)`, "gi");
  return (tag, text) => `<${tag}>\n${text.replace(opening, "&lt;")}\n</${tag}>`;
}
