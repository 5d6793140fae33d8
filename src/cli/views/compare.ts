// `catalog --compare`: each skill's results on two models, and what changed.

import { rankingFor } from "../../catalog/query.ts";
import type { Catalog, CatalogRow } from "../../catalog/schema.ts";
import { describeProfile } from "../../core/profile.ts";
import { DASH, figure } from "../../core/text.ts";
import { BY_CHANCE, comparisonTotals, confounds, hasFigure } from "../../score/comparison-words.ts";
import { doubtsNote, doubtsOf, namer, someNames } from "../../score/name-words.ts";
import { CHANGES, type Change, changesBetween } from "../../score/need-words.ts";
import type { TableColumn } from "../table.ts";
import { right } from "../table.ts";
import { caveatNotes } from "./caveats.ts";
import { TO_RETIRE } from "./library.ts";

const KINDS = Object.keys(CHANGES) as Change[];

interface Pair {
  name: string;
  from: CatalogRow | undefined;
  to: CatalogRow;
  changes: Change[];
}

/** As in "better, +45 (37 → 82)". The first verdict is added where it is decisive. */
function resultCell(row: CatalogRow | undefined): string {
  const { verdict, on_suite: suite, stale = [] } = row?.measurement ?? {};
  if (!verdict) return stale.includes("uplift") ? "stale" : DASH;
  if (!suite) return verdict;
  const { points, baseline, with_skill: withSkill } = suite;
  const scores = baseline === null || withSkill === null ? "" : ` (${Math.round(baseline)} → ${Math.round(withSkill)})`;
  const verdicts = verdict === "inconclusive" ? suite.verdict : `${verdict}, ${suite.verdict}`;
  return `${verdicts} ${points > 0 ? "+" : ""}${Math.round(points)}${scores}`;
}

function doubtsIn({ from, to }: Pair): string[] {
  return [...new Set([from, to].flatMap((row) => doubtsOf(row?.caveats ?? [], row?.measurement?.partial)))];
}

function rowOf(pair: Pair): string[] {
  const { name, from, to, changes } = pair;
  const sides = [from, to];
  const notes = [
    ...(to.measurement?.on_suite?.baseline === 100 ? ["the new model scores 100 without it"] : []),
    ...(hasFigure(from) === hasFigure(to) ? [] : [`not measured on the ${hasFigure(to) ? "old" : "new"} model`]),
    ...doubtsIn(pair),
  ];
  return [
    name,
    ...sides.map(resultCell),
    ...sides.map((row) => figure(row?.metrics.trigger_accuracy)),
    changes.map((change) => CHANGES[change]).join(", "),
    notes.join(", "),
  ];
}

/** The table, with what changed first; the notes under it; and the totals. */
export function comparisonOf(
  catalog: Catalog,
  model: string,
): { columns: TableColumn[]; rows: string[][]; notes: string[]; totals: string[] } {
  const [old, now, nameOf] = [rankingFor(catalog, model), catalog.profile, namer(catalog.skills)];
  const before = new Map(old.skills.map((row) => [row.id, row]));
  const order = ({ changes: [first] }: Pair): number => (first ? KINDS.indexOf(first) : KINDS.length);
  const pairs = catalog.skills
    .map((to) => ({ name: nameOf(to.id), from: before.get(to.id), to, changes: changesBetween(before.get(to.id), to) }))
    .filter(({ from, to }) => hasFigure(from) || hasFigure(to))
    .sort((a, b) => order(a) - order(b));
  const both = pairs.filter(({ from, to }) => hasFigure(from) && hasFigure(to));
  const { found, limits } = comparisonTotals(pairs);
  const counts = [
    found,
    pairs.length > both.length && `${pairs.length - both.length} measured on one only.`,
    catalog.count > pairs.length && `${catalog.count - pairs.length} on neither.`,
  ];
  const lines = KINDS.flatMap((kind) => {
    const own = both.filter(({ changes }) => changes.includes(kind));
    const doubts = doubtsNote(own.map((pair) => ({ name: pair.name, doubts: doubtsIn(pair) })));
    return own.length > 0 ? `${own.length} ${CHANGES[kind]}: ${someNames(own.map(({ name }) => name))}.${doubts}` : [];
  });
  const retires = both.some(({ changes }) => changes.includes("no-longer-needed") || changes.includes("newly-harmful"));
  return {
    columns: [
      { title: "Skill" },
      { title: "Old" },
      { title: "New" },
      right("Old F1"),
      right("New F1"),
      { title: "Change" },
      { title: "Notes" },
    ],
    rows: pairs.map(rowOf),
    notes: [
      `Old: ${describeProfile(old)}. New: ${now && describeProfile(now)}.`,
      ...confounds(old, now),
      "Each result is the verdict on the skill's own tasks, its points over no skill, and any scores (without → with it).",
      BY_CHANCE,
      ...caveatNotes(pairs.flatMap(({ from, to }) => (from ? [from, to] : [to]))),
    ],
    totals: [
      counts.filter(Boolean).join(" "),
      ...lines,
      ...limits,
      ...(retires ? [`Next: ${TO_RETIRE} in place of --compare lists those to consider retiring.`] : []),
    ],
  };
}
