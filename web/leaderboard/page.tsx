import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { plural } from "../../src/core/text.ts";
import { FREE_TOKENS, WEIGHTS } from "../../src/score/metrics.ts";
import { isReturn, useArrival } from "../arrival.ts";
import type { Build } from "../build.ts";
import { Notice, whole } from "../figures.tsx";
import { Paged, SkipToPager } from "../pager.tsx";
import { NoSuchProfile, ProfileChoice } from "../profile-choice.tsx";
import { findRanking, profileName, type Ranking, type Row } from "../rankings.ts";
import { href, type Route, setQuery } from "../route.ts";
import { Empty } from "../shell.tsx";
import { Chart } from "./chart.tsx";
import { FilterBar } from "./controls.tsx";
import { Rivalry } from "./rivalry.tsx";
import { FILTERS, filterRows, filtersOf, sortOf, sortRows } from "./rows.ts";
import { useSearch } from "./search.ts";
import { summarise, Unneeded } from "./summary.tsx";
import { SkillTable } from "./table.tsx";

export function Leaderboard({ build, route }: { build: Build; route: Route }): VNode {
  const { boot, catalog, rankings } = build;
  const { query } = route;
  const asked = findRanking(rankings, query.get("profile"));
  const ranking = asked ?? rankings[0];
  const [filters, sort] = [filtersOf(query), sortOf(query)];
  const { matches, pending, error, prepare } = useSearch(build, filters.q);
  useArrival(route, `${boot.title} · skill leaderboard`, !pending);
  const matching = useMemo(
    () => filterRows(ranking, filters, matches?.ids),
    [ranking, matches, ...Object.values(filters)],
  );
  const sorted = useMemo(() => (sort ? sortRows(matching, sort) : matching), [matching, sort?.key, sort?.ascending]);
  const shared = useMemo(() => sharedNames(rankings[0].rows), [rankings]);
  const [summary, unneeded] = useMemo(
    () => [summarise(ranking.rows), <Unneeded key="" ranking={ranking} />] as const,
    [ranking],
  );
  const settled = useSettled(ranking, matching, query.has("at") || isReturn());
  const rivals = Number(query.get("rivals"));
  const below = useMemo(
    () =>
      settled && (
        <>
          <Chart rows={settled} profile={ranking.key} />
          <Rivalry catalog={catalog} ranking={ranking} rows={settled} wanted={rivals} />
        </>
      ),
    [settled, rivals],
  );
  if (catalog.count === 0) {
    return (
      <Empty title="No skills yet">
        This library has no skill that loads, so there is nothing to rank. Add a folder with a <code>SKILL.md</code>,
        measure it with <code>skillgauge bench</code>, and build the site again.
      </Empty>
    );
  }
  const clear = (): void => setQuery(Object.fromEntries(FILTERS.map((name) => [name, null])));
  const counted = `${whole(matching.length)} of ${plural(ranking.rows.length, "skill")}`;
  return (
    <>
      <SkipToPager count={sorted.length} />
      <Introduction profile={ranking.key} />
      <section id="ranking" tabIndex={-1}>
        <div class="heading">
          <h2>Leaderboard</h2>
          <p role="status">
            {pending ? "Searching…" : matching.length === ranking.rows.length ? summary : counted}
            {matches?.partly && matching.length > 0 && ". None has all of those words; these have some."}
          </p>
          <ProfileChoice rankings={rankings} chosen={ranking} />
        </div>
        {!asked && <NoSuchProfile />}
        {error && <Notice title="Search did not load.">{error} Reload the page to try again.</Notice>}
        {!ranking.key && (
          <Notice title={`Nothing is measured ${rankings.length > 1 ? "under this profile" : "yet"}.`}>
            Only context cost is known, so the order is by name. <code>skillgauge bench</code> measures the rest.
          </Notice>
        )}
        {unneeded}
        <FilterBar ranking={ranking} filters={filters} sort={sort} onSearchFocus={prepare} />
        <Paged items={sorted} query={query}>
          {(rows) => (
            <div class="card scroll">
              <SkillTable rows={rows} sort={sort} ranking={ranking} rankings={rankings} shared={shared} />
              {rows.length === 0 && !pending && (
                <p class="blank">
                  No skill matches.{" "}
                  <button type="button" class="button" onClick={clear}>
                    Clear the filters
                  </button>
                </p>
              )}
            </div>
          )}
        </Paged>
        <p class="footnote">
          Each skill is tested on its own suite, and where intervals overlap the order means little. A dash is a figure
          that was not measured: point at it or tap it for the reason.{" "}
          {ranking !== rankings[0] &&
            `Only the skills measured under this profile are listed. Tiers rest on ${profileName(rankings[0], rankings)}.`}
        </p>
      </section>
      {below}
    </>
  );
}

/**
 * The rows for the chart and the rivals. When they are many, those wait for a pause, so that the table never does.
 * Meanwhile the rows before a filter may stay, but not those of another profile or build.
 */
function useSettled(ranking: Ranking, rows: Row[], wantedAtOnce: boolean): Row[] | null {
  const [settled, settle] = useState<{ ranking: Ranking; rows: Row[] }>();
  useEffect(() => {
    const timer = setTimeout(() => settle({ ranking, rows }), 200);
    return () => clearTimeout(timer);
  }, [rows]);
  if (rows.length <= 200 || wantedAtOnce || (settled && settled.ranking !== ranking)) return rows;
  return settled?.rows ?? null;
}

function sharedNames(rows: Row[]): Set<string> {
  const [seen, shared] = [new Set<string>(), new Set<string>()];
  for (const { name } of rows) (seen.has(name) ? shared : seen).add(name);
  return shared;
}

function Introduction({ profile }: { profile: string }): VNode {
  const part = (key: keyof typeof WEIGHTS, name: string, meaning: string): VNode => (
    <div>
      <dt>
        <i class={`swatch part-${key}`} />
        {name} <small>{100 * WEIGHTS[key]}% of the score</small>
      </dt>
      <dd>{meaning}</dd>
    </div>
  );
  return (
    <div class="hero">
      <div>
        <h1>Which skills actually help?</h1>
        <p class="lead">
          A model does the same tasks with and without each skill, and its answers are compared. Every figure opens onto
          its evidence.{" "}
          <a class="nowrap" href={href("/method", { profile })}>
            How it is measured
          </a>
        </p>
      </div>
      <dl class="parts">
        {part("uplift", "Uplift", "How often the answer with the skill wins. 50 means that it makes no difference.")}
        {part("trigger", "Trigger", "Whether the model picks the skill when it should, and only then.")}
        {part("efficiency", "Efficiency", `What it costs in context. Full marks up to ${whole(FREE_TOKENS)} tokens.`)}
      </dl>
    </div>
  );
}
