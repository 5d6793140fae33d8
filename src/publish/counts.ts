import { readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { type Catalog, type CatalogRow, NOT_SERVED } from "../catalog/schema.ts";
import { tryParseJson } from "../core/json.ts";

/** The catalog with these install counts, by skill id, under every profile. */
export function withInstalls(catalog: Catalog, counts: Map<string, number>): Catalog {
  const counted = <S extends CatalogRow>(row: S): S => {
    const count = counts.get(row.id) ?? null;
    const { installs_30d: _, ...others } = row.unmeasured;
    const unmeasured = count === null ? { ...others, installs_30d: NOT_SERVED } : others;
    return { ...row, metrics: { ...row.metrics, installs_30d: count }, unmeasured };
  };
  return {
    ...catalog,
    skills: catalog.skills.map(counted),
    rankings: catalog.rankings.map((ranking) => ({ ...ranking, skills: ranking.skills.map(counted) })),
  };
}

const countsSchema = z.object({
  generated: z.string(),
  skills: z.array(z.object({ id: z.string(), metrics: z.object({ installs_30d: z.int().nonnegative().nullable() }) })),
});

/** The catalog with the install counts of `file`, if that was generated on the same day: older counts are not today's. */
export function keepInstalls(catalog: Catalog, file: string): Catalog {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return catalog;
  const earlier = countsSchema.safeParse(tryParseJson(readFileSync(file, "utf8"))).data;
  if (earlier?.generated !== catalog.generated) return catalog;
  const counts = new Map(
    earlier.skills.flatMap(({ id, metrics: { installs_30d: count } }) => (count === null ? [] : [[id, count]])),
  );
  return counts.size > 0 ? withInstalls(catalog, counts) : catalog;
}
