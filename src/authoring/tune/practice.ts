import { sha256 } from "../../core/digest.ts";
import type { AgentSkill, TriggerPrompt } from "../../core/skill.ts";
import { compareText } from "../../core/text.ts";
import { phraseOf, wordCount } from "../../library/lint/review/text.ts";
import { nearestSkills } from "../../library/rivals.ts";
import type { Version } from "./scoring.ts";

/** The writer learns from `training`, and the winner is picked on `validation`. */
export interface Practice {
  training: TriggerPrompt[];
  validation: TriggerPrompt[];
  dropped: { prompt: string; reason: "in-suite" | "in-other-suite" | "repeat" | "contradiction" }[];
}

/** A shorter prompt may be an everyday phrase, so a text that merely contains it has not copied it. */
const QUOTABLE_WORDS = 3;
const BETWEEN_WORDS = String.raw`[^\p{L}\p{M}\p{N}]*`;
/** More than the guard's ten, because a new description brings other neighbours near. */
const POSSIBLE_NEIGHBOURS = 50;

function suitePrompts({ suite }: AgentSkill): string[] {
  return suite ? [...suite.prompts, ...suite.tasks].map(({ prompt }) => prompt) : [];
}

function neighbourPrompts({ library, skill }: Version): string[] {
  return nearestSkills(library, skill, POSSIBLE_NEIGHBOURS).flatMap(suitePrompts);
}

/** Whether a text is one of the prompts or quotes one, whatever its case, spacing and punctuation. */
function quoteTest(prompts: string[]): (text: string) => boolean {
  const whole = new Set(prompts.map(phraseOf));
  const quotable = [...whole].filter((phrase) => wordCount(phrase) >= QUOTABLE_WORDS);
  return (text) => {
    const phrase = phraseOf(text);
    return whole.has(phrase) || quotable.some((other) => phrase.includes(other));
  };
}

/** Cuts the prompts that the writer must not see out of a text: a body or a description may give one as an example. */
export function withholder(original: Version, { validation }: Practice): (text: string) => string {
  const prompts = [
    ...validation.map(({ prompt }) => prompt),
    ...suitePrompts(original.skill),
    ...neighbourPrompts(original),
  ];
  const phrases = prompts.map(phraseOf).filter((phrase) => wordCount(phrase) >= QUOTABLE_WORDS);
  phrases.sort((a, b) => b.length - a.length);
  const pattern = (phrase: string): RegExp => new RegExp(phrase.trim().replaceAll(" ", BETWEEN_WORDS), "giu");
  return (text) => {
    const whole = phraseOf(text);
    const quoted = phrases.filter((phrase) => whole.includes(phrase));
    return quoted.reduce((rest, phrase) => rest.normalize("NFKC").replace(pattern(phrase), "…"), text);
  };
}

/** Deals each side's prompts to the two sets in turn, in an order that depends on their text alone. */
export function splitPractice(offered: TriggerPrompt[], original: Version): Practice {
  const inSuite = quoteTest(suitePrompts(original.skill));
  const inOtherSuite = quoteTest(neighbourPrompts(original));
  const sides = new Set(offered.map(({ prompt, shouldTrigger }) => `${shouldTrigger}${phraseOf(prompt)}`));
  const seen = new Set<string>();
  const faultOf = ({ prompt, shouldTrigger }: TriggerPrompt): Practice["dropped"][number]["reason"] | undefined => {
    const phrase = phraseOf(prompt);
    if (inSuite(prompt)) return "in-suite";
    if (inOtherSuite(prompt)) return "in-other-suite";
    if (sides.has(`${!shouldTrigger}${phrase}`)) return "contradiction";
    if (seen.has(phrase)) return "repeat";
    seen.add(phrase);
    return undefined;
  };
  const practice: Practice = { training: [], validation: [], dropped: [] };
  const kept = offered.filter((item) => {
    const reason = faultOf(item);
    if (reason) practice.dropped.push({ prompt: item.prompt, reason });
    return !reason;
  });
  kept.sort((a, b) => compareText(sha256(a.prompt), sha256(b.prompt)));
  for (const side of [true, false]) {
    for (const [index, item] of kept.filter(({ shouldTrigger }) => shouldTrigger === side).entries())
      (index % 2 === 0 ? practice.validation : practice.training).push(item);
  }
  return practice;
}

/** The prompts on a set's smaller side. */
export function fewestOnASide(prompts: TriggerPrompt[]): number {
  const positives = prompts.filter(({ shouldTrigger }) => shouldTrigger).length;
  return Math.min(positives, prompts.length - positives);
}
