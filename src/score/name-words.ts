import { formatCount } from "../core/text.ts";
// Naming skills in a sentence, for the terminal and the page alike.

import { groupBy } from "../core/lists.ts";

const NAMES_SHOWN = 5;

/** A skill goes by its name, or by its id where names repeat. Commands take either. */
export function namer(skills: { id: string; name: string | null }[]): (id: string) => string {
  const byName = groupBy(skills, ({ name }) => name);
  const labels = new Map(skills.map(({ id, name }) => [id, name && byName.get(name)?.length === 1 ? name : id]));
  return (id) => labels.get(id) ?? id;
}

export function someNames(names: string[]): string {
  const more = names.length - NAMES_SHOWN;
  return more > 1 ? `${names.slice(0, NAMES_SHOWN).join(", ")} and ${formatCount(more)} more` : names.join(", ");
}

/** For a line that names skills on the strength of their results: which of those are qualified, and by what. */
export function doubtsNote(skills: { name: string; doubts: string[] }[]): string {
  const doubted = skills.filter(({ doubts }) => doubts.length > 0);
  const kinds = [...new Set(doubted.flatMap(({ doubts }) => doubts))].join(", ");
  const whose = doubted.length === skills.length ? "" : ` for ${someNames(doubted.map(({ name }) => name))}`;
  return doubted.length > 0 ? ` Read with care${whose}: ${kinds}.` : "";
}

export function doubtsOf(caveats: { code: string }[], partial: boolean | undefined): string[] {
  return [...caveats.map(({ code }) => code), ...(partial ? ["partial"] : [])];
}
