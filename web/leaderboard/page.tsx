import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Catalog } from "../../src/catalog/schema.ts";
import { describeProfile } from "../../src/core/profile.ts";
import { plural } from "../../src/core/text.ts";
import { barsTier } from "../../src/score/caveats/kinds.ts";
import { FREE_TOKENS, WEIGHTS } from "../../src/score/metrics.ts";
import { Notice, whole } from "../figures.tsx";
import { findRanking, type Ranking, type Row } from "../rankings.ts";
import { href, type Route, setQuery, useArrival } from "../route.ts";
import { Empty } from "../shell.tsx";
import { Chart } from "./chart.tsx";
import { FilterBar, PAGE_SIZE, Pager, ProfileChoice, pageOf } from "./controls.tsx";
import { Rivalry } from "./rivalry.tsx";
import { filterRows, filtersOf, sortOf, sortRows } from "./rows.ts";
import { SkillTable } from "./table.tsx";

interface Props {
  title: string;
  catalog: Catalog;
  rankings: [Ranking, ...Ranking[]];
  route: Route;
}

export function Leaderboard({ title, catalog, rankings, route }: Props): VNode {
  useArrival(route, `${title} · skill leaderboard`);
  const asked = findRanking(rankings, route.query);
  const ranking = asked ?? rankings[0];
  const [filters, sort] = [filtersOf(route.query), sortOf(route.query)];
  const matching = useMemo(() => filterRows(ranking.rows, filters), [ranking, ...Object.values(filters)]);
  const sorted = useMemo(() => sortRows(matching, sort), [matching, sort.key, sort.ascending]);
  const shared = useMemo(() => sharedNames(rankings[0].rows), [rankings]);
  const summary = useMemo(() => summarise(ranking.rows), [ranking]);
  const settled = useSettled(matching, route.query.has("at"));
  const below = useMemo(
    () =>
      settled && (
        <>
          <Chart rows={settled} profile={ranking.key} />
          {ranking.key === "" && <Rivalry catalog={catalog} rows={settled} />}
        </>
      ),
    [settled],
  );
  if (catalog.count === 0) {
    return (
      <Empty title="No skills yet">
        This library has no skill that loads, so there is nothing to rank. Add a folder with a <code>SKILL.md</code>,
        measure it with <code>skillgauge bench</code>, and build the site again.
      </Empty>
    );
  }
  const page = pageOf(route.query, sorted.length);
  return (
    <>
      <Introduction />
      <section id="ranking" tabIndex={-1}>
        <div class="heading">
          <h2>Leaderboard</h2>
          <p role="status">
            {matching.length === ranking.rows.length
              ? summary
              : `${whole(matching.length)} of ${plural(ranking.rows.length, "skill")}`}
          </p>
          <ProfileChoice rankings={rankings} chosen={ranking} />
        </div>
        {!asked && (
          <Notice title="No such profile.">The address names one that this site lacks, so the default is shown.</Notice>
        )}
        {!ranking.rows.some(({ measurement }) => measurement) && (
          <Notice title={`Nothing is measured ${rankings.length > 1 ? "under this profile" : "yet"}.`}>
            Only context cost is known, so the order is by name. <code>skillgauge bench</code> measures the rest.
          </Notice>
        )}
        <FilterBar rows={ranking.rows} filters={filters} sort={sort} />
        <div class="card scroll">
          <SkillTable
            rows={sorted.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)}
            sort={sort}
            profile={ranking.key}
            shared={shared}
          />
          {sorted.length === 0 && (
            <p class="blank">
              No skill matches.{" "}
              <button type="button" class="button" onClick={() => setQuery({ q: null, tier: null, category: null })}>
                Clear the filters
              </button>
            </p>
          )}
        </div>
        <Pager page={page} count={sorted.length} />
        <p class="footnote">
          Each skill is tested on its own suite, and where intervals overlap the order means little. A dash is a figure
          that was not measured: point at it or tap it for the reason.{" "}
          {ranking.key !== "" &&
            catalog.profile &&
            `Only the skills measured under this profile are listed. Tiers rest on ${describeProfile(catalog.profile)}.`}
        </p>
      </section>
      {below}
    </>
  );
}

/** The rows for the chart and the rivals. When they are many, those wait for a pause, so that the table never does. */
function useSettled(rows: Row[], wantedAtOnce: boolean): Row[] | null {
  const few = rows.length <= 200;
  const [settled, settle] = useState(few || wantedAtOnce ? rows : null);
  useEffect(() => {
    const timer = setTimeout(() => settle(rows), few ? 0 : 200);
    return () => clearTimeout(timer);
  }, [rows]);
  return settled;
}

function sharedNames(rows: Row[]): Set<string> {
  const [seen, shared] = [new Set<string>(), new Set<string>()];
  for (const { name } of rows) (seen.has(name) ? shared : seen).add(name);
  return shared;
}

function summarise(rows: Row[]): string {
  const count = (wanted: string | null): number =>
    rows.filter((row) => (row.measurement?.verdict ?? null) === wanted).length;
  const onSuite = (wanted: string): number =>
    rows.filter(
      ({ measurement }) => measurement?.verdict === "inconclusive" && measurement.on_suite?.verdict === wanted,
    ).length;
  const doubted = rows.filter(
    ({ measurement, caveats }) =>
      measurement?.verdict === "helps" && caveats.some((caveat) => barsTier(caveat) || caveat.code === "chance"),
  ).length;
  const parts = [
    [count("helps") - doubted, "shown to help"],
    [doubted, "that may help, with a caveat"],
    [onSuite("better"), "better on the suite only"],
    [count("inconclusive") - onSuite("better") - onSuite("worse"), "inconclusive"],
    [onSuite("worse"), "worse on the suite only"],
    [count("hurts"), "shown to hurt"],
    [count(null), "with no verdict"],
  ] as const;
  const said = parts.flatMap(([number, words]) => (number > 0 ? `${whole(number)} ${words}` : []));
  return plural(rows.length, "skill") + (count(null) < rows.length ? `: ${said.join(", ")}` : "");
}

function Introduction(): VNode {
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
          <a class="nowrap" href={href("/method")}>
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
