import type { Catalog, Standing } from "../catalog/schema.ts";

const NOT_SERVED = { code: "not-served", message: "The install counter does not offer this skill." };

/** The catalog with these install counts, by skill id, under every profile. */
export function withInstalls(catalog: Catalog, counts: Map<string, number>): Catalog {
  const counted = <S extends Standing>(standing: S): S => {
    const count = counts.get(standing.id) ?? null;
    const { installs_30d: _, ...others } = standing.unmeasured;
    const unmeasured = count === null ? { ...others, installs_30d: NOT_SERVED } : others;
    return { ...standing, metrics: { ...standing.metrics, installs_30d: count }, unmeasured };
  };
  return {
    ...catalog,
    skills: catalog.skills.map(counted),
    rankings: catalog.rankings.map((ranking) => ({ ...ranking, skills: ranking.skills.map(counted) })),
  };
}
