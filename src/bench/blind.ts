import type { AnswerEvidence } from "../core/measurement.ts";
import type { Task } from "../core/skill.ts";

const MAX_FILE_CHARACTERS = 24_000;
const MAX_INPUT_CHARACTERS = 8_000;

const LEAD_IN = String.raw`(?:(?:using|following|applying|per|as per|according to|based on|thanks to|with|via|from)[ \t]+)?`;
const ARTICLE = String.raw`(?:(?:the|my|this|your)[ \t]+)?`;
const MARK = "[\"'`*“”‘’]{0,3}";

/** Removes what names a skill as a skill. The bare name stays, since it may be an ordinary word. */
export function blind(text: string, names: string[], prompt: string): string {
  if (!/skill|技能/i.test(text)) return text;
  const name = `(?:${names.map((item) => item.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replaceAll("-", "[- ]")).join("|")})`;
  const mentions = [
    String.raw`${MARK}[\w./~-]{0,200}${name}/SKILL\.md${MARK}`,
    String.raw`${MARK}/?${name}${MARK}[ \t]+(?:agent[ \t]+)?skill\b(?:['’]s)?${MARK}`,
    String.raw`skill(?::[ \t]*|[ \t]+(?:called|named)[ \t]+|[ \t]+(?=["'\x60*“‘]))${MARK}${name}(?![\w-])${MARK}`,
    String.raw`${MARK}${name}${MARK}[ \t]*技能`,
    // A task about writing skills may need the file's name in its answer.
    ...(/SKILL\.md/i.test(prompt) ? [] : [String.raw`${MARK}SKILL\.md${MARK}`]),
  ];
  return text.replace(
    new RegExp(String.raw`(?<![\w-])${LEAD_IN}${ARTICLE}(?:${mentions.join("|")})[,:]?[ \t]*`, "gi"),
    "",
  );
}

function fileBlock(path: string, text: string | null, size: number, limit: number): string {
  if (text === null) return `[File ${path}: binary, ${size} bytes]`;
  const rest = text.length > limit ? `\n[${text.length - limit} more characters]` : "";
  return `[File ${path}]\n${text.slice(0, limit)}${rest}`;
}

/** An answer as the judge reads it: the final text and the files written. */
export function answerForJudge({ text, files }: AnswerEvidence, names: string[], prompt: string): string {
  const blocks = files.map((file) => fileBlock(file.path, file.text, file.size_bytes, MAX_FILE_CHARACTERS));
  return blind([text.trim(), ...blocks].join("\n\n"), names, prompt).trim();
}

/** The task with its input files, without which the judge could not tell a right answer from a wrong one. */
export function taskForJudge({ prompt, files }: Task): string {
  const blocks = files.map(({ path, content, encoding }) =>
    fileBlock(path, encoding === "utf8" ? content : null, Buffer.byteLength(content, encoding), MAX_INPUT_CHARACTERS),
  );
  return [prompt, ...blocks].join("\n\n");
}
