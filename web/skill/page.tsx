import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { describeProfile } from "../../src/core/profile.ts";
import { detailPath, type SkillDetail, skillStamp } from "../../src/publish/site/data.ts";
import { useArrival } from "../arrival.ts";
import type { Build } from "../build.ts";
import { Evidence } from "../evidence/evidence.tsx";
import { ScoreCard, VerdictCard } from "../evidence/summary.tsx";
import { Message, Notice, whole } from "../figures.tsx";
import { TierLabel } from "../labels.tsx";
import { loadPart, useLoaded } from "../load.ts";
import { NoSuchProfile } from "../profile-choice.tsx";
import { findRanking, profileKey, profileName, type Ranking, type Rankings, type Row, rowUnder } from "../rankings.ts";
import type { Reader } from "../reader/main.ts";
import { href, hrefWith, type Route } from "../route.ts";
import { NotFound } from "../shell.tsx";
import { Aside } from "./aside.tsx";
import { OWN_FILE } from "./links.ts";
import { noticesOf } from "./notices.ts";
import { MeasuredElsewhere, Profiles } from "./profiles.tsx";
import { resultOf } from "./result.ts";
import { Source } from "./source.tsx";

/** All that the page shows below its title, with the build that it is from. */
interface Content {
  build: Build;
  detail: SkillDetail;
  reader: Reader;
  file: string;
  text: string | null;
}

async function loadContent(build: Build, id: string, file: string): Promise<Content | undefined> {
  const { boot, rankings, data } = build;
  const [own, ...others] = rankings.flatMap((ranking) => ranking.rowOf(id) ?? []);
  if (!own) return undefined;
  const [detail, reader] = await Promise.all([
    data<SkillDetail>(detailPath(id), skillStamp(boot.version, own.entry, others)),
    loadPart<Reader>("reader", boot.version),
  ]);
  const path = detail.files.find((each) => each.path === file)?.data;
  return { build, detail, reader, file, text: path ? await data<string>(path) : null };
}

export function SkillPage({ id, build, route }: { id: string; build: Build; route: Route }): VNode {
  const file = route.query.get("file") || OWN_FILE;
  const { value: content, error } = useLoaded(() => loadContent(build, id, file), [build, file]);
  // The figures of a new build wait for its evidence.
  const { rankings, boot } = content?.build ?? build;
  const asked = findRanking(rankings, route.query.get("profile"));
  const ranking = asked ?? rankings[0];
  const row = useMemo(() => rowUnder(rankings, ranking, id), [ranking]);
  const isInFile = route.query.get("at")?.startsWith("md-");
  useArrival(
    route,
    `${row?.name ?? "Not found"} · ${boot.title}`,
    content?.file === file || Boolean(error),
    isInFile ? "source" : "",
  );
  if (!row) return <NotFound route={route} />;
  const place = { row, ranking, rankings };
  return (
    <>
      <Title {...place} />
      {!asked && <NoSuchProfile />}
      {error && <Notice title="The evidence is missing.">{error} Reload the page to try again.</Notice>}
      {content && <Body {...place} content={content} route={route} />}
    </>
  );
}

interface Place {
  row: Row;
  ranking: Ranking;
  rankings: Rankings;
}

function Title({ row, ranking, rankings }: Place): VNode {
  const { entry, measurement: summary } = row;
  const profile = ranking.key;
  return (
    <div class="title">
      <p class="crumbs">
        <a href={href("/", { profile })}>Skills</a> /{" "}
        {(["group", "category"] as const).map(
          (filter) =>
            entry[filter] && (
              <span key={filter}>
                <a href={href("/", { profile, [filter]: entry[filter] })}>{entry[filter]}</a> /{" "}
              </span>
            ),
        )}
        <code>{row.id}</code>
      </p>
      <h1>{row.name}</h1>
      <p class="lead" dir="auto">
        {entry.description}
      </p>
      <ul class="meta">
        <li>
          <TierLabel entry={entry} model={profileName(rankings[0], rankings)} named />
        </li>
        {row.rank !== null && (
          <li>
            Rank {whole(row.rank)} of {whole(ranking.rows.filter(({ rank }) => rank !== null).length)}
          </li>
        )}
        {summary && (
          <li>
            Measured {summary.measured_at.slice(0, 10)} on {describeProfile(summary)}
          </li>
        )}
      </ul>
    </div>
  );
}

function Body({ content, route, ...place }: Place & { content: Content; route: Route }): VNode {
  const { row, ranking, rankings } = place;
  const { build, ...source } = content;
  const { detail } = content;
  const summary = row.measurement;
  const measurement = detail.measurements.find(({ profile }) => summary && profileKey(profile) === profileKey(summary));
  const result = useMemo(() => resultOf(row, measurement), [row, measurement]);
  const sections = [
    (result.uplift || result.trigger) && ["criteria", "What to change"],
    measurement?.uplift && ["tasks", "Tasks and answers"],
    measurement?.trigger && ["triggers", "Triggers"],
    measurement && ["provenance", "Provenance"],
    ["source", OWN_FILE],
  ].filter((section) => Array.isArray(section));
  return (
    <>
      <MeasuredElsewhere {...place} />
      {noticesOf(row, detail, ranking, rankings).map(({ label, meaning, bars }) => (
        <Notice key={label} title={`${label}.`} tone={bars ? "loss" : undefined}>
          <Message text={meaning} />
        </Notice>
      ))}
      {summary && (
        <nav class="sections" aria-label="On this page">
          {sections.map(([at, name]) => (
            <a key={at} href={hrefWith({ at, file: null })}>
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
        <Aside entry={row.entry} detail={detail} boot={build.boot} rankings={rankings} profile={ranking.key} />
      </div>
      <Profiles rankings={rankings} shown={row} />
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
      <Source id={row.id} profile={ranking.key} library={rankings[0]} {...source} />
    </>
  );
}
