import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { compareText, figure } from "../../src/core/text.ts";
import { BY_CHANCE, comparisonTotals, confounds } from "../../src/score/comparison-words.ts";
import { CHANGES, type Change, changesBetween } from "../../src/score/need-words.ts";
import { useArrival } from "../arrival.ts";
import { Dash, Notice, Table, UpliftCell, whole } from "../figures.tsx";
import { CaveatTag, caveatsOf } from "../labels.tsx";
import { Paged, SkipToPager } from "../pager.tsx";
import { NoSuchProfile, ProfileChoice } from "../profile-choice.tsx";
import { findRanking, profileName, type Ranking, type Rankings, type Row } from "../rankings.ts";
import { hrefWith, type Route, skillHref, useNamed } from "../route.ts";
import { Empty } from "../shell.tsx";

const ORDER = Object.keys(CHANGES) as Change[];

const TONES: Record<Change, string> = {
  "newly-harmful": "loss",
  "no-longer-needed": "caveat",
  "newly-needed": "win",
  "newly-failing-to-fire": "loss",
  "newly-misfiring": "loss",
  "no-longer-harmful": "better",
  "now-firing": "win",
  "now-settled": "tie",
  "now-unsettled": "tie",
};

interface Line {
  row: Row;
  changes: Change[];
}

/** Each skill that either profile has measured. Those that changed come first, then those that both have measured. */
function linesOf(rankings: Rankings, from: Ranking, to: Ranking): Line[] {
  const place = ({ row, changes }: Line): number =>
    changes.length > 0
      ? Math.min(...changes.map((change) => ORDER.indexOf(change)))
      : ORDER.length + [from, to].filter((ranking) => !ranking.rowOf(row.id)?.measurement).length;
  return rankings[0].rows
    .filter(({ id }) => [from, to].some((ranking) => ranking.rowOf(id)?.measurement))
    .map((row) => ({ row, changes: changesBetween(from.rowOf(row.id), to.rowOf(row.id)) }))
    .sort((a, b) => place(a) - place(b) || compareText(a.row.name, b.row.name));
}

/** The profile that shares most measured skills with `to`. */
function closest(others: Ranking[], to: Ranking): Ranking | undefined {
  const shared = ({ rows }: Ranking): number =>
    rows.filter(({ id, measurement }) => measurement && to.rowOf(id)?.measurement).length;
  return others.toSorted((a, b) => shared(b) - shared(a))[0];
}

export function Compare({ rankings, route }: { rankings: Rankings; route: Route }): VNode {
  useArrival(route, "Skills by model");
  const { query } = route;
  const measured = rankings.filter(({ key }) => key);
  const [askedTo, askedFrom] = ["profile", "from"].map((name) => findRanking(rankings, query.get(name)));
  const to = (askedTo?.key ? askedTo : measured[0]) ?? rankings[0];
  const others = measured.filter((ranking) => ranking !== to);
  const nearest = useMemo(() => closest(others, to), [to]);
  const from = others.find((other) => query.has("from") && other === askedFrom) ?? nearest;
  useNamed(route, "from", from?.key, askedFrom === to);
  const lines = useMemo(() => (from ? linesOf(rankings, from, to) : []), [from, to]);
  if (!from) {
    return (
      <Empty title="There is nothing to compare yet">
        This page needs results from two models. Run <code>skillgauge bench --model MODEL</code> for another.
      </Empty>
    );
  }
  const further = others.filter((other) => other !== from && lines.some(({ row }) => other.rowOf(row.id)?.measurement));
  const columns = [from, to, ...further];
  const count = (change: Change): number => lines.filter(({ changes }) => changes.includes(change)).length;
  const found = ORDER.filter(count);
  const wanted = found.find((change) => change === query.get("change"));
  const shown = wanted ? lines.filter(({ changes }) => changes.includes(wanted)) : lines;
  const totals = comparisonTotals(
    lines.map(({ row: { id }, changes }) => ({ from: from.rowOf(id), to: to.rowOf(id), changes })),
  );
  const unlike = from.profile ? confounds(from.profile, to.profile) : [];
  return (
    <>
      <SkipToPager count={shown.length} />
      <div class="title">
        <h1>What changes with the model?</h1>
        <p class="lead">
          A skill that one model needs, another may not. Each cell is its uplift on its own tasks, and opens onto its
          evidence.
        </p>
      </div>
      {!(askedTo && askedFrom) && <NoSuchProfile />}
      <div class="heading">
        <ProfileChoice rankings={others} chosen={from} words={["From", "Old profile", "from"]} />
        <ProfileChoice rankings={measured} chosen={to} words={["to", "New profile", "profile"]} />
      </div>
      {unlike.length > 0 && <Notice title="Read with care.">{unlike.join(" ")}</Notice>}
      <div class="heading">
        <p role="status">{[totals.found, ...totals.limits].join(" ")} </p>
        {found.length > 0 && (
          <nav class="segments" aria-label="Changes">
            {[undefined, ...found].map((change) => (
              <a key={change} href={hrefWith({ change, page: null })} aria-current={change === wanted}>
                {change ? `${whole(count(change))} ${CHANGES[change]}` : "All"}
              </a>
            ))}
          </nav>
        )}
      </div>
      <div class="compare">
        <Paged items={shown} query={query}>
          {(page) => (
            <Table
              stacked
              label="Skills by model"
              columns={[
                "Skill",
                ...columns.map((it, at) => `${["From: ", "To: "][at] ?? ""}${profileName(it, rankings)}`),
              ]}
            >
              {page.map(({ row: { id, name, entry }, changes }) => (
                <tr key={id}>
                  <th scope="row">
                    <a href={skillHref(id, { profile: to.key })}>{name}</a>{" "}
                    <small class="line">{entry.group ?? entry.category}</small>
                    {changes.map((change) => (
                      <span key={change} class={`tag change-tag ${TONES[change]}`}>
                        {CHANGES[change]}
                      </span>
                    ))}
                  </th>
                  {columns.map((ranking) => (
                    <Cell key={ranking.key} row={ranking.rowOf(id)} profile={ranking.key} />
                  ))}
                </tr>
              ))}
            </Table>
          )}
        </Paged>
      </div>
      <p class="footnote">{BY_CHANCE}</p>
    </>
  );
}

function Cell({ row, profile }: { row: Row | undefined; profile: string }): VNode {
  if (!row?.measurement) {
    return (
      <td>
        <Dash reason={{ message: "Not measured on this model." }} />
      </td>
    );
  }
  const { metrics, measurement, unmeasured } = row;
  const suite = measurement.on_suite;
  const figures = [
    typeof suite?.with_skill === "number" && `${figure(suite.baseline)} without, ${figure(suite.with_skill)} with`,
    metrics.trigger_accuracy !== null && `trigger ${figure(metrics.trigger_accuracy)}`,
  ].filter(Boolean);
  return (
    <td class="c-uplift">
      <UpliftCell
        value={metrics.quality_uplift}
        interval={measurement.uplift_interval}
        verdict={measurement.verdict}
        suite={suite}
        reason={unmeasured.quality_uplift}
      />
      <div class="named">
        <a href={skillHref(row.id, { profile })}>{figures.join("; ") || "evidence"}</a>
        {caveatsOf(row).map((caveat) => (
          <CaveatTag key={caveat.label} {...caveat} />
        ))}
      </div>
    </td>
  );
}
