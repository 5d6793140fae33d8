import { existsSync, readFileSync } from "node:fs";
import { writeJsonAtomic } from "../core/files.ts";
import { isObject, tryParseJson } from "../core/json.ts";
import type { Library } from "../library/library.ts";
import { outputPath } from "../store/output.ts";
import type { Catalog } from "./schema.ts";

export const CATALOG_FILE = "catalog.json";

/** Writes catalog.json and gives its path, or `null` if this is a part of the library and the file lists more. */
export function saveCatalog({
  catalog,
  library,
  out,
}: {
  catalog: Catalog;
  library: Library;
  out: string;
}): string | null {
  const file = outputPath(out, CATALOG_FILE);
  const others = new Set(library.skills.map(({ id }) => id).filter((id) => !library.selected.has(id)));
  const earlier = others.size > 0 && existsSync(file) ? tryParseJson(readFileSync(file, "utf8")) : undefined;
  const listed: unknown[] = isObject(earlier) && Array.isArray(earlier.skills) ? earlier.skills : [];
  if (listed.some((entry) => isObject(entry) && others.has(String(entry.id)))) return null;
  writeJsonAtomic(file, catalog);
  return file;
}
