import { getOrCreate } from "../../core/memo.ts";
import type { AgentSkill, Check, SkillContent } from "../../core/skill.ts";
import { excerpt, plural } from "../../core/text.ts";
import { nameOf } from "../../library/discover/tree.ts";
import { phraseOf, tokensOf, wordCount } from "../../library/lint/review/text.ts";
import { armSkill } from "../staleness.ts";

interface KeyedTask {
  prompt: string;
  criteria: string[];
  /** Evidence has them only in words. */
  checks: (Check | string)[];
}

/** A file of the skill that gives tasks away. */
export interface AnswerKey {
  /** From the skill's folder. */
  path: string;
  line: number;
  message: string;
}

/** A prompt is in a file that has this share of its runs of this many words, so a small rewording does not hide it. */
const COPY = { words: 4, share: 0.7 };
/** A criterion this long counts anywhere in the file. A shorter one, or a checked value, counts only beside its prompt. */
const CRITERION_WORDS = 5;
const NEAR_WORDS = 100;
const ANSWER_LABEL =
  /^ (?:\S+ ){0,3}?(?:answer|response|reply|respond|output|solution|expected|assistant|答 案|回 答|输 出) /;

/** The files that the with-skill arm can read, and that hold a task's prompt with its answer or its criteria. */
export function findAnswerKeys(skill: AgentSkill, content: SkillContent, all: KeyedTask[]): AnswerKey[] {
  const tasks = all.filter(({ prompt }) => wordCount(prompt) >= COPY.words);
  if (tasks.length === 0) return [];
  const prompts = tasks.map(({ prompt }) => tokensOf(prompt));
  const vocabulary = new Set(prompts.flat());
  const wanted = prompts.map((words) => [...runsOf(words, vocabulary).keys()]);
  const readable = armSkill(skill, content).files.filter(({ encoding }) => encoding === "utf8");
  return [{ path: nameOf(skill.file), content: skill.text }, ...readable].flatMap(({ path, content: text }) => {
    const lines = text.split("\n").map((line) => tokensOf(unescaped(line)));
    const words = lines.flat();
    const runs = runsOf(words, vocabulary);
    let whole: string | undefined;
    const given = tasks.flatMap((task, index) => {
      const own = wanted[index] ?? [];
      const found = own.map((run) => runs.get(run)).filter((places) => places !== undefined);
      if (found.length < COPY.share * own.length) return [];
      whole ??= ` ${words.join(" ")} `;
      // The rarest run says best where the prompt is, and the last where it ends.
      const [places = []] = found.toSorted((a, b) => a.length - b.length);
      const size = prompts[index]?.length ?? 0;
      // A worked example may be worded as a task is, with other numbers.
      const numbers = prompts[index]?.filter((word) => /\d/.test(word)) ?? [];
      const ends = found.at(-1) ?? [];
      const phrase = (from: number, to: number): string => ` ${words.slice(Math.max(0, from), to).join(" ")} `;
      const at = places.slice(0, 20).find((place) => {
        const end = (ends.find((last) => last >= place && last - place <= size) ?? place) + COPY.words;
        return (
          holdsGrading(task, phrase(end - size - NEAR_WORDS, end + NEAR_WORDS), whole ?? "") ||
          (ANSWER_LABEL.test(phrase(end, end + 6)) &&
            numbers.every((number) => phrase(end - size - COPY.words, end).includes(` ${number} `)))
        );
      });
      return at === undefined ? [] : { task, at };
    });
    const [first] = given;
    if (!first) return [];
    const message = `${path} holds ${given.length} of the ${plural(all.length, "task")} with their answers or criteria, such as "${excerpt(first.task.prompt, 60)}".`;
    return { path, line: lineOf(lines, first.at), message };
  });
}

/** A suite that was copied as JSON has its line breaks, and perhaps its letters, escaped. */
function unescaped(line: string): string {
  return line.replace(/\\(?:u([\da-f]{4})|[nrt])/gi, (_, code?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : " ",
  );
}

/** Where each run of words from the vocabulary starts. */
function runsOf(words: string[], vocabulary: Set<string>): Map<string, number[]> {
  const runs = new Map<string, number[]>();
  let known = 0;
  for (const [index, word] of words.entries()) {
    known = vocabulary.has(word) ? known + 1 : 0;
    const start = index + 1 - COPY.words;
    if (known >= COPY.words) getOrCreate(runs, words.slice(start, index + 1).join(" "), () => []).push(start);
  }
  return runs;
}

function holdsGrading({ prompt, criteria, checks }: KeyedTask, near: string, whole: string): boolean {
  const values = checks.flatMap((check) => (typeof check !== "string" && check.type === "contains" ? check.value : []));
  const asked = phraseOf(prompt);
  const isIn = (text: string, place: string): boolean => {
    const phrase = phraseOf(text);
    return phrase.trim() !== "" && place.includes(phrase) && !asked.includes(phrase);
  };
  return (
    criteria.some((text) => isIn(text, wordCount(text) >= CRITERION_WORDS ? whole : near)) ||
    (values.length > 0 &&
      values.every((value) => isIn(value, near) || asked.includes(phraseOf(value))) &&
      values.some((value) => isIn(value, near)))
  );
}

function lineOf(lines: string[][], word: number): number {
  let seen = 0;
  return (
    1 +
    lines.findIndex(({ length }) => {
      seen += length;
      return seen > word;
    })
  );
}
