import type { VNode } from "preact";
import { figure } from "../../src/core/text.ts";
import { Dash, Estimate, UpliftCell, whole } from "../figures.tsx";
import { CaveatTag, caveatsOf, NoEffectTag, TierLabel } from "../labels.tsx";
import { ELSEWHERE, profileName, type Ranking, type Rankings, type Row, rowUnder } from "../rankings.ts";
import { setQuery, skillHref } from "../route.ts";
import { ProfileLinks } from "../skill/profiles.tsx";
import { COLUMN_LIST, COLUMNS, type ColumnKey, firstSort, type Sort } from "./rows.ts";

export function applySort({ key, ascending }: Sort): void {
  setQuery({ sort: key, order: ascending ? "asc" : "desc", page: null });
}

interface TableProps {
  rows: Row[];
  sort: Sort | null;
  ranking: Ranking;
  rankings: Rankings;
  /** The names that more than one skill has. */
  shared: Set<string>;
}

export function SkillTable({ rows, sort, ranking, rankings, shared }: TableProps): VNode {
  const direction = sort?.ascending ? "ascending" : "descending";
  return (
    <table class="board" aria-label="Skills">
      <thead>
        <tr>
          <th scope="col" class="c-rank">
            <abbr title="Rank by Skill Score">#</abbr>
          </th>
          {COLUMN_LIST.map(([key, { title, unit }]) => (
            <th key={key} scope="col" class={`c-${key}`} aria-sort={sort?.key === key ? direction : undefined}>
              <button
                type="button"
                onClick={() => applySort(sort?.key === key ? { key, ascending: !sort.ascending } : firstSort(key))}
              >
                <span>{title}</span> <small>{unit}</small>
              </button>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {/* Keyed by place, so that a sort rewrites the rows' text and keeps their elements. */}
        {rows.map((row, place) => (
          <SkillRow
            key={place}
            row={rowUnder(rankings, ranking, row.id) ?? row}
            ranking={ranking}
            rankings={rankings}
            showId={shared.has(row.name)}
          />
        ))}
      </tbody>
    </table>
  );
}

function SkillRow({
  row,
  ranking,
  rankings,
  showId,
}: Pick<TableProps, "ranking" | "rankings"> & { row: Row; showId: boolean }): VNode {
  const { entry, metrics, measurement, unmeasured } = row;
  const cell = (key: ColumnKey, content: VNode | string): VNode => (
    <td class={`c-${key}`} data-label={COLUMNS[key].title}>
      {content}
    </td>
  );
  const installs = metrics.installs_30d;
  return (
    <tr>
      <td class="c-rank">{row.rank}</td>
      <th scope="row" class="c-name">
        <div class="named" data-rank={row.rank}>
          <a href={skillHref(row.id, { profile: ranking.key })}>{row.name}</a>
          <span class="where">{showId ? row.id : [entry.group, entry.category].filter(Boolean).join(" / ")}</span>
          {caveatsOf(row).map((caveat) => (
            <CaveatTag key={caveat.label} {...caveat} />
          ))}
        </div>
        <p dir="auto">{entry.description.slice(0, 200)}</p>
      </th>
      {cell(
        "tier",
        <TierLabel entry={entry} model={profileName(rankings[0], rankings)} named={ranking !== rankings[0]} />,
      )}
      {cell(
        "score",
        <>
          <Estimate
            value={metrics.skill_score}
            interval={measurement?.skill_score_interval}
            reason={unmeasured.skill_score}
          />
          {metrics.skill_score !== null && <NoEffectTag result={measurement} />}
        </>,
      )}
      {cell(
        "uplift",
        unmeasured.quality_uplift?.code === ELSEWHERE ? (
          <small class="elsewhere">
            measured only on <ProfileLinks id={row.id} rankings={rankings} />
          </small>
        ) : (
          <UpliftCell
            value={metrics.quality_uplift}
            interval={measurement?.uplift_interval}
            verdict={measurement?.verdict}
            suite={measurement?.on_suite}
            reason={unmeasured.quality_uplift}
          />
        ),
      )}
      {cell(
        "trigger",
        <Estimate
          value={metrics.trigger_accuracy}
          interval={measurement?.trigger_interval}
          reason={unmeasured.trigger_accuracy}
        />,
      )}
      {cell("context", whole(entry.context_tokens))}
      {cell("efficiency", figure(metrics.efficiency))}
      {cell("installs", installs === null ? <Dash reason={unmeasured.installs_30d} /> : whole(installs))}
      {cell("updated", entry.updated ?? <Dash reason={entry.unmeasured.updated} />)}
    </tr>
  );
}
