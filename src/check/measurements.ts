import type { Inspect } from "../catalog/profiles.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import { digestOf } from "../core/digest.ts";
import { IMPORTED_RUNNER } from "../core/profile.ts";
import type { AgentSkill, SkillContent } from "../core/skill.ts";
import type { Library } from "../library/library.ts";
import { rivalsOf } from "../library/listing.ts";
import { type MeasurementSummary, withoutRuns } from "../score/columns.ts";
import { evidenceFault } from "../score/evidence.ts";
import { columnDigest, isCurrent } from "../score/staleness.ts";
import { catalogDiagnostic } from "./rules.ts";

interface MeasurementAudit {
  /** Takes each measurement in turn, and keeps none of its evidence. */
  inspect: Inspect;
  /** Holds what was inspected against the skill as it is now. */
  compare(skill: AgentSkill, content: SkillContent): void;
}

const REMEASURE = "Restore the file from git, or delete it and run `skillgauge bench`. Never edit a measurement.";

/** Checks that each figure follows from its evidence, and that the evidence is of the suite. */
export function auditMeasurements(library: Library, found: Diagnostic[]): MeasurementAudit {
  const ids = new Set([...library.skills, ...library.unloadable].map(({ id }) => id));
  const claims = new Map<string, (MeasurementSummary & { file: string })[]>();
  const mismatch = (skill: string, file: string, message: string): void => {
    found.push(catalogDiagnostic("measurement-mismatch", { skill, file, line: 1 }, message, REMEASURE));
  };
  return {
    inspect(measurement, file, unsupported) {
      const { skill } = measurement;
      if (!ids.has(skill)) {
        const fix = "Delete it, and measure the skill again if it moved.";
        found.push(
          catalogDiagnostic("measurement-orphan", { skill: null, file, line: 1 }, `No skill has the id ${skill}.`, fix),
        );
      }
      if (!library.selected.has(skill)) return;
      if (unsupported.length > 0) mismatch(skill, file, unsupported.slice(0, 3).join(" "));
      claims.set(skill, [...(claims.get(skill) ?? []), { ...withoutRuns(measurement), file }]);
    },
    compare(skill, content) {
      for (const { file, profile, ...columns } of claims.get(skill.id) ?? []) {
        const place = { skill: skill.id, file, line: 1 };
        for (const column of ["trigger", "uplift"] as const) {
          const claim = columns[column];
          if (!claim) continue;
          const fault = evidenceFault(claim, skill, profile.runner);
          if (!isCurrent(column, claim, columnDigest(column, skill, content, profile.runner))) {
            const message = `What the ${column} column measured has changed, so its figures are null in the catalog.`;
            const imported = profile.runner === IMPORTED_RUNNER;
            const fix = imported ? "Import new results, or delete the file." : `Run \`skillgauge bench ${skill.id}\`.`;
            found.push(catalogDiagnostic("measurement-stale", place, message, fix));
          } else if (fault) mismatch(skill.id, file, fault);
          else if ("rivals_digest" in claim && claim.rivals_digest !== digestOf(rivalsOf(library, skill))) {
            const message = "The skill's rivals have changed since its triggers were measured.";
            const fix = `Run \`skillgauge bench ${skill.id} --only trigger --fresh\`.`;
            found.push(catalogDiagnostic("measurement-rivals", place, message, fix));
          }
        }
      }
    },
  };
}
