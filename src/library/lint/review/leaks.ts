import { getOrCreate, once } from "../../../core/memo.ts";
import type { AgentSkill, Task } from "../../../core/skill.ts";
import { countShared, fold, passagesOf, phraseOf, proseOf, wordCount } from "./text.ts";

const SKILL_WORD = /\bskills?\b|技能|スキル|스킬/;
const THE_SKILL =
  /\bskill\.md\b|\b(?:the|this) skill\b(?![ -](?:level|set|gap|tree|of)\b)|(?:该|此|本|按照?|根据|遵循) ?(?:技能|skill)|技能(?:中|里)的|(?:この|本)スキル|스킬의/;
/** A file that only the skill could have told of: one of its own, or a Markdown file with a coined name. */
const PRIVATE_FILE = /\b(?:references|scripts|assets)\/[\w./-]{1,80}\w|\b\w{1,40}(?:-\w{1,40}){1,5}\.md\b/g;
const NAMED_METHOD = /\b(?:appl(?:y|ies)|follows?|uses?) (?:the )?([^,.;()]{2,60}? (?:framework|formula|template))\b/g;
const SET_WORDS =
  /(?:\b(?:exact|verbatim|phrase|(?:ends?|starts?|begins?) with)|原文|字样)[^"“「]{0,30}["“「]([^"”」]{4,200})["”」]/g;
/** Methods that are public knowledge, though a skill has a heading for them. */
const PUBLIC_METHOD = /\b(?:net|entity|target|test|testing|web|aida|pas|star|rice|ice|swot|smart|jtbd) \w+$/;

/** A file or prompt that shares this many passages with a body has copied about three paragraphs of it. */
const COPIED_PASSAGES = 100;
/** A text shorter than this can hold too much only of a body that is short itself. */
const COPIED_CHARACTERS = 400;
/** Of each input file, so that a large one cannot stall the review. */
const CHARACTERS_COMPARED = 400_000;

/** Whether the text points to a skill as a skill, rather than using its name as an ordinary word. */
export function invokes(text: string, name: string): boolean {
  const folded = fold(text).trim();
  if (/^[/$]/.test(folded) && `${folded} `.startsWith(`${fold(name)} `, 1)) return true;
  if (!SKILL_WORD.test(folded)) return false;
  const [phrase, named] = [phraseOf(text), phraseOf(name)];
  return ["skill ", "技 能 ", "ス キ ル ", "스 킬 "].some((word) => phrase.includes(named + word));
}

/** A test for a criterion that an answer could meet only by having read the skill. */
export function insiderTest(
  skill: AgentSkill,
  neighbours: () => AgentSkill[],
): (criterion: string, task: Task) => boolean {
  // Most suites never need the skill's body, which is the costly text to prepare.
  const body = once(() => fold(skill.body));
  const bodyPhrase = once(() => phraseOf(skill.body));
  const headings = once(() => phraseOf(skill.body.match(/^#.*/gm)?.join(" ") ?? ""));
  const aboutSkills = SKILL_WORD.test(fold(skill.name));
  return (criterion, task) => {
    const text = fold(criterion);
    const pointsAtSkill =
      SKILL_WORD.test(text) &&
      !aboutSkills &&
      !SKILL_WORD.test(fold(task.prompt)) &&
      (THE_SKILL.test(text) || [skill, ...neighbours()].some(({ name }) => invokes(text, name)));
    const captures = (pattern: RegExp): string[] =>
      text.search(pattern) < 0 ? [] : [...text.matchAll(pattern)].map((match) => match[1] ?? match[0]);
    const secrets = [
      ...captures(PRIVATE_FILE).filter((path) => body().includes(path)),
      ...captures(NAMED_METHOD).filter(
        (method) => !PUBLIC_METHOD.test(method) && headings().includes(phraseOf(method)),
      ),
      ...captures(SET_WORDS).filter((words) => wordCount(words) >= 3 && bodyPhrase().includes(phraseOf(words))),
    ];
    return pointsAtSkill || secrets.some((secret) => !isGiven(secret, task));
  };
}

function isGiven(secret: string, { prompt, files }: Task): boolean {
  const texts = [prompt, ...files.flatMap(({ path, content }) => [path, content])];
  return texts.some((text) => text.toLowerCase().includes(secret));
}

/** A test for a text that holds much of the skill's instructions. Example code is left out: fixtures share it fairly. */
export function copyTest(skill: AgentSkill): (text: string) => boolean {
  const prose = proseOf(skill.body);
  const shortest = Math.min(COPIED_CHARACTERS, prose.join("").length / 4);
  const passages = once(() => new Set(prose.flatMap((part) => [...passagesOf(part)])));
  const isCopy = (text: string): boolean => {
    if (text.length < shortest) return false;
    const enough = Math.max(4, Math.min(COPIED_PASSAGES, passages().size / 2));
    return countShared(passagesOf(text.slice(0, CHARACTERS_COMPARED)), passages()) >= enough;
  };
  // Hundreds of tasks may share one input.
  const known = new Map<string, boolean>();
  return (text) => getOrCreate(known, text, () => isCopy(text));
}
