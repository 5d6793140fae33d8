import { hasVerdict, needOf } from "../../src/score/need-words.ts";
import type { Ranking, Row } from "../rankings.ts";

interface Column {
  title: string;
  /** Under the title. */
  unit?: string;
  value(row: Row): number | string | null;
  /** The first click sorts upwards, since less or earlier is what people look for. */
  ascending?: true;
}

const TIER_ORDER = { core: 3, verified: 2, community: 1 };

export const COLUMNS = {
  name: { title: "Skill", value: ({ name }) => name.toLowerCase(), ascending: true },
  tier: { title: "Tier", value: ({ entry }) => entry.tier && TIER_ORDER[entry.tier] },
  score: { title: "Skill Score", unit: "95% interval", value: ({ metrics }) => metrics.skill_score },
  uplift: { title: "Uplift", unit: "50 = no effect", value: ({ metrics }) => metrics.quality_uplift },
  trigger: { title: "Trigger", unit: "accuracy, F1", value: ({ metrics }) => metrics.trigger_accuracy },
  context: { title: "Context", unit: "tokens", value: ({ entry }) => entry.context_tokens, ascending: true },
  efficiency: { title: "Efficiency", unit: "of 100", value: ({ metrics }) => metrics.efficiency },
  installs: { title: "Installs", unit: "30 days", value: ({ metrics }) => metrics.installs_30d },
  updated: { title: "Updated", value: ({ entry }) => entry.updated },
} satisfies Record<string, Column>;

export type ColumnKey = keyof typeof COLUMNS;

export const COLUMN_LIST = Object.entries(COLUMNS) as [ColumnKey, Column][];

export interface Sort {
  key: ColumnKey;
  ascending: boolean;
}

export function firstSort(key: ColumnKey): Sort {
  return { key, ascending: "ascending" in COLUMNS[key] };
}

/** `null` keeps a search's own order, the best match first. */
export function sortOf(query: URLSearchParams): Sort | null {
  if (query.get("q")?.trim() && !query.has("sort")) return null;
  const sort = firstSort(COLUMN_LIST.find(([key]) => key === query.get("sort"))?.[0] ?? "score");
  const order = query.get("order");
  return order === "asc" || order === "desc" ? { ...sort, ascending: order === "asc" } : sort;
}

/** Rows with no value come last in both directions, and equal ones stay in rank order. */
export function sortRows(rows: Row[], { key, ascending }: Sort): Row[] {
  const valued: { row: Row; value: number | string }[] = [];
  const missing: Row[] = [];
  for (const row of rows) {
    const value = COLUMNS[key].value(row);
    if (value === null) missing.push(row);
    else valued.push({ row, value });
  }
  const up = ascending ? 1 : -1;
  valued.sort((a, b) => (a.value < b.value ? -up : a.value > b.value ? up : 0));
  return valued.map(({ row }) => row).concat(missing);
}

export const FILTERS = ["q", "tier", "category", "group", "verdict"] as const;

export type Filters = Record<(typeof FILTERS)[number], string>;

export function filtersOf(query: URLSearchParams): Filters {
  return Object.fromEntries(FILTERS.map((name) => [name, query.get(name) ?? ""])) as Filters;
}

/** `found` are the ids that the search gave, in its order. `verdict` is either verdict, or what the two come to. */
export function filterRows(ranking: Ranking, { tier, category, group, verdict }: Filters, found?: string[]): Row[] {
  return (found?.flatMap((id) => ranking.rowOf(id) ?? []) ?? ranking.rows).filter(
    ({ entry, measurement }) =>
      (!tier || entry.tier === tier) &&
      (!category || entry.category === category) &&
      (!group || entry.group === group) &&
      (!verdict || hasVerdict(measurement, verdict) || needOf(measurement) === verdict),
  );
}
