import type { Catalog, CatalogEntry, CatalogRow } from "../src/catalog/schema.ts";
import type { Profile } from "../src/core/measurement.ts";

/** A skill with its figures under one profile. */
export interface Row extends CatalogRow {
  entry: CatalogEntry;
  /** By score, which equal scores share; `null` without one. */
  rank: number | null;
}

export interface Ranking {
  /** `?profile=`. Empty for the catalog's own profile, which is behind tiers and badges. */
  key: string;
  profile: Profile | null;
  rows: Row[];
}

export function profileKey({ runner, model, judge, grader }: Profile): string {
  return [runner, model, judge, ...(grader ? [grader] : [])].join("~");
}

/** The catalog's own ranking, then the other profiles'. */
export function rankingsOf(catalog: Catalog): [Ranking, ...Ranking[]] {
  const entries = new Map(catalog.skills.map((entry) => [entry.id, entry]));
  const rowsOf = (rows: CatalogRow[]): Row[] => {
    const ranks = new Map<number, number>();
    return rows.flatMap(({ id, name, metrics, unmeasured, caveats, measurement }, index) => {
      const [entry, score] = [entries.get(id), metrics.skill_score];
      if (score !== null && !ranks.has(score)) ranks.set(score, index + 1);
      const rank = score === null ? null : (ranks.get(score) ?? null);
      return entry ? { id, name, metrics, unmeasured, caveats, measurement, entry, rank } : [];
    });
  };
  return [
    { key: "", profile: catalog.profile, rows: rowsOf(catalog.skills) },
    ...catalog.rankings.map(({ skills, ...profile }) => ({ key: profileKey(profile), profile, rows: rowsOf(skills) })),
  ];
}

/** The ranking that an address asks for; `undefined` if there is none such. */
export function findRanking(rankings: Ranking[], query: URLSearchParams): Ranking | undefined {
  const wanted = query.get("profile") ?? "";
  return rankings.find(({ key, profile }) => key === wanted || (profile && profileKey(profile) === wanted));
}
