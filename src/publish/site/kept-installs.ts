import { readFileSync, statSync } from "node:fs";
import { z } from "zod";
import type { Catalog } from "../../catalog/schema.ts";
import { tryParseJson } from "../../core/json.ts";
import { withInstalls } from "../counts.ts";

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
