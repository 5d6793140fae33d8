import type { Column, Measurement, Reason, TriggerColumn, UpliftColumn } from "../core/measurement.ts";
import { IMPORTED_RUNNER } from "../core/profile.ts";
import type { AgentSkill, SkillContent } from "../core/skill.ts";
import { changedParts, contentParts } from "./changed-parts.ts";
import { evidenceFault, type PromptClaim, type TaskClaim } from "./evidence.ts";
import { type Figures, unmeasurable } from "./metrics.ts";
import { columnDigest, hasCurrentVersions, isCurrent } from "./staleness.ts";

/** A measurement without its runs. */
export interface MeasurementSummary extends Pick<Measurement, "profile" | "unmeasured"> {
  trigger: (Omit<TriggerColumn, "prompts"> & { prompts: PromptClaim[] }) | null;
  uplift: (Omit<UpliftColumn, "tasks"> & { tasks: TaskClaim[] }) | null;
}

type FiguresOf<C extends Column> = NonNullable<MeasurementSummary[C]>["figures"];

export const MISMATCH = "measurement-mismatch";

/** For a column that did not record its parts. */
const ANY_PART: Record<Column, string> = {
  trigger: "The name, description or trigger prompts",
  uplift: "The body, the skill's files or the tasks",
};

export function withoutRuns({ profile, unmeasured, trigger, uplift }: Measurement): MeasurementSummary {
  return {
    profile,
    unmeasured,
    trigger: trigger && {
      ...trigger,
      prompts: trigger.prompts.map(({ prompt, should_trigger }) => ({ prompt, should_trigger })),
    },
    uplift: uplift && {
      ...uplift,
      tasks: uplift.tasks.map(({ prompt, criteria, checks }) => ({ prompt, criteria, checks })),
    },
  };
}

/** What a stored measurement says of one column of the skill as it is today. */
export function currentFigures<C extends Column>(
  column: C,
  skill: AgentSkill,
  content: SkillContent,
  measurement: MeasurementSummary | undefined,
): Figures<FiguresOf<C>> {
  const measured = measurement?.[column];
  if (!measured) {
    const never: Reason = { code: "not-measured", message: "Not measured yet. Run `skillgauge bench`." };
    return { reason: unmeasurable(column, skill) ?? measurement?.unmeasured[column] ?? never };
  }
  if (isCurrent(column, measured, columnDigest(column, skill, content, measurement.profile.runner))) {
    const fault = evidenceFault(measured, skill, measurement.profile.runner);
    return fault
      ? { reason: { code: MISMATCH, message: `${fault} Run \`skillgauge bench\` again.` } }
      : { figures: measured.figures };
  }
  const changed = measured.content_parts && changedParts(measured.content_parts, contentParts(column, skill, content));
  const cause = hasCurrentVersions(column, measured)
    ? `${changed ?? ANY_PART[column]} changed after this was measured.`
    : "This was measured under another version of the protocol or a grader.";
  const fix =
    measurement.profile.runner === IMPORTED_RUNNER
      ? "Import new results."
      : (unmeasurable(column, skill)?.message ?? "Run `skillgauge bench` again.");
  return { reason: { code: "stale", message: `${cause} ${fix}` } };
}
