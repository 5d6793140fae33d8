import type { CatalogEntry, CatalogRow } from "../../catalog/schema.ts";
import { describeDiagnostic } from "../../core/diagnostic.ts";
import type { Measurement } from "../../core/measurement.ts";
import type { AgentSkill } from "../../core/skill.ts";
import { isScript, readContent } from "../../library/content.ts";
import type { Library } from "../../library/library.ts";
import { lintSkill } from "../../library/lint/lint.ts";
import type { MeasurementReader } from "../../store/measurements.ts";
import type { SkillDetail } from "./data.ts";

/** What a skill's own files give its page. `publish` writes a text and gives its path; with `null` files are only named. */
export function describeSkill(
  library: Library,
  skill: AgentSkill,
  entry: CatalogEntry,
  publish: ((text: string) => string) | null,
): Omit<SkillDetail, "stamp" | "badge" | "install" | "measurements"> {
  const { frontmatter, text, body, suite } = skill;
  const content = readContent(library, skill);
  // Files that changed after the catalog was made are not the ones that its figures are of.
  const publishes = content.digest === entry.digest ? publish : null;
  return {
    frontmatter: text.slice(0, text.lastIndexOf(body)).trim(),
    body,
    files: content.files.map((file) => ({
      path: file.path,
      script: isScript(file),
      data: publishes && file.encoding === "utf8" ? publishes(file.content) : null,
    })),
    license: typeof frontmatter.license === "string" ? frontmatter.license : null,
    // A draft under --out lies outside the library, and the site names no folder of this machine.
    suite_file: suite?.files.find((file) => !file.startsWith("../")) ?? null,
    drafted_by: suite?.draftedBy ?? null,
    errors: (entry.tier === null ? lintSkill(library, skill, content) : [])
      .filter(({ severity }) => severity === "error")
      .map(describeDiagnostic),
  };
}

/** The measurement behind a row. One that a running `bench` saved after the catalog was made is not that. */
export function evidenceOf({ measurement: summary, caveats }: CatalogRow, read: MeasurementReader): Measurement | null {
  const found = summary && read(summary.file);
  if (!found || !("measurement" in found)) return null;
  const { trigger, uplift } = found.measurement;
  const isNewer = [trigger, uplift].some((column) => column && column.measured_at > summary.measured_at);
  return isNewer ? null : { ...found.measurement, caveats };
}
