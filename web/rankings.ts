import type { Catalog, CatalogEntry, CatalogRow } from "../src/catalog/schema.ts";
import type { Profile, Reason } from "../src/core/measurement.ts";
import { once } from "../src/core/memo.ts";
import { BUILTIN_RUNNER, describeProfile, IMPORTED_RUNNER } from "../src/core/profile.ts";

/** A skill with its figures under one profile. */
export interface Row extends CatalogRow {
  entry: CatalogEntry;
  /** By score, which equal scores share; `null` without one. */
  rank: number | null;
}

export interface Ranking {
  /** `?profile=`. Empty where nothing is measured. */
  key: string;
  profile: Profile | null;
  rows: Row[];
  rowOf(id: string): Row | undefined;
  rivalry: Catalog["rivalry"];
}

/** The first is the catalog's own, which is behind tiers and badges. */
export type Rankings = [Ranking, ...Ranking[]];

export function profileKey({ runner, model, judge, grader }: Profile): string {
  return [runner, model, judge, ...(grader ? [grader] : [])].join("~");
}

export function rankingsOf(catalog: Catalog): Rankings {
  const entries = new Map(catalog.skills.map((entry) => [entry.id, entry]));
  const ranking = (profile: Profile | null, skills: CatalogRow[], rivalry: Ranking["rivalry"] = []): Ranking => {
    const ranks = new Map<number, number>();
    const rows = skills.flatMap(({ id, name, metrics, unmeasured, caveats, measurement }, index) => {
      const [entry, score] = [entries.get(id), metrics.skill_score];
      if (score !== null && !ranks.has(score)) ranks.set(score, index + 1);
      const rank = score === null ? null : (ranks.get(score) ?? null);
      return entry ? { id, name, metrics, unmeasured, caveats, measurement, entry, rank } : [];
    });
    const byId = once(() => new Map(rows.map((row) => [row.id, row])));
    const key = profile && rows.some(({ measurement }) => measurement) ? profileKey(profile) : "";
    return { key, profile, rows, rowOf: (id) => byId().get(id), rivalry };
  };
  return [
    ranking(catalog.profile, catalog.skills, catalog.rivalry),
    ...catalog.rankings.map(({ skills, rivalry, ...profile }) => ranking(profile, skills, rivalry)),
  ];
}

/** The ranking that an address asks for; `undefined` if there is none such. */
export function findRanking(rankings: Rankings, wanted: string | null): Ranking | undefined {
  return wanted ? rankings.find(({ profile }) => profile && profileKey(profile) === wanted) : rankings[0];
}

/** A profile in few words: without its judge, unless only that tells it from another of `rankings`. */
export function profileName({ profile }: Ranking, rankings: Ranking[]): string {
  if (!profile) return "no model";
  const { runner, model } = profile;
  const alike = rankings.filter((other) => other.profile?.runner === runner && other.profile.model === model);
  if (alike.length > 1) return describeProfile(profile);
  if (runner === BUILTIN_RUNNER) return model;
  return runner === IMPORTED_RUNNER ? `${model} (imported)` : `${model} in ${runner}`;
}

export function measuredUnder(rankings: Ranking[], id: string): Ranking[] {
  return rankings.filter((ranking) => ranking.rowOf(id)?.measurement);
}

export const ELSEWHERE = "measured-elsewhere";

/** A skill's row under any profile. Where only other profiles have measured it, its reasons say which. */
export function rowUnder(rankings: Rankings, ranking: Ranking, id: string): Row | undefined {
  const row = ranking.rowOf(id) ?? rankings[0].rowOf(id);
  const isOwn = ranking.rowOf(id) !== undefined;
  if (!row || (isOwn && row.measurement)) return row;
  const others = measuredUnder(rankings, id).map((other) => profileName(other, rankings));
  if (others.length === 0) return row;
  const reason: Reason = {
    code: ELSEWHERE,
    message: `Not measured on ${profileName(ranking, rankings)}, only on ${others.join("; ")}.`,
  };
  return {
    ...row,
    metrics: { ...row.metrics, skill_score: null, quality_uplift: null, trigger_accuracy: null },
    unmeasured: { ...row.unmeasured, skill_score: reason, quality_uplift: reason, trigger_accuracy: reason },
    caveats: [],
    measurement: null,
    rank: null,
  };
}
