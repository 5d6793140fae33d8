import { describeDiagnostic } from "../../core/diagnostic.ts";
import { codeOf, SkillgaugeError } from "../../core/errors.ts";
import type { Emit } from "../../core/events.ts";
import { fail, type Outcome, succeed } from "../../core/outcome.ts";
import type { AgentSkill } from "../../core/skill.ts";
import type { Session } from "../../engine/session.ts";
import type { ModelSource } from "../../engine/sources.ts";
import type { Estimate } from "../../experiments/bench/schedule.ts";
import type { Library } from "../../library/library.ts";
import { nearestSkills } from "../../library/rivals.ts";
import { type DraftOptions, planDraft } from "./draft.ts";
import { estimateDraft } from "./estimate.ts";
import { withMethod } from "./method.ts";
import { type Counts, totalOf } from "./rounds.ts";

export interface Lacking {
  skill: AgentSkill;
  wanted: Counts;
}

export interface PlannedDraft extends Lacking {
  method: DraftOptions;
  estimate: Estimate;
}

export interface Skipped {
  skill: string;
  code: string;
  message: string;
}

/** The skills whose suites lack something, and those to whose suites nothing can be added. */
export function findLacking(skills: AgentSkill[], options: DraftOptions): { lacking: Lacking[]; skipped: Skipped[] } {
  const [lacking, skipped]: [Lacking[], Skipped[]] = [[], []];
  for (const skill of skills) {
    try {
      const wanted = planDraft(skill, options);
      if (totalOf(wanted) > 0) lacking.push({ skill, wanted });
    } catch (error) {
      if (!(error instanceof SkillgaugeError)) throw error;
      skipped.push({ skill: skill.id, code: error.code, message: `${error.message} ${error.hint}` });
    }
  }
  return { lacking, skipped };
}

/** Settles how each is drafted, and what that takes. It calls nothing. */
export async function planDrafts(
  lacking: Lacking[],
  library: Library,
  options: DraftOptions,
  { session, source }: { session: Session; source: ModelSource },
): Promise<PlannedDraft[]> {
  const price = await session.price(source);
  const said = new Set<string>();
  const emit: Emit = (event) => {
    const text = JSON.stringify(event);
    if (!said.has(text)) session.emit(event);
    said.add(text);
  };
  const planned: PlannedDraft[] = [];
  for (const { skill, wanted } of lacking) {
    const method = await withMethod(options, skill, library, { session, source, emit });
    const size = { skill, neighbours: nearestSkills(library, skill), wanted, review: method.review };
    planned.push({ skill, wanted, method, estimate: estimateDraft(size, source, price) });
  }
  return planned;
}

/** One skill's failure does not stop the others. A fault of the disk or of the model's set-up does. */
export async function attempt<T>(draft: () => Promise<T>): Promise<Outcome<T>> {
  try {
    return succeed(await draft());
  } catch (error) {
    if (!(error instanceof SkillgaugeError)) throw error;
    const { code, message, hint, cause } = error;
    if (code === "suite-exists" || code === "cannot-edit") return fail(code, `${message} ${hint}`);
    if (code === "incomplete" || code === "interrupted") return fail(codeOf(cause) ?? code, message);
    throw error;
  }
}

export function unloadable({ unloadable: all, selected }: Library): Skipped[] {
  return all
    .filter(({ id }) => selected.has(id))
    .map(({ id, diagnostics }) => {
      const errors = diagnostics.filter(({ severity }) => severity === "error");
      return { skill: id, code: "skill-unloadable", message: errors.map(describeDiagnostic).join(" ") };
    });
}
