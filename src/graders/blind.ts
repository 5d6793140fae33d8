import type { FileEvidence } from "../core/measurement.ts";
import type { Task } from "../core/skill.ts";
import type { TrialRecord } from "../core/trial.ts";
import { fileEvidence } from "./record.ts";

export const MAX_FILE_CHARACTERS = 24_000;
const MAX_INPUT_CHARACTERS = 8_000;

const LEAD_IN = String.raw`(?:(?:using|following|applying|per|as per|according to|based on|thanks to|with|via|from)[ \t]+)?`;
const ARTICLE = String.raw`(?:(?:the|my|this|your)[ \t]+)?`;
/** "As the skill instructs", "the skill's guidelines", "per this skill". */
const UNNAMED = String.raw`(?:as[ \t]+)?(?:the|this)[ \t]+skill(?:['’]s\b|[ \t]+(?:instructs|says|suggests|recommends|requires|specifies|instructions|guidelines|guidance)\b)|(?:using|following|applying|per|according to|based on)[ \t]+(?:the|this)[ \t]+skill(?=[,.:])`;
const MARK = "[\"'`*“”‘’]{0,3}";

/** Removes what names a skill as a skill. The bare name stays, since it may be an ordinary word. */
export function blind(text: string, names: string[], prompt: string): string {
  if (!/\bskill\b|技能/i.test(text)) return text;
  const name = `(?:${names.map((item) => item.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replaceAll("-", "[- ]")).join("|")})`;
  const mentions = [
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
    new RegExp(String.raw`(?<![\w-])${LEAD_IN}${ARTICLE}(?:${mentions.join("|")})[,:]?[ \t]*`, "gi"),
    "",
  );
}

function fileBlock(file: FileEvidence, limit: number): string {
  const { path, size_bytes: size, type } = file;
  const text = file.text ?? file.extracted;
  if (text === undefined) return `[File ${path}: ${type}, ${size} bytes]`;
  const rest = text.length > limit ? `\n[${text.length - limit} more characters]` : "";
  const heading = type === undefined ? path : `${path}: ${type}, ${size} bytes. Its text, without layout:`;
  return `[File ${heading}]\n${text.slice(0, limit)}${rest}`;
}

/** An answer as the judge reads it: the final text and the files written. */
export function answerForJudge({ text, files }: TrialRecord, names: string[], prompt: string): string {
  const blocks = files.map((file) => fileBlock(file, MAX_FILE_CHARACTERS));
  return blind([text.trim(), ...blocks].join("\n\n"), names, prompt).trim();
}

/** The task with its input files, without which the judge could not tell a right answer from a wrong one. */
export async function taskForJudge({ prompt, files }: Task): Promise<string> {
  const readable = await Promise.all(files.map(fileEvidence));
  return [prompt, ...readable.map((file) => fileBlock(file, MAX_INPUT_CHARACTERS))].join("\n\n");
}
