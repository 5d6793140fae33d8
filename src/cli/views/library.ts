// What the views of many skills share.

import { groupBy } from "../../core/lists.ts";
import { figure, plural } from "../../core/text.ts";
import { doubtsNote, someNames } from "../../score/name-words.ts";
import { type BothVerdicts, needOf, noEffectNote, withoutLine } from "../../score/need-words.ts";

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
