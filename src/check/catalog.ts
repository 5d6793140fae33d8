import { join, relative, sep } from "node:path";
import { compileCatalog } from "../catalog/catalog.ts";
import type { CatalogEntry } from "../catalog/schema.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import { isInside } from "../core/files.ts";
import type { AgentSkill, SkillContent } from "../core/skill.ts";
import type { Library } from "../library/library.ts";
import { TIERS_FILE, type TierAssignments } from "../library/tiers-file.ts";
import { barsTier, caveatLine } from "../score/caveats/kinds.ts";
import type { TierResult } from "../score/tiers.ts";
import { listMeasurementFiles } from "../store/measurements.ts";
import { auditMeasurements } from "./measurements.ts";
import { catalogDiagnostic } from "./rules.ts";

interface CatalogCheckOptions {
  out: string;
  now: Date | undefined;
  assigned: TierAssignments["assigned"];
  contentOf(skill: AgentSkill): SkillContent;
}

/** Holds the measurements against their evidence, and the tiers against the measurements. */
export async function checkCatalog(
  library: Library,
  { out, now, assigned, contentOf }: CatalogCheckOptions,
): Promise<Diagnostic[]> {
  const recorded: Diagnostic[] = [];
  const audit = auditMeasurements(library, recorded);
  // The profile behind the tiers is the one that covers most of the whole library, whichever part is being checked.
  const skills =
    listMeasurementFiles(out).length > 0 ? library.skills : library.skills.filter(({ id }) => assigned.has(id));
  const { catalog, tiers, problems } = await compileCatalog(library, out, {
    skills,
    now,
    inspect: audit.inspect,
    contentOf(skill) {
      const content = contentOf(skill);
      audit.compare(skill, content);
      return content;
    },
  });
  const anyMeasured = catalog.skills.some(({ measurement }) => measurement !== null && !measurement.partial);
  const inLibrary = (file: string): string =>
    isInside(library.root, out) ? relative(library.root, join(out, file)).replaceAll(sep, "/") : join(out, file);
  const caveats = catalog.skills.filter(({ id }) => library.selected.has(id)).flatMap(caveatDiagnostics);
  return [
    ...[...recorded, ...caveats, ...problems.filter(({ code }) => code === "measurement-unreadable")].map((found) => ({
      ...found,
      file: inLibrary(found.file),
    })),
    ...skills.flatMap((skill) => {
      const held = library.selected.has(skill.id) ? tiers.get(skill.id) : undefined;
      return (held && tierDiagnostic(skill, held, assigned.get(skill.id), anyMeasured)) ?? [];
    }),
  ];
}

function caveatDiagnostics({ id, caveats, measurement }: CatalogEntry): Diagnostic[] {
  const place = { skill: id, file: measurement?.file ?? "", line: 1 };
  return caveats.map((caveat) =>
    // An import is made on purpose, and has nothing to repair.
    barsTier(caveat) && caveat.code !== "imported"
      ? catalogDiagnostic(
          "caveat-bars-tier",
          place,
          caveatLine(caveat),
          `Remove the cause, then run \`skillgauge bench ${id}\`, with --fresh if no file changed.`,
        )
      : catalogDiagnostic("caveat", place, caveatLine(caveat), "None is needed. Quote the figure with its caveat."),
  );
}

function tierDiagnostic(
  { id, file }: AgentSkill,
  held: TierResult,
  listed: { tier: string; line: number } | undefined,
  anyMeasured: boolean,
): Diagnostic | undefined {
  if (!listed) {
    if (!held.qualifies) return undefined;
    const fix = `To promote it, list it under verified in ${TIERS_FILE}.`;
    return catalogDiagnostic("tier-qualifies", { skill: id, file, line: 1 }, `${id} qualifies for Verified.`, fix);
  }
  const place = { skill: id, file: TIERS_FILE, line: listed.line };
  if (held.tier !== listed.tier) {
    const message = `${id} is listed as ${listed.tier}, but holds ${held.tier ?? "no tier"}. ${held.unmet.join(" ")}`;
    return held.lapsed
      ? catalogDiagnostic("tier-lapsed", place, message, "Update the skill, or move it to verified.")
      : catalogDiagnostic("tier-not-met", place, message, "Meet the requirement, or list the skill lower.");
  }
  if (held.basis !== "unmeasured" || !anyMeasured) return undefined;
  const message = `${id} is ${listed.tier} on the maintainers' word alone, though other skills are measured.`;
  return catalogDiagnostic("tier-unmeasured", place, message, `Run \`skillgauge bench ${id}\`.`);
}
