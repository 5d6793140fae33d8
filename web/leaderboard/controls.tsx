import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { VerdictValue } from "../../src/score/need-words.ts";
import { TIERS } from "../../src/score/words.ts";
import type { Ranking, Row } from "../rankings.ts";
import { setQuery } from "../route.ts";
import { COLUMN_LIST, type ColumnKey, type Filters, firstSort, type Sort } from "./rows.ts";
import { applySort } from "./table.tsx";

const VERDICTS: Record<VerdictValue | "no-effect" | "harmful", string> = {
  helps: "Helps",
  better: "Better on its tasks",
  "no-effect": "No effect",
  same: "The same on its tasks",
  inconclusive: "Inconclusive",
  harmful: "Hurts or worse",
  worse: "Worse on its tasks",
  hurts: "Hurts",
};

function filter(changes: Partial<Filters>): void {
  setQuery({ ...changes, page: null });
}

interface MenuProps {
  name: "category" | "group" | "verdict";
  label: string;
  /** The choice that filters nothing. */
  all: string;
  value: string;
  options: [value: string, label: string][];
}

function Menu({ name, label, all, value, options }: MenuProps): VNode | null {
  // A library can have thousands of categories, so their options are not drawn again on each keystroke.
  const drawn = useMemo(
    () =>
      options.map(([option, words]) => (
        <option key={option} value={option}>
          {words}
        </option>
      )),
    [options],
  );
  return options.length === 0 && !value ? null : (
    <select aria-label={label} value={value} onChange={({ currentTarget }) => filter({ [name]: currentTarget.value })}>
      <option value="">{all}</option>
      {value && !options.some(([option]) => option === value) && <option value={value}>{value}</option>}
      {drawn}
    </select>
  );
}

function namesIn(rows: Row[], field: "category" | "group"): MenuProps["options"] {
  return [...new Set(rows.flatMap(({ entry }) => entry[field] ?? []))].sort().map((name) => [name, name]);
}

interface Props {
  ranking: Ranking;
  filters: Filters;
  sort: Sort | null;
  onSearchFocus(): void;
}

export function FilterBar({ ranking: { rows, key }, filters, sort, onSearchFocus }: Props): VNode {
  const [groups, categories] = useMemo(() => [namesIn(rows, "group"), namesIn(rows, "category")], [rows]);
  return (
    <search class="filters">
      <input
        type="search"
        aria-label="Search skills"
        placeholder="Search names and descriptions"
        value={filters.q}
        onFocus={onSearchFocus}
        onInput={({ currentTarget }) => filter({ q: currentTarget.value })}
      />
      <fieldset class="segments" aria-label="Tier">
        {[["", "All"], ...Object.entries(TIERS)].map(([tier, label]) => (
          <button key={tier} type="button" aria-pressed={filters.tier === tier} onClick={() => filter({ tier })}>
            {label}
          </button>
        ))}
      </fieldset>
      <Menu
        name="verdict"
        label="Verdict"
        all="All verdicts"
        value={filters.verdict}
        options={key ? Object.entries(VERDICTS) : []}
      />
      <Menu name="group" label="Plugin" all="All plugins" value={filters.group} options={groups} />
      <Menu name="category" label="Category" all="All categories" value={filters.category} options={categories} />
      <div class="narrow-sort">
        <select
          aria-label="Sort by"
          value={sort?.key ?? ""}
          onChange={({ currentTarget }) => applySort(firstSort(currentTarget.value as ColumnKey))}
        >
          {!sort && <option value="">By best match</option>}
          {COLUMN_LIST.map(([key, { title }]) => (
            <option key={key} value={key}>
              By {title}
            </option>
          ))}
        </select>
        <button
          type="button"
          class="button"
          aria-label="Reverse the order"
          disabled={!sort}
          onClick={() => sort && applySort({ ...sort, ascending: !sort.ascending })}
        >
          {sort?.ascending ? "↑" : "↓"}
        </button>
      </div>
    </search>
  );
}
