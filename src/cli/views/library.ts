// What the views of many skills share.

import { groupBy } from "../../core/lists.ts";
import { figure, plural } from "../../core/text.ts";
import { type BothVerdicts, needOf, noEffectNote, withoutLine } from "../../score/need-words.ts";

const NAMES_SHOWN = 5;

/** A skill goes by its name, or by its id where names repeat. Commands take either. */
export function namer(skills: { id: string; name: string | null }[]): (id: string) => string {
  const byName = groupBy(skills, ({ name }) => name);
  const labels = new Map(skills.map(({ id, name }) => [id, name && byName.get(name)?.length === 1 ? name : id]));
  return (id) => labels.get(id) ?? id;
}

export function someNames(names: string[]): string {
  const more = names.length - NAMES_SHOWN;
  return more > 1
    ? `${names.slice(0, NAMES_SHOWN).join(", ")} and ${more.toLocaleString("en-US")} more`
    : names.join(", ");
}

/** One line for each message, after the skills that have it. */
export function byMessage(notes: { name: string; message: string }[]): string[] {
  return [...groupBy(notes, ({ message }) => message)].map(
    ([message, own]) => `${someNames([...new Set(own.map(({ name }) => name))])}: ${message}`,
  );
}

/** The note comes first, so that the figures of a right-aligned column stay in line. */
export function scoreCell(score: number | null, result: BothVerdicts | null): string {
  const note = score === null ? null : noEffectNote(result);
  return (note ? `(${note.label}) ` : "") + figure(score);
}

/** As in "181 skills: 90 better, 60 with no effect, 31 inconclusive." */
export function needTotals(results: (BothVerdicts | null)[], subject = plural(results.length, "skill")): string {
  const needs = groupBy(results, needOf);
  const kinds = [
    ["needed", "better"],
    ["no-effect", "with no effect"],
    ["harmful", "worse"],
    ["unsettled", "inconclusive"],
    [null, "with no uplift measured"],
  ] as const;
  const parts = kinds.flatMap(([need, words]) => (needs.has(need) ? `${needs.get(need)?.length} ${words}` : []));
  return results.some(needOf) ? `${subject}: ${parts.join(", ")}.` : `${subject}.`;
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

/** The skills to consider retiring. */
export function withoutLines(skills: { name: string; result: BothVerdicts | null; doubts: string[] }[]): string[] {
  return (["no-effect", "harmful"] as const).flatMap((need) => {
    const own = skills.filter(({ result }) => needOf(result) === need);
    const names = someNames(own.map(({ name }) => name));
    return own.length > 0 ? `${withoutLine(need, own.length)}: ${names}.${doubtsNote(own)}` : [];
  });
}

/** The `--verdict` that lists those skills. */
export const TO_RETIRE = "--verdict same,worse,hurts";
