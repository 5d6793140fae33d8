// Measurements with chosen results, scored and stored by the product's own code. No model is called.
import type { Measurement, Profile, RunEvidence, TaskOutcome } from "../../src/core/measurement.ts";
import type { Outcome } from "../../src/core/outcome.ts";
import type { AgentSkill, SkillContent } from "../../src/core/skill.ts";
import { readContent } from "../../src/library/content.ts";
import { loadLibrary } from "../../src/library/library.ts";
import { contentParts } from "../../src/score/changed-parts.ts";
import { triggerFigures, upliftFigures } from "../../src/score/figures.ts";
import { columnDigest } from "../../src/score/staleness.ts";
import { writeMeasurement } from "../../src/store/measurements.ts";

export interface Planted {
  /** A letter for each task, repeated as needed: win, tie, loss, or a split between the judge's orders. */
  tasks: string;
  /** How many prompts meant for the skill go to `rival`. */
  missed?: number;
  rival?: string;
  profile?: Partial<Profile>;
  partial?: boolean;
  /** Added to every text that a model would have written. */
  text?: string;
}

export const PROFILE = { runner: "builtin", model: "compat:model", judge: "compat:judge" };

const ORDERS = { w: ["A", "B"], l: ["B", "A"], t: ["tie"], s: ["A", "A"] } as const;
const OUTCOMES: Record<string, TaskOutcome> = { w: "win", l: "loss", t: "tie", s: "tie" };

export function suiteOf(tasks: number, text = "") {
  const list = (count: number, words: string) => Array.from({ length: count }, (_, at) => `${words} ${at + 1}${text}`);
  return {
    should_trigger: list(5, "Wanted request"),
    should_not_trigger: list(5, "Unrelated request"),
    tasks: list(tasks, "Do task").map((prompt) => ({ prompt, criteria: [`Is correct${text}`] })),
  };
}

export async function plant(root: string, resultsOf: (id: string, index: number) => Planted[], out = root) {
  const library = await loadLibrary(root);
  for (const [index, skill] of library.skills.entries()) {
    for (const planted of resultsOf(skill.id, index))
      writeMeasurement(out, measurementOf(skill, readContent(library, skill), planted));
  }
}

function measurementOf(skill: AgentSkill, content: SkillContent, planted: Planted): Measurement {
  const { missed = 0, rival = "rival", partial = false, text = "" } = planted;
  const profile = { ...PROFILE, ...planted.profile };
  const provenance = (column: "trigger" | "uplift") => ({
    measured_at: "2026-01-20T10:30:00Z",
    commit: "0123456789abcdef0123456789abcdef01234567",
    dirty: false,
    protocol_version: 1,
    runner_version: profile.runner === "builtin" ? null : "2.1.0",
    lock_digest: "sha256:feedfacefeedface",
    skill_digest: content.digest,
    attempts: 1,
    runs: 3,
    all_runs: false,
    content_digest: columnDigest(column, skill, content),
    content_parts: contentParts(column, skill, content),
    partial,
  });
  let wanted = 0;
  const prompts = skill.suite!.prompts.map(({ prompt, shouldTrigger }) => {
    const lost = shouldTrigger && wanted++ < missed;
    const run = { fired: shouldTrigger && !lost, rivals: lost ? [rival] : [] };
    return { prompt, should_trigger: shouldTrigger, runs: [run, run] };
  });
  const tasks = skill.suite!.tasks.map(({ prompt, criteria, checks }, index) => {
    const letter = planted.tasks[index % planted.tasks.length] as keyof typeof ORDERS;
    const answer = (words: string, output: number) => ({
      text: `${words} ${index + 1}.${text}`,
      files: text ? [{ path: `notes${text}`, size_bytes: text.length, text }] : [],
      checks: checks.map(() => output > 20),
      tokens: { input: 10 * output, output },
    });
    const run: RunEvidence = {
      with_skill: answer("Guided answer", 30),
      baseline: answer("Plain answer", 20),
      identical: false,
      verdicts: ORDERS[letter].map((winner, order) => ({ winner, reasoning: `Reason ${index + 1}.${order}${text}` })),
    };
    return {
      prompt,
      criteria,
      checks: checks.map(() => `contains${text}`),
      outcome: OUTCOMES[letter]!,
      runs: [run, run],
    };
  });
  const [trigger, uplift] = [triggerFigures(prompts, 3), upliftFigures(tasks, { runs: 3, decider: "judge" })];
  return {
    schema_version: 1,
    skill: skill.id,
    profile,
    unmeasured: {},
    trigger: {
      ...provenance("trigger"),
      figures: figuresOf(trigger),
      rivals: [rival],
      rivals_digest: "sha256:0",
      prompts,
    },
    uplift: { ...provenance("uplift"), decided_by: "judge", shell: false, figures: figuresOf(uplift), tasks },
  };
}

function figuresOf<T>(outcome: Outcome<T>) {
  if (!outcome.ok) throw new Error(outcome.failure.message);
  return outcome.value;
}
