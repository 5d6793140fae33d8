import type { Column, PromptEvidence, Provenance, TaskEvidence } from "../core/measurement.ts";
import { IMPORTED_RUNNER } from "../core/profile.ts";
import { DEFAULT_RUNS } from "../core/protocol.ts";
import type { AgentSkill } from "../core/skill.ts";
import { excerpt, plural } from "../core/text.ts";
import { distinct } from "./distinct.ts";

export type PromptClaim = Pick<PromptEvidence, "prompt" | "should_trigger">;
export type TaskClaim = Pick<TaskEvidence, "prompt" | "criteria" | "checks">;

/** What a column says that it measured. */
export type Claims = Pick<Provenance, "runs" | "partial"> & ({ prompts: PromptClaim[] } | { tasks: TaskClaim[] });

/** A partial column may have left out the checks that need `--shell`. */
function keyOf(
  item: PromptClaim | { prompt: string; criteria: string[]; checks: unknown[] },
  partial: boolean,
): string {
  if (!("criteria" in item)) return JSON.stringify([item.prompt, item.should_trigger]);
  return JSON.stringify([item.prompt, item.criteria, partial || item.checks.length]);
}

/**
 * Why a current column's evidence is not of the suite's own prompts or tasks, each once and all of them unless it is
 * partial. An import's tasks and runs are another tool's, and need not be the suite's.
 */
export function evidenceFault(claims: Claims, skill: AgentSkill, runner: string): string | undefined {
  if (runner === IMPORTED_RUNNER) return undefined;
  const { prompts, tasks } = distinct(skill);
  const key = (item: Parameters<typeof keyOf>[0]): string => keyOf(item, claims.partial);
  const [column, noun, items, inSuite]: [Column, string, (PromptClaim | TaskClaim)[], string[]] =
    "prompts" in claims
      ? [
          "trigger",
          "prompt",
          claims.prompts,
          prompts.map(({ prompt, shouldTrigger }) => key({ prompt, should_trigger: shouldTrigger })),
        ]
      : ["uplift", "task", claims.tasks, tasks.map(key)];
  if (!claims.partial && claims.runs < DEFAULT_RUNS)
    return `${column} has ${plural(claims.runs, "run")}, but is not marked partial.`;
  if (items.length > inSuite.length || (items.length < inSuite.length && !claims.partial))
    return `${column} has evidence for ${plural(items.length, noun)}, but the suite has ${inSuite.length}.`;
  const left = new Map<string, number>();
  for (const key of inSuite) left.set(key, (left.get(key) ?? 0) + 1);
  for (const item of items) {
    const count = left.get(key(item));
    const fault = count === undefined ? `, which is not a ${noun} as the suite has it` : " more than once";
    if (!count) return `${column} has evidence for "${excerpt(item.prompt, 60)}"${fault}.`;
    left.set(key(item), count - 1);
  }
  return undefined;
}
