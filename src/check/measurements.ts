import type { Inspect } from "../catalog/profiles.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import { digestOf } from "../core/digest.ts";
import type { Column, Provenance } from "../core/measurement.ts";
import { IMPORTED_RUNNER } from "../core/profile.ts";
import { DEFAULT_RUNS } from "../core/protocol.ts";
import type { AgentSkill, SkillContent } from "../core/skill.ts";
import { plural } from "../core/text.ts";
import type { Library } from "../library/library.ts";
import { rivalsOf } from "../library/listing.ts";
import { distinct } from "../score/distinct.ts";
import { columnDigest, isCurrent, type Versions } from "../score/staleness.ts";
import { catalogDiagnostic } from "./rules.ts";

interface Claim extends Versions, Pick<Provenance, "content_digest" | "partial" | "runs"> {
  file: string;
  column: Column;
  /** Prompts or tasks in the evidence. */
  items: number;
  rivalsDigest: string | undefined;
  /** Its tasks and runs are another tool's, and need not be the suite's. */
  imported: boolean;
  runner: string;
}

interface MeasurementAudit {
  /** Takes each measurement in turn, and keeps none of its evidence. */
  inspect: Inspect;
  /** Holds what was inspected against the skill as it is now. */
  compare(skill: AgentSkill, content: SkillContent): void;
}

const REMEASURE = "Restore the file from git, or delete it and run `skillgauge bench`. Never edit a measurement.";

/** Checks that each figure follows from its evidence, and that the evidence is as complete as it claims. */
export function auditMeasurements(library: Library, found: Diagnostic[]): MeasurementAudit {
  const ids = new Set([...library.skills, ...library.unloadable].map(({ id }) => id));
  const claims = new Map<string, Claim[]>();
  const mismatch = (skill: string, file: string, message: string): void => {
    found.push(catalogDiagnostic("measurement-mismatch", { skill, file, line: 1 }, message, REMEASURE));
  };
  return {
    inspect(measurement, file, unsupported) {
      const { skill, trigger, uplift } = measurement;
      if (!ids.has(skill)) {
        const fix = "Delete it, and measure the skill again if it moved.";
        found.push(
          catalogDiagnostic("measurement-orphan", { skill: null, file, line: 1 }, `No skill has the id ${skill}.`, fix),
        );
      }
      if (!library.selected.has(skill)) return;
      if (unsupported.length > 0) mismatch(skill, file, unsupported.slice(0, 3).join(" "));
      const { runner } = measurement.profile;
      const imported = runner === IMPORTED_RUNNER;
      const columns = [
        ["trigger", trigger, trigger?.prompts],
        ["uplift", uplift, uplift?.tasks],
      ] as const;
      for (const [column, provenance, evidence = []] of columns) {
        if (!provenance) continue;
        const { content_digest, protocol_version, partial, runs } = provenance;
        const claim = { file, column, items: evidence.length, content_digest, protocol_version, partial, runs };
        const rivalsDigest = "rivals_digest" in provenance ? provenance.rivals_digest : undefined;
        const grading = "decided_by" in provenance && {
          decided_by: provenance.decided_by,
          graders: provenance.graders,
        };
        claims.set(skill, [...(claims.get(skill) ?? []), { ...claim, ...grading, rivalsDigest, imported, runner }]);
      }
    },
    compare(skill, content) {
      for (const claim of claims.get(skill.id) ?? []) {
        const { file, column, items, partial, runs, imported } = claim;
        const [inSuite, noun] =
          column === "trigger" ? [distinct(skill).prompts, "prompt"] : [distinct(skill).tasks, "task"];
        if (!imported && !partial && runs < DEFAULT_RUNS) {
          mismatch(skill.id, file, `${column} has ${plural(runs, "run")}, but is not marked partial.`);
        } else if (!isCurrent(column, claim, columnDigest(column, skill, content, claim.runner))) {
          const message = `What the ${column} column measured has changed, so its figures are null in the catalog.`;
          const fix = imported ? "Import new results, or delete the file." : `Run \`skillgauge bench ${skill.id}\`.`;
          found.push(catalogDiagnostic("measurement-stale", { skill: skill.id, file, line: 1 }, message, fix));
        } else if (!imported && (items > inSuite.length || (items < inSuite.length && !partial))) {
          mismatch(
            skill.id,
            file,
            `${column} has evidence for ${plural(items, noun)}, but the suite has ${inSuite.length}.`,
          );
        } else if (claim.rivalsDigest !== undefined && claim.rivalsDigest !== digestOf(rivalsOf(library, skill))) {
          const message = "The skill's rivals have changed since its triggers were measured.";
          const fix = `Run \`skillgauge bench ${skill.id} --only trigger --fresh\`.`;
          found.push(catalogDiagnostic("measurement-rivals", { skill: skill.id, file, line: 1 }, message, fix));
        }
      }
    },
  };
}
