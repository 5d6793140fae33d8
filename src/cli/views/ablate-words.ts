// An ablation in words, for the terminal and the page alike.

import type { Interval } from "../../core/measurement.ts";
import { describeProfile } from "../../core/profile.ts";
import { excerpt, figure, plural } from "../../core/text.ts";
import type { AblationReport, SectionRow } from "../../experiments/ablation/report.ts";

const NAMED = 6;

export function setupLine({ profile, tasks, runs }: AblationReport): string {
  return `${plural(tasks, "task")} × ${plural(runs, "run")} on ${describeProfile({ ...profile, grader: undefined })}.`;
}

export function labelOf({ members, kind }: SectionRow): string {
  const [first = "", last = ""] = [members[0], members.at(-1)].map((name) => excerpt(name ?? "", 28));
  if (members.length === 1) return excerpt(members.join(), 56);
  return members.length === 2 ? `${first} + ${last}` : `${first} … ${last} (${plural(members.length, kind)})`;
}

export function pointsOf({ points, interval }: { points: number | null; interval: Interval | null }): string {
  const signed = `${points !== null && points > 0 ? "+" : ""}${figure(points)}`;
  return interval ? `${signed} (${interval.map(figure).join(" to ")})` : signed;
}

/** The criterion that a needed or harmful part moves on most tasks. */
export function effectOf({ verdict, criteria }: SectionRow): string | undefined {
  if (verdict !== "needed" && verdict !== "harmful") return undefined;
  const rows = criteria?.filter(({ effect }) => effect === (verdict === "needed" ? "gained" : "lost")) ?? [];
  const tasksOf = (text: string): number => new Set(rows.filter((it) => it.text === text).map((it) => it.task)).size;
  const [most, ...others] = [...new Set(rows.map(({ text }) => text))].sort((a, b) => tasksOf(b) - tasksOf(a));
  if (most === undefined) return undefined;
  const more = others.length > 0 ? `, and ${plural(others.length, "more criterion", "more criteria")}` : "";
  return `${verdict === "needed" ? "gains" : "loses"} “${excerpt(most, 60)}” on ${plural(tasksOf(most), "task")}${more}`;
}

function listed(names: string[]): string {
  const shown = names.slice(0, NAMED).map((name) => `“${excerpt(name, 56)}”`);
  return `${shown.join(", ")}${names.length > NAMED ? ` and ${names.length - NAMED} more` : ""}`;
}

/** What the verdicts do not cover. */
export function scopeLines({ sections, tasks, untested_tokens: untested }: AblationReport): string[] {
  const byParagraph = sections.some(({ kind }) => kind === "paragraph");
  const these = tasks === 1 ? "this task" : `these ${tasks} tasks`;
  return [
    ...(byParagraph ? ["No heading level repeats, so the body is split by paragraph."] : []),
    ...(untested > 0 ? [`Not tested: ${plural(untested, "token")} of the body, which every arm holds.`] : []),
    ...(sections.some(({ verdict }) => verdict === "spare")
      ? [`"Spare" holds on ${these} only: a part that no task calls for is spare too.`]
      : []),
  ];
}

/** The cut, or why there is none, and what was left out of it. */
export function cutLines({ trimmed, kept, unmeasured, context_tokens: before }: AblationReport): string[] {
  const reasons = [...new Set(kept.map(({ message }) => message))].map((reason) => {
    const names = kept.filter(({ message }) => message === reason).map(({ heading }) => heading);
    return `Kept ${listed(names)}: ${reason}`;
  });
  if (!trimmed) return [`No cut: ${unmeasured.trimmed?.message}`, ...reasons];
  const { removed, verdict, tokens_saved: saved, context_tokens: after } = trimmed;
  const share = after === before ? "" : `, and the body is ${Math.round(100 * (1 - after / before))}% shorter`;
  return [
    `The cut: ${listed(removed)}.`,
    `On fresh runs the cut skill is ${verdict === "same" ? "the same" : verdict}: ${pointsOf(trimmed)} points. It saves ${plural(saved, "token")}${share}.`,
    ...reasons,
  ];
}
