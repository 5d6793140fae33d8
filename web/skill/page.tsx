import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { describeProfile } from "../../src/core/profile.ts";
import { plural } from "../../src/core/text.ts";
import type { SiteBoot, SkillDetail } from "../../src/publish/site/data.ts";
import { TIERS } from "../../src/score/words.ts";
import { Evidence } from "../evidence/evidence.tsx";
import { ScoreCard, VerdictCard } from "../evidence/summary.tsx";
import { Message, Notice, Section, whole } from "../figures.tsx";
import { type Caveat, caveatsOf, TierLabel, tierCaveat } from "../labels.tsx";
import { loadDetail, useLoaded } from "../load.ts";
import { findRanking, profileKey, type Ranking, type Row } from "../rankings.ts";
import { href, hrefWith, type Route, useArrival } from "../route.ts";
import { NotFound } from "../shell.tsx";
import { Aside } from "./aside.tsx";
import { Profiles } from "./profiles.tsx";
import { resultOf } from "./result.ts";

interface Props {
  boot: SiteBoot;
  rankings: Ranking[];
  route: Route;
}

export function SkillPage({ id, ...props }: Props & { id: string }): VNode {
  const rows = props.rankings.flatMap((ranking) => {
    const row = ranking.rows.find((candidate) => candidate.id === id);
    return row ? { ranking, row } : [];
  });
  const asked = findRanking(props.rankings, props.route.query);
  const shown = rows.find(({ ranking }) => ranking === asked) ?? rows[0];
  return shown ? <Skill key={id} {...props} {...shown} rows={rows} /> : <NotFound route={props.route} />;
}

function Skill({
  boot,
  route,
  ranking,
  row,
  rows,
}: Props & { ranking: Ranking; row: Row; rows: { ranking: Ranking; row: Row }[] }): VNode {
  const { entry, measurement: summary } = row;
  const { value: detail, error } = useLoaded(() => loadDetail(row.id, boot.version));
  useArrival(route, `${row.name} · ${boot.title}`, Boolean(detail || error));
  const measurement = detail?.measurements.find(
    ({ profile }) => summary && profileKey(profile) === profileKey(summary),
  );
  const result = useMemo(() => resultOf(row, measurement), [row, measurement]);
  const scored = ranking.rows.filter(({ rank }) => rank !== null).length;
  const sections = [
    (result.uplift || result.trigger) && ["criteria", "What to change"],
    measurement?.uplift && ["tasks", "Tasks and answers"],
    measurement?.trigger && ["triggers", "Triggers"],
    measurement && ["provenance", "Provenance"],
    ["source", "SKILL.md"],
  ].filter((section) => Array.isArray(section));
  return (
    <>
      <div class="title">
        <p class="crumbs">
          <a href={href("/", { profile: ranking.key })}>Skills</a> /{" "}
          {entry.category && (
            <>
              <a href={href("/", { profile: ranking.key, category: entry.category })}>{entry.category}</a> /{" "}
            </>
          )}
          <code>{row.id}</code>
        </p>
        <h1>{row.name}</h1>
        <p class="lead" dir="auto">
          {entry.description}
        </p>
        <ul class="meta">
          <li>
            <TierLabel entry={entry} />
          </li>
          {row.rank !== null && (
            <li>
              Rank {whole(row.rank)} of {whole(scored)}
            </li>
          )}
          {summary && (
            <li>
              Measured {summary.measured_at.slice(0, 10)} on {describeProfile(summary)}
            </li>
          )}
        </ul>
      </div>
      {error && <Notice title="The evidence is missing.">{error} Reload the page to try again.</Notice>}
      {detail && (
        <>
          {notices(row, detail).map(({ label, meaning, bars }) => (
            <Notice key={label} title={`${label}.`} tone={bars ? "loss" : undefined}>
              <Message text={meaning} />
            </Notice>
          ))}
          {summary && (
            <nav class="sections" aria-label="On this page">
              {sections.map(([at, name]) => (
                <a key={at} href={hrefWith({ at })}>
                  {name}
                </a>
              ))}
            </nav>
          )}
          <div class="overview">
            <div class="results">
              <VerdictCard result={result} against="none" />
              <ScoreCard result={result} />
            </div>
            <Aside entry={entry} detail={detail} boot={boot} />
          </div>
          <Profiles rows={rows} shown={row} />
          {measurement && (
            <Evidence
              key={ranking.key}
              measurement={measurement}
              skill={result}
              against="none"
              stale={summary?.stale ?? []}
              route={route}
            />
          )}
          <Source detail={detail} />
        </>
      )}
    </>
  );
}

function notices(row: Row, { drafted_by: drafter }: SkillDetail): Caveat[] {
  const { tier, assigned_tier: assigned, tier_unmet: unmet } = row.entry;
  return [
    ...caveatsOf(row),
    tierCaveat(row.entry),
    unmet.length > 0
      ? {
          label: tier === null ? "No tier" : `Listed as ${TIERS[assigned]}, which does not hold`,
          meaning: unmet.join(" "),
        }
      : null,
    drafter
      ? {
          label: "Drafted suite",
          meaning: `${drafter} wrote the suite and it is not marked as reviewed, so it counts towards no tier.`,
        }
      : null,
  ].filter((notice) => notice !== null);
}

function Source({ detail: { html, files } }: { detail: SkillDetail }): VNode {
  return (
    <Section id="source" title="SKILL.md" lead="What the model reads when the skill fires, as its author wrote it.">
      <div class="card markdown" dir="auto" dangerouslySetInnerHTML={{ __html: html || "<p>The body is empty.</p>" }} />
      {files.length > 0 && (
        <details class="more">
          <summary>{plural(files.length, "other file")} installed with it</summary>
          <ul class="files">
            {files.map((path) => (
              <li key={path}>
                <code>{path}</code>
              </li>
            ))}
          </ul>
        </details>
      )}
    </Section>
  );
}
