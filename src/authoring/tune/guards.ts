import type { PromptEvidence, Reason } from "../../core/measurement.ts";
import { type Outcome, succeed } from "../../core/outcome.ts";
import type { AgentSkill, TriggerPrompt } from "../../core/skill.ts";
import { codePoints, excerpt, plural } from "../../core/text.ts";
import { findHiddenUnicode, findSecrets } from "../../library/lint/text.ts";
import { listed, rivalsOf } from "../../library/listing.ts";
import { MAX_DESCRIPTION } from "../../library/parse/skill-file.ts";
import { nearDuplicateOf, nearestSkills } from "../../library/rivals.ts";
import { promptFired } from "../../score/votes.ts";
import { runPrompts, type Tester, type Version } from "./scoring.ts";
import { isEcho } from "./writer.ts";

export function neighboursOf({ library, skill }: Version): AgentSkill[] {
  return nearestSkills(library, skill);
}

/** The prompts that are a skill's to lose. */
export function ownPrompts({ suite }: AgentSkill): TriggerPrompt[] {
  return suite?.prompts.filter(({ shouldTrigger }) => shouldTrigger) ?? [];
}

/** Why a candidate could not be used, however well it triggered. */
export function flawIn({ library, skill }: Version, original: Version): Reason | null {
  const { description } = skill;
  const length = codePoints(description);
  if (length > MAX_DESCRIPTION) {
    const message = `It has ${plural(length, "character")}; the specification allows 1,024.`;
    return { code: "description-too-long", message };
  }
  if (isEcho(description, original.skill.description))
    return { code: "echo", message: "It copies the request that the writer was given." };
  const found: Reason[] = [];
  for (const lint of [findHiddenUnicode, findSecrets]) {
    lint(description, (code, _line, message) => found.push({ code, message: message.replace("The file", "It") }));
  }
  const tag = description.match(/<\/?[A-Za-z][^<>]{0,80}>/g)?.find((text) => !original.skill.listing.includes(text));
  if (tag) found.push({ code: "description-markup", message: `It holds ${tag}, which an agent may read as markup.` });
  const twin = nearDuplicateOf(library, skill);
  if (twin && twin.id !== nearDuplicateOf(original.library, original.skill)?.id) {
    found.push({ code: "description-duplicate", message: `An agent could not tell it from that of ${twin.id}.` });
  }
  return found[0] ?? null;
}

/** The first neighbour that would lose prompts to this edit, among those nearest to either description. */
export async function findLoss(tester: Tester, original: Version, edited: Version): Promise<Outcome<Reason | null>> {
  for (const neighbour of new Set([...neighboursOf(edited), ...neighboursOf(original)])) {
    const lost = await lostPrompts(tester, neighbour, original, edited.skill);
    if (!lost.ok) return lost;
    const [first] = lost.value;
    if (!first) continue;
    const count = plural(lost.value.length, "of its prompts", "of its prompts");
    const message = `${neighbour.id} loses ${count}, such as "${excerpt(first.prompt, 60)}".`;
    return succeed({ code: "neighbour-loses", message });
  }
  return succeed(null);
}

async function lostPrompts(
  tester: Tester,
  neighbour: AgentSkill,
  original: Version,
  edited: AgentSkill,
): Promise<Outcome<PromptEvidence[]>> {
  const others = rivalsOf(original.library, neighbour).filter(({ name }) => name !== edited.name);
  const fired = ({ runs }: PromptEvidence): boolean => promptFired(runs, tester.runs) === true;
  const asPrompts = (items: PromptEvidence[]): TriggerPrompt[] =>
    ownPrompts(neighbour).filter(({ prompt }) => items.some((item) => item.prompt === prompt));

  // Only a prompt that misses beside the candidate needs running beside the original.
  const losses = async (using: Tester, prompts: TriggerPrompt[]): Promise<Outcome<PromptEvidence[]>> => {
    const after = await runPrompts(using, prompts, neighbour, [...others, listed(edited)]);
    if (!after.ok) return after;
    const missed = after.value.filter((item) => !fired(item));
    const before = await runPrompts(using, asPrompts(missed), neighbour, [...others, listed(original.skill)]);
    if (!before.ok) return before;
    return succeed(missed.filter(({ prompt }) => before.value.some((item) => item.prompt === prompt && fired(item))));
  };

  const lost = await losses(tester, ownPrompts(neighbour));
  if (!lost.ok || lost.value.some(({ runs }) => runs.some((run) => run?.rivals.includes(edited.name)))) return lost;
  // Among many prompts, some flip by chance. A loss that did not go to this skill counts only if it happens again.
  return losses({ ...tester, runOffset: tester.runs }, asPrompts(lost.value));
}
