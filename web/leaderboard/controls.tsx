import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { BUILTIN_RUNNER, describeProfile } from "../../src/core/profile.ts";
import { TIERS } from "../../src/score/words.ts";
import { whole } from "../figures.tsx";
import type { Ranking, Row } from "../rankings.ts";
import { setQuery } from "../route.ts";
import { COLUMN_LIST, type ColumnKey, type Filters, firstSort, type Sort } from "./rows.ts";
import { applySort } from "./table.tsx";

export const PAGE_SIZE = 25;

export function FilterBar({ rows, filters, sort }: { rows: Row[]; filters: Filters; sort: Sort }): VNode {
  const filter = (changes: Partial<Filters>): void => setQuery({ ...changes, page: null });
  // A library can have thousands of categories, so their options are not drawn again on each keystroke.
  const categories = useMemo(() => {
    const names = new Set([filters.category, ...rows.map(({ entry }) => entry.category ?? "")]);
    names.delete("");
    return [...names].sort().map((name) => (
      <option key={name} value={name}>
        {name}
      </option>
    ));
  }, [rows, filters.category]);
  return (
    <search class="filters">
      <input
        type="search"
        aria-label="Search skills"
        placeholder="Search names and descriptions"
        value={filters.q}
        onInput={({ currentTarget }) => filter({ q: currentTarget.value })}
      />
      <fieldset class="segments" aria-label="Tier">
        {[["", "All"], ...Object.entries(TIERS)].map(([tier, label]) => (
          <button key={tier} type="button" aria-pressed={filters.tier === tier} onClick={() => filter({ tier })}>
            {label}
          </button>
        ))}
      </fieldset>
      {categories.length > 0 && (
        <select
          aria-label="Category"
          value={filters.category}
          onChange={({ currentTarget }) => filter({ category: currentTarget.value })}
        >
          <option value="">All categories</option>
          {categories}
        </select>
      )}
      <div class="narrow-sort">
        <select
          aria-label="Sort by"
          value={sort.key}
          onChange={({ currentTarget }) => applySort(firstSort(currentTarget.value as ColumnKey))}
        >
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
          onClick={() => applySort({ ...sort, ascending: !sort.ascending })}
        >
          {sort.ascending ? "↑" : "↓"}
        </button>
      </div>
    </search>
  );
}

export function ProfileChoice({ rankings, chosen }: { rankings: Ranking[]; chosen: Ranking }): VNode | null {
  if (!chosen.profile) return null;
  if (rankings.length === 1) {
    if (!chosen.rows.some(({ measurement }) => measurement)) return null;
    return (
      <p class="profile">
        Measured on <b>{describeProfile(chosen.profile)}</b>
      </p>
    );
  }
  const runners = new Set(rankings.flatMap(({ profile }) => profile?.runner ?? []));
  return (
    <label class="profile">
      Measured on
      <select
        aria-label="Profile"
        value={chosen.key}
        onChange={({ currentTarget }) => setQuery({ profile: currentTarget.value, page: null })}
      >
        {[...runners].map((runner) => (
          <optgroup key={runner} label={runner === BUILTIN_RUNNER ? "Built-in runner" : runner}>
            {rankings.map(
              ({ key, profile }) =>
                profile?.runner === runner && (
                  <option key={key} value={key}>
                    {describeProfile(profile)}
                  </option>
                ),
            )}
          </optgroup>
        ))}
      </select>
    </label>
  );
}

export function pageOf(query: URLSearchParams, count: number): number {
  return Math.max(1, Math.min(Math.floor(Number(query.get("page"))) || 1, Math.ceil(count / PAGE_SIZE)));
}

export function Pager({ page, count }: { page: number; count: number }): VNode | null {
  const last = Math.ceil(count / PAGE_SIZE);
  if (last <= 1) return null;
  const step = (label: string, to: number): VNode => {
    const idle = to === page || to < 1 || to > last;
    const go = (): void => {
      if (idle) return;
      setQuery({ page: to > 1 ? to : null });
      document.getElementById("ranking")?.scrollIntoView();
    };
    return (
      <button type="button" class="button" aria-disabled={idle} onClick={go}>
        {label}
      </button>
    );
  };
  return (
    <nav class="pager" aria-label="Pages of skills">
      <span>
        {whole((page - 1) * PAGE_SIZE + 1)}–{whole(Math.min(count, page * PAGE_SIZE))} of {whole(count)}
      </span>
      {step("First", 1)}
      {step("Previous", page - 1)}
      {step("Next", page + 1)}
      {step("Last", last)}
    </nav>
  );
}
